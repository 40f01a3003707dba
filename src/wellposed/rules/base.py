"""What a stopping rule is: a function from a path to a choice."""

from collections.abc import Callable
from typing import TypeAlias

from ..backend import Host
from ..path import Choice, Path

Rule: TypeAlias = Callable[[Path], Choice | Host | int]


def auto(path: Path) -> Choice:
    """Stop where the default model expects the least error."""
    return path.advice


def converged(path: Path) -> Choice:
    """The least-squares solution: the limit of the iteration."""
    return Choice(len(path.steps) - 1, settled=False)
