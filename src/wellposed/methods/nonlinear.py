"""Methods that are no filters. Their steps are in `iterations`."""

from dataclasses import dataclass
from typing import ClassVar

from .base import Method


@dataclass(frozen=True)
class Proximal(Method):
    """The default under a prior: the quickest proximal iteration that the operator allows.

    That is implicit steps of growing length within bounds where its numerical rank is low, and
    otherwise gradient steps with Nesterov's momentum.
    """

    name: ClassVar[str] = "projected"


@dataclass(frozen=True)
class RichardsonLucy(Method):
    """x <- x A*(y / (A x + background)) / A* 1: Landweber scaled by the iterate, for counts.

    Args:
        accelerated: Add Nesterov's momentum, so that k steps do the work of about k^2 / 8.
    """

    accelerated: bool = True
    name: ClassVar[str] = "richardson-lucy"
