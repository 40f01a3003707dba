"""The names that a task gives its answer and its data."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple


class Axis(NamedTuple):
    """One axis of an answer or of the data. Without points, its entries are counted."""

    label: str
    points: Any = None
    log: bool = False
    heading: str = ""
    """The name of its column in a table, if that is not `label`."""


class Labels(NamedTuple):
    """A task's vocabulary. The axes are the last ones of one answer, or of one data set."""

    title: str = "Solution of y = A x + noise"
    quantity: str = "x"
    answer: tuple[Axis, ...] = ()
    measured: str = "y"
    data: tuple[Axis, ...] = ()
    heading: str = ""
    """The name of the answer's column in a table, if that is not `quantity`."""
    colours: int | None = None
    """The answer's axis of colours."""

    def at(self, answer: Sequence[Any], data: Sequence[Any] = ()) -> Labels:
        """The same, with these points along the axes."""
        placed = (
            tuple(axis._replace(points=own) for axis, own in zip_longest(axes, points))
            for axes, points in ((self.answer, answer), (self.data, data))
        )
        return self._replace(answer=next(placed), data=next(placed))
