"""Iterations with momentum, whose clock grows as k squared (section 5.3 of the paper)."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import scipy

from ..backend import Host, checks
from .base import Inner, Recurrence, Units


@dataclass(frozen=True)
class _Accelerated(Recurrence):
    step: float | None = field(default=None, kw_only=True)
    horizons: ClassVar[tuple[int, int]] = (128, 2)

    def __post_init__(self) -> None:
        if self.step is not None:
            checks.positive(self.step, "step")

    def _step(self, lam: Host, scale: Units) -> float:
        # The margin covers the error of an estimated norm, past which these polynomials explode.
        step = scale.step(self.step, 0.99)
        if step * lam.max(initial=0) > 1 + 1e-6 and self.step is not None:
            raise scale.diverges(step, lam.max(), limit=1)
        return step


@dataclass(frozen=True)
class Nu(_Accelerated):
    """Brakhage's nu-method, whose residual is a Jacobi polynomial.

    Its momentum makes k steps do the work of the order of k^2 of Landweber's.

    Args:
        nu: The smoothness mu up to which it is of optimal order. 1/2 gives Chebyshev's method.
        step: At most 1 / ||A||^2. The default is 0.99 of that.

    Example:
        In 30 steps it gets further than Landweber does in 300.

        >>> example = wp.problems.heat()
        >>> quick = wp.solve(example.A, example.y, method=wp.Nu(), stop=30)
        >>> plain = wp.solve(example.A, example.y, stop=300)
        >>> bool(quick.time > plain.time)
        True
    """

    nu: float = 1.0
    name: ClassVar[str] = "nu"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.positive(self.nu, "nu")

    def polynomials(self, lam: Host, scale: Units, inner: Inner) -> Iterator[Host]:  # noqa: ARG002
        step, nu = self._step(lam, scale), self.nu
        Q = change = np.zeros_like(lam)
        for k in itertools.count(1):
            below = (k + 2 * nu - 1) * (2 * k + 4 * nu - 1)
            weight = 4 * (2 * k + 2 * nu - 1) * (k + nu - 1) / below
            if k > 1:
                ratio = (2 * k + 2 * nu - 1) / (2 * k + 2 * nu - 3)
                change = (k - 1) * (2 * k - 3) * ratio / below * change
            change = change + weight * step * (1 - lam * Q)
            Q = Q + change
            yield Q

    def nodes(self, lam: Host, k: int, scale: Units, energy: Host) -> Host:  # noqa: ARG002
        roots = scipy.special.roots_jacobi(k, 2 * self.nu - 0.5, -0.5)[0]
        return np.asarray((1 - roots[::-1]) / (2 * self._step(lam, scale)))


@dataclass(frozen=True)
class Nesterov(_Accelerated):
    """Nesterov's momentum: a Landweber step from x_k + (k - 1) / (k + 2) (x_k - x_{k-1}).

    Args:
        step: At most 1 / ||A||^2. The default is 0.99 of that.

    Example:
        After 50 steps it is much nearer to the truth than Landweber is.

        >>> example = wp.problems.heat()
        >>> quick = wp.solve(example.A, example.y, method=wp.Nesterov(), stop=50)
        >>> plain = wp.solve(example.A, example.y, stop=50)
        >>> bool(example.error(quick.x) < example.error(plain.x) / 2)
        True
    """

    name: ClassVar[str] = "nesterov"

    def polynomials(self, lam: Host, scale: Units, inner: Inner) -> Iterator[Host]:  # noqa: ARG002
        step = self._step(lam, scale)
        Q = previous = np.zeros_like(lam)
        for k in itertools.count():
            ahead = Q + (k - 1) / (k + 2) * (Q - previous)
            Q, previous = ahead + step * (1 - lam * ahead), Q
            yield Q
