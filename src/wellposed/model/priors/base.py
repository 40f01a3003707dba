"""What the proximal iteration needs from a prior."""

from __future__ import annotations

from abc import ABC, abstractmethod

from ...backend import Array, Host


class Prior(ABC):
    """A convex penalty g(x), which may be infinite, on each member of a batch."""

    @abstractmethod
    def proximal(self, x: Array, step: float) -> Array:
        """The v with the least ||v - x||^2 / 2 + step g(v). `x` is whole copies of the batch."""

    @abstractmethod
    def standardised(self, origin: Array, unit: Host, beside: Array) -> Prior:
        """The same prior on u, where x = origin + unit u, for arrays like `beside`.

        An `origin` of None is zero.
        """

    def members(self, which: slice) -> Prior:  # noqa: ARG002
        """The prior of some of the data sets."""
        return self
