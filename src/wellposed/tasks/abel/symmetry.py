"""Finding the axis about which rows are mirrored."""

from __future__ import annotations

import numpy as np
import scipy

from ...backend import Host
from ..inputs import bridged


def _condensed(rows: Host, ignored: Host) -> Host:
    """At most 64 sums of rows, without holes, spikes or much noise. Symmetry survives each step."""
    rows = bridged(rows.astype(float), ignored)
    padded = np.pad(rows, ((0, 0), (1, 1)), "edge")
    left, right = padded[:, :-2], padded[:, 2:]
    rows = rows.clip(np.minimum(left, right), np.maximum(left, right))  # A median of three.
    sums = np.add.reduceat(rows, np.arange(0, len(rows), -(-len(rows) // 64)))
    sums -= sums.mean(axis=1, keepdims=True)
    sums /= abs(sums).max() or 1
    roughness = np.median(abs(np.diff(sums, 2))) / (sums.std() or 1)
    width = max(1, rows.shape[1] * min(0.15 * roughness, 0.04))
    return np.asarray(scipy.ndimage.gaussian_filter1d(sums, width, mode="nearest"))


def mirror_axis(rows: Host, ignored: Host) -> float:
    """The column about which the rows best match their mirror image.

    Rows that have none, and whose ends differ, are halves that start from their higher end.
    """
    y, n = _condensed(abs(rows) if rows.dtype.kind == "c" else rows, ignored), rows.shape[1]

    def overlaps(a: Host, b: Host) -> Host:
        """Entry k sums over the columns that have a mirror image about k / 2."""
        return np.asarray(scipy.signal.fftconvolve(a, b, axes=1))

    ones = np.ones((1, n))
    level = np.sum(overlaps(y, ones) ** 2, axis=0) / overlaps(ones, ones)[0]
    variation = overlaps(y**2, ones).sum(axis=0) - level
    # A small or featureless overlap matches itself by chance.
    telling = variation > 0.25 * variation.max() + 1e-12
    match = (overlaps(y, y).sum(axis=0) - level) / np.maximum(variation, 1e-12)
    if not telling.any():
        return float(n - 1) / 2
    best, profile = int(np.where(telling, match, -1).argmax()), y.sum(axis=0)
    fall = profile[0] - profile[-1]
    if match[best] < 0.9 and abs(fall) > 0.05 * np.ptp(profile):
        return 0.0 if fall > 0 else n - 1.0
    before, top, after = np.pad(match, 1, "edge")[best : best + 3]
    shift = (after - before) / 2 / (2 * top - before - after) if top > max(before, after) else 0
    # A thirtieth of a column changes nothing, and a whole or half index halves the unknowns.
    return float(best + (shift if abs(shift) > 1 / 15 else 0)) / 2
