"""What the operators that integrate an image along lines have in common."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from ..backend import Array, Host, cast, dtype_of, threads, to_host
from .base import Operator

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

    def magnitude(self, beside: Array) -> float:  # noqa: ARG002
        return float(self.pixel * np.sqrt(self.shape[0]))

    def leading_direction(self, beside: Array) -> Array:
        return cast(np.ones((1, *self.domain), "float32"), dtype_of(beside), beside)
