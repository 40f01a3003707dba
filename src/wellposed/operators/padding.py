"""Continue an array beyond its edges."""

from typing import Literal

from ..backend import Array, Shape, namespace
from .base import Operator


def _cut(x: Array, axis: int, start: int, stop: int) -> Array:
    return x[(..., slice(start, stop), *[slice(None)] * (-axis - 1))]


class Padding(Operator):
    """Extend the last axes by `widths`, one (before, after) for each, none wider than its axis."""

    def __init__(
        self,
        shape: Shape,
        widths: list[tuple[int, int]],
        mode: Literal["reflect", "periodic", "edge"],
    ) -> None:
        self.widths, self.mode = dict(enumerate(widths, -len(widths))), mode
        self.domain = shape
        self.codomain = tuple(
            size + sum(self.widths.get(axis, ())) for axis, size in enumerate(shape, -len(shape))
        )

    def forward(self, x: Array) -> Array:
        xp = namespace(x)
        for axis, (before, after) in self.widths.items():
            n = x.shape[axis]
            if self.mode == "periodic":
                head, tail = _cut(x, axis, n - before, n), _cut(x, axis, 0, after)
            elif self.mode == "reflect":
                head = xp.flip(_cut(x, axis, 0, before), axis=axis)
                tail = xp.flip(_cut(x, axis, n - after, n), axis=axis)
            else:
                head = xp.repeat(_cut(x, axis, 0, 1), before, axis=axis)
                tail = xp.repeat(_cut(x, axis, n - 1, n), after, axis=axis)
            x = xp.concat([head, x, tail], axis=axis)
        return x

    def adjoint(self, y: Array) -> Array:
        xp = namespace(y)
        for axis, (before, after) in self.widths.items():
            n = y.shape[axis] - before - after
            head, tail = _cut(y, axis, 0, before), _cut(y, axis, before + n, before + n + after)
            y = _cut(y, axis, before, before + n)
            if self.mode == "periodic":
                head, tail = tail, head
            elif self.mode == "reflect":
                head, tail = xp.flip(head, axis=axis), xp.flip(tail, axis=axis)
            else:
                head, tail = (xp.sum(end, axis=axis, keepdims=True) for end in (head, tail))
            i, j = head.shape[axis], n - tail.shape[axis]
            y = xp.concat([_cut(y, axis, 0, i) + head, _cut(y, axis, i, n)], axis=axis)
            y = xp.concat([_cut(y, axis, 0, j), _cut(y, axis, j, n) + tail], axis=axis)
        return y
