"""The result of a solve."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..backend import Array, Host, cached_property, like, namespace
from ..backend.batches import each, joined, magnitudes, squared_norms
from ..engine import Solved, driver
from ..engine.driver import Run, Status
from ..engine.options import as_stop, check_count
from ..model import Model
from ..path import GrowingPath
from ..path.growing import silent
from ..rules import Rule, name_of
from . import diagnoses, summary
from .curves import Curves
from .labels import Labels
from .member import Member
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

    `solve` and every task return one. `x` is the answer, and `warnings` says what deserves a
    second look. These and the other computed attributes each have their own entry below.

    For a batch, `iterations`, `status`, `noise` and their like are arrays of the batch's shape.
    What was not needed for the answer is computed when it is first read.

    Attributes:
        grid: Where a task's answer is sampled; None if it has no grid of its own.
        details: What a task found on the way, such as a scan's axis.
        labels: The task's names for the answer, the data and their axes.
        call: The call that made it, with arrays and objects by name.

    Example:
        >>> example = wp.problems.phillips(200)
        >>> fit = wp.solve(example.A, example.y)
        >>> fit.x.shape, fit.method
        ((200,), 'landweber')
        >>> np.allclose(fit.fitted + fit.residual, example.y)
        True
        >>> bool(0.8 < fit.noise / example.noise < 1.2)
        True
    """

    _solved: Solved
    _view: View = field(default_factory=View)
    grid: Any = None
    details: Mapping[str, Any] = field(default_factory=dict)
    labels: Labels = field(default_factory=Labels)
    call: str = "wp.solve(A, y, ...)"

    @property
    def _model(self) -> Model:
        return self._solved.model

    @cached_property
    def _solution(self) -> Array:
        return joined(self._solved.parts)

    def _shown(self, solution: Array, *, ours: bool = True) -> Array:
        """A batch of answers, or of changes to them, as the caller sees it; a copy, if `ours`."""
        layout, linear = self._model.layout, self._view.linear
        x = layout.scatter(solution, layout.answer)
        return namespace(x).asarray(linear(x) if linear else x, copy=ours or bool(linear) or None)

    def _answer(self, solution: Array, *, ours: bool = True) -> Array:
        x = self._shown(solution, ours=ours)
        return x if self._view.constant is None else x + self._view.constant

    def _each(self, part: Callable[[Run[GrowingPath]], Any]) -> Any:
        """A value from each run, as one for each data set."""
        return self._model.layout.per_member(self._solved.gathered(part))

    @cached_property
    def x(self) -> Array:
        """The answer, in the caller's units, shape and array type."""
        return self._answer(joined(self._solved.parts), ours=len(self._solved.parts) == 1)

    @cached_property
    def iterations(self) -> Any:
        """The step k at which it stopped."""
        return self._model.layout.counts(self._solved.gathered(lambda run: run.steps))

    @cached_property
    def status(self) -> Any:
        """How it ended: "chosen", "converged" or "out of budget"."""
        status = self._each(lambda run: run.status)
        return Status(status) if isinstance(status, str) else status

    @cached_property
    def parameter(self) -> Any:
        """A filter's parameter at the stop, such as Tikhonov's alpha; None for an iteration."""
        values = self._solved.gathered(lambda run: run.path.parameter(run.steps))
        return None if values[0] is None else self._model.layout.per_member(values)

    @cached_property
    def time(self) -> Any:
        """Q_k(0) at the stop: the sum of the steps, or its like."""
        return self._each(lambda run: run.path.clock_at(run.steps) / run.path.gain / run.path.gain)

    @property
    def nodes(self) -> Any:
        """The paper's tau_ik, increasing: the eigenvalues that the iterate fits exactly.

        A batch gives a list, member by member. None if the method does not know its nodes.
        """
        with self._solved.opened() as runs:
            found = [nodes for run in runs for nodes in run.path.nodes(run.steps) or ()]
        return (found if self._model.layout.batch else found[0]) if found else None

    @cached_property
    def dimension(self) -> Any:
        """The dimension of the basis that the data were projected on; None without one."""
        sizes = self._each(lambda run: run.path.form.operator.shape[0])
        return None if self._model.basis is None else sizes

    @cached_property
    def smooth(self) -> Any:
        """The order of the differences that were penalised: 0 for none, or for a matrix."""
        return self._each(lambda run: getattr(run.path.form.smooth, "order", 0))

    @cached_property
    def prior(self) -> Any:
        """The prior's name: "plain", "smooth", "edges", "sparse", "texture" or "custom"."""

        def name(run: Run[GrowingPath]) -> str:
            smooth = run.path.form.smooth is not None
            return run.setting.name if run.setting else "smooth" if smooth else "plain"

        names = self._each(name)
        return str(names) if np.ndim(names) == 0 else names

    @property
    def settings(self) -> dict[str, Any]:
        """The options that take other data along the same path, to the same stop.

        For a batch they are those of its first data set.
        """
        with self._solved.opened() as runs:
            run = runs[0]
        smooth = 0 if run.path.form.smooth is None else run.path.form.smooth
        own = {"prior": run.setting} if run.setting else {"smooth": smooth}
        return own | {"stop": int(run.steps[0])}

    @cached_property
    def method(self) -> str:
        """The method's name."""
        with self._solved.opened() as runs:
            return runs[0].path.name

    @property
    def rule(self) -> str:
        """The stopping rule's name, or "fixed" for a given count."""
        stop = self._solved.plan.stop
        return "fixed" if isinstance(stop, int) else name_of(stop)

    @cached_property
    def noise(self) -> Any:
        """The standard deviation of one observation, as stated or else as estimated.

        Where each observation has its own, as with counts, it is a multiple of those.
        """
        return self._each(lambda run: run.path.noise[:, 0] * run.path.unit)

    @cached_property
    def _fitted(self) -> Array:
        return self._model.fitted(self._solution)

    @property
    def fitted(self) -> Array:
        """A x: the data that the answer predicts."""
        layout = self._model.layout
        return namespace(self._fitted).asarray(layout.scatter(self._fitted, layout.data), copy=True)

    @property
    def residual(self) -> Array:
        """The data less `fitted`: zero where an observation was ignored, but not at an outlier."""
        layout, weights = self._model.layout, self._model.term.weights
        r = self._model.data - self._fitted
        r = r if weights is None else r * like(1.0 * (weights > 0), r)
        return layout.scatter(r, layout.data)

    @cached_property
    def outliers(self) -> Host:
        """True at the observations that were left out as gross errors, in the data's shape."""
        layout, shape = self._model.layout, self._model.operator.codomain
        with self._solved.opened() as runs:
            masks = [
                np.broadcast_to(run.outliers is not None and run.outliers, (len(run.steps), *shape))
                for run in runs
            ]
        return np.asarray(layout.scatter(np.concatenate(masks), layout.data))

    @cached_property
    def _residuals(self) -> Array:
        with self._solved.opened() as runs:
            pairs = zip(runs, self._solved.parts, strict=True)
            return joined([run.path.form.model.residuals(x) for run, x in pairs])

    @cached_property
    def misfit(self) -> Any:
        """The root mean square of the residual without any outliers, in the units of `noise`."""
        r = self._residuals
        n = self._solved.gathered(lambda run: run.path.form.model.term.observations)
        unit = magnitudes(r)
        size = np.sqrt(squared_norms(r / each(unit, r)) / n)
        return self._model.layout.per_member(size * (unit / self._model.term.reference))

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        return Uncertainty(self._solved, self._shown)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """A band about the answer, meant to hold the truth at each point with probability `level`.

        It allows for bias, the detail that the data could not give, as well as for noise. It
        stays within any bounds.

        Args:
            level: The probability, between 0 and 1.

        Returns:
            (low, high), each of the shape of `x`.

        Example:
            >>> example = wp.problems.gravity(100)
            >>> low, high = wp.solve(example.A, example.y).interval(0.95)
            >>> held = (low <= example.truth) & (example.truth <= high)
            >>> bool(held.mean() > 0.8)
            True
        """
        low, high = self._uncertainty.interval(self._solution, level)
        return self._answer(low), self._answer(high)

    @cached_property
    def noise_only_std(self) -> Array:
        """How much each point would vary if the measurement were repeated. It leaves out bias."""
        return self._shown(self._uncertainty.noise_only())

    def functional(self, weights: Any, level: float = 0.95) -> Estimate:
        """sum(weights * x) with its interval, such as a peak's area or a region's mean.

        Args:
            weights: An array that broadcasts to the shape of `x`.
            level: The probability with which the interval is meant to hold the truth.

        Returns:
            An `Estimate`, with `value`, `low`, `high` and `noise_only_std`.

        Example:
            The area under the first half of the answer, which in truth is 3 / (2 pi).

            >>> example = wp.problems.gravity(100)
            >>> fit = wp.solve(example.A, example.y)
            >>> area = fit.functional((example.grid < 0.5) / 100, level=0.999)
            >>> bool(area.low < 3 / (2 * np.pi) < area.high)
            True
        """
        return self._uncertainty.functional(self._solution, weights, level)

    def resolution(self, point: int | tuple[int, ...]) -> Array:
        """The resolution kernel: what becomes of a unit spike in the truth at `x[point]`.

        Its width is the size of the finest detail that the answer can show there.

        Args:
            point: The index of one entry of `x`. In a batch it names the data set too.

        Returns:
            An array of the shape of `x`.

        Example:
            The spike keeps its place and its sum, but is spread over its neighbours.

            >>> example = wp.problems.gravity(100)
            >>> kernel = wp.solve(example.A, example.y, stop=100).resolution(50)
            >>> int(kernel.argmax()), round(float(kernel.sum()), 1), bool(kernel.max() < 0.1)
            (50, 1.0, True)
        """
        return self._uncertainty.resolution(point)

    @cached_property
    def path(self) -> Curves:
        """Curves over k: the residual, the degrees of freedom, and each rule's criterion."""
        return Curves(self._solved)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """What deserves a second look, each with its remedy. Empty for an ordinary fit."""
        return tuple(diagnoses.warnings(self))

    def choose(self, stop: str | Rule) -> Any:
        """Find the step at which another rule would stop. The fit itself does not change.

        Args:
            stop: A rule, by name, as an object or as a function of a `Path`.

        Returns:
            The step k, which `at` takes; for a batch, an array of them.

        Example:
            >>> example = wp.problems.phillips(100)
            >>> fit = wp.solve(example.A, example.y)
            >>> other = wp.solve(example.A, example.y, stop="gcv")
            >>> np.allclose(fit.at(fit.choose("gcv")), other.x)
            True
        """
        plan, steps = self._solved.plan, []
        rule = as_stop(stop, plan.method)
        with self._solved.opened() as runs:
            for run in runs:
                steps.append(driver.search(run.path, rule, plan.max_steps).steps)
                run.path.release()
        return self._model.layout.counts(np.concatenate(steps))

    def at(self, k: Any) -> Array:
        """The iterate at another step, before or past the stop.

        Args:
            k: The number of steps; in a batch, one for all or one for each.

        Returns:
            The answer at that step, in the shape and units of `x`.

        Example:
            Too few steps miss signal, and too many amplify noise.

            >>> example = wp.problems.phillips(100)
            >>> fit = wp.solve(example.A, example.y)
            >>> early, late = example.error(fit.at(1)), example.error(fit.at(10**7))
            >>> bool(early > example.error(fit.x) < late)
            True
        """
        steps = np.broadcast_to(k, self._model.layout.batch).ravel().astype(float)
        for count in np.unique(steps):
            check_count(int(count) if count % 1 == 0 else count, self._solved.plan.method, "k")
        answers, ends = [], np.cumsum([x.shape[0] for x in self._solved.parts])
        with self._solved.opened() as runs:
            for run, own in zip(runs, np.split(steps, ends[:-1]), strict=True):
                path, resolved = run.path.refined(own, silent)
                if not resolved:
                    raise ValueError(f"Step {own.max():.0f} is too far along for this operator.")
                answers.append(path.iterate(own))
                path.release()
        return self._answer(joined(answers))

    def plot(self, *, band: bool | None = None, member: int | None = None) -> Figure:
        """Draw the answer, the fit to the data and the stop.

        Args:
            band: Whether to show the 95% band. By default only a small problem has it.
            member: Which data set of a batch to show, from 0. By default the middle one.

        Returns:
            A pyplot figure. Show it with `plt.show()`, or keep it with `figure.savefig(...)`.

        Example:
            >>> import matplotlib.pyplot as plt
            >>> example = wp.problems.shaw()
            >>> figure = wp.solve(example.A, example.y).plot()
            >>> figure.axes[0].get_title(loc="left")
            'Answer'
            >>> plt.close(figure)
        """
        from ..report.figure import overview

        with self._solved.opened():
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

        Returns:
            None. The page is in the file.

        Example:
            >>> import pathlib, tempfile
            >>> example = wp.problems.shaw()
            >>> fit = wp.solve(example.A, example.y)
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     page = pathlib.Path(folder, "slit.html")
            ...     fit.report(page, title="Two sources")
            ...     "Two sources" in page.read_text("utf-8")
            True
        """
        from ..report.page import write

        with self._solved.opened():
            write(Member(self, member, band=band), path, title, call, notes)

    def _repr_html_(self) -> str:
        from ..report.page import cell

        with self._solved.opened():
            return cell(Member(self))

    def __getstate__(self) -> dict[str, Any]:
        # What the runs know already goes along, so that reading it makes no new ones.
        names = [
            "iterations",
            "status",
            "method",
            "parameter",
            "time",
            "dimension",
            "smooth",
            "prior",
        ]
        names += vars(self).keys() & {"noise", "misfit", "warnings", "outliers"}
        return {name: getattr(self, name) for name in [*(f.name for f in fields(self)), *names]}

    def __repr__(self) -> str:
        return summary.describe(self)
