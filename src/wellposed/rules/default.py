"""The default rule: the step whose error is least, going by what the data say of the truth."""

from __future__ import annotations

import numpy as np

from ..arrays import Host
from ..path import Path, SpectralPath
from ..path.bands import Bands
from .base import Choice, at
from .evidence import Explanations, explain

LOOKAHEAD = 6.0


def _expected_errors(bands: Bands, passed: Host, squared: Host, found: Explanations) -> Host:
    """E ||x_k - truth||^2 given the data, under each explanation: (members, samples, steps)."""
    inverse = np.divide(1, bands.values, np.zeros(len(bands.values)), where=bands.values > 0)
    ideal = found.signal / (found.signal + found.noise)
    naive = (bands.energy * inverse)[:, None]
    aimed = naive * ideal
    floor = np.vecdot(aimed, ideal) + (ideal * found.noise) @ (bands.counts * inverse)
    errors = aimed[..., :-1] @ (-2 * passed.mT)
    errors += naive[..., :-1] @ squared.mT
    errors += floor[..., None]
    return np.asarray(np.maximum(errors, 1e-15 * floor[..., None] + 1e-300, out=errors))


def _noise_level(bands: Bands, found: Explanations) -> Host:
    """The power in the bands that the noise dominates, less their signal."""
    share = found.noise / (found.signal + found.noise)
    variance = np.vecdot(share**3, bands.energy[:, None]) / (share**2 @ bands.counts + 1e-300)
    return np.asarray(np.sqrt(np.median(variance, axis=1)))


def auto(path: Path) -> Choice:
    """Stop where the expected logarithm of the error is least.

    It weighs models of how the truth's coefficients fall and of the noise's level and colour by
    the data's power spectrum. Each model gives an error for each step.
    """
    assert isinstance(path, SpectralPath)
    form, spectrum = path.form, path.spectrum
    if not spectrum.values.size:
        return Choice(0, noise=np.sqrt(spectrum.outside / max(path.observations, 1)))
    bands = Bands.of(spectrum, path.observations)
    found = explain(bands, form.ceiling, form.noise)
    passed = spectrum.values * path.filtered.Q
    mean, square = (bands.means(part * spectrum.counts) for part in (passed, passed**2))
    criterion = np.exp(np.log(_expected_errors(bands, mean, square, found)).mean(axis=1))
    best = criterion.argmin(axis=1)
    needed = LOOKAHEAD * at(path.clock, best)
    return Choice(best, path.clock[:, -1] >= needed, criterion, _noise_level(bands, found), needed)
