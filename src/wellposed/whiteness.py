"""How far residuals are from white noise."""

from __future__ import annotations

import numpy as np

from . import fourier
from .arrays import Array, Host, each, magnitudes, to_host

_STRETCH = 256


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


def correlation(residuals: Array) -> Host:
    """Each member's correlation between neighbours, along the axis where it is highest."""
    r = _unit(residuals)
    axes = tuple(range(1, r.ndim))
    found = [np.zeros(len(r))]
    for axis in axes:
        if r.shape[axis] > 4:  # Shorter axes hold channels, not neighbours.
            moved = np.moveaxis(r, axis, -1)
            found.append(np.sum((moved[..., 1:].conj() * moved[..., :-1]).real, axis=axes))
    return np.asarray(np.max(found, axis=0) / (np.sum(np.abs(r) ** 2, axis=axes) + 1e-30))


def noise_ceilings(rows: Array) -> Host:
    """Upper bounds on the variance of white noise in each row, from differences of three orders."""
    members, size = rows.shape
    # Sixteen stretches stand for a long row.
    starts = np.linspace(0, size - _STRETCH, 16).astype(int) if size > 16 * _STRETCH else [0]
    length = _STRETCH if len(starts) > 1 else size
    differences = np.stack([to_host(rows[:, start : start + length]) for start in starts], axis=1)
    ceilings = np.full((3, members), np.inf)
    # An order d multiplies the variance of white noise by (2 d choose d).
    for ceiling, (orders, gain) in zip(ceilings, ((2, 6), (2, 70), (4, 12870)), strict=True):
        for _ in range(orders):
            differences = differences[..., 1:] - differences[..., :-1]
        if differences.shape[-1] >= 8:
            energy = np.vecdot(differences, differences).real.mean(axis=1)
            ceiling[:] = energy / (gain * differences.shape[-1])
    return ceilings
