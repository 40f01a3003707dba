"""What the operators that integrate an image along lines have in common."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from ..backend import Array, Host, cast, dtype_of, fourier, like, threads, to_host
from ..backend.batches import signs, squared_norms
from .base import Circulant, Operator
from .filtering import Filtering

_STEPS_FOR_A_THREAD = 2**18


def shares(items: int, steps: int) -> list[slice]:
    """Split `items`, each of so many steps, among as many threads as pay."""
    size = -(-items // max(1, min(threads.count(), items * steps // _STEPS_FOR_A_THREAD)))
    return [slice(first, min(first + size, items)) for first in range(0, items, size)]


def _member_by_member(product: Callable[[Host], Host], batch: Array) -> Array:
    def one(x: Host) -> Host:
        return one(x.real) + 1j * one(x.imag) if x.dtype.kind == "c" else product(x)

    results = [one(member) for member in to_host(batch)]
    stacked = np.ascontiguousarray(results[0])[None] if len(results) == 1 else np.stack(results)
    return cast(stacked, dtype_of(batch), batch)


class Projection(Operator):
    """Line integrals of an image of square pixels, computed on the host for one image at a time."""

    aliased = True

    pixel: float

    @abstractmethod
    def _project(self, image: Host) -> Host:
        """The integrals of one real image."""

    @abstractmethod
    def _smear(self, sums: Host) -> Host:
        """The adjoint of `_project`."""

    def forward(self, x: Array) -> Array:
        return _member_by_member(self._project, x)

    def adjoint(self, y: Array) -> Array:
        return _member_by_member(self._smear, y)

    def circulant(self, beside: Array) -> Circulant | None:
        """A ramp along the detector: what all views make of a spike in their middle cell."""
        if not self.attenuates:  # Only a scan's data are views along a detector.
            return None
        cells = self.codomain[-1]
        size, spike = (fourier.fast_length(2 * cells),), np.zeros((1, *self.codomain))
        spike[..., cells // 2] = 1
        echo = to_host(self.forward(self.adjoint(like(spike, beside))))[0].mean(axis=0)
        gains = np.maximum.accumulate(np.abs(np.fft.rfft(echo, *size))[::-1])[::-1]
        gains = np.maximum(gains, gains[len(gains) // 2])
        root = Filtering(self.codomain, size, gains**-0.5).forward

        # Off the axis, or where views crowd, the echo is stronger. Power steps find two thirds.
        y = signs((1, *self.codomain), beside, seed=3)
        for _ in range(4):
            y = root(self.forward(self.adjoint(root(y / float(squared_norms(y)[0]) ** 0.5))))
        top = float(squared_norms(y)[0]) ** 0.5
        return Circulant(size, 1.5 * top * gains, lambda y: self.adjoint(y[..., :cells]))

    def magnitude(self, beside: Array) -> float:  # noqa: ARG002
        return float(self.pixel * np.sqrt(self.shape[0]))

    def leading_direction(self, beside: Array) -> Array:
        return cast(np.ones((1, *self.domain), "float32"), dtype_of(beside), beside)
