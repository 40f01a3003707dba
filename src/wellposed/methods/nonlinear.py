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
    """Richardson and Lucy's iteration for counts: x <- x A*(y / (A x + background)) / A* 1.

    It is Landweber scaled by the iterate, and the default with `noise="poisson"`. The answer is
    never negative.

    Args:
        accelerated: Add Nesterov's momentum, so that k steps do the work of about k^2 / 8.

    Example:
        Twenty steps of the textbook iteration, which keeps the total count.

        >>> example = wp.problems.phillips(100)
        >>> counts = np.random.default_rng(0).poisson(50 * example.clean)
        >>> textbook = wp.RichardsonLucy(accelerated=False)
        >>> fit = wp.solve(example.A, counts, noise="poisson", method=textbook, stop=20)
        >>> np.allclose(fit.fitted.sum(), counts.sum())
        True
    """

    accelerated: bool = True
    name: ClassVar[str] = "richardson-lucy"
