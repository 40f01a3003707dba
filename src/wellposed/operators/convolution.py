"""Blurring by a point spread function."""

import functools
import math
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ..backend import (
    Array,
    Host,
    Shape,
    cast,
    checks,
    conj,
    dtype_of,
    fourier,
    is_complex,
    like,
    namespace,
    to_host,
)
from ..backend.batches import flat
from .base import Circulant, Density, Diagonalised, Finish, Operator, unchanged
from .padding import Padding
from .sliding import Sliding

Boundary: TypeAlias = Literal["open", "zero", "reflect", "periodic"]


def _outer(factors: list[Host]) -> Host:
    return np.asarray(functools.reduce(np.multiply.outer, factors))


def _halves(size: Shape) -> Host:
    """How many frequencies each entry along the last axis of a real FFT stands for."""
    index = np.arange(size[-1] // 2 + 1)
    return np.where((index == 0) | (2 * index == size[-1]), 1.0, 2.0)


class Convolution(Operator):
    """Convolution of signals, pictures or volumes with a point spread function.

    Args:
        psf: The image of a point, with its origin at index size // 2. It acts on the last axes
            and is used as it is, without normalising.
        shape: The shape of the blurred picture.
        boundary: What lies beyond the frame: "zero", "reflect" (d c b a | a b c d), "periodic",
            or "open", where it is unknown. An open convolution's domain is therefore larger than
            the picture, and `x[operator.frame]` is the part that the picture shows.

    Example:
        >>> blur = wp.operators.Convolution([1.0, 2.0, 1.0], (4,), boundary="zero")
        >>> blur @ [1.0, 0.0, 0.0, 10.0]
        array([ 2.,  1., 10., 20.])
        >>> wp.operators.Convolution(np.ones((5, 5)), (32, 32)).domain
        (36, 36)
    """

    def __init__(self, psf: Any, shape: Shape, boundary: Boundary = "open") -> None:
        checks.named(boundary, dict.fromkeys(get_args(Boundary)), "boundary")
        self.psf, self.boundary = to_host(checks.finite(psf, "The PSF")).copy(), boundary
        self.codomain, widths = tuple(shape), self.psf.shape
        self._size = self.codomain[-self.psf.ndim :]
        if not 0 < self.psf.ndim <= len(shape) or any(np.greater(widths, self._size)):
            raise ValueError(
                f"A PSF of shape {widths} does not fit in a picture of shape {self.codomain}. "
                "Are the two swapped? If not, crop the PSF around its centre."
            )
        self.dtype = np.dtype("complex64" if is_complex(self.psf) else "float32")
        self.margins = [(w - 1 - w // 2, w // 2) for w in widths]
        scene = tuple(n + w - 1 for n, w in zip(self._size, widths, strict=True))
        offsets = tuple(w - 1 for w in widths)
        self.domain, self._padding = self.codomain, None
        self.frame: tuple[Any, ...] = (...,)
        if boundary == "open":
            self.domain, self.reach = self.codomain[: -len(widths)] + scene, widths
            inside = zip(self.margins, self._size, strict=True)
            self.frame = (..., *(slice(m, m + n) for (m, _), n in inside))
        elif boundary == "zero":
            scene, offsets = self._size, tuple(w // 2 for w in widths)
        else:
            self._padding = Padding(self.codomain, self.margins, boundary)
        self._blur = Sliding(self.psf, scene, self._size, offsets)
        back = tuple(w - 1 - offset for w, offset in zip(widths, offsets, strict=True))
        self._spread = Sliding(np.flip(self.psf).conj(), self._size, scene, back)
        if boundary == "open":  # Nothing is cut off between A* and A, so they are one convolution.
            doubled, wide = tuple(2 * w - 1 for w in widths), np.result_type(self.psf, float)
            both = Sliding(self.psf.astype(wide), widths, doubled, (0,) * len(widths))
            self.gram = Sliding(
                both(np.flip(self.psf).conj().astype(wide)), self._size, self._size, offsets
            )

    def forward(self, x: Array) -> Array:
        return self.forward_then(x, unchanged)

    def adjoint(self, y: Array) -> Array:
        scene = self._spread(y)
        return self._padding.adjoint(scene) if self._padding else scene

    def forward_then(self, x: Array, finish: Finish) -> Array:
        return self._blur(self._padding.forward(x) if self._padding else x, finish)

    def adjoint_then(self, y: Array, finish: Finish) -> Array:
        return super().adjoint_then(y, finish) if self._padding else self._spread(y, finish)

    @property
    def grid(self) -> Shape:
        return self.domain[-self.psf.ndim :]

    def magnitude(self, beside: Array) -> float:  # noqa: ARG002
        return float(np.abs(self.psf).sum()) or 1.0

    def non_negative(self, beside: Array) -> bool:  # noqa: ARG002
        return bool(self.psf.min() >= 0)

    def leading_direction(self, beside: Array) -> Array:
        if is_complex(self.psf) or self.psf.min() < -0.05 * self.psf.max():
            return super().leading_direction(beside)
        # A blur passes the broadest arch best.
        sizes = self.domain[-self.psf.ndim :]
        arch = _outer([np.sin(np.pi * (np.arange(n, dtype="f4") + 1) / (n + 1)) for n in sizes])
        return cast(np.broadcast_to(arch, (1, *self.domain)), dtype_of(beside), beside)

    def density(self) -> Density | None:
        # Szegő: away from the edges, the singular values are those of the transfer function.
        widths = np.array(self.psf.shape)
        if any((4 * widths > self._size) & (widths > 1)):
            return None
        size = np.minimum(self._size, np.maximum(4 * widths, int(2 ** (16 / len(widths)))))
        # Unequal lengths keep a slanted PSF from being sampled at the same few values.
        size = tuple(fourier.fast_length(int(n * 1.07**axis)) for axis, n in enumerate(size))
        gains = np.abs(fourier.transform(self.psf.astype(np.result_type(self.psf, float)), size))
        counts = np.broadcast_to(1.0 if is_complex(self.psf) else _halves(size), gains.shape)
        # A polynomial of higher degree spreads a point so far that the edges matter.
        degree = 2.5 * min(np.divide(self._size, self._blur.kernel.shape))
        return Density(gains.ravel(), counts.ravel() * self.shape[0] / math.prod(size), degree)

    def circulant(self, beside: Array) -> Circulant:
        widths, periodic = np.array(self.psf.shape), self.boundary == "periodic"
        scene = self._size + (widths - 1) * (self.boundary in ("open", "reflect"))
        size = self._size if periodic else tuple(map(fourier.fast_length, self._size + widths - 1))
        transfer = self._transfer(
            size, widths - 1 if any(scene != self._size) else widths // 2, beside
        )
        back, corner = conj(transfer), (..., *map(slice, scene.tolist()))

        def adjoint(y: Array) -> Array:
            spectrum = fourier.transform(y, size)
            spectrum *= back
            x = fourier.restore(spectrum, size, real=True)[corner]
            return self._padding.adjoint(x) if self._padding and not periodic else x

        copies = 2 ** len(size) if self.boundary == "reflect" else 1
        return Circulant(size, copies * np.abs(to_host(transfer)) ** 2, adjoint)

    def _transfer(self, size: Shape, origin: Host, beside: Array) -> Array:
        wrapped = np.zeros(size, dtype_of(beside))
        wrapped[
            np.ix_(*(np.arange(w) - o for w, o in zip(self.psf.shape, origin, strict=True)))
        ] = self.psf
        return fourier.transform(like(wrapped, beside), size)

    def patches(self, count: int, size: Shape) -> Operator:
        return Convolution(self.psf, (count, *self.codomain[: -len(size)], *size))

    def diagonalise(self, beside: Array) -> Diagonalised | None:
        if self.boundary == "periodic":
            return self._by_fourier(beside)
        odd = np.pad(self.psf, [(0, 1 - w % 2) for w in self.psf.shape])
        slack = 4 * np.finfo(odd.dtype).eps * np.abs(odd).max()
        even = all(np.abs(odd - np.flip(odd, axis)).max() <= slack for axis in range(odd.ndim))
        if self.boundary == "reflect" and even and namespace(beside) is np:
            return self._by_cosines(odd, beside)
        return None

    def _by_fourier(self, beside: Array) -> Diagonalised:
        xp, size, real = namespace(beside), self._size, not is_complex(beside)
        transfer = self._transfer(size, np.array(self.psf.shape) // 2, beside)
        shape, root = self.codomain[: -len(size)] + tuple(transfer.shape), math.prod(size) ** 0.5
        return Diagonalised(
            xp.reshape(transfer, (-1,)),
            lambda y: flat(fourier.transform(y, size)) / root,
            lambda c: fourier.restore(xp.reshape(c * root, (-1, *shape)), size, real=real),
            np.broadcast_to(_halves(size), transfer.shape).ravel() if real else None,
        )

    def _by_cosines(self, psf: Host, beside: Array) -> Diagonalised:
        gains, ndim = psf, psf.ndim
        for n, w in zip(self._size, psf.shape, strict=True):
            waves = np.cos(np.pi / n * np.outer(np.arange(w) - w // 2, np.arange(n)))
            gains = np.tensordot(gains, waves, (0, 0))
        return Diagonalised(
            like(gains.ravel(), beside),
            lambda y: flat(fourier.cosine(y, ndim)),
            lambda c: fourier.cosine(c.reshape(-1, *self.domain), ndim, inverse=True),
        )
