"""The ways in which signal and noise may share the spectrum, each with its prior.

The grids here only set how finely each family is sampled. Their weights are in `tuned`.
"""

import math
from typing import NamedTuple

import numpy as np

from ..backend import Host
from . import tuned
from .bands import Bands

STEP = 1.25
"""The spacing of the strengths, in their logarithm."""

FLOOR = 8
"""So many of the weakest directions give the first guess at the noise."""

_POWERS, _KNEES = np.array([2.0, 4, 8, 16]), 10
_LAWS = np.array([(0, 0), (0, 1), (0.5, 0), (0.5, 1), (1, 0), (1, 1), (-0.5, 0), (-1, 0)])
_PEDESTALS = np.array([1e-2, 1e-4])
_NARROWEST, _WIDTHS, _REMNANTS = 5, 5, np.array([5e-2, 3e-4])
# In steps from the strength that the first guess implies. The last few stand for unseen noise.
_OFFSETS = np.array([-6, -4, *range(-2, 8), 9, 12, 16, 24])
_SPANS, _COLOURED_OFFSETS, _THINNING = np.log(np.gradient(_OFFSETS)), 10, 3


class Hypotheses(NamedTuple):
    """A row for each. Variances are known up to one factor, and are in single precision."""

    signal: Host
    """Its variance in each band."""
    noise: Host
    scatter: Host
    """How far the noise in each band may stray from that, as a share of it."""
    log_prior: Host


def signals(bands: Bands) -> tuple[Host, Host]:
    """Shapes of lam_j var(x_j), each with an energy of one, and their log priors."""
    j, lam, within = bands.ranks, bands.gains / bands.gains.max(), bands.within
    # Most truths are level up to a knee, and early knees are the likelier.
    knees = 0.7 * (max(j[within - 1], 3) / 1.05) ** np.linspace(0, 1, _KNEES)
    kneed = lam / (1 + (j / knees[:, None]) ** _POWERS[:, None, None]).reshape(-1, len(j))
    knee_priors = np.tile(-np.log(knees**tuned.KNEE * np.sum(1 / knees**tuned.KNEE)), len(_POWERS))
    # A mean with rough entries about it.
    pedestals = lam * (1 / (1 + (j / 2) ** 8) + _PEDESTALS[:, None])
    # The paper's source conditions, times a power of the rank. The first is a white truth.
    mu, q = _LAWS.T[..., None]
    laws = lam ** (1 + mu) * j**-q * (lam > 0)
    energies = (laws * bands.counts)[:, :within]
    gains = energies @ (1 / lam[:within]) / energies.sum(axis=1)
    law_priors = -np.log(np.maximum(gains / gains[0], 1))
    if bands.partial:  # How much it would amplify is not yet known.
        laws, law_priors = laws[mu[:, 0] >= 0], law_priors[mu[:, 0] >= 0]
    shapes = np.concatenate([kneed, pedestals, laws])
    unusual = tuned.UNUSUAL + np.append(np.log(_PEDESTALS) / 2, law_priors)
    return shapes / (shapes @ bands.counts)[:, None], np.append(knee_priors, unusual)


def noises(bands: Bands) -> tuple[Host, Host]:
    """Shapes of the noise's variance, white first, and the band in which each has halved.

    A smoothing operator orders its directions by frequency. So noise that is correlated between
    neighbours, or a slow error of the operator, is level up to some rank and then rolls off.
    """
    ends = bands.counts.cumsum()
    widths = _NARROWEST * max(ends[-1] / 2 / _NARROWEST, 1) ** np.linspace(0, 1, _WIDTHS)
    inside = ends[:, None] - bands.counts[:, None] * (np.arange(8) + 0.5) / 8
    shelves = np.mean(1 / (1 + (inside / widths[:, None, None]) ** 4), axis=-1)
    coloured = (shelves[:, None] + _REMNANTS[:, None]).reshape(-1, len(ends))
    halved = ends[: bands.within - 1].searchsorted(widths).repeat(len(_REMNANTS))
    return np.concatenate([np.ones((1, len(ends))), coloured]), np.append(0, halved)


def hypotheses(bands: Bands, guess: int, *, remainder: bool) -> Hypotheses:
    """Each shape of the signal with each of the noise, at strengths around `guess` steps.

    Data are expected to be mostly signal, unless they are the `remainder` of a good start.
    """
    (signal, signal_prior), (noise, halved) = signals(bands), noises(bands)
    scatter = tuned.NOISE_SCATTER + tuned.ROLLOFF_SCATTER * (1 - noise / noise[:, :1])
    noise /= (noise @ bands.weakest(min(FLOOR, bands.counts.sum() / 4)))[:, None]
    strengths = np.exp(np.minimum(STEP * (guess + _OFFSETS), 84))

    # Colour could mimic any signal. So it must show: as power that stays level, above the signal,
    # while the eigenvalues fall tenfold. Each colour goes with a third of the signal's shapes.
    colours, shapes = np.arange(len(noise)), np.arange(len(signal))
    before = np.sum(bands.gains >= tuned.SHOWN * bands.gains[halved, None], axis=1) - 1
    over = signal[:, before].T[..., None] * strengths / noise[colours, before, None, None]
    allowed = (over < 1) & (before >= 0)[:, None, None]
    allowed &= ((colours[:, None] + shapes) % _THINNING == 0)[..., None]
    allowed[..., _COLOURED_OFFSETS:] = False
    allowed[0] = True
    allowed[..., :2] &= remainder
    colour, shape, offset = allowed.nonzero()

    heard = np.log(strengths[offset] * bands.counts.sum() / (noise @ bands.counts)[colour])
    log_prior = signal_prior[shape] + _SPANS[offset]
    log_prior -= (not remainder) * np.logaddexp(0, tuned.AUDIBLE - heard)
    log_prior += (colour > 0) * (tuned.COLOURED + math.log(_THINNING))
    variances = np.maximum(signal, 1e-36).astype("f4")[shape] * strengths.astype("f4")[offset, None]
    return Hypotheses(
        variances, noise.astype("f4")[colour], scatter.astype("f4")[colour], log_prior
    )
