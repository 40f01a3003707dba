"""The answer is flat or gently sloped, but for a few edges.

The penalty is the total variation of what is left after a trend in the slopes. The trend is a
median over cells of the answer so far. Edges do not move it, and so ramps do not turn into stairs.
"""

import math

import numpy as np
import scipy

from ...backend import Host, Shape, threads
from .denoiser import Denoiser
from .variation import descended, taut

_SIDE, _CELLS = 6, 32
"""The side of a cell on a grid, and the number of cells along a curve."""

_GENTLE = 0.03
"""On a grid, slopes within this share of the level of their trend cost their square."""

_STEPS = 8


def _trends(x: Host, sides: Shape) -> Host:
    """The usual slope along each axis in each cell: (members, *cells, axes, channels)."""
    axes = range(2, x.ndim)
    for axis, side in zip(axes, sides, strict=True):
        end, before = x.shape[axis] // side * side, (slice(None),) * axis
        x = np.asarray(sum(x[*before, i:end:side] for i in range(side))) / side
    slopes = np.stack(
        [
            np.diff(x, axis=a, append=x.take([-1], a)) / side
            for a, side in zip(axes, sides, strict=True)
        ]
    )
    for axis in axes:
        slopes = scipy.ndimage.median_filter(
            slopes, 9 if len(sides) == 1 else 5, mode="mirror", axes=[axis + 1]
        )
    return np.moveaxis(slopes, (0, 2), (-2, -1))


def _neighbours(shape: Shape, offset: int) -> Host:
    index = np.arange(math.prod(shape)).reshape(shape)
    moved = (index.take(np.arange(n) + offset, axis, mode="clip") for axis, n in enumerate(shape))
    return np.stack([own.ravel() for own in moved])


class Edges(Denoiser):
    """The proximal map, or on a grid a few steps towards it that go on from the last call's."""

    strengths = 30.0, 0.4
    doubt = 1.0, 4.0
    _sloped = True

    def survey(self, last: Host, step: int) -> None:
        members, _, *leading, columns = last.shape
        sides = (
            tuple(min(_SIDE, n) for n in last.shape[2:])
            if leading
            else (max(columns // _CELLS, min(columns, 2)),)
        )
        trends = _trends(last, sides) * self._sloped
        *rows, along = (np.arange(n) // side for n, side in zip(last.shape[2:], sides, strict=True))
        cells = trends.shape[1:-3]
        trends = np.moveaxis(trends, -3, -1).take(along, -1, mode="clip")
        self._trend = np.ascontiguousarray(trends.reshape(members, -1, *trends.shape[-3:]))
        if not leading:
            self._ramp = np.cumsum(trends[:, 0], axis=-1) - trends[:, 0]
        elif not step:
            cell = np.ravel_multi_index(np.ix_(*rows), cells, "clip").ravel()
            self._rows = cell, _neighbours(tuple(leading), 1), _neighbours(tuple(leading), -1)
            self._flux = np.zeros((members, len(cell), *trends.shape[-3:]), last.dtype)

    def __call__(self, noisy: Host) -> Host:
        if noisy.ndim == 3:
            rest = (noisy - self._ramp).reshape(-1, noisy.shape[-1])
            return np.asarray(taut(rest, self.level).reshape(noisy.shape) + self._ramp)
        x = noisy.reshape(*noisy.shape[:2], -1, noisy.shape[-1])

        level = self.level * noisy.shape[1] ** 0.5  # A slope's length is over all channels.

        def one(i: int) -> Host:
            return descended(
                x[i], self._flux[i], self._trend[i], *self._rows, level, _GENTLE, _STEPS
            )

        return np.reshape(threads.spread(one, range(len(x))), noisy.shape)


class Steps(Edges):
    """With no trend. Along one axis a trend can keep an edge blurred, so there the data choose."""

    doubt = 1.0, 0.0
    _sloped = False


def forms(axes: int) -> tuple[type[Denoiser], ...]:
    """Those to choose from, on a grid of so many axes."""
    return (Steps, Edges) if axes == 1 else (Edges,)
