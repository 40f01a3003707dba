"""The default stop on a filter's path: the step whose expected error is least."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..backend import Host
from ..spectrum.bands import Bands
from .evidence import Evidence, noise_variance
from .loss import log_errors
from .protocol import Choice, at, minimum

if TYPE_CHECKING:
    from .spectral import SpectralPath

_GLANCE, _LOOKAHEAD = 2.2, 7.0
_PATIENCE = 600


def judge(path: SpectralPath, stated: Host | None) -> tuple[Choice, Evidence]:
    """The default choice on a filter's path, and the evidence for it."""
    spectrum, Q = path.spectrum, path.filtered.Q
    evidence = Evidence.of(Bands.of(spectrum, path.observations), path.form.ceiling, stated)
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
