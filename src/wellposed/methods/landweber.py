"""Landweber's iteration (section 5.2 of the paper)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..backend import Host, checks
from .base import ClosedForm, Filtered, Units


@dataclass(frozen=True)
class Landweber(ClosedForm):
    """Landweber's iteration: x += step * A* (y - A x).

    The default method. Its path is the finest, and k steps cost only O(sqrt k) products.

    Args:
        step: In the caller's units, under 2 / ||A||^2. The default is 1 / (2 ||A||^2).

    Example:
        With A = 1, each step of 1/2 halves the distance to y.

        >>> wp.solve(np.eye(2), [8.0, 16.0], method=wp.Landweber(step=0.5), stop=3).x
        array([ 7., 14.])
    """

    step: float | None = None
    name: ClassVar[str] = "landweber"

    def __post_init__(self) -> None:
        if self.step is not None:
            checks.positive(self.step, "step")

    def standard_step(self, scale: Units) -> float:
        return scale.step(self.step)

    def evaluate(self, lam: Host, steps: Host, scale: Units, energy: Host) -> Filtered:
        step, top = self.standard_step(scale), lam.max(initial=0)
        if step * top >= 2:
            raise scale.diverges(step, top)
        return super().evaluate(lam, steps, scale, energy)

    def formula(self, lam: Host, k: Host, step: float) -> Host:
        # (5.2), through logarithms: 1 - (1 - a)**k would lose a small a to rounding.
        a = step * lam
        left = np.expm1(k * np.log1p(-np.minimum(a, 0.75)))
        if a.max(initial=0) > 0.75:
            left[..., a > 0.75] = (1 - a[a > 0.75]) ** k - 1
        return np.asarray(left * (-step / a))

    def nodes(self, lam: Host, k: int, scale: Units, energy: Host) -> Host:  # noqa: ARG002
        return np.broadcast_to(1 / self.standard_step(scale), k)
