"""Parallel-beam projection by the Fourier slice theorem."""

from typing import Any

import numpy as np

from ..backend import Array, Host, fourier
from .projection import Projection
from .scan import Scan


class _Slices:
    """The image's Fourier transform along a line for each view, in one precision."""

    def __init__(self, scan: Scan, dtype: np.dtype[Any]) -> None:
        from .gridding import Gridding

        # A view's period is so long that the image's corners never wrap onto the detector.
        reach = scan.size * scan.pixel / np.sqrt(2) + np.abs(scan.offsets).max()
        self.period = (fourier.fast_length(max(int(reach / scan.spacing) + 4, scan.cells)),)
        waves = np.fft.rfftfreq(*self.period)
        down, right = (
            np.outer(part, waves * scan.pixel / scan.spacing)
            for part in (-np.sin(scan.radians), np.cos(scan.radians))
        )
        # Pixels are squares, and a cell averages over its width.
        gains = np.sinc(down) * np.sinc(right) * np.sinc(waves) * (scan.pixel / scan.spacing)
        shift = (scan.size // 2 - (scan.size - 1) / 2) * (down + right) + scan.center * waves
        paired = np.result_type(dtype, np.complex64)
        self.factors = (gains * scan.pixel * np.exp(-2j * np.pi * shift)).astype(paired)
        # The inverse real FFT counts each wave twice, but for the first and any at Nyquist.
        copies = np.where(waves % 0.5 == 0, 1, 2) / self.period[0]
        self.back = (self.factors.conj() * copies).astype(paired)
        # The transform at -k is the conjugate of that at k, and one half plane is the quicker.
        self.turned = np.where(np.cos(scan.radians) < 0, -1, 1).astype(dtype)[:, None]
        self.gridding = Gridding(scan.size, down * self.turned, right * self.turned, dtype)


class ParallelBeam(Projection):
    """A sinogram (angles, cells) of an image: a point falls at u = x cos a + y sin a.

    Row 0 is the top, and (x, y) runs right and up from the image's middle. A product costs about
    as much as one FFT of the image. Some weights are slightly negative; see `ParallelRays`.

    Args:
        radians: Each view's angle.
        cells: The number of detector cells.
        center: The cell index of the axis, by default (cells - 1) / 2.
        spacing: The distance between cells.
        size: The image's side in pixels, by default `cells`.
        pixel: A pixel's side, by default `spacing`.

    Example:
        Every view holds the image's whole mass.

        >>> A = wp.operators.ParallelBeam(np.deg2rad([0, 30, 90]), cells=32)
        >>> image = np.pad(np.ones((10, 10)), 11)
        >>> (A @ image).sum(axis=1).round()
        array([100., 100., 100.])
    """

    attenuates = True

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
        self.domain, self.codomain = scan.image, (len(scan.radians), scan.cells)
        self.pixel = scan.pixel
        self._plans: dict[np.dtype[Any], _Slices] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plans": {}}

    def _slices(self, dtype: np.dtype[Any]) -> _Slices:
        if dtype not in self._plans:
            self._plans[dtype] = _Slices(self.scan, dtype)
        return self._plans[dtype]

    def _project(self, image: Host) -> Host:
        slices = self._slices(image.dtype)
        f = slices.gridding.forward(image).reshape(slices.factors.shape)
        f.imag *= slices.turned
        f *= slices.factors
        return np.asarray(fourier.restore(f, slices.period, real=True)[:, : self.scan.cells])

    def _smear(self, sums: Host) -> Host:
        slices = self._slices(sums.dtype)
        f = fourier.transform(sums, slices.period)
        f *= slices.back
        f.imag *= slices.turned
        return slices.gridding.adjoint(f)

    def non_negative(self, beside: Array) -> bool:  # noqa: ARG002
        return False
