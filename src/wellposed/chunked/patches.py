"""Patches that stand for a large picture, to find the stop that its tiles share."""

import math

import numpy as np

from ..backend import Host, Shape
from ..engine.patches import representatives
from .splits import Region

_PATCH, _CANDIDATES = 2**16, 256


def candidates(shape: Shape, widths: Shape) -> list[Region]:
    """Patches of one size that cover a picture or, if they would be many, fall evenly on it."""
    sides = [
        min(n, max(round(_PATCH ** (1 / len(shape))), 6 * w))
        for n, w in zip(shape, widths, strict=True)
    ]
    counts = [math.ceil(n / side) for n, side in zip(shape, sides, strict=True)]
    total = math.prod(counts)
    picked = np.random.default_rng(0).choice(total, min(total, _CANDIDATES), replace=False)
    firsts = [
        index * (n - side) // max(count - 1, 1)
        for index, n, side, count in zip(
            np.unravel_index(np.sort(picked), counts), shape, sides, counts, strict=True
        )
    ]
    return [
        tuple(slice(int(i), int(i) + side) for i, side in zip(corner, sides, strict=True))
        for corner in zip(*firsts, strict=True)
    ]


def contrast(patch: Host) -> float:
    """A patch's variance; NaN if none of it is known."""
    known = np.ma.masked_invalid(patch)
    return float(known.var(axis=tuple(range(1, patch.ndim))).mean()) if known.count() else math.nan


def chosen(contrasts: Host, tile: int) -> Host:
    """Patches to stand for a picture, which need little more memory than a tile of this size."""
    count = min(max(tile // _PATCH, 6), 16)
    known = np.flatnonzero(np.isfinite(contrasts))
    if len(known) <= count:
        return known if known.size else np.zeros(1, int)
    return np.unique(known[representatives(contrasts[known], count)])
