"""Landweber's iteration, with one step or many (sections 5.2 and 5.3 of the paper)."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import ClassVar

import numpy as np

from .. import checks
from ..arrays import Host
from .base import ClosedForm, Filtered, Inner, Recurrence, Scale


@dataclass(frozen=True)
class Landweber(ClosedForm):
    """x += step * A* (y - A x).

    The default method. Its path is the finest, and k steps cost only O(sqrt k) products.

    Args:
        step: In the caller's units, under 2 / ||A||^2. The default is 1 / (2 ||A||^2).
    """

    step: float | None = None
    name: ClassVar[str] = "landweber"

    def __post_init__(self) -> None:
        if self.step is not None:
            checks.positive(self.step, "step")

    def standard_step(self, scale: Scale) -> float:
        return scale.step(self.step)

    def evaluate(self, lam: Host, steps: Host, scale: Scale, energy: Host) -> Filtered:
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

    def nodes(self, lam: Host, k: int, scale: Scale, energy: Host) -> Host:  # noqa: ARG002
        return np.broadcast_to(1 / self.standard_step(scale), k)


@dataclass(frozen=True)
class _Scheduled(Recurrence):
    """Landweber steps of lengths that are known beforehand."""

    @abstractmethod
    def _steps(self, scale: Scale) -> Iterator[float]:
        """The steps, in standard units."""

    def polynomials(self, lam: Host, scale: Scale, inner: Inner) -> Iterator[Host]:  # noqa: ARG002
        Q = np.zeros_like(lam)
        for step in self._steps(scale):
            Q = Q + step * (1 - lam * Q)
            yield Q

    def evaluate(self, lam: Host, steps: Host, scale: Scale, energy: Host) -> Filtered:
        filtered = super().evaluate(lam, steps, scale, energy)
        if not np.all(np.abs(1 - lam * filtered.Q[0, -1]) <= 1 + 1e-6):
            raise scale.diverges(max(islice(self._steps(scale), int(steps[-1]))), lam.max())
        return filtered

    def nodes(self, lam: Host, k: int, scale: Scale, energy: Host) -> Host:  # noqa: ARG002
        return np.sort(1 / np.fromiter(self._steps(scale), float, k))


@dataclass(frozen=True)
class Multistep(_Scheduled):
    """x += steps[i] * A* (y - A x), for i = 0, 1, ...

    The steps are the reciprocals of the paper's nodes tau_i. Its bounds need every step to be at
    most 1 / ||A||^2; longer ones are accepted as long as the iteration has not diverged.

    Args:
        steps: Positive, in the caller's units.
    """

    steps: Sequence[float] | Host
    name: ClassVar[str] = "multistep"

    def __post_init__(self) -> None:
        steps = checks.real_vector(self.steps, "steps")
        if (steps <= 0).any():
            raise ValueError(f"steps has {checks.place(steps <= 0, 'non-positive value')}.")
        object.__setattr__(self, "steps", tuple(steps.tolist()))

    @property
    def length(self) -> float:
        return len(self.steps)

    def _steps(self, scale: Scale) -> Iterator[float]:
        return map(scale.step, self.steps)


@dataclass(frozen=True)
class VariableStep(_Scheduled):
    """x += schedule(k) * A* (y - A x), for k = 1, 2, ...: Landweber with a step that varies.

    Args:
        schedule: Gives the k-th step, in the caller's units.
    """

    schedule: Callable[[int], float]
    name: ClassVar[str] = "variable-step"

    def _steps(self, scale: Scale) -> Iterator[float]:
        return (scale.step(checks.positive(self.schedule(k), f"Step {k}")) for k in count(1))
