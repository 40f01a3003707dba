"""The result of a solve."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import driver, summary
from .arrays import Array, Host, each, joined, magnitudes, namespace, squared_norms
from .curves import Curves
from .driver import Plan, Run, Status
from .methods import METHODS
from .methods.base import geometric
from .options import as_stop, check_count
from .problem import Problem
from .rules import RULES, Rule, name_of


class View(NamedTuple):
    """How a task shows the solver's answer: `linear(x) + constant`."""

    linear: Callable[[Array], Array] | None = None
    constant: Array = None


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """An answer, and how it was reached. Print it for a summary.

    For a batch, `iterations`, `status`, `noise` and their like are arrays of the batch's shape.
    What was not needed for the answer is computed when it is first read.
    """

    _problem: Problem
    _plan: Plan
    _solution: Array
    _runs: list[Run]
    _view: View = field(default_factory=View)
    grid: Any = None
    """Where a task's answer is sampled; None if it has no grid of its own."""

    def _shown(self, solution: Array) -> Array:
        """A batch of answers, or of changes to them, as the caller sees it."""
        layout, linear = self._problem.layout, self._view.linear
        x = layout.scatter(solution, layout.answer)
        return namespace(x).asarray(linear(x) if linear else x, copy=True)

    def _answer(self, solution: Array) -> Array:
        x = self._shown(solution)
        return x if self._view.constant is None else x + self._view.constant

    def _gathered(self, part: Callable[[Run], Host]) -> Host:
        return np.concatenate([part(run) for run in self._runs])

    def viewed(self, view: View, grid: Any = None) -> Fit:
        """The same fit as a task presents it."""
        return replace(self, _view=view, grid=grid)

    @cached_property
    def x(self) -> Array:
        """The answer, in the caller's units, shape and array type."""
        return self._answer(self._solution)

    @property
    def iterations(self) -> Any:
        """The step k at which it stopped."""
        return self._problem.layout.counts(self._gathered(lambda run: run.steps))

    @property
    def status(self) -> Any:
        """How it ended: "chosen", "converged" or "out of budget"."""
        status = self._problem.layout.per_member(self._gathered(lambda run: run.status))
        return Status(status) if isinstance(status, str) else status

    @property
    def parameter(self) -> Any:
        """A filter's parameter at the stop, such as Tikhonov's alpha; None for an iteration."""
        parts = [p for run in self._runs if (p := run.path.parameter(run.steps)) is not None]
        return self._problem.layout.per_member(np.concatenate(parts)) if parts else None

    @property
    def time(self) -> Any:
        """Q_k(0) at the stop: the sum of the steps, or its like."""
        return self._problem.layout.per_member(self._gathered(lambda run: run.path.time(run.steps)))

    @property
    def nodes(self) -> Any:
        """The paper's tau_ik, increasing: the eigenvalues that the iterate fits exactly.

        A batch gives a list, member by member. None if the method does not know its nodes.
        """
        found = [nodes for run in self._runs for nodes in run.path.nodes(run.steps) or ()]
        return (found if self._problem.layout.batch else found[0]) if found else None

    @property
    def dimension(self) -> Any:
        """The dimension of the basis that the data were projected on; None without one."""
        sizes = self._gathered(lambda run: np.full(run.path.members, run.path.dimension))
        return None if self._problem.basis is None else self._problem.layout.per_member(sizes)

    @property
    def method(self) -> str:
        """The method's name."""
        method = self._plan.method
        return next((name for name, known in METHODS.items() if known == method), method.name)

    @property
    def rule(self) -> str:
        """The stopping rule's name, or "fixed" for a given count."""
        return "fixed" if isinstance(self._plan.stop, int) else name_of(self._plan.stop)

    @cached_property
    def noise(self) -> Any:
        """The standard deviation of one observation, as stated or else as estimated."""
        levels = self._gathered(lambda run: run.path.noise[:, 0] * run.path.unit)
        return self._problem.layout.per_member(levels)

    @cached_property
    def _fitted(self) -> Array:
        return self._problem.operator.forward(self._solution)

    @property
    def fitted(self) -> Array:
        """A x: the data that the answer predicts."""
        layout = self._problem.layout
        return namespace(self._fitted).asarray(layout.scatter(self._fitted, layout.data), copy=True)

    @property
    def residual(self) -> Array:
        """The data less `fitted`."""
        layout = self._problem.layout
        return layout.scatter(self._problem.data - self._fitted, layout.data)

    @cached_property
    def _residuals(self) -> Array:
        return self._problem.residuals(self._solution)

    @cached_property
    def misfit(self) -> Any:
        """The root mean square of the residual."""
        r = self._residuals
        unit, n = magnitudes(r), self._problem.operator.shape[0]
        return self._problem.layout.per_member(unit * np.sqrt(squared_norms(r / each(unit, r)) / n))

    @cached_property
    def path(self) -> Curves:
        """Curves over k: the residual, the degrees of freedom, and each rule's criterion."""
        paths, rules = [run.path for run in self._runs], dict(RULES)
        if isinstance(self._plan.stop, int):
            k = self._runs[0].steps[0]
            grid = np.unique(np.append(geometric(k, self._plan.method.per_octave), k))
            paths = [driver.through(path, grid) for path in paths]
        else:
            rules[self.rule] = self._plan.stop
        del rules["converged"]
        return Curves(paths, self._problem.layout, rules)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """What deserves a second look, each with its remedy. Empty for an ordinary fit."""
        return tuple(summary.warnings(self))

    def choose(self, stop: str | Rule) -> Any:
        """The step at which another rule would stop."""
        rule, steps = as_stop(stop, self._plan.method), []
        for run in self._runs:
            steps.append(driver.search(run.path, rule, self._plan.max_steps).steps)
            run.path.release()
        return self._problem.layout.counts(np.concatenate(steps))

    def at(self, k: Any) -> Array:
        """The iterate at step `k`; in a batch, one step for all or one for each."""
        steps = np.broadcast_to(k, self._problem.layout.batch).ravel().astype(float)
        for count in np.unique(steps):
            check_count(int(count) if count % 1 == 0 else count, self._plan.method, "k")
        answers, ends = [], np.cumsum([run.path.members for run in self._runs])
        for run, own in zip(self._runs, np.split(steps, ends[:-1]), strict=True):
            path, resolved = run.path.refined(own, driver.silent)
            if not resolved:
                raise ValueError(f"Step {own.max():.0f} is too far along for this operator.")
            answers.append(path.iterate(own))
            path.release()
        return self._answer(joined(answers))

    def __repr__(self) -> str:
        return summary.describe(self)
