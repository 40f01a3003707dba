"""Storage for a growing set of basis vectors."""

from collections import deque
from typing import Any

import numpy as np

from ..backend import Array, Host, conj, dtype_of, is_foreign, like, namespace
from ..backend.batches import flat, joined

_BLOCK_BYTES = 2**23
_BLOCK_ROWS = 128
_unused: deque[Host] = deque(maxlen=8)
"""Blocks from finished runs. Fresh memory faults in, which takes a tenth of a run on a picture."""


class Vectors:
    """Vectors as the rows of a few blocks, which multiply quickly and come in huge pages."""

    def __init__(self) -> None:
        self.blocks: list[Array] = []
        self._spare: Array = np.empty(0)
        self._memory: list[Host] = []

    def clear(self) -> None:
        """Forget the vectors, and let the next run use their memory."""
        _unused.extend(self._memory)
        self.blocks, self._memory = [], []

    def _allocate(self, rows: int, size: int, dtype: np.dtype[Any]) -> Host:
        try:
            self._memory.append(_unused.pop())
        except IndexError:
            self._memory.append(np.empty(_BLOCK_BYTES, np.uint8))
        return self._memory[-1].view(dtype)[: rows * size].reshape(rows, size)

    def append(self, vector: Array) -> None:
        """Add a batch of one vector, which must not change afterwards."""
        row = flat(vector)
        size = row.shape[1]
        room = min(_BLOCK_BYTES // (size * dtype_of(row).itemsize), _BLOCK_ROWS)
        used = self.blocks[-1].shape[0] if self.blocks else room
        if room < 2 or (used == room and is_foreign(row)):
            self.blocks.append(row)
        elif is_foreign(row):  # Not every library can write in place.
            self.blocks[-1] = joined([self.blocks[-1], row])
        else:
            if used == room:
                self._spare, used = self._allocate(room, size, row.dtype), 0
                self.blocks.append(None)
            self._spare[used] = row[0]
            self.blocks[-1] = self._spare[: used + 1]

    def coordinates(self, vector: Array) -> list[Array]:
        """The inner products of a batch of one vector with each block's rows."""
        row = conj(flat(vector))
        return [conj(row @ block.T) for block in self.blocks]

    def reject(self, vector: Array) -> Array:
        """Remove from `vector`, in place where possible, its part in the span of the rows."""
        for weights, block in zip(self.coordinates(vector), self.blocks, strict=True):
            vector -= namespace(vector).reshape(weights @ block, vector.shape)
        return vector


def weighted_sum(weights: Host, block: Array) -> Array:
    """The rows of `block`, weighted and added, as one row."""
    if is_foreign(block):
        return like(weights[None], block) @ block
    # Not BLAS, whose threads would go on spinning on the cores that the next FFTs need.
    return np.einsum("i,ij->j", like(weights, block), block)[None]
