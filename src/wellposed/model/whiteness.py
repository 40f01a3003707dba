"""How far residuals are from white noise."""

import numpy as np

from ..backend import Array, Host, fourier, to_host
from ..backend.batches import each, magnitudes, squared_norms


def _unit(residuals: Array) -> Host:
    return to_host(residuals / each(magnitudes(residuals), residuals))


def colouring(residuals: Array) -> Host:
    """Each member's largest gap between its cumulative periodogram and that of white noise."""
    r = _unit(residuals)
    power = np.abs(fourier.transform(r, r.shape[1:])) ** 2
    axes = [np.fft.fftfreq(n)[:kept] for n, kept in zip(r.shape[1:], power.shape[1:], strict=True)]
    rising = np.argsort(sum(f**2 for f in np.ix_(*axes)), axis=None, kind="stable")
    share = np.cumsum(power.reshape(len(r), -1)[:, rising], axis=1, dtype=float)
    line = np.arange(1, rising.size + 1) / rising.size
    return np.asarray(np.abs(share / (share[:, -1:] + 1e-300) - line).max(axis=1))


def roughness(rows: Array) -> Host:
    """The variance of white noise whose second differences are as large as each row's."""
    if (size := rows.shape[1]) < 10:
        return np.full(rows.shape[0], np.inf)
    steps = rows[:, 1:] - rows[:, :-1]
    return np.asarray(squared_norms(steps[:, 1:] - steps[:, :-1]) / (6 * (size - 2)))


def flat_level(pictures: Host) -> Host:
    """Each picture's noise level, from the second differences in its flat parts. NaN is unknown."""
    axes = [axis for axis in range(1, pictures.ndim) if pictures.shape[axis] > 4]
    for axis in axes:
        pictures = np.diff(pictures, 2, axis) / 6**0.5
    sizes = np.abs(pictures).reshape(len(pictures), -1)
    return np.array([np.median(np.append(own[own >= 0], 0)) / 0.6745 for own in sizes])


def persistence(residual: Array) -> float:
    """How many times its variance a residual holds in slow waves, by neighbours' correlation."""
    r = to_host(residual)
    r = r / (np.abs(r).max() or 1)
    alike = np.mean((r[..., 1:] * r[..., :-1].conj()).real) if r.shape[-1] > 1 else 0
    alike = alike / (np.mean(np.abs(r) ** 2) + 1e-30) - r.size**-0.5
    return float((1 + (own := np.clip(alike, 0, 0.7))) / (1 - own))


def evenness(residual: Array) -> float:
    """The median over the mean of the power in short stretches of a residual. Noise has about 1."""
    r = to_host(residual)
    side = min(r.shape[-1], 32)
    power = np.mean(np.abs(r[..., : r.shape[-1] // side * side].reshape(-1, side)) ** 2, axis=1)
    return float(np.median(power[power > 0]) / power[power > 0].mean()) if power.any() else 1.0
