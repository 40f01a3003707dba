"""Landweber steps of unequal lengths (section 5.3 of the paper)."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from ..backend import Host, checks
from .base import SOLVED, Filtered, Method, Stepwise, Units

_SLIGHT, _TERMS = 0.03, 8


def _swept(lam: Host, lengths: Host, steps: Host) -> Host:
    """Q after each count of `steps`, where 1 - lam Q is the product of 1 - lam * length."""
    Q, starts = np.empty((len(steps), len(lam))), np.append(0, steps[:-1])
    longest = lengths.max() or 1.0
    slight, sums, power = lam * longest < _SLIGHT, [], np.ones(len(lengths))
    # Where no step does much, the product's logarithm is a short series in the steps' power sums.
    for p in range(1, _TERMS + 1):
        power *= lengths / longest
        sums.append(np.add.reduceat(power, starts).cumsum() / p)
    a = np.maximum(lam[slight] * longest, 1e-200)
    Q[:, slight] = np.expm1(-np.transpose(sums) @ np.vander(a, _TERMS + 1, True).T[1:]) * (
        -longest / a
    )
    others, size = np.flatnonzero(~slight), max(2**17 // len(lengths), 1)
    for first in range(0, len(others), size):
        some = others[first : first + size]
        left = np.multiply.reduceat(1 - lam[some, None] * lengths, starts, axis=1).cumprod(axis=1)
        Q[:, some] = (1 - left.T) / lam[some]
    return Q


@dataclass(frozen=True)
class _Scheduled(Stepwise):
    """A method that is given by the lengths of its steps."""

    @abstractmethod
    def _lengths(self, lam: Host, count: int, scale: Units, energy: Host) -> Host:
        """The first steps in standard units, as (1 or members, count)."""

    def evaluate(self, lam: Host, steps: Host, scale: Units, energy: Host) -> Filtered:
        lengths = self._lengths(lam, int(steps[-1]), scale, energy)
        Q, taken = np.zeros((len(lengths), len(steps), len(lam) + 1)), steps > 0
        with np.errstate(over="ignore", invalid="ignore"):
            for own, row in zip(lengths, Q, strict=True) if taken.any() else ():
                row[taken] = _swept(np.append(lam, 0), own, steps[taken].astype(int))
            # Steps fitted to the data may overflow at eigenvalues where those have no energy.
            if not (self.adaptive or np.all(np.abs(1 - lam * Q[0, -1, :-1]) <= 1 + 1e-6)):
                raise scale.diverges(lengths.max(), lam.max())
        return Filtered(Q[..., :-1], Q[..., -1])

    def nodes(self, lam: Host, k: int, scale: Units, energy: Host) -> Host:
        lengths = self._lengths(lam, k, scale, energy)
        return np.sort(1 / lengths[lengths > 0])


@dataclass(frozen=True)
class Multistep(_Scheduled):
    """Landweber with a list of steps: x += steps[i] * A* (y - A x), for i = 0, 1, ...

    The steps are the reciprocals of the paper's nodes tau_i. Its bounds need every step to be at
    most 1 / ||A||^2; longer ones are accepted as long as the iteration has not diverged.

    Args:
        steps: Positive, in the caller's units.

    Example:
        A step of 1 / eigenvalue fits that direction exactly. Here A*A has eigenvalues 4 and 1.

        >>> method = wp.Multistep([1 / 4, 1])
        >>> wp.solve(np.diag([2.0, 1.0]), [6.0, 5.0], method=method, stop=2).x
        array([3., 5.])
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

    def _lengths(self, lam: Host, count: int, scale: Units, energy: Host) -> Host:  # noqa: ARG002
        return np.asarray(np.array([self.steps[:count]]) * scale.gain * scale.gain)


@dataclass(frozen=True)
class VariableStep(_Scheduled):
    """x += schedule(k) * A* (y - A x), for k = 1, 2, ...: Landweber with a step that varies.

    Args:
        schedule: Gives the k-th step, in the caller's units.

    Example:
        With A = 1, steps of 1/2, 1/3 and 1/4 leave a quarter of y unfitted.

        >>> method = wp.VariableStep(lambda k: 1 / (k + 1))
        >>> wp.solve(np.eye(2), [4.0, 8.0], method=method, stop=3).x
        array([3., 6.])
    """

    schedule: Callable[[int], float]
    _known: list[Host] | None = field(default=None, kw_only=True, repr=False, compare=False)
    name: ClassVar[str] = "variable-step"

    def prepared(self) -> Method:
        return replace(self, _known=[np.empty(0)])

    def _lengths(self, lam: Host, count: int, scale: Units, energy: Host) -> Host:  # noqa: ARG002
        known = (kept := self._known or [np.empty(0)])[0]
        if len(known) < count:
            given = list(map(self.schedule, range(len(known) + 1, count + 1)))
            new = np.array(given) if set(map(type, given)) <= {float, int, np.float64} else None
            if new is None or not np.all((new > 0) & (new < np.inf)):
                numbered = enumerate(given, len(known) + 1)
                new = np.array([checks.positive(step, f"Step {k}") for k, step in numbered])
            kept[0] = known = np.append(known, new.astype(float))
        return known[None, :count] * scale.gain * scale.gain


@dataclass(frozen=True)
class SteepestDescent(_Scheduled):
    """Landweber with the step that lowers the residual most, found anew each time.

    Its first call compiles a kernel.

    Example:
        >>> example = wp.problems.heat()
        >>> searched = wp.solve(example.A, example.y, method=wp.SteepestDescent(), stop=10)
        >>> plain = wp.solve(example.A, example.y, stop=10)
        >>> bool(searched.misfit < plain.misfit)
        True
    """

    name: ClassVar[str] = "steepest-descent"
    adaptive: ClassVar[bool] = True
    per_octave: ClassVar[int] = 4
    horizons: ClassVar[tuple[int, int]] = (1024, 4)

    def _lengths(self, lam: Host, count: int, scale: Units, energy: Host) -> Host:  # noqa: ARG002
        from .line_search import exact_steps

        return exact_steps(lam[: energy.shape[1]].copy(), energy.copy(), count, SOLVED)
