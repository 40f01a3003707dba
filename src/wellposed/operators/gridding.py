"""A real image's Fourier transform at scattered frequencies. Importing this module loads Numba.

One real FFT on a finer grid is interpolated by a Kaiser-Bessel window (Beatty, Nishimura and
Pauly, IEEE Trans. Med. Imaging 24, 2005), to about a thousandth.

The libraries take only complex images. For a product and its adjoint on 512^2 and 1024^2 pixels,
on two cores, FINUFFT 2.6 takes 2.2 to 2.8 times as long, and ducc0 0.42, which is under the GPL,
1.2 to 1.4 times. On 128^2 all three are level. `benchmarks/gridding.py` measures this.
"""

import math
from typing import Any

import numpy as np
import scipy

from ..backend import Host, fourier, threads
from ..backend.compiler import compiled
from .projection import shares

_TAPS, _FINER, _TABLE = 5, 1.25, 4096
_BETA = math.pi * math.sqrt((_TAPS / _FINER * (_FINER - 0.5)) ** 2 - 0.8)


@compiled
def _cell(row: int, column: int, side: int) -> tuple[int, int, int]:
    """Where half a transform keeps a frequency, and the sign of its imaginary part there."""
    row -= side if row >= side else 0
    column += side if column < 0 else -side if column >= side else 0
    if 2 * column > side:
        return side - row if row else 0, 2 * (side - column), -1
    return row, 2 * column, 1


@compiled
def _sample(grid: Host, window: Host, nodes: Host, values: Host) -> None:
    """Interpolate. Complex numbers are pairs of reals here, which compile to quicker code."""
    side = len(grid)
    for n in range(len(nodes)):
        top, left, down, right = nodes[n, 0], nodes[n, 1], nodes[n, 2], nodes[n, 3]
        real = imaginary = grid.dtype.type(0)
        if left >= 0 and top + _TAPS <= side and 2 * (left + _TAPS) <= side:
            for i in range(_TAPS):
                for j in range(_TAPS):
                    weight = window[np.uint64(down), i] * window[np.uint64(right), j]
                    real += weight * grid[np.uint64(top + i), np.uint64(2 * (left + j))]
                    imaginary += weight * grid[np.uint64(top + i), np.uint64(2 * (left + j) + 1)]
        else:
            for i in range(_TAPS):
                for j in range(_TAPS):
                    row, column, sign = _cell(top + i, left + j, side)
                    weight = window[down, i] * window[right, j]
                    real += weight * grid[row, column]
                    imaginary += weight * grid[row, column + 1] * grid.dtype.type(sign)
        values[n, 0], values[n, 1] = real, imaginary


@compiled
def _scatter(grid: Host, window: Host, nodes: Host, values: Host, low: int, high: int) -> None:
    """Write rows `low` to `high` of the adjoint of `_sample`, so that threads never meet."""
    side = len(grid)
    grid[low:high] = 0
    for n in range(len(nodes)):
        top, left, down, right = nodes[n, 0], nodes[n, 1], nodes[n, 2], nodes[n, 3]
        real, imaginary = values[n, 0], values[n, 1]
        plain = left >= 0 and top + _TAPS <= side and 2 * (left + _TAPS) <= side
        if plain and low <= top <= high - _TAPS:
            for i in range(_TAPS):
                for j in range(_TAPS):
                    weight = window[np.uint64(down), i] * window[np.uint64(right), j]
                    grid[np.uint64(top + i), np.uint64(2 * (left + j))] += weight * real
                    grid[np.uint64(top + i), np.uint64(2 * (left + j) + 1)] += weight * imaginary
        elif not plain or low - _TAPS < top < high:
            for i in range(_TAPS):
                for j in range(_TAPS):
                    row, column, sign = _cell(top + i, left + j, side)
                    if low <= row < high:
                        weight = window[down, i] * window[right, j]
                        grid[row, column] += weight * real
                        grid[row, column + 1] += weight * imaginary * grid.dtype.type(sign)


class Gridding:
    """The transform of a square image about its pixel size // 2, in cycles a pixel.

    It is quickest where `right` lies between 0 and 1/2.
    """

    def __init__(self, size: int, down: Host, right: Host, dtype: np.dtype[Any]) -> None:
        self._side = side = 2 * fourier.fast_length(max(math.ceil(_FINER * size / 2), _TAPS))
        self._real, self._complex = dtype, np.result_type(dtype, np.complex64)
        place = np.stack([down.ravel() % 1, right.ravel() % 1], axis=1) * side - _TAPS / 2
        first = np.ceil(place)
        self._nodes = np.hstack([first, np.rint((first - place) * _TABLE)]).astype(np.int32)
        self._nodes[:, 0] %= side
        taps = np.add.outer(np.linspace(0, 1, _TABLE + 1), np.arange(_TAPS)) * 2 / _TAPS - 1
        window = scipy.special.i0(_BETA * np.sqrt(np.maximum(1 - taps**2, 0)))
        self._window = (window / window.max()).astype(dtype)
        # Dividing by the window's own transform undoes the interpolation's blur.
        index = np.arange(size) - size // 2
        root = np.sqrt(_BETA**2 - (np.pi * _TAPS * index / side) ** 2)
        lift = window.max() * root / (_TAPS * np.sinh(root))
        self._lift = np.outer(lift, lift).astype(dtype)
        halves = [
            (slice(size // 2), slice(side - size // 2, side)),
            (slice(size // 2, size), slice(size - size // 2)),
        ]
        self._quarters = [((a, b), (c, d)) for a, c in halves for b, d in halves]

    def forward(self, image: Host) -> Host:
        """The transform at each frequency, as one row."""
        padded = np.zeros((self._side, self._side), self._real)
        for own, wrapped in self._quarters:
            np.multiply(image[own], self._lift[own], out=padded[wrapped])
        grid = fourier.transform(padded, padded.shape).view(self._real)
        values = np.empty((len(self._nodes), 2), self._real)
        threads.spread(
            lambda share: _sample(grid, self._window, self._nodes[share], values[share]),
            shares(len(self._nodes), _TAPS**2),
        )
        return values.view(self._complex)[:, 0]

    def adjoint(self, values: Host) -> Host:
        """The adjoint of `forward`, under the real inner product."""
        side, pairs = self._side, values.reshape(-1, 1).view(self._real) * (self._side**2 / 2)

        reals = np.empty((side, side + 2), self._real)
        threads.spread(
            lambda rows: _scatter(reals, self._window, self._nodes, pairs, rows.start, rows.stop),
            shares(side, len(self._nodes) * _TAPS**2 // side),
        )
        grid = reals.view(self._complex)
        grid[:, :: side // 2] *= 2  # The inverse real FFT counts every other column twice.
        padded = fourier.restore(grid, (side, side), real=True)
        image = np.empty_like(self._lift)
        for own, wrapped in self._quarters:
            np.multiply(padded[wrapped], self._lift[own], out=image[own])
        return image
