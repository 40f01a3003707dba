"""Finding a scan's axis of rotation from its sinogram."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import scipy

from ...backend import Host
from ...engine import select, select_between
from ...operators.scan import Scan

_TURN = 2 * math.pi


def _by_centroids(sinogram: Host, radians: Host) -> float | None:
    """In a parallel beam, the centroid of a whole object circles the axis."""
    level, rim = sinogram.mean(axis=0), max(1, sinogram.shape[1] // 50)
    air = min(np.median(level[:rim]), np.median(level[-rim:]))
    # Cells far from the shadow hold only the flat field's errors, and have the longest lever.
    shaded = np.flatnonzero(level - air >= 0.02 * (level.max() - air))
    cells = np.arange(max(shaded[0] - 2 * rim, 0), min(shaded[-1] + 2 * rim + 1, len(level)))
    views = sinogram[:, cells] - air
    mass = views.sum(axis=1)
    if len(radians) < 5 or mass.min() <= 0:
        return None
    centroids = np.einsum("ij,j", views, cells) / mass
    circle = np.stack([np.ones(len(radians)), np.cos(radians), np.sin(radians)], axis=1)
    if np.linalg.cond(circle) > 100:
        return None
    weights = np.linalg.pinv(circle)
    scatter = np.std(centroids - circle @ (weights @ centroids), ddof=3)
    return float(weights[0] @ centroids) if scatter * np.linalg.norm(weights[0]) < 0.3 else None


def _in_order(sinogram: Host, radians: Host) -> tuple[Host, Host]:
    """The views by angle, from the widest gap on, and continued by one step at either end."""
    angles, first = np.unique(np.round(radians % _TURN, 6) % round(_TURN, 6), return_index=True)
    gaps = np.diff(angles, prepend=angles[-1] - _TURN)
    angles, views = np.roll(angles, -gaps.argmax()), sinogram[np.roll(first, -gaps.argmax())]
    angles = angles[0] + (angles - angles[0]) % _TURN
    if gaps.max() < 2.5 * _TURN / len(angles) and gaps.max() < math.pi / 2:
        return np.append(angles, angles[0] + _TURN), np.vstack([views, views[:1]])
    angles = np.pad(angles, 1, "reflect", reflect_type="odd")
    return angles, np.pad(views, [(1, 1), (0, 0)], "reflect", reflect_type="odd")


def _by_opposites(sinogram: Host, scan: Scan) -> float | None:
    """The axis at which rays agree best with the same lines as seen from the other side."""
    angles, views = _in_order(sinogram, scan.radians)
    cells, span = scan.cells, angles[-1] - angles[0] + 1e-5

    def opposite(angle: Host, offset: Host) -> Host:
        turned = angle + math.pi - 2 * np.arctan(offset / scan.source)
        return np.asarray((turned - angles[0] + 5e-6) % _TURN)

    paired = (opposite(angles[1:-1, None], scan.offsets) <= span).mean(axis=1) > 0.4
    if not paired.any():
        return None
    rows = 1 + np.flatnonzero(paired)

    def mismatch(center: float, smooth: Host, rows: Host, stride: int) -> float:
        offset = replace(scan, center=center).offsets[::stride]
        turned, mirrored = opposite(angles[rows, None], offset), center - offset / scan.spacing
        seen = (turned <= span) & (mirrored >= 0) & (mirrored <= cells - 1)
        if seen.sum() < 8:
            return 1.0
        row = np.interp(turned[seen], angles - angles[0], np.arange(len(angles)))
        there = [row, np.broadcast_to(mirrored, seen.shape)[seen]]
        a = smooth[rows, ::stride][seen]
        b = scipy.ndimage.map_coordinates(smooth, there, order=1, mode="nearest")
        # The floor keeps two stretches of empty detector from passing for a match.
        return float((np.mean((a - b) ** 2) + floor) / (a.var() + b.var() + floor))

    floor, step = 1e-3 * views.var(), max(1, cells // 96)
    blurred = scipy.ndimage.gaussian_filter1d(views, step)
    candidates = np.arange(0.06 * cells, 0.94 * cells, step)
    few = rows[:: 1 + len(rows) // 16]
    best = select(candidates, lambda center: mismatch(center, blurred, few, step))[0].candidate
    floor *= 1e-6
    sharp, many = scipy.ndimage.gaussian_filter1d(views, 1.5), rows[:: 1 + len(rows) // 64]
    near = best + np.array([-1.5, 1.5]) * step
    found = select_between(near, lambda center: mismatch(center, sharp, many, 1), 0.01)
    return found if mismatch(found, sharp, many, 1) < 0.5 else None


def find_axis(sinogram: Host, scan: Scan, *, whole: bool) -> float | None:
    """The axis as a cell index, or None if the scan does not determine it.

    `whole` says that the object stays within the detector in every view.
    """
    if len(np.unique(scan.radians % _TURN)) < 3 or scan.cells < 8 or not np.ptp(sinogram):
        return None
    found = _by_centroids(sinogram, scan.radians) if whole and math.isinf(scan.source) else None
    found = _by_opposites(sinogram, scan) if found is None else found
    return found if found is not None and 0 <= found <= scan.cells - 1 else None
