"""What a sinogram says of the object's extent."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ...backend import Host
from ...operators.rays import Rays
from ...operators.scan import Scan
from ..inputs import bridged
from ..solve import solve

_FAINT, _INNER, _WIDEST, _COARSE = 0.1, 0.6, 2.25, 64


def _covered(scan: Scan) -> Host:
    """For either end of the detector, whether the other measures what it misses, half a turn on."""
    angles, edges = np.sort(scan.radians % math.tau), np.abs(scan.offsets[[0, -1]])
    return np.asarray(
        (edges < edges.max()) & (np.diff(angles, append=angles[0] + math.tau).max() < 1)
    )


@dataclass(frozen=True)
class Shadow:
    """One sinogram that stands for a scan: the mean of its slices, with gaps filled in."""

    views: Host
    unit: float
    """What `views` was divided by."""
    depth: Host
    """`views`, smoothed and over their peak."""
    faint: float
    """The depth up to which a ray is taken to miss the object."""

    @staticmethod
    def sums(stack: Host, ignored: Host) -> tuple[Host, Host]:
        """The total and the count over the slices of a stack that is zero where it is ignored."""
        return stack.real.sum(axis=1, dtype=float), (~ignored).sum(axis=1)

    @classmethod
    def of(cls, total: Host, known: Host) -> Shadow:
        """From the `sums` of (angles, slices, cells)."""
        views = bridged(total / np.maximum(known, 1), known < known.max(axis=1, keepdims=True))
        unit = float(views.flat[np.abs(views).argmax()]) or 1.0
        views /= unit
        smooth = scipy.ndimage.uniform_filter1d(views, 5)
        peak, noise = smooth.max() or 1, np.median(np.abs(views - smooth))
        return cls(views, unit, smooth / peak, max(_FAINT, 6 * noise / peak))

    def cut(self, scan: Scan) -> Host:
        """Whether part of the object goes unseen, for each view and either end of the detector."""
        return np.asarray((self.depth[:, [0, -1]] > self.faint) & ~_covered(scan))

    def _radii(self, scan: Scan) -> Host:
        """How far from the axis each of those shadows would end, were it a uniform disc's."""
        # The square of a disc's shadow falls in proportion to the square of the offset.
        ends = np.array([0, scan.cells - 1])
        inner = np.rint(scan.center + _INNER * (ends - scan.center)).astype(int).clip(*ends)
        edge = self.depth[:, ends] ** 2
        fall = (self.depth[:, inner] ** 2 - edge) / (1 - _INNER**2)
        rest = edge / np.maximum(fall, edge / (_WIDEST**2 - 1) + 1e-12)
        return np.asarray(np.abs(scan.offsets[ends]) * np.sqrt(1 + rest))

    @property
    def whole(self) -> bool:
        """Whether the object stays within the detector."""
        return bool(self.depth[:, [0, -1]].max() <= self.faint)

    def margin(self, scan: Scan) -> int:
        """The pixels that the image needs on each side, if it is to hold the whole object."""
        angle, distance = scan.lines()
        angle = angle.astype("float32")
        squares = np.abs(distance) / (np.abs(np.cos(angle)) + np.abs(np.sin(angle)))
        half = np.max(squares, where=self.depth > self.faint, initial=0)
        if half <= (scan.size / 2 + 2) * scan.pixel:  # Smoothing widens a shadow this much.
            half = 0
        half = 1.1 * max(half, np.max(self._radii(scan), where=self.cut(scan), initial=0))
        return max(0, math.floor(min(half, 0.95 * scan.source) / scan.pixel - scan.size / 2))

    def unseen(self, scan: Scan) -> Host:
        """A coarse guess at what the detector misses of an object, from its shadows continued."""
        pixel = scan.size * scan.pixel / _COARSE
        coarse = replace(scan, cells=2 * _COARSE, center=_COARSE - 0.5, spacing=0.75 * pixel)
        index, side = coarse.offsets / scan.spacing + scan.center, 1 * (coarse.offsets > 0)
        views = scipy.ndimage.uniform_filter1d(self.views, 1 + 2 * int(pixel / scan.spacing / 4))
        views = views[:, np.rint(index).clip(0, scan.cells - 1).astype(int)]
        radius, edges = self._radii(scan)[:, side], np.abs(scan.offsets[[0, -1]])
        inside = np.maximum(radius**2 - edges[side] ** 2, 1e-6 * pixel**2)
        views *= np.clip((radius**2 - coarse.offsets**2) / inside, 0, 1) ** 0.5
        beyond = np.abs(coarse.offsets) > edges[side]
        rays = Rays(*coarse.ends(), (_COARSE, _COARSE), pixel)
        image = solve(rays, views, method="cgls", stop=12, ignore=beyond & _covered(scan)[side]).x
        image = scipy.ndimage.gaussian_filter(image, 1)
        # What the data do determine is left to them, so that the stop is judged on all of it.
        image -= solve(rays, rays @ image, method="cgls", stop=6, ignore=beyond).x
        image *= self.unit
        return np.asarray(
            scipy.ndimage.zoom(image, scan.size / _COARSE, order=3, mode="nearest", grid_mode=True)
        )
