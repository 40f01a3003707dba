"""What a stopping rule is: a function from a path to a choice."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Host
from ..path import Path


class Choice(NamedTuple):
    """A rule's verdict on the path that it has seen so far."""

    best: Host | int
    """For each member, the index of the chosen candidate."""
    settled: Host | bool = True
    """For each member, false to ask for a longer path."""
    criterion: Host | Callable[[], Host] | None = None
    """The curve behind the choice, for plots, or a function that gives it."""
    until: Host | float = 0.0
    """For each member, the clock before which asking again is of no use."""


Rule: TypeAlias = Callable[[Path], Choice | Host | int]


def at(curve: Host, index: Host) -> Host:
    """Each member's value of `curve` at its own index."""
    return np.asarray(curve[np.arange(len(index)) if len(curve) > 1 else 0, index])


def minimum(path: Path, criterion: Host, lookahead: Host | float = 16) -> Choice:
    """The least of a criterion, settled once the clock has run `lookahead` times further."""
    best = np.argmin(criterion, axis=1)
    needed = lookahead * at(path.clock, best)
    return Choice(best, path.clock[:, -1] >= needed, criterion, until=needed)


def converged(path: Path) -> Choice:
    """The least-squares solution: the limit of the iteration."""
    return Choice(len(path.steps) - 1, settled=False)
