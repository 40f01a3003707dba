"""The default rule: the step whose error is least, going by what the data say of the truth."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Host
from ..path import Path, SpectralPath
from ..path.bands import Bands
from ..path.stepped import SteppedPath
from .base import Choice, at, minimum
from .evidence import Evidence, Explanations, noise_variance
from .nonlinear import for_counts, within_bounds

_GLANCE, _LOOKAHEAD = 2.2, 7.0
_STRIDE = 6
_PATIENCE = 600
# A late stop costs more than an early one, so the noise counts this many times. It counts more in
# the first few directions, where one mistake is ruinous, unless their signal is beyond doubt.
_CAUTION, _EARLY_CAUTION, _DOUBTFUL = 1.25, 550.0, 1.5
_EMPHASIS, _LARGE = 0.7, 2000


def _criterion(
    bands: Bands,
    unit: Host,
    rows: Host,
    mean: Host,
    square: Host,
    found: Explanations,
    *,
    whole: bool,
) -> Host:
    """The geometric mean over the explanations of E ||x_k - truth||^2, given the data.

    `mean` and `square` hold the filter in each band. Unless it is wanted `whole`, the curve is
    infinite away from its minimum.
    """
    # The more data there are, the more of what the weakest directions show is the model's own
    # error, such as at a picture's edges. Their part in the loss is played down accordingly.
    inverse = bands.values[:-1] ** (_EMPHASIS / (1 + _LARGE / bands.counts.sum()) - 1)
    ratio, noise = found.ratio[..., :-1], found.noise[..., :-1]
    ideal = ratio + _DOUBTFUL
    ideal = np.divide((_EARLY_CAUTION / (9 + bands.ranks[:-1] ** 3)).astype("f4"), ideal, out=ideal)
    ideal += _CAUTION
    ideal += ratio
    ideal = np.divide(ratio, ideal, out=ideal)
    unknown = (ideal * noise).astype(float) @ (bands.counts[:-1] * inverse) * unit[rows, None]
    naive, ideal = (bands.energy[rows, :-1] * inverse)[:, None], ideal.astype(float)
    aimed = naive * ideal
    floor = (np.vecdot(aimed, ideal) + unknown)[..., None]
    floor *= 1 + 1e-14  # Above the rounding of the sum below.

    def at(steps: Host) -> Host:
        if len(mean) == 1:
            errors = (aimed.reshape(-1, len(inverse)) @ (-2 * mean[0, steps].T)).reshape(
                *aimed.shape[:2], -1
            )
            errors += (naive[:, 0] @ square[0, steps].T)[:, None]
        else:
            errors = aimed @ (-2 * mean[rows][:, steps].mT) + naive @ square[rows][:, steps].mT
        errors += floor
        errors = np.maximum(errors, 1e-200, out=errors)
        # A product of four needs a quarter of the logarithms, and cannot yet overflow.
        errors /= (scale := errors[:, :1, :1].copy())
        pairs = errors[:, 0::2] * errors[:, 1::2]
        logs = np.log(pairs[:, 0::2] * pairs[:, 1::2] + 1e-300).mean(axis=1) / 4
        return np.asarray(logs + np.log(scale[:, 0]))

    index = np.arange(mean.shape[1])
    if whole or len(index) <= 4 * _STRIDE:
        return np.exp(at(index))
    rough = index[::-_STRIDE][at(index[::-_STRIDE]).argmin(axis=1), None]
    near = np.abs(index - rough) < _STRIDE
    criterion = np.full(near.shape, np.inf)
    criterion[:, near.any(axis=0)] = np.exp(at(index[near.any(axis=0)]))
    return np.where(near, criterion, np.inf)


def judge(path: SpectralPath, stated: Host | None) -> tuple[Choice, Bands, Evidence]:
    """The default choice on a filter's path, and the evidence for it."""
    spectrum = path.spectrum
    bands = Bands.of(spectrum, path.observations)
    evidence = Evidence(bands, path.form.ceiling, stated)
    passed = spectrum.values * path.filtered.Q
    shares = bands.shares(spectrum, by_energy=path.method.adaptive)[..., None, :]
    mean, square = (np.add.reduceat(part * shares, bands.first, -1) for part in (passed, passed**2))

    def criterion(*, whole: bool = True) -> Host:
        return evidence.apply(
            lambda rows, found: _criterion(
                bands, evidence.unit, rows, mean, square, found, whole=whole
            )
        )

    near = criterion(whole=path.method.adaptive)
    # A level floor in many data is plain to see, and then there is little need to look further.
    plain = (evidence.white > 0.9) & (path.observations > 5000)
    choice = minimum(path, near, np.where(plain, _GLANCE, _LOOKAHEAD))
    if math.isfinite(spectrum.reach) and spectrum.depth < _PATIENCE:
        # What is left may be far smoother than noise: signal that the spectrum has yet to reach.
        ahead = spectrum.outside > 10 * path.observations * path.form.roughness
        until = np.where(ahead, np.maximum(choice.until, 8 * path.clock[:, -1]), choice.until)
        choice = choice._replace(settled=choice.settled & ~ahead, until=until)
    return choice._replace(criterion=criterion), bands, evidence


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
        clear = (np.median(found.ratio[..., -2], axis=1) < 1 / 8) & (evidence.white > 0.9)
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
