"""A window of a linear convolution, by FFTs of tiles that fit the processor's cache."""

from __future__ import annotations

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from .. import fourier, threads
from ..arrays import Array, Host, Shape, cast, dtype_of, is_complex, is_foreign, namespace

_TILE = {1: 2**15, 2: 512, 3: 128}


class _Piece(NamedTuple):
    """Along one axis: the input that a tile reads, the part of its result kept, and where."""

    source: slice
    kept: slice
    target: slice


def _pieces(inputs: int, outputs: int, width: int, offset: int, tile: int) -> list[_Piece]:
    count = math.ceil(outputs / (tile - width + 1)) if outputs > tile >= 4 * width else 1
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
        self.kernel, self.outputs = kernel, outputs
        self._axes = list(zip(inputs, outputs, kernel.shape, offsets, strict=True))
        self._plans: dict[tuple[np.dtype[Any], bool], tuple[Any, Shape, Array]] = {}

    def _plan(self, x: Array) -> tuple[list[tuple[_Piece, ...]], Shape, Array]:
        key = dtype_of(x), is_foreign(x)
        if key not in self._plans:
            tile = 0 if is_foreign(x) else _TILE.get(self.kernel.ndim, 0)
            axes = [_pieces(*axis, tile) for axis in self._axes]
            size = tuple(map(_length, axes, self.kernel.shape))
            transfer = fourier.transform(cast(self.kernel, dtype_of(x), x), size)
            self._plans[key] = list(itertools.product(*axes)), size, transfer
        return self._plans[key]

    def __call__(self, x: Array) -> Array:
        tiles, size, transfer = self._plan(x)

        def convolve(tile: tuple[_Piece, ...]) -> Array:
            f = fourier.transform(x[(..., *(piece.source for piece in tile))], size)
            f *= transfer
            whole = fourier.restore(f, size, real=not is_complex(x))
            return whole[(..., *(piece.kept for piece in tile))]

        if len(tiles) == 1:
            return namespace(x).asarray(convolve(tiles[0]), copy=True)
        out = np.empty(x.shape[: -len(size)] + self.outputs, x.dtype)

        def fill(tile: tuple[_Piece, ...]) -> None:
            out[(..., *(piece.target for piece in tile))] = convolve(tile)

        threads.spread(fill, tiles)
        return out
