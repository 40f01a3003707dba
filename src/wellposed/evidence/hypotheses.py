"""The ways in which signal and noise may share the spectrum, each with its prior.

The grids here only set how finely each family is sampled. Their weights are in `tuned`.
"""

from typing import NamedTuple

import numpy as np

from ..backend import Host
from . import tuned
from .bands import Bands

STEP = 1.25
"""The spacing of the strengths, in their logarithm."""

FLOOR = 8
"""So many of the weakest directions give the first guess at the noise."""

_POWERS, _KNEES = (
    part.reshape(-1, 1) for part in np.meshgrid([2.0, 4, 8, 16], np.arange(10) / 9, indexing="ij")
)
_LAWS = np.array([(0, 0), (0, 1), (0.5, 0), (0.5, 1), (1, 0), (1, 1), (-0.5, 0), (-1, 0)])
_PEDESTALS = np.array([1e-2, 1e-4])
_SLOPES, _CUTS = np.resize([1, 2], (9, 1)), 0.78 ** np.arange(1, 10)[:, None]
_NARROWEST, _WIDTHS, _REMNANTS = 5, np.arange(5) / 4, np.array([5e-2, 3e-4])
_EIGHTHS = (np.arange(8) + 0.5) / 8
# In steps from the strength that the first guess implies. The last few stand for unseen noise.
_OFFSETS = np.array([-6, -4, *range(-2, 8), 9, 12, 16, 24])


def _sample() -> tuple[Host, ...]:
    """Indices of a colour, a shape and an offset, and the log of how many each stands for.

    Neighbours on the grids are much alike, so only one in every few is weighed.
    """
    shapes = len(_KNEES) + len(_PEDESTALS) + len(_CUTS) + len(_LAWS)
    colour, shape, offset = np.indices((2 + len(_WIDTHS) * len(_REMNANTS), shapes, len(_OFFSETS)))
    kneed, white = shape < len(_KNEES), colour == 0
    kept = ~kneed | ((shape + shape // 10 + offset) % 2 == 0)
    kept &= white | (((colour + shape) % 3 == 0) & (_OFFSETS[offset] < 6))
    weights = np.gradient(_OFFSETS)[offset] * (1 + kneed) * np.where(white, 1, 3)
    return colour[kept], shape[kept], offset[kept], np.log(weights[kept])


_SAMPLE = _sample()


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
    knees = 0.7 * (max(j[within - 1], 3) / 1.05) ** _KNEES
    kneed = lam / (1 + (j / knees) ** _POWERS)
    odds = knees[:, 0] ** -tuned.KNEE
    knee_priors = np.log(odds / odds[:10].sum())
    # A mean with rough entries about it.
    pedestals = lam * (1 / (1 + (j / 2) ** 8) + _PEDESTALS[:, None])
    # Edges that are slightly soft: a power of the rank, up to a late cut.
    softened = lam * j**-_SLOPES / (1 + (j / j[within - 1] / _CUTS) ** 8)
    # The paper's source conditions, times a power of the rank. The first is a white truth.
    mu, q = _LAWS.T[..., None]
    laws = lam ** (1 + mu) * j**-q * (lam > 0)
    energies = (laws * bands.counts)[:, :within]
    gains = energies @ (1 / lam[:within]) / energies.sum(axis=1)
    # Strong amplification is implausible, unless it makes the answer smoother.
    law_priors = -np.log(np.maximum(gains / gains[0], 1)) * (not bands.sharpens)
    if bands.partial and not bands.sharpens:  # How much it would amplify is not yet known.
        law_priors[mu[:, 0] < 0] = -np.inf
    shapes = np.concatenate([kneed, pedestals, softened, laws])
    priors = np.concatenate([knee_priors, np.log(_PEDESTALS) / 2, 0 * _CUTS[:, 0], law_priors])
    priors[len(kneed) :] += tuned.UNUSUAL
    return shapes / (shapes @ bands.counts)[:, None], priors


def noises(bands: Bands) -> tuple[Host, Host]:
    """Shapes of the noise's variance, white first, and the band in which each has halved.

    A smoothing operator orders its directions by frequency. So noise that is correlated between
    neighbours, or a slow error of the operator, is level up to some rank and then rolls off.
    The last shape is level but uneven, which only the whole of a large spectrum can show.
    """
    ends = bands.counts.cumsum()
    widths = _NARROWEST * max(ends[-1] / 2 / _NARROWEST, 1) ** _WIDTHS
    inside = ends[:, None] - bands.counts[:, None] * _EIGHTHS
    shelves = (1 / (1 + inside**4 / widths[:, None, None] ** 4)).sum(axis=-1) / len(_EIGHTHS)
    coloured = (shelves[:, None] + _REMNANTS[:, None]).reshape(-1, len(ends))
    halved = ends[: bands.within - 1].searchsorted(widths).repeat(len(_REMNANTS))
    level, uneven = np.ones((1, len(ends))), not bands.partial and ends[-1] > 1000
    return np.concatenate([level, coloured, level]), np.concatenate(
        [[0], halved, halved[-1:] * uneven]
    )


def hypotheses(bands: Bands, guess: int, *, remainder: bool) -> Hypotheses:
    """Each shape of the signal with each of the noise, at strengths around `guess` steps.

    Data are expected to be mostly signal, but the `remainder` of a good start may be white noise.
    """
    (signal, signal_prior), (noise, halved) = signals(bands), noises(bands)
    scatter = tuned.NOISE_SCATTER + tuned.ROLLOFF_SCATTER * (1 - noise / noise[:, :1])
    scatter[-1] += tuned.ROLLOFF_SCATTER
    noise /= (noise @ bands.weakest(min(FLOOR, bands.counts.sum() / 4)))[:, None]
    strengths = np.exp(np.minimum(STEP * (guess + _OFFSETS), 84))

    # Colour could mimic any signal. So it must show: as power that stays level, above the signal,
    # while the eigenvalues fall. That limits the strength of each shape under each colour.
    band = (bands.gains >= tuned.SHOWN * bands.gains[halved, None]).sum(axis=1) - 1
    signal, colours = np.maximum(signal, 1e-36), np.arange(len(noise))
    limits = (noise[colours, band] * (band >= 0))[:, None] / signal.T[band]
    limits[0], limits[:, signal_prior < -99] = np.inf, 0
    colour, shape, offset, _ = _SAMPLE
    allowed = (strengths[offset] < limits[colour, shape]) & (remainder | (offset >= 2))
    colour, shape, offset, log_weight = (part[allowed] for part in _SAMPLE)

    heard = np.log(strengths * bands.counts.sum() / (noise @ bands.counts)[:, None])
    noise_prior = tuned.COLOURED - np.logaddexp(0, tuned.AUDIBLE - heard)
    noise_prior[0] = 0 if remainder else noise_prior[0] - tuned.COLOURED
    log_prior = log_weight + signal_prior[shape] + noise_prior[colour, offset]
    variances = signal.astype("f4").take(shape, 0)
    variances *= strengths.astype("f4")[offset, None]
    noise, scatter = (part.astype("f4").take(colour, 0) for part in (noise, scatter))
    return Hypotheses(variances, noise, scatter, log_prior)
