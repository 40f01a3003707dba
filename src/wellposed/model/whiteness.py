"""How far residuals are from white noise."""

import numpy as np

from ..backend import Array, Host, fourier, to_host
from ..backend.batches import each, magnitudes

_STRETCH = 256
# The stencil that leads on to each order d, which multiplies white noise's variance by C(2 d, d).
_DIFFERENCES = (
    (np.array([1, -2, 1]), 2, 6),
    (np.array([1, -2, 1]), 4, 70),
    (np.array([1, -4, 6, -4, 1]), 8, 12870),
)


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
    if size > 16 * _STRETCH:  # Sixteen stretches stand for a long row.
        starts = np.linspace(0, size - _STRETCH, 16).astype(int)
        rows, size = np.hstack([to_host(rows[:, i : i + _STRETCH]) for i in starts]), _STRETCH
    differences, ceilings = to_host(rows).ravel(), np.full((3, members), np.inf)
    for ceiling, (stencil, order, gain) in zip(ceilings, _DIFFERENCES, strict=True):
        if size - order >= 8:
            # One pass over all the rows; what straddles two of them is left out.
            differences = np.correlate(differences, stencil.astype(differences.dtype), "same")
            inner = differences.reshape(members, -1, size)[..., order // 2 : -order // 2]
            ceiling[:] = np.vecdot(inner, inner).real.sum(axis=1) / (gain * inner[0].size)
    return ceilings
