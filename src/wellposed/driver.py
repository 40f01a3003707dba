"""The one loop that asks a rule, extends the path, and says how it ended."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .arrays import Array, Host, joined, squared_norms
from .bases import Basis, Projector, ample_dimension
from .methods import Landweber, Method
from .methods.base import Scale, geometric
from .path import Path, SpectralPath
from .problem import Problem
from .progress import Progress, Reporter
from .rules import Choice, Rule, auto
from .rules.base import at, converged
from .rules.default import noise_level
from .spectrum import Spectrum, spectra
from .standard import Standard

Report: TypeAlias = Callable[[Path], object]
"""Hears of each longer path; a true result ends the run."""


class Status(StrEnum):
    """How a run ended."""

    CHOSEN = "chosen"
    """At the step that the rule, or the caller, chose."""
    CONVERGED = "converged"
    """At the limit of the iteration: more steps would change nothing."""
    OUT_OF_BUDGET = "out of budget"
    """At the best step so far, because no more were allowed."""


@dataclass(frozen=True)
class Plan:
    """How a problem is to be solved."""

    method: Method
    stop: Rule | int
    max_steps: float = math.inf


class Run(NamedTuple):
    """Where one group of data sets stopped."""

    path: Path
    steps: Host
    status: Host


def silent(_: Path) -> None:
    """Report to no one."""


def verdict(rule: Rule, path: Path) -> Choice:
    """A rule's choice, with an index for each member."""
    said = rule(path)
    choice = said if isinstance(said, Choice) else Choice(said, settled=False)
    best = np.broadcast_to(choice.best, path.members)
    if best.dtype.kind not in "iu" or best.min() < 0 or best.max() >= len(path.steps):
        raise ValueError(
            f"A rule must return indices into path.steps, from 0 to {len(path.steps) - 1}, "
            f"but it returned {choice.best!r}."
        )
    if said is not choice:  # A bare index is trusted once the path has gone well past it.
        choice = choice._replace(settled=path.clock[:, -1] >= 16 * at(path.clock, best))
    return choice._replace(best=best)


def search(path: Path, stop: Rule | int, budget: float, report: Report = silent) -> Run:
    """Extend the path until the rule has settled.

    A member keeps its first settled choice, so the rest of the batch cannot change it.
    """
    status = np.full(path.members, Status.OUT_OF_BUDGET, "U13")
    if isinstance(stop, int):
        status[:] = Status.CHOSEN if stop <= budget else Status.OUT_OF_BUDGET
        return Run(path, np.full(path.members, float(min(stop, budget))), status)
    wanted = getattr(stop, "candidates", None)
    path = path.over(None if wanted is None else np.array(wanted, float))
    steps = np.zeros(path.members)
    waiting = np.ones(path.members, bool)
    while True:
        choice = verdict(stop, path)
        best = np.asarray(choice.best)
        steps[waiting] = path.steps[best[waiting]]
        done = waiting & (np.asarray(choice.settled) | path.complete)
        status[done] = Status.CHOSEN
        if path.converged:
            status[done & (at(path.dof, best) >= path.dof[:, -1] - 1e-6)] = Status.CONVERGED
        waiting &= ~done
        until = np.broadcast_to(choice.until, waiting.shape)[waiting].min(initial=math.inf)
        longer = _extended(path, until, report) if waiting.any() else None
        if longer is None:
            return Run(path, steps, status)
        path = longer


def _extended(path: Path, until: float, report: Report) -> Path | None:
    """A longer path, up to the clock `until` if the budget allows."""
    longest = None
    while not report(path) and (longer := path.extend()):
        longest = path = longer
        if path.clock[:, -1].max() >= until:
            break
    return longest


def through(path: Path, steps: Host) -> Path:
    """The path over these steps, or over as many as the budget allows."""
    path = path.over(steps)
    while longer := path.extend():
        path = longer
    return path


@dataclass
class _Noise:
    """The default rule's estimate of the noise, whatever was stated; made when first asked for."""

    form: Standard
    spectrum: Spectrum
    scale: Scale
    level: Host | None = None

    def __call__(self) -> Host:
        if self.level is None:
            unstated = replace(self.form, noise=None)
            path = SpectralPath(unstated, self.spectrum, self.scale, Landweber(), self)
            self.level = noise_level(path)
            path.release()
        return self.level


def _forms(problem: Problem, plan: Plan) -> Iterator[Standard]:
    """The standard form of each group of data sets that share an operator."""
    form, basis = Standard.of(problem, plan.method), problem.basis
    if basis is None:
        yield form
        return
    if form.colour is not None:
        raise ValueError(f'method="{plan.method.name}" scales single rows, which a basis mixes.')
    shape, n = form.operator.codomain, form.operator.shape[0]

    def project(own: Any) -> Projector:
        return Projector(own.columns(n) if isinstance(own, Basis) else own, shape)

    if not isinstance(basis, Basis) or basis.stated_dimension(n):
        yield form.projected(project(basis))
        return
    for index in range(len(form.unit)):
        member = form.members(slice(index, index + 1))
        yield _fitted_basis(member, lambda d: project(basis.sized(d)), alone=plan.stop is converged)


def _fitted_basis(form: Standard, project: Callable[[int], Projector], *, alone: bool) -> Standard:
    """Project on as many functions as the data call for.

    Where the stop regularises too, that is enough to lose no signal. Where the projection is
    `alone`, it is the number whose least-squares answer is nearest to the default's.
    """
    ample = ample_dimension(project, form.data, form.observations)
    if not alone:
        return form.projected(project(ample))

    def answer(dimension: float, stop: Rule) -> Array:
        plan = Plan(Landweber(), stop)
        path = next(_paths(form.projected(project(int(dimension))), plan))
        return _finish(path, plan, silent)[0] / form.unit[0] * form.rescale

    pilot = answer(ample, auto)
    best = min(geometric(ample, 8), key=lambda d: squared_norms(answer(d, converged) - pilot)[0])
    return form.projected(project(int(best)))


def _paths(whole: Standard, plan: Plan) -> Iterator[Path]:
    method = plan.method
    # A count of polynomial steps is the one job that an SVD would not speed up.
    brief = isinstance(plan.stop, int) and math.isfinite(method.degrees(plan.stop)[1])
    brief &= whole.operator.shape[0] >= whole.observations
    for form, spectrum, scale in spectra(whole, adaptive=method.adaptive, traces=not brief):
        yield SpectralPath(
            form, spectrum, scale, method, _Noise(form, spectrum, scale), plan.max_steps
        )


def _finish(path: Path, plan: Plan, report: Report) -> tuple[Array, Run]:
    ending = search(path, plan.stop, plan.max_steps, report)
    path, resolved = ending.path.refined(ending.steps, report)
    if not resolved:
        ending.status[:] = Status.OUT_OF_BUDGET
    x = path.iterate(ending.steps)
    return x, ending._replace(path=path)


def run(
    problem: Problem, plan: Plan, listeners: list[Callable[[Progress], object]]
) -> tuple[Array, list[Run]]:
    """Solve for every data set: the answers as one batch, and how each group stopped."""
    report, answers, runs = Reporter(problem.data.shape[0], listeners), [], []
    for form in _forms(problem, plan):
        for path in _paths(form, plan):
            x, ending = _finish(path, plan, report)
            report.finished += path.members
            report(ending.path)
            path.release()
            answers.append(x)
            runs.append(ending)
    return joined(answers), runs
