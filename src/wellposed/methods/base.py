"""What a method is. A linear one is a filter Q_k, with x_k = Q_k(A*A) A* y."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from ..backend import Array, Host, checks
from ..operators import Operator

Inner: TypeAlias = Callable[[Host, Host], Host]
"""The inner product of two polynomials in A*A, each applied to A* y: (members, 1)."""

SOLVED = 1e-56
"""The fall of the gradient's energy at which even a direction at rounding level is fitted."""


class Units(NamedTuple):
    """How the standard operator, which a filter sees, relates to the caller's."""

    gain: float
    """The caller's operator over the standard one."""
    top: Callable[[], float]
    """The standard operator's largest eigenvalue, computed when it is first asked for."""

    def step(self, step: float | None, default: float = 0.5) -> float:
        """A caller's step in standard units; without one, `default` over the top eigenvalue."""
        return default / (self.top() or 1.0) if step is None else step * self.gain * self.gain

    def diverges(self, step: float, top: float, limit: float = 2) -> ValueError:
        """The error for a standard step that is too long for the eigenvalue `top`."""
        given, most = (v / self.gain / self.gain for v in (step, limit / max(top, self.top())))
        return ValueError(
            f"The iteration diverges with a step of {given:.4g}: a step must stay under "
            f"{limit} / ||A||^2 = {most:.4g}. Shorten it, or leave it out for the default."
        )


class Filtered(NamedTuple):
    """A filter at several steps. The first axis is one, or one for each member."""

    Q: Host
    """(members, steps, eigenvalues)"""
    clock: Host
    """The time Q_k(0), or its like: (members, steps)"""


def inner_product(lam: Host, energy: Host) -> Inner:
    """The inner product that the data's energy at the first of `lam` defines."""
    size = energy.shape[1]

    def inner(p: Host, q: Host) -> Host:
        return np.asarray(np.vecdot(p[..., :size] * q[..., :size] * lam[:size], energy))[:, None]

    return inner


def geometric(last: float, per_octave: int) -> Host:
    """Whole numbers up to `last`, evenly spaced in their logarithm; a prefix of one fixed grid."""
    grid = _grid(per_octave)
    return grid[: np.searchsorted(grid, last, "right")]


@cache
def _grid(per_octave: int) -> Host:
    grid = np.unique(np.round(2 ** (np.arange(256 * per_octave) / per_octave)))
    grid.flags.writeable = False
    return grid


class Method:
    """A regularization method. It neither stops, prints nor checks its data."""

    name: ClassVar[str]
    per_octave: ClassVar[int] = 4
    """How many candidates a rule sees each time that k doubles."""

    def prepared(self) -> Method:
        """The method for one solve, in which it may remember things."""
        return self

    @property
    def length(self) -> float:
        """How many steps it can take."""
        return math.inf

    def scaling(self, A: Operator, beside: Array) -> tuple[Host, Host] | None:  # noqa: ARG002
        """Factors for A's rows and columns, if the method runs on a scaled operator."""
        return None

    def filter(self, eigenvalues: Any, k: Any) -> Host:  # noqa: ARG002
        """Refused: only a `Linear` method is a filter."""
        raise ValueError(f"{self.name} is not linear, and so has no filter.")


class Linear(Method, ABC):
    """A method that is a filter of the spectrum."""

    adaptive: ClassVar[bool] = False
    """Whether the filter depends on the data."""
    tolerance: ClassVar[float] = 1e-4
    """The relative error allowed in an iterate that is computed in a subspace."""
    longest: ClassVar[float] = 0
    """How far a rule may push the horizon, unless `max_steps` says otherwise."""
    horizons: ClassVar[tuple[int, int]] = (32, 2)
    """The first horizon and its factor of growth. A caller's own steps may fail if run far."""

    @abstractmethod
    def evaluate(self, lam: Host, steps: Host, scale: Units, energy: Host) -> Filtered:
        """Q_k(lam) at each of the increasing `steps`.

        `energy` holds the data's squared coefficients at the first eigenvalues in `lam`.
        """

    @abstractmethod
    def candidates(self, scale: Units, reach: float, smallest: float, horizon: float) -> Host:
        """The steps for a rule to choose from.

        They need not pass the clock `reach`, nor resolve eigenvalues under `smallest`. A method
        that has to take its steps one by one stops at `horizon`.
        """

    def degrees(self, k: float) -> tuple[float, float]:
        """The Golub-Kahan steps worth taking before any test, and those that are exact, for k."""
        return 0, k

    def parameter(self, k: Host, scale: Units) -> Host | None:  # noqa: ARG002
        """A filter's own parameter at step k, in the caller's units."""
        return None

    def nodes(self, lam: Host, k: int, scale: Units, energy: Host) -> Host | None:  # noqa: ARG002
        """The roots tau_ik of 1 - lam Q_k(lam), for one member, if the method knows them."""
        return None

    def filter(self, eigenvalues: Any, k: Any) -> Host:
        """Evaluate the filter Q_k, for which x_k = Q_k(A*A) A* y, in the caller's units.

        Args:
            eigenvalues: Those of A*A, none negative. A default step takes the largest of them for
                ||A||^2.
            k: One number of steps, or several.

        Returns:
            Q_k at the eigenvalues, as (steps, eigenvalues).

        Raises:
            ValueError: The filter depends on the data, as that of `CGLS` does.

        Example:
            The filter rises towards 1 / eigenvalue, and gets there later for a small one.

            >>> wp.Landweber(step=0.5).filter([1.0, 0.1], k=[1, 10, 1000]).round(2)
            array([[ 0.5 ,  0.5 ],
                   [ 1.  ,  4.01],
                   [ 1.  , 10.  ]])
        """
        if self.adaptive:
            raise ValueError(f"The filter of {self.name} depends on the data. See fit.nodes.")
        lam = checks.real_vector(eigenvalues, "eigenvalues")
        steps, which = np.unique(checks.real_vector(k, "k"), return_inverse=True)
        if lam.min() < 0 or steps[0] < 0 or steps[-1] > self.length:
            raise ValueError(f"Eigenvalues must not be negative, and k is from 0 to {self.length}.")
        scale = Units(1.0, lambda: float(lam.max()))
        return np.asarray(self.evaluate(lam, steps, scale, lam[None]).Q[0, which])


@dataclass(frozen=True)
class ClosedForm(Linear):
    """A method whose filter is a formula, with the clock k * step."""

    saturation: ClassVar[float] = 40.0
    """The product of clock and eigenvalue at which the filter has converged."""

    @abstractmethod
    def formula(self, lam: Host, k: Host, step: float) -> Host:
        """Q_k(lam), broadcast."""

    def standard_step(self, scale: Units) -> float:
        """The clock's advance in one step."""
        return scale.step(None)

    def evaluate(self, lam: Host, steps: Host, scale: Units, energy: Host) -> Filtered:  # noqa: ARG002
        step, lam = self.standard_step(scale), np.maximum(lam, 1e-200)
        return Filtered(self.formula(lam, steps[:, None], step)[None], step * steps[None])

    def candidates(self, scale: Units, reach: float, smallest: float, horizon: float) -> Host:  # noqa: ARG002
        step = self.standard_step(scale)
        if self.length == 1:
            return np.ones(1)
        if math.isfinite(reach):
            return geometric(max(reach / step, 1), self.per_octave)
        limit = math.ceil(self.saturation / (smallest * step))
        grid = geometric(ClosedForm.saturation / (smallest * step), self.per_octave)
        return np.append(grid[grid < limit], float(limit))


@dataclass(frozen=True)
class Stepwise(Linear):
    """A method whose filter at one step needs all the steps before it."""

    per_octave: ClassVar[int] = 8
    longest: ClassVar[float] = 2**16

    def candidates(self, scale: Units, reach: float, smallest: float, horizon: float) -> Host:  # noqa: ARG002
        grid = geometric(min(horizon, self.length), self.per_octave)
        return np.append(grid, self.length) if grid[-1] < self.length <= horizon else grid


@dataclass(frozen=True)
class Recurrence(Stepwise):
    """A method whose filter is a polynomial, built step by step."""

    @abstractmethod
    def polynomials(self, lam: Host, scale: Units, inner: Inner) -> Iterator[Host]:
        """Q_1(lam), Q_2(lam), ...: the iteration itself, run on A*A = diag(lam) and A* y = 1."""

    def evaluate(self, lam: Host, steps: Host, scale: Units, energy: Host) -> Filtered:
        inner = inner_product(lam, energy)
        lam = np.append(lam, 0.0)
        Q = np.empty((len(energy) if self.adaptive else 1, len(steps), len(lam)))
        sequence, k, latest = self.polynomials(lam, scale, inner), 0, np.zeros(len(lam))
        # A polynomial fitted to the data may overflow at eigenvalues where they have no energy.
        with np.errstate(over="ignore", invalid="ignore"):
            for index, step in enumerate(steps.tolist()):
                while k < step and (following := next(sequence, None)) is not None:
                    k, latest = k + 1, following
                Q[:, index] = latest
        return Filtered(Q[..., :-1], Q[..., -1])
