"""Weighting of frequencies."""

from ..backend import Array, Host, Shape, fourier, like
from .base import Operator


class Filtering(Operator):
    """Real gains on the frequencies of the last axes, padded to `size`. It is its own adjoint."""

    def __init__(self, shape: Shape, size: Shape, gains: Host) -> None:
        self.domain = self.codomain = shape
        self._size, self._gains = size, gains

    def forward(self, x: Array) -> Array:
        spectrum = fourier.transform(x, self._size)
        spectrum *= like(self._gains, x)
        corner = (..., *map(slice, self.domain[-len(self._size) :]))
        return fourier.restore(spectrum, self._size, real=True)[corner]

    def adjoint(self, y: Array) -> Array:
        return self.forward(y)
