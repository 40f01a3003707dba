"""The default rule: the step whose error is least, going by what the data say of the truth."""

from __future__ import annotations

import numpy as np

from ..arrays import Host
from ..path import Path, SpectralPath
from ..path.bands import Bands
from ..path.stepped import SteppedPath
from .base import Choice, minimum
from .evidence import Explanations, explain, noise_variance
from .nonlinear import for_counts, within_bounds

LOOKAHEAD = 6.0
# A late stop costs more than an early one, and most where few directions are fitted. So the
# noise counts this many times, and this much more over the direction's rank.
_CAUTION, _EARLY_CAUTION = 1.4, 5.0
_EMPHASIS, _LARGE = 0.7, 2000


def _expected_errors(bands: Bands, passed: Host, squared: Host, found: Explanations) -> Host:
    """E ||x_k - truth||^2 given the data, under each explanation: (members, samples, steps)."""
    # The more data there are, the more of what the weakest directions show is the model's own
    # error, such as at a picture's edges. Their part in the loss is played down accordingly.
    power = _EMPHASIS / (1 + _LARGE / bands.counts.sum()) - 1
    inverse = np.append(bands.values[:-1] ** power, 0)
    ideal = found.signal / (found.signal + (_CAUTION + _EARLY_CAUTION / bands.ranks) * found.noise)
    naive = (bands.energy * inverse)[:, None]
    aimed = naive * ideal
    floor = np.vecdot(aimed, ideal) + (ideal * found.noise) @ (bands.counts * inverse)
    errors = aimed[..., :-1] @ (-2 * passed.mT)
    errors += naive[..., :-1] @ squared.mT
    errors += floor[..., None]
    return np.asarray(np.maximum(errors, 1e-15 * floor[..., None] + 1e-300, out=errors))


def judge(path: SpectralPath, stated: Host | None) -> tuple[Choice, Bands, Explanations]:
    """The default choice on a filter's path, and the evidence for it."""
    form, spectrum = path.form, path.spectrum
    bands = Bands.of(spectrum, path.observations)
    found = explain(bands, form.ceiling, stated)
    passed = spectrum.values * path.filtered.Q
    mean, square = (bands.means(part * spectrum.counts) for part in (passed, passed**2))
    criterion = np.exp(np.log(_expected_errors(bands, mean, square, found)).mean(axis=1))
    return minimum(path, criterion, LOOKAHEAD), bands, found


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
    while True:
        choice, bands, found = judge(path, None)
        clear = np.median(found.noise[..., -2] / found.signal[..., -2].clip(1e-300), axis=1) > 8
        needed = min(np.max(choice.until * np.where(clear, 1, 12)), 4 * path.clock[0, -1])
        seen = path
        while path.clock[0, -1] < needed and (longer := path.extend()):
            path = longer
        if path is seen:
            return np.sqrt(noise_variance(bands, found, path.form.ceiling))
