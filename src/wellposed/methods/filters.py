"""The classical filters (section 3 of the paper).

A filter has no steps of its own. Its candidates are Landweber's: step k stands for the time
t = k / (2 ||A||^2), from which the filter's parameter follows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..backend import Host, checks
from .base import ClosedForm, Filtered, Linear, Units, geometric

_PROBES = np.geomspace(1e-13, 1, 60)


@dataclass(frozen=True)
class _Parametric(ClosedForm):
    """A filter whose parameter is a function of time that is its own inverse."""

    value: float | None = None

    def __post_init__(self) -> None:
        if self.value is not None:
            checks.positive(self.value, "The filter's parameter")

    def _convert(self, value: Host) -> Host:
        return 1 / value

    @property
    def length(self) -> float:
        return math.inf if self.value is None else 1

    def degrees(self, k: float) -> tuple[float, float]:  # noqa: ARG002
        return 0, math.inf

    def standard_step(self, scale: Units) -> float:
        return scale.step(
            None if self.value is None else float(self._convert(np.array(self.value)))
        )

    def parameter(self, k: Host, scale: Units) -> Host:
        with np.errstate(divide="ignore", over="ignore"):  # Step zero is an infinite weight.
            return self._convert(k * self.standard_step(scale) / scale.gain / scale.gain)


@dataclass(frozen=True)
class Tikhonov(_Parametric):
    """Minimise ||y - A x||^2 + alpha ||x - start||^2: ridge regression.

    Args:
        value: alpha, to fix it. By default the rule chooses it.
        order: How many times to solve, each from the last answer. Plain Tikhonov gains nothing
            from smoothness beyond mu = 1; iterated, it gains up to mu = order.

    Example:
        Let the rule choose alpha, and check the answer against the normal equations.

        >>> example = wp.problems.gravity(64)
        >>> A, y = example.A, example.y
        >>> fit = wp.solve(A, y, method=wp.Tikhonov())
        >>> np.allclose((A.T @ A + fit.parameter * np.eye(64)) @ fit.x, A.T @ y)
        True
    """

    order: int = 1
    name: ClassVar[str] = "tikhonov"
    saturation: ClassVar[float] = 1e12

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.whole(self.order, "order")

    def _convert(self, value: Host) -> Host:
        return self.order / value

    def formula(self, lam: Host, k: Host, step: float) -> Host:
        return np.asarray(-np.expm1(-self.order * np.log1p(lam * k * step / self.order)) / lam)


@dataclass(frozen=True)
class Cutoff(_Parametric):
    """Invert the directions whose eigenvalue s^2 is at least a threshold: the truncated SVD.

    Without a matrix it cuts off Ritz values. Those converge slowly where the spectrum is dense,
    so the answer is then right to about 1% only.

    Args:
        value: The threshold, to fix it. By default the rule chooses it.

    Example:
        The eigenvalues are 4, 1 and 0.01, so a threshold of 0.5 drops the last direction.

        >>> A = np.diag([2.0, 1.0, 0.1])
        >>> fit = wp.solve(A, [2.0, 1.0, 0.1], method=wp.Cutoff(0.5))
        >>> np.allclose(fit.x, [1, 1, 0])
        True
    """

    name: ClassVar[str] = "cutoff"
    tolerance: ClassVar[float] = 1e-2

    def standard_step(self, scale: Units) -> float:
        # Just above 1 / ||A||^2, so that the first candidate keeps the first direction.
        return scale.step(None, 1.01) if self.value is None else super().standard_step(scale)

    def formula(self, lam: Host, k: Host, step: float) -> Host:
        return np.asarray((lam * k * step >= 1) / lam)


@dataclass(frozen=True)
class Showalter(_Parametric):
    """Follow x' = A* (y - A x) for a time t: Landweber with a vanishing step.

    Args:
        value: t, to fix it. By default the rule chooses it.

    Example:
        With A = 1, the answer at the time t is (1 - exp(-t)) y.

        >>> wp.solve(np.eye(2), [1.0, 10.0], method=wp.Showalter(2.0)).x.round(3)
        array([0.865, 8.647])
    """

    name: ClassVar[str] = "showalter"

    def _convert(self, value: Host) -> Host:
        return value

    def formula(self, lam: Host, k: Host, step: float) -> Host:
        return np.asarray(-np.expm1(-lam * k * step) / lam)


@dataclass(frozen=True)
class Filter(Linear):
    """Your own filter: x_k = start + Q(A*A, k) A* (y - A start).

    Args:
        Q: Takes an array of positive eigenvalues of A*A, in the caller's units, and k = 1, 2, ...
            It must approach 1 / eigenvalue as k grows.

    Example:
        >>> sharp = wp.Filter(lambda lam, k: lam / (lam**2 + 1 / k**2))
        >>> example = wp.problems.deriv2(100, level=0.001)
        >>> fit = wp.solve(example.A, example.y, method=sharp)
        >>> bool(example.error(fit.x) < 0.4)
        True
    """

    Q: Callable[[Host, int], Host]
    name: ClassVar[str] = "filter"
    longest: ClassVar[float] = 2**60

    def evaluate(self, lam: Host, steps: Host, scale: Units, energy: Host) -> Filtered:  # noqa: ARG002
        # One call for each step gives the filter, and its peak over all eigenvalues as the clock.
        top, gain = scale.top() or 1, scale.gain**2
        own = np.append(np.where(lam == 0, 1e-13 * top, lam), top * _PROBES) * gain
        Q = np.zeros((len(steps), len(own)))
        for row, k in zip(Q, steps.tolist(), strict=True):
            row[:] = self.Q(own, int(k)) if k else 0
        if not (fine := np.isfinite(Q).all(axis=1)).all():
            checks.finite(Q[fine.argmin()], f"Q at k = {steps[fine.argmin()]:.0f}", "Mend Q.")
        Q *= gain
        return Filtered(Q[None, :, : len(lam)], Q[None, :, len(lam) :].max(axis=-1))

    def candidates(self, scale: Units, reach: float, smallest: float, horizon: float) -> Host:  # noqa: ARG002
        # Only as far as is needed, since Q may overflow, or take time in proportion to k.
        return geometric(horizon, self.per_octave)

    def degrees(self, k: float) -> tuple[float, float]:  # noqa: ARG002
        return 0, math.inf

    def parameter(self, k: Host, scale: Units) -> Host:  # noqa: ARG002
        return k
