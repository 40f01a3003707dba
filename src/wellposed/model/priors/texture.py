"""Each small block of the answer is a sum of a few cosines, and in a picture has likes nearby."""

import functools
import math
from typing import Any

import numpy as np
import scipy

from ...backend import Host, Shape, threads
from .blocks import WINDOW, likes, shrink
from .denoiser import Denoiser

_LIKES, _KEPT = 8, 3
"""So many blocks make a group, which is kept for so many calls."""
_SIDES = {1: (16, 64), 2: (4, 8), 3: (4, 4)}
"""By the number of axes, the sides of the two kinds of block that a call averages."""


@functools.cache
def _cosines(sides: Shape, dtype: np.dtype[Any]) -> Host:
    each = (scipy.fft.dct(np.eye(side), norm="ortho", axis=0) for side in sides)
    return np.ascontiguousarray(functools.reduce(np.kron, each), dtype)


def _places(grid: Shape, along: list[Host]) -> Host:
    return np.ravel(np.ravel_multi_index(np.ix_(*along), grid))


def _groups(guide: Host, sides: list[int], turn: int) -> Host:
    """Groups of blocks that cover a grid, as places: (groups, members). Each turn shifts them."""

    def tiling(turn: int) -> list[Host]:
        shifts = (turn * (side // 2 + 1 - 2 * a) + a * (turn // 2) for a, side in enumerate(sides))
        spans = zip(shifts, guide.shape, sides, strict=True)
        # A block that would cross the frame is moved inside.
        return [np.unique(np.arange(-(s % m), n, m).clip(0, n - m)) for s, n, m in spans]

    if guide.ndim == 2 and min(guide.shape) >= WINDOW + sides[0]:
        rows, columns = tiling(turn)
        return likes(guide, rows, columns, sides[0], _LIKES)
    return np.concatenate([_places(guide.shape, tiling(3 * turn + i)) for i in range(3)])[:, None]


class Texture(Denoiser):
    """Wiener's filter on the cosines of groups of blocks, with powers from the answer so far."""

    strengths = 1.2, 1.2
    boost = 3.2

    def __init__(self, level: float) -> None:
        super().__init__(level)
        self._turn, self._groups = 0, dict[int, list[Host]]()

    def _mixed(self, x: Host, *, back: bool = False) -> Host:
        """Colours are mostly alike, so their mean and their differences are filtered."""
        if x.shape[1] == 1:
            return x
        mixing = _cosines(x.shape[1:2], x.dtype)
        return np.reshape((mixing.T if back else mixing) @ x.reshape(*x.shape[:2], -1), x.shape)

    def survey(self, last: Host, step: int) -> None:  # noqa: ARG002
        self._last = self._mixed(last)

    def _summed(self, noisy: Host, kind: int) -> Host:
        """For one kind of block, the weighted sum of those filtered, and that of the weights."""
        grid, dtype = noisy.shape[2:], noisy.dtype
        *sides, along = (min(_SIDES[len(grid)][kind], n) for n in grid)
        sides.append(along // 4 * 4)
        runs = _places(grid, [*map(np.arange, sides[:-1]), np.arange(0, sides[-1], 4)])
        if self._turn % _KEPT == 0 or len(grid) != 2:
            # In steps of the level, rounding errors cannot change which blocks are alike.
            guides = np.rint(self._last[: self.originals, 0] * (16 / self.level))
            self._groups[kind] = [_groups(x, sides, self._turn + 5 * kind) for x in guides]
        sums = np.zeros((2, *noisy.shape[:2], math.prod(grid)), dtype)
        for i, c in np.ndindex(noisy.shape[:2]):
            groups = self._groups[kind][i % self.originals]
            bases = _cosines(tuple(sides), dtype), _cosines(groups.shape[1:], dtype)
            planes = noisy[i, c].ravel(), self._last[i, c].ravel()
            shrink(*planes, groups, runs, *bases, self.level, *sums[:, i, c])
        return sums

    def __call__(self, noisy: Host) -> Host:
        if noisy.shape[-1] < 4:
            raise ValueError('prior="texture" needs at least 4 points along the last axis of x.')
        with threads.plain_blas(when=True):
            sums, more = threads.spread(
                functools.partial(self._summed, self._mixed(noisy)), range(2)
            )
        sums += more
        self._last, self._turn = (sums[0] / sums[1]).reshape(noisy.shape), self._turn + 1
        return self._mixed(self._last, back=True)


def forms(_: int) -> tuple[type[Denoiser], ...]:
    """It has one."""
    return (Texture,)
