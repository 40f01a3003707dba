"""Integrals of an image along straight rays."""

from typing import Any

import numpy as np

from ..backend import Array, Host, Shape, checks, threads, to_host
from .padding import Padding
from .projection import Projection, shares
from .scan import Scan


def points(value: Any, name: str) -> Host:
    """`value` as doubles, with (x, y) along the last axis."""
    array = to_host(checks.finite(value, name))
    if array.shape[-1:] != (2,) or array.dtype.kind == "c":
        raise ValueError(f"{name} must have one real (x, y) in each row, not shape {array.shape}.")
    return array.astype(float)


class Rays(Projection):
    """The integral of an image along each segment from a source to a receiver.

    Row 0 is the top, and the image is zero beyond its edges. No weight is negative.

    Args:
        sources: Points (x, y) along the last axis, right and up from the image's middle.
        receivers: The other ends. They broadcast against `sources`, which gives the data's shape.
        shape: The image's rows and columns.
        pixel: A pixel's side.

    Example:
        Through an image of ones, each integral is the length of the ray inside it.

        >>> A = wp.operators.Rays([[-9, 0], [0, -9]], [[9, 0], [0, 9]], shape=(4, 6))
        >>> A @ np.ones((4, 6))
        array([6., 4.])
    """

    def __init__(self, sources: Any, receivers: Any, shape: Shape, pixel: float = 1.0) -> None:
        ends = [np.atleast_2d(points(sources, "sources")), points(receivers, "receivers")]
        try:
            ends = list(np.broadcast_arrays(*ends))
        except ValueError:
            raise ValueError(
                f"sources of shape {ends[0].shape} do not pair with receivers of {ends[1].shape}."
            ) from None
        if np.shape(shape) != (2,):
            raise ValueError(f"shape must be (rows, columns), not {shape!r}.")
        self.domain = tuple(checks.whole(n, "shape") for n in shape)
        self.codomain, self.pixel = ends[0].shape[:-1], checks.positive(pixel, "pixel")
        offsets = np.stack(ends, axis=-2)[..., ::-1] * [-1 / self.pixel, 1 / self.pixel]
        self._rays = np.ascontiguousarray((offsets + np.divide(self.domain, 2)).reshape(-1, 4))

    def _planes(self, margin: int, dtype: np.dtype[Any]) -> tuple[Host, Host, Host]:
        """Zeroed planes for the kernel, with views of the padded image in each."""
        rows, columns = (n + 2 * margin for n in self.domain)
        width = max(rows, columns) | 1  # An even stride would crowd a ray into few cache sets.
        planes = np.zeros((2, width, width), dtype)
        return planes, planes[0, :rows, :columns], planes[1, :columns, :rows].T

    def _project(self, image: Host) -> Host:
        from . import joseph

        planes, upright, turned = self._planes(joseph.MARGIN, image.dtype)
        upright[...] = turned[...] = np.pad(image * self.pixel, joseph.MARGIN, "edge")
        sums, (rows, columns) = np.empty(len(self._rays), image.dtype), self.domain
        threads.spread(
            lambda share: joseph.project(planes, self._rays[share], rows, columns, sums[share]),
            shares(len(self._rays), max(self.domain)),
        )
        return sums.reshape(self.codomain)

    def _smear(self, sums: Host) -> Host:
        from . import joseph

        values, (rows, columns) = sums.ravel() * self.pixel, self.domain

        def smeared(share: slice) -> Host:
            planes, upright, turned = self._planes(joseph.MARGIN, sums.dtype)
            joseph.smear(planes, self._rays[share], rows, columns, values[share])
            return np.asarray(upright + turned)

        padded = np.sum(threads.spread(smeared, shares(len(self._rays), max(self.domain))), axis=0)
        padding = Padding(self.domain, [(joseph.MARGIN, joseph.MARGIN)] * 2, "edge")
        return np.asarray(padding.adjoint(padded[None])[0])

    def non_negative(self, beside: Array) -> bool:  # noqa: ARG002
        return True


class ParallelRays(Rays):
    """`ParallelBeam` ray by ray: slower, but with no negative weights, as SIRT and counts need.

    Args:
        radians: Each view's angle.
        cells: The number of detector cells.
        center: The cell index of the axis, by default (cells - 1) / 2.
        spacing: The distance between cells.
        size: The image's side in pixels, by default `cells`.
        pixel: A pixel's side, by default `spacing`.

    Example:
        The view at angle zero sums each column.

        >>> image = np.arange(9.0).reshape(3, 3)
        >>> wp.operators.ParallelRays([0.0], cells=3) @ image
        array([[ 9., 12., 15.]])
    """

    def __init__(
        self,
        radians: Any,
        cells: int,
        *,
        center: float | None = None,
        spacing: float = 1.0,
        size: int | None = None,
        pixel: float | None = None,
    ) -> None:
        self.scan = scan = Scan.checked(radians, cells, center, spacing, size, pixel)
        super().__init__(*scan.ends(), scan.image, scan.pixel)


class FanBeam(Rays):
    """A sinogram (angles, cells) of an image, from a point source and a flat detector.

    A point falls at u (source + detector) / (source + v), with u = x cos a + y sin a and
    v = -x sin a + y cos a. The image lies as for `ParallelBeam`.

    Args:
        radians: Each view's angle.
        cells: The number of detector cells.
        source: The distance from the axis to the source.
        detector: The distance from the axis to the detector.
        center: The cell index of the axis, by default (cells - 1) / 2.
        spacing: The distance between cells.
        size: The image's side in pixels, by default `cells`.
        pixel: A pixel's side, by default `spacing` over the magnification.

    Example:
        The magnification is 2, so the image is 4.5 wide. The central ray crosses all of that.

        >>> A = wp.operators.FanBeam([0.0], cells=9, source=50, detector=50)
        >>> round(float((A @ np.ones((9, 9)))[0, 4]), 3)
        4.5
    """

    def __init__(
        self,
        radians: Any,
        cells: int,
        *,
        source: float,
        detector: float,
        center: float | None = None,
        spacing: float = 1.0,
        size: int | None = None,
        pixel: float | None = None,
    ) -> None:
        self.scan = scan = Scan.checked(
            radians, cells, center, spacing, size, pixel, source, detector
        )
        super().__init__(*scan.ends(), scan.image, scan.pixel)
