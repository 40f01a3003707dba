"""Between the caller's shapes and the core's, where the first axis counts the data sets."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backend import Array, Host, Shape, namespace
from ..operators import Operator


@dataclass(frozen=True)
class Layout:
    """Where the data sets lie in the caller's array, and the shapes of one data set and answer."""

    batch: Shape
    data: Shape
    answer: Shape
    axis: int | None = None
    """The caller's batch axis, unless the batch's axes lead."""

    @classmethod
    def of(cls, shape: Shape, operator: Operator, axis: int | None) -> Layout:
        """Read the layout from the shape of the data, or say why it cannot be read."""
        rows, columns = operator.shape
        if axis is None and shape != operator.codomain and len(shape) == 2 and shape[0] == rows:
            if shape[1] == rows > 1:
                raise ValueError(
                    f"y is square, {shape}, so its data sets could be rows or columns. "
                    "Pass batch_axis=0 for rows or batch_axis=1 for columns."
                )
            axis = 1
        ordered = shape
        if axis is not None:
            if not -len(shape) <= axis < len(shape):
                raise ValueError(f"batch_axis={axis} is not an axis of y, of shape {shape}.")
            axis %= len(shape)
            ordered = (shape[axis], *shape[:axis], *shape[axis + 1 :])
            axis = -1 if axis == len(shape) - 1 else axis
        for data, answer in ((operator.codomain, operator.domain), ((rows,), (columns,))):
            batch = ordered[: len(ordered) - len(data)]
            if batch + data == ordered and (axis is None or batch):
                return cls(batch, data, answer, axis)
        expected = f"{rows} values" if len(operator.codomain) == 1 else f"shape {operator.codomain}"
        hint = " Should A be transposed?" if shape[-1:] == (columns,) else ""
        raise ValueError(
            f"A has shape {operator.shape}, so each data set must have {expected}, "
            f"but y has shape {shape}.{hint}"
        )

    def gather(self, value: Array, own: Shape, core: Shape, name: str) -> Array:
        """An array that is shared, or has a member for each data set, as (1 or members, *core).

        `own` is one member's shape as the caller sees it.
        """
        xp = namespace(value)
        if self.axis is not None and value.ndim == len(self.batch + own):
            value = xp.moveaxis(value, self.axis, 0)
        shape = tuple(value.shape)
        if shape == core:
            return value[None, ...]
        for full in (own, self.batch + own):
            pairs = zip(shape[::-1], full[::-1], strict=False)
            if len(shape) <= len(full) and all(a in (1, b) for a, b in pairs):
                return xp.reshape(xp.broadcast_to(value, full), (-1, *core))
        batched = f", or {self.batch + own} for the whole batch" if self.batch else ""
        raise ValueError(f"{name} has shape {shape}, but must have shape {own}{batched}.")

    def scatter(self, batch: Array, own: Shape) -> Array:
        """The inverse of `gather`."""
        xp = namespace(batch)
        shaped = xp.reshape(batch, self.batch + own)
        return shaped if self.axis is None else xp.moveaxis(shaped, 0, self.axis)

    def per_member(self, values: Host) -> Any:
        """One value for each data set: a Python scalar, or an array of the batch's shape."""
        return values.reshape(self.batch) if self.batch else values.item()

    def counts(self, steps: Host) -> Any:
        """`per_member` for numbers of steps, which can outgrow a machine integer."""
        if not self.batch:
            return int(steps[0])
        return self.per_member(steps.astype(np.int64) if steps.max() < 2**62 else steps)

    @property
    def members(self) -> int:
        """How many data sets there are."""
        return math.prod(self.batch)
