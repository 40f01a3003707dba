"""The default stop on a filter's path: the step whose expected error is least."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..backend import Host, cast, dtype_of, to_host
from ..backend.batches import flat, squared_norms
from ..evidence import Bands, Posterior, expected_log_error, tuned
from ..model.whiteness import flat_level
from .protocol import LOOKAHEAD, Choice, at, minimum

if TYPE_CHECKING:
    from .spectral import SpectralPath

_PATIENCE = 600
"""The most Golub-Kahan steps that are spent on looking for signal that has not shown."""


class Pilot(NamedTuple):
    """Landweber's path where the default stops it. Each field has a value for each member."""

    level: Host
    """The noise level that the data show."""
    variance: Host
    """Of what the fit leaves, which holds the model's error too; at least as is stated."""
    clock: Host
    dof: Host
    norm: Host
    colour: Host
    """The noise's variance in the directions that are half fitted, over `level` squared."""


def _sharpens(path: SpectralPath) -> bool:
    """Whether a square system passes the fastest wave well, and a constant hardly at all."""
    A, data = path.form.operator, path.form.data
    if A.domain != (A.shape[0],):
        return False
    waves = np.ones((2, A.shape[0]))
    waves[1, ::2] = -1
    passed = A.forward(cast(waves, dtype_of(data), data)) / path.form.rescale
    constant, fastest = squared_norms(passed) / A.shape[0]
    return bool(fastest > max(10 * constant, path.spectrum.values[0] / 10))


def _bands(path: SpectralPath) -> Bands:
    bands = Bands.of(path.spectrum, path.observations, path.stretch)
    return bands.before_start(path.scale.top()) if path.form.model.restart else bands


def posterior_of(path: SpectralPath) -> Posterior:
    """What the path's spectrum says of signal and noise."""
    bands = _bands(path)._replace(sharpens=_sharpens(path))
    found = Posterior.of(bands, path.form.noise, path.form.remainder)
    return found._replace(aliased=path.form.model.operator.aliased)


def odds_of_exact(path: SpectralPath) -> Host | None:
    """Only data with no observation to spare can be exact without showing it.

    Noise is spread over the observations, while what exact data hold in the weaker half of the
    directions lies at an edge or a cusp. The odds grow as that part gathers in a few places,
    and as the operator's weakest direction nears its strongest. A handful of equations have
    most likely been typed in, to be solved.
    """
    form, spectrum = path.form, path.spectrum
    bands, blind = path.posterior.bands, path.posterior.blind
    if form.noise is not None or not blind.any() or not path.converged:
        return None
    lam, ranks = spectrum.values[::-1], spectrum.counts.cumsum()[::-1]

    def stronger(values: Host, _: Host) -> Host:
        share: Host = np.exp(-((2 * np.interp(values, lam, ranks) / ranks[0]) ** 4))
        return np.asarray(share[None] / values)

    fitted = form.operator.forward(spectrum.synthesise(stronger)) / form.rescale
    weaker = np.abs(to_host(flat(form.data - fitted))) ** 2 + 1e-30
    if form.model.term.weights is not None:
        weaker = weaker[:, form.model.term.weights[0].ravel() > 0]
    usual = np.partition(weaker, middle := int(0.7 * weaker.shape[1]), axis=1)[:, middle]
    gathered = np.log(weaker.mean(axis=1) / usual)  # Zero for Gaussian noise.
    harmless = bands.gains[bands.within - 1] / bands.gains[0]
    typed = 4.0 ** (5.5 - max(form.operator.shape))
    return np.asarray(blind * (tuned.EXACT * np.clip(gathered / 3, 0.1, 1) + harmless + typed))


def naive_squares(path: SpectralPath) -> Host:
    """The squared coefficients of the least-squares answer."""
    return np.asarray(path.spectrum.energy / (path.spectrum.values * path.stretch))


def _fits_the_noise(path: SpectralPath) -> Host:
    """Whether each step but the first leaves far less than the stated noise would."""
    left = np.maximum(path.observations - 2 * path.dof + path.squared_dof, 0)
    least = (tuned.STATED * path.noise) ** 2 * (left - np.sqrt(8 * left))
    return np.asarray((path.residual < least) & (path.steps > path.steps[0]))


def advised(path: SpectralPath) -> Choice:
    """The step with the least expected logarithm of the error."""
    spectrum = path.spectrum
    if not spectrum.values.size:
        return Choice(0)
    passed = spectrum.values * path.filtered.Q
    loss = expected_log_error(path.posterior, naive_squares(path), passed, odds_of_exact(path))
    if path.form.noise is not None:
        loss = np.where(_fits_the_noise(path), np.inf, loss)
    choice = minimum(path, loss, LOOKAHEAD)._replace(criterion=lambda: np.exp(loss))
    if path.converged:  # Where stopping early gains under 1%, the system is solved.
        solved = loss[:, -1] <= loss.min(axis=1) + 0.02
        return choice._replace(best=np.where(solved, len(path.steps) - 1, choice.best))
    if spectrum.beyond and spectrum.depth < _PATIENCE:
        # What is left may be far stronger than the last bands, or far smoother than noise: signal
        # that the spectrum has yet to reach.
        bands = _bands(path)
        last, before = bands.power[:, -1], bands.pooled(8)[0][:, :-1].min(axis=1, initial=np.inf)
        large = last * bands.counts[-1] > 0.1 * path.form.energy
        ahead = last > 10 * np.minimum(path.form.roughness, np.where(large, before, np.inf))
        until = np.where(ahead, np.maximum(choice.until, 8 * path.clock[:, -1]), choice.until)
        return choice._replace(settled=choice.settled & ~ahead, until=until)
    return choice


def _level(path: SpectralPath) -> Host:
    """The noise level. A slight blur has no weak directions to show it, but flat parts do."""
    model, lam = path.form.model, path.spectrum.trace.nodes
    if not model.restart or lam.min() < 0.2 * lam.max():
        return path.posterior.level
    weights = 1 if model.term.weights is None else model.term.weights
    known = np.where(weights > 0, to_host(model.data) * weights, np.nan)
    return np.asarray(flat_level(known) / path.form.magnitude)


def _colour(path: SpectralPath) -> Host:
    found, bands = path.posterior, path.posterior.bands
    left = np.exp(-bands.values * at(path.clock, np.asarray(path.advice.best))[:, None])
    weights = bands.counts * left * (1 - left) + 1e-30
    variance = np.exp(np.log(found.noise).mean(axis=0))
    return np.asarray(
        np.vecdot(variance, weights) / weights.sum(axis=1) / (found.level**2 + 1e-300)
    )


def piloted(path: SpectralPath) -> Pilot:
    """Extend Landweber's path until the default settles. Each member keeps what it first had."""
    if not path.spectrum.values.size:
        left = path.spectrum.outside / max(path.observations, 1)
        return Pilot(np.sqrt(left), left, *np.zeros((4, path.members)))
    found, waiting = np.zeros((len(Pilot._fields), path.members)), np.ones(path.members, bool)
    longer: SpectralPath | None = path
    while longer:
        path, (best, settled, *_) = longer, longer.advice
        left = path.residual / np.maximum(path.observations - path.dof, 1)
        if path.form.noise is not None:
            left = np.maximum(left, path.form.noise[:, None] ** 2)
        curves = (at(c, np.asarray(best)) for c in (left, path.clock, path.dof, path.norm))
        found[:, waiting] = np.array([_level(path), *curves, _colour(path)])[:, waiting]
        waiting &= ~np.asarray(settled)
        longer = path.extend() if waiting.any() else None
    path.release()
    return Pilot(*found)
