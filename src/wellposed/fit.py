"""The result of a solve."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from . import driver, preparation, summary
from .arrays import Array, Host, each, joined, like, magnitudes, namespace, squared_norms
from .curves import Curves, explored, rules_of
from .driver import Plan, Run, Status
from .lazy import cached_property
from .options import as_stop, check_count
from .problem import Problem
from .progress import Reporter
from .report.member import Member
from .report.subject import Subject
from .rules import Rule, name_of
from .uncertainty import Estimate, Uncertainty

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class View(NamedTuple):
    """How a task shows the solver's answer: `linear(x) + constant`.

    `linear` may crop, rearrange and scale by positive factors, but not mix entries.
    """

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
    _parts: list[Array]
    """Each run's answers."""
    _runs: list[Run]
    _view: View = field(default_factory=View)
    grid: Any = None
    """Where a task's answer is sampled; None if it has no grid of its own."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What a task found on the way, such as a scan's axis."""
    _subject: Subject = field(default_factory=Subject)

    @cached_property
    def _solution(self) -> Array:
        return joined(self._parts)

    def _shown(self, solution: Array, *, ours: bool = True) -> Array:
        """A batch of answers, or of changes to them, as the caller sees it; a copy, if `ours`."""
        layout, linear = self._problem.layout, self._view.linear
        x = layout.scatter(solution, layout.answer)
        return namespace(x).asarray(linear(x) if linear else x, copy=ours or bool(linear) or None)

    def _answer(self, solution: Array, *, ours: bool = True) -> Array:
        x = self._shown(solution, ours=ours)
        return x if self._view.constant is None else x + self._view.constant

    def _gathered(self, part: Callable[[Run], Any]) -> Host:
        """A value for each member, from one for each of a run's members or one for them all."""
        return np.concatenate([np.broadcast_to(part(run), len(run.steps)) for run in self._runs])

    def viewed(self, view: View, grid: Any = None, details: Any = (), *, subject: Subject) -> Self:
        """The same fit as a task presents it."""
        return replace(self, _view=view, grid=grid, details=dict(details), _subject=subject)

    @cached_property
    def x(self) -> Array:
        """The answer, in the caller's units, shape and array type."""
        return self._answer(joined(self._parts), ours=len(self._parts) == 1)

    @cached_property
    def iterations(self) -> Any:
        """The step k at which it stopped."""
        return self._problem.layout.counts(self._gathered(lambda run: run.steps))

    @cached_property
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
        sizes = self._gathered(lambda run: run.path.form.operator.shape[0])
        return None if self._problem.basis is None else self._problem.layout.per_member(sizes)

    @property
    def smooth(self) -> Any:
        """The order of the differences that were penalised: 0 for none, or for a matrix."""
        orders = self._gathered(lambda run: getattr(run.path.form.smooth, "order", 0))
        return self._problem.layout.per_member(orders)

    @property
    def method(self) -> str:
        """The method's name."""
        return self._runs[0].path.name

    @property
    def rule(self) -> str:
        """The stopping rule's name, or "fixed" for a given count."""
        return "fixed" if isinstance(self._plan.stop, int) else name_of(self._plan.stop)

    @cached_property
    def noise(self) -> Any:
        """The standard deviation of one observation, as stated or else as estimated.

        Where each observation has its own, as with counts, it is a multiple of those.
        """
        levels = self._gathered(lambda run: run.path.noise[:, 0] * run.path.unit)
        return self._problem.layout.per_member(levels)

    @cached_property
    def _fitted(self) -> Array:
        return self._problem.fitted(self._solution)

    @property
    def fitted(self) -> Array:
        """A x: the data that the answer predicts."""
        layout = self._problem.layout
        return namespace(self._fitted).asarray(layout.scatter(self._fitted, layout.data), copy=True)

    @property
    def residual(self) -> Array:
        """The data less `fitted`, and zero where an observation was ignored."""
        layout, weights = self._problem.layout, self._problem.noise.weights
        r = self._problem.data - self._fitted
        return layout.scatter(
            r if weights is None else r * like(1.0 * (weights > 0), r), layout.data
        )

    @property
    def _groups(self) -> list[tuple[Run, Array]]:
        return list(zip(self._runs, self._parts, strict=True))

    @cached_property
    def _residuals(self) -> Array:
        return joined([run.path.form.problem.residuals(x) for run, x in self._groups])

    @cached_property
    def misfit(self) -> Any:
        """The root mean square of the residual, in the units of `noise`."""
        r = self._residuals
        n = self._gathered(lambda run: run.path.form.problem.noise.observations)
        unit = magnitudes(r)
        size = np.sqrt(squared_norms(r / each(unit, r)) / n)
        return self._problem.layout.per_member(size * (unit / self._problem.noise.reference))

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self._problem, self._groups, self._shown)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """(low, high) at each point, meant to hold the truth there with probability `level`.

        It allows for bias, the detail that the data could not give, as well as for noise.
        """
        low, high = self._uncertainty.interval(self._solution, level)
        return self._answer(low), self._answer(high)

    @cached_property
    def noise_only_std(self) -> Array:
        """How much each point would vary if the measurement were repeated. It leaves out bias."""
        return self._shown(self._uncertainty.noise_only())

    def functional(self, weights: Any, level: float = 0.95) -> Estimate:
        """sum(weights * x) with its interval, such as a peak's area or a region's mean."""
        return self._uncertainty.functional(self._solution, weights, level)

    def resolution(self, point: int | tuple[int, ...]) -> Array:
        """The resolution kernel: what becomes of a unit spike in the truth at `x[point]`."""
        return self._uncertainty.resolution(point)

    @cached_property
    def path(self) -> Curves:
        """Curves over k: the residual, the degrees of freedom, and each rule's criterion."""
        paths = [explored(run, self._plan) for run in self._runs]
        return Curves(paths, self._problem.layout, rules_of(self._plan))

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

    def plot(self, *, band: bool | None = None, member: int | None = None) -> Figure:
        """A pyplot figure of the answer, the fit and the stop. See `report` for the arguments."""
        from .report.figure import overview

        return overview(Member(self, member, band=band))

    def report(
        self,
        path: str | PathLike[str],
        *,
        title: str | None = None,
        call: str | None = None,
        notes: Iterable[str] = (),
        band: bool | None = None,
        member: int | None = None,
    ) -> None:
        """Write one self-contained HTML page by which to judge the answer.

        Args:
            path: The file to write.
            title: The heading, such as the sample's name.
            call: A command line to show instead of the Python call.
            notes: Lines to add, such as which columns were used.
            band: Whether to show the 95% band. By default only a small problem has it.
            member: Which data set of a batch to show, from 0. By default the middle one.
        """
        from .report.page import write

        write(Member(self, member, band=band), path, title, call, notes)

    def _repr_html_(self) -> str:
        from .report.page import cell

        return cell(Member(self))

    def __getstate__(self) -> dict[str, Any]:
        # The runs hold plans and closures, and can be made again from the rest.
        kept = {item.name for item in fields(self)} - {"_runs"}
        known = {name: value for name, value in vars(self).items() if name in {*kept, "noise"}}
        return known | {"iterations": self.iterations, "status": self.status}

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name != "_runs":
                raise AttributeError(f"A fit has no attribute {name!r}.")
            again = driver.run(
                preparation.paths(self._problem, self._plan), self._plan, Reporter(0, [])
            )
            return vars(self).setdefault(name, again[1])

    def __repr__(self) -> str:
        return summary.describe(self)
