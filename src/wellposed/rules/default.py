"""The default rule: the step whose error is least, going by what the data say of the truth."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from ..arrays import Host
from ..path import Path, SpectralPath
from ..path.bands import Bands
from ..path.stepped import SteppedPath
from .base import Choice, at, minimum
from .evidence import Evidence, Explanations, Rows, noise_variance
from .nonlinear import for_counts, within_bounds

_GLANCE, _LOOKAHEAD = 2.2, 7.0
_STRIDE = 6
_AROUND = np.arange(1 - _STRIDE, _STRIDE)
_PATIENCE = 600
# A late stop costs more than an early one, so the noise counts this many times. It counts more in
# the first few directions, where one mistake is ruinous, unless their signal is beyond doubt.
_CAUTION, _EARLY_CAUTION, _DOUBTFUL = 1.25, 550.0, 1.5
_EMPHASIS, _LARGE = 0.7, 2000


def _criterion(
    bands: Bands, unit: Host, passed: Host, rows: Rows, found: Explanations, *, whole: bool
) -> Host:
    """The mean over the explanations of log E ||x_k - truth||^2, given the data.

    `passed` holds the filter's mean and mean square in each band, as (2, 1 or members, steps,
    bands). Unless it is wanted `whole`, the curve is infinite away from its minimum.
    """
    # The more data there are, the more of what the weakest directions show is the model's own
    # error, such as at a picture's edges. Their part in the loss is played down accordingly.
    inverse = np.zeros(len(bands.values))
    inverse[:-1] = bands.values[:-1] ** (_EMPHASIS / (1 + _LARGE / bands.counts.sum()) - 1)
    ratio, noise = found
    ideal = ratio + _DOUBTFUL
    ideal = np.divide((_EARLY_CAUTION / (9 + bands.ranks**3)).astype("f4"), ideal, out=ideal)
    ideal += _CAUTION
    ideal += ratio
    ideal = np.divide(ratio, ideal, out=ideal)
    noise *= ideal
    unknown = noise @ (bands.counts * inverse) * unit[rows]
    naive, ideal = bands.energy[rows] * inverse, ideal.astype(float)
    aimed = naive * ideal
    # The last band has no part in the answer, so its place holds what every step's error has.
    aimed[..., -1] = (np.vecdot(aimed, ideal) + unknown) * (1 + 1e-14)
    mean, square = passed if passed.shape[1] == 1 else passed[:, rows]
    factors = np.ones((*mean.shape[:2], len(inverse)))
    factors[..., :-1] = -2 * mean
    shared, members, count = len(mean) == 1, np.arange(len(naive))[:, None], mean.shape[1]
    spread = naive[:, :-1] @ square[0].T if shared else np.vecdot(naive[:, None, :-1], square)

    flatly = aimed.reshape(-1, len(inverse))

    def at(factors: Host, spread: Host) -> Host:
        errors = np.empty((len(aimed), *spread.shape))
        if len(factors) == 1:
            np.matmul(flatly, factors[0].T, out=errors.reshape(len(flatly), -1))
        else:
            np.matmul(aimed.swapaxes(0, 1), factors.mT, out=errors.swapaxes(0, 1))
        errors += spread
        # A product of four needs a quarter of the logarithms, and cannot yet overflow.
        products = np.multiply.reduce(errors.reshape(4, -1, *spread.shape))
        logs = np.log(np.maximum(products, 1e-300, out=products), out=products)
        return np.asarray(logs.sum(axis=0) / len(errors))

    if whole or count <= 4 * _STRIDE:
        return at(factors, spread)
    some = np.arange(count - 1, -1, -_STRIDE)
    rough = some[at(factors[:, some], spread[:, some]).argmin(axis=1)]
    near = np.minimum(np.maximum(rough[:, None] + _AROUND, 0), count - 1)
    criterion = np.full((len(rough), count), np.inf)
    own = factors[0].take(near, axis=0) if shared else factors[members, near]
    criterion[members, near] = at(own, spread[members, near])
    return criterion


def judge(path: SpectralPath, stated: Host | None) -> tuple[Choice, Bands, Evidence]:
    """The default choice on a filter's path, and the evidence for it."""
    spectrum, Q = path.spectrum, path.filtered.Q
    bands = Bands.of(spectrum, path.observations)
    evidence = Evidence(bands, path.form.ceiling, stated)
    powers = np.empty((2, *Q.shape))
    np.square(np.multiply(spectrum.values, Q, out=powers[0]), out=powers[1])
    # A filter that follows the data is weighed by each member's answer, and any other evenly.
    adaptive = path.method.adaptive
    weights = (spectrum.energy / spectrum.values + 1e-300)[:, None] if adaptive else spectrum.counts
    criterion = partial(_criterion, bands, evidence.unit, bands.means(powers, weights))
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
    return choice._replace(criterion=lambda: np.exp(curve())), bands, evidence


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
        choice, bands, evidence = judge(path, None)
        found = evidence.explanations()
        # A member keeps its first estimate with enough path, as it would alone.
        variance[waiting] = noise_variance(bands, found, path.form.ceiling)[waiting]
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
