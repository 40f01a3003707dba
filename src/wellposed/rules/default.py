"""The default rule: the step whose error is least, going by what the data say of the truth."""

from __future__ import annotations

import math
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Host
from ..path import Path, SpectralPath
from ..path.bands import Bands
from ..path.stepped import SteppedPath
from ..spectrum import Spectrum
from .base import Choice, at, minimum
from .evidence import Evidence, noise_variance
from .loss import log_errors
from .nonlinear import for_counts, within_bounds

_GLANCE, _LOOKAHEAD = 2.2, 7.0
_PATIENCE = 600

_weighed: WeakKeyDictionary[Spectrum, dict[bool, Evidence]] = WeakKeyDictionary()


def _evidence(path: SpectralPath, stated: Host | None) -> Evidence:
    """The evidence in a path's spectrum. One data set's is small, so it is kept for next time."""
    kept = _weighed.setdefault(path.spectrum, {}) if path.members == 1 else {}
    if (key := stated is None) not in kept:
        bands = Bands.of(path.spectrum, path.observations)
        kept[key] = Evidence.of(bands, path.form.ceiling, stated)
    return kept[key]


def judge(path: SpectralPath, stated: Host | None) -> tuple[Choice, Evidence]:
    """The default choice on a filter's path, and the evidence for it."""
    spectrum, Q, evidence = path.spectrum, path.filtered.Q, _evidence(path, stated)
    powers = np.empty((2, *Q.shape))
    np.square(np.multiply(spectrum.values, Q, out=powers[0]), out=powers[1])
    # A filter that follows the data is weighed by each member's answer, and any other evenly.
    adaptive = path.method.adaptive
    weights = (spectrum.energy / spectrum.values + 1e-300)[:, None] if adaptive else spectrum.counts
    criterion = partial(log_errors, evidence, evidence.bands.means(powers, weights))
    near = evidence.apply(partial(criterion, whole=adaptive))
    # A level floor in many data is plain to see, and then there is little need to look further.
    plain = (evidence.white > 0.9) & (path.observations > 5000)
    choice = minimum(path, near, np.where(plain, _GLANCE, _LOOKAHEAD))
    if math.isfinite(spectrum.reach) and spectrum.depth < _PATIENCE:
        # What is left may be far smoother than noise: signal that the spectrum has yet to reach.
        ahead = spectrum.outside > 10 * path.observations * path.form.roughness
        until = np.where(ahead, np.maximum(choice.until, 8 * path.clock[:, -1]), choice.until)
        choice = choice._replace(settled=choice.settled & ~ahead, until=until)
    curve = partial(evidence.apply, partial(criterion, whole=True))
    return choice._replace(criterion=lambda: np.exp(curve())), evidence


def auto(path: Path) -> Choice:
    """Stop where the expected logarithm of the error is least.

    It weighs models of how the truth's coefficients fall and of the noise's level and colour by
    the data's power spectrum. Each model gives an error for each step.
    """
    if isinstance(path, SteppedPath):
        return within_bounds(path) if path.guide else for_counts(path)
    assert isinstance(path, SpectralPath)
    return judge(path, path.form.noise)[0] if path.spectrum.values.size else Choice(0)


def noise_level(path: SpectralPath) -> Host:
    """Each member's noise level, after looking further if the last bands still show signal."""
    if not path.spectrum.values.size:
        return np.asarray(np.sqrt(path.spectrum.outside / max(path.observations, 1)))
    variance, waiting = np.zeros(path.members), np.ones(path.members, bool)
    deepest = math.inf
    while True:
        choice, evidence = judge(path, None)
        found = evidence.explanations()
        # A member keeps its first estimate with enough path, as it would alone.
        variance[waiting] = noise_variance(evidence.bands, found, path.form.ceiling)[waiting]
        clear = (np.median(found.ratio[..., -2], axis=0) < 1 / 8) & (evidence.white > 0.9)
        needed = np.where(clear, _LOOKAHEAD, 40) * at(path.clock, np.asarray(choice.best))
        settled = np.asarray(choice.settled)
        waiting &= (path.clock[0, -1] < needed) | ~settled
        if settled.all():  # Looking on for the noise may not cost much more than the stop did.
            deepest = min(deepest, max(1.25 * path.spectrum.depth, 150))
        waiting &= path.spectrum.depth < deepest
        seen, until = path, min(needed[waiting].max(initial=0), 4 * path.clock[0, -1])
        while (
            waiting.any()
            and (path is seen or path.clock[0, -1] < until)
            and (more := path.extend())
        ):
            path = more
            if path.spectrum.depth >= deepest:
                break
        if path is seen:
            return np.sqrt(variance)
