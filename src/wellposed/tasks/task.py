"""What a task declares about itself, for Dask, the report and the command."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, NamedTuple, ParamSpec, Protocol, TypeVar

import numpy as np

from ..backend import Host, Shape
from ..model import Layout
from ..operators import Operator, Reshape
from ..result import Fit, Labels

P = ParamSpec("P")
R = TypeVar("R", bound=Fit)
Sums = tuple[Host, ...]
Keywords = dict[str, Any]


class Pooling(NamedTuple, Generic[R]):
    """A task halfway, where it needs sums over all the data sets of which it may have a part."""

    sums: Sums
    """Over the data sets at hand."""
    finish: Callable[[Sums], R]
    """Solves for those, given the sums over all."""


class Tiling(Protocol):
    """How one large data set is solved in overlapping tiles, all stopped at one step."""

    axes: Shape
    """The axes along which it may be cut."""
    widths: Shape
    """How far one product reaches along each."""

    def check(self) -> None:
        """Refuse options under which tiles would show seams."""

    def overlaps(self, settings: Keywords) -> list[int]:
        """How far along each axis a run with a fit's `settings` carries the effect of an edge."""

    def tile(self, keywords: Keywords) -> Keywords:
        """The keywords with which to solve a tile."""

    def planes(self, keywords: Keywords) -> Host:
        """A patch as a stack of planes, masked where it is ignored."""

    def together(self, keywords: Keywords) -> Keywords:
        """The keywords that solve the planes in `keywords["patches"]` with one stop."""


@dataclass(frozen=True)
class Split:
    """The axes along which a call's data sets are separate, in its data and in its answer."""

    data: Shape = ()
    answer: Shape = ()
    keywords: Keywords = field(default_factory=dict)
    """What makes a chunk of any size be read as the whole is."""
    pools: bool = False
    """Whether the answer depends on the sums of a `Pooling`."""
    cut: tuple[str, ...] = ()
    """The task's own arguments that are cut as the data are."""
    tiling: Tiling | None = None

    @property
    def picture(self) -> Shape:
        """The axes along which one data set may be cut into tiles."""
        return self.tiling.axes if self.tiling else ()

    @classmethod
    def of(cls, shape: Shape, one: Operator | Shape, stated: Keywords) -> Split:
        """For data that are laid out as `solve` takes them, with this operator or shape of one."""
        operator = one if isinstance(one, Operator) else Reshape(one, one)
        layout = Layout.of(shape, operator, stated.get("batch_axis"))
        if layout.axis is not None:
            return cls((layout.axis % len(shape),), (layout.axis,), {"batch_axis": layout.axis})
        axes = tuple(range(len(layout.batch)))
        return cls(axes, axes, {"batch_axis": 0} if len(axes) == 1 else {})


@dataclass(frozen=True)
class Task(Generic[P, R]):
    """A field's call. Calling it solves in memory."""

    pose: Callable[P, R | Pooling[R]]
    """The function, whose name, arguments and docstring are the public ones."""
    data: str
    """The argument that holds the observations."""
    labels: Labels
    split: Callable[[Shape, Keywords], Split] | None = None
    """How data of a shape divide, given the other arguments. None if they are never chunked."""

    @property
    def name(self) -> str:
        """What users call it."""
        return self.pose.__name__

    @cached_property
    def parameters(self) -> dict[str, bool]:
        """The task's own arguments in order, each with whether it must be given."""
        *own, _ = inspect.signature(self.pose).parameters.values()
        return {one.name: one.default is one.empty for one in own}

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        """The fit, which knows this call."""
        posed = self.pose(*arguments, **keywords)
        fit = posed.finish(posed.sums) if isinstance(posed, Pooling) else posed
        named = dict(zip(self.parameters, arguments, strict=False)) | keywords
        words = [
            f"{name}=" * (place >= len(arguments)) + _literal(name, value)
            for place, (name, value) in enumerate(named.items())
            if name not in ("progress", "callback")
        ]
        return replace(fit, call=f"wp.{self.name}({', '.join(words)})")


def _literal(name: str, value: Any) -> str:
    """A short value as Python, and any other by its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple) and len(value) == 2:
        return f"({_literal(f'{name}[0]', value[0])}, {_literal(f'{name}[1]', value[1])})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    return repr(value) if value is None or isinstance(value, str | int | float) else name
