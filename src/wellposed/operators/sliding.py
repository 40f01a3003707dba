"""A window of a linear convolution, by FFTs of tiles that fit the processor's cache."""

import itertools
import math
import threading
from typing import Any, NamedTuple

import numpy as np

from ..backend import (
    Array,
    Host,
    Shape,
    cast,
    dtype_of,
    fourier,
    is_complex,
    is_foreign,
    namespace,
    threads,
)
from .base import Finish, unchanged

_TILE = {1: 2**17, 2: 512, 3: 128}
_WORTH_HALVING = 2**15


class _Piece(NamedTuple):
    """The input that a tile reads, the part of its result kept, and where."""

    source: Any
    kept: Any
    target: Any


def _counts(outputs: Shape, widths: Shape) -> list[int]:
    """How many tiles to cut along each axis. It ignores the thread count, so results do too."""
    tile = _TILE.get(len(outputs), 0)
    counts = [
        math.ceil(n / (tile - w + 1)) if n > tile >= 4 * w else 1
        for n, w in zip(outputs, widths, strict=True)
    ]
    if max(counts) == 1 and math.prod(outputs) >= _WORTH_HALVING and outputs[0] >= 6 * widths[0]:
        counts[0] = 2
    return counts


def _pieces(inputs: int, outputs: int, width: int, offset: int, count: int) -> list[_Piece]:
    pieces = []
    for start, stop in itertools.pairwise(outputs * i // count for i in range(count + 1)):
        low, high = max(start + offset - width + 1, 0), min(stop + offset, inputs)
        kept = slice(start + offset - low, stop + offset - low)
        pieces.append(_Piece(slice(low, high), kept, slice(start, stop)))
    return pieces


def _length(pieces: list[_Piece], width: int) -> int:
    """The FFT length at which wrapping around spoils nothing that is kept."""
    ends = (max(k.stop, s.stop - s.start + width - 1 - k.start) for s, k, _ in pieces)
    return fourier.fast_length(max(width, *ends))


class Sliding:
    """out[i] = sum over j of kernel[j] x[i + offset - j], with x zero beyond its edges."""

    def __init__(self, kernel: Host, inputs: Shape, outputs: Shape, offsets: Shape) -> None:
        # Rows of zeros around the kernel would only lengthen the transforms.
        large = np.abs(kernel) > 1e-15 * np.abs(kernel).max()
        cut = [
            slice(index.min(initial=offset), index.max(initial=offset) + 1)
            for index, offset in zip(np.nonzero(large), offsets, strict=True)
        ]
        kernel = kernel[tuple(cut)]
        offsets = tuple(offset - part.start for offset, part in zip(offsets, cut, strict=True))
        self.kernel, self.outputs = kernel, outputs
        self._axes = list(zip(inputs, outputs, kernel.shape, offsets, strict=True))
        self._plans: dict[tuple[np.dtype[Any], bool], tuple[Any, Shape, Array]] = {}
        self._spaces: dict[Any, fourier.Workspace] = {}

    def _plan(self, x: Array) -> tuple[list[_Piece], Shape, Array]:
        key = dtype_of(x), is_foreign(x)
        if key not in self._plans:
            ndim = self.kernel.ndim
            counts = [1] * ndim if is_foreign(x) else _counts(self.outputs, self.kernel.shape)
            axes = [_pieces(*axis, n) for axis, n in zip(self._axes, counts, strict=True)]
            size = tuple(map(_length, axes, self.kernel.shape))
            transfer = fourier.transform(cast(self.kernel, dtype_of(x), x), size)
            tiles = [
                _Piece(*((..., *part) for part in zip(*tile, strict=True)))
                for tile in itertools.product(*axes)
            ]
            self._plans[key] = tiles, size, transfer
        return self._plans[key]

    def __call__(self, x: Array, finish: Finish = unchanged) -> Array:
        """`finish` of the convolution of a batch."""
        tiles, size, transfer = self._plan(x)
        if len(tiles) == 1:
            f = fourier.transform(x[tiles[0].source], size)
            f *= transfer
            whole = fourier.restore(f, size, real=not is_complex(x))
            kept = whole[tiles[0].kept]
            result = finish(kept, ...)
            return namespace(x).asarray(result, copy=True) if result is kept else result
        leading = x.shape[: -len(size)]
        out = np.empty(leading + self.outputs, x.dtype)

        def fill(tile: _Piece) -> None:
            # Each thread keeps its own buffers, which then stay in its core's cache.
            key = threading.get_ident(), leading, x.dtype
            if key not in self._spaces:
                self._spaces[key] = fourier.Workspace(leading, size, transfer, x.dtype)
            kept = self._spaces[key].convolve(x[tile.source])[tile.kept]
            out[tile.target] = finish(kept, tile.target)

        threads.spread(fill, tiles)
        return out

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_plans": {}, "_spaces": {}}
