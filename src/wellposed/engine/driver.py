"""The one loop that asks a rule, extends the path, and says how it ended."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ..backend import Array, Host, threads
from ..methods import Method
from ..path import Choice, GrowingPath, at
from ..path.growing import Report, silent
from ..rules import RULES, Rule
from .progress import Reporter

_SIDE_BY_SIDE = 64

P = TypeVar("P", bound=GrowingPath)


class Status(StrEnum):
    """How a run ended: the value of `fit.status`. Each member equals its string.

    Attributes:
        CHOSEN: At the step that the rule, or the caller, chose.
        CONVERGED: At the limit of the iteration: more steps would change nothing.
        OUT_OF_BUDGET: At the best step so far, because no more were allowed.

    Example:
        >>> example = wp.problems.shaw()
        >>> wp.solve(example.A, example.y, stop=100).status == "chosen"
        True
        >>> wp.solve(example.A, example.y, stop=100, max_steps=10).status
        <Status.OUT_OF_BUDGET: 'out of budget'>
    """

    CHOSEN = "chosen"
    CONVERGED = "converged"
    OUT_OF_BUDGET = "out of budget"


@dataclass(frozen=True)
class Plan:
    """How a problem is to be solved."""

    method: Method
    stop: Rule | int
    max_steps: float = math.inf
    outliers: bool = False
    prior: Any = "plain"


class Run(NamedTuple, Generic[P]):
    """Where one group of data sets stopped."""

    path: P
    steps: Host
    status: Host
    outliers: Host | None = None
    """What was left out as gross errors, for all of them: (1, *codomain)."""
    priors: tuple[str, ...] = ()
    """Those that were tried, from best to worst."""
    setting: Any = None
    """The option `prior` that would repeat this path on other data, if it has a weighted prior."""

    def at_stop(self, curve: Host) -> Host:
        """Each member's value of one of the path's curves, where it stopped."""
        return at(curve, self.path.steps[:-1].searchsorted(self.steps))


Solution = tuple[Array, Run[GrowingPath]]
"""A group's answers, and how it stopped."""


def verdict(rule: Rule, path: GrowingPath) -> Choice:
    """A rule's choice, with an index for each member."""
    said = rule(path)
    choice = said if isinstance(said, Choice) else Choice(said, settled=False)
    best = np.asarray(choice.best)
    best = best if best.shape == (path.members,) else np.broadcast_to(best, path.members)
    if best.dtype.kind not in "iu" or best.min() < 0 or best.max() >= len(path.steps):
        raise ValueError(
            f"A rule must return indices into path.steps, from 0 to {len(path.steps) - 1}, "
            f"but it returned {choice.best!r}."
        )
    if said is not choice:  # A bare index is trusted once the path has gone well past it.
        choice = choice._replace(settled=path.clock[:, -1] >= 16 * at(path.clock, best))
    return choice._replace(best=best)


def search(path: P, stop: Rule | int, budget: float, report: Report = silent) -> Run[P]:
    """Extend the path until the rule has settled.

    A member keeps its first settled choice, so the rest of the batch cannot change it.
    """
    status = np.array([Status.OUT_OF_BUDGET.value]).repeat(path.members)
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
        status[done] = Status.CHOSEN.value
        status[done & path.at_limit(best)] = Status.CONVERGED.value
        waiting &= ~done
        if not waiting.any():
            return Run(path, steps, status)
        longer = _extended(path, np.broadcast_to(choice.until, len(steps))[waiting].min(), report)
        if longer is None:
            return Run(path, steps, status)
        path = longer


def _extended(path: P, until: float, report: Report) -> P | None:
    """A longer path, up to the clock `until` if the budget allows."""
    longest = None
    while not report(path) and (longer := path.extend()):
        longest = path = longer
        if path.clock[:, -1].max() >= until:
            break
    return longest


def through(path: GrowingPath, steps: Host) -> GrowingPath:
    """The path over these steps, or over as many as the budget allows."""
    path = path.over(steps)
    while longer := path.extend():
        path = longer
    return path


def finish(path: GrowingPath, plan: Plan, report: Report = silent) -> Solution:
    """Find the stop on one path, and the iterate there."""
    ending = search(path, plan.stop, plan.max_steps, report)
    path, resolved = ending.path.refined(ending.steps, report)
    if not resolved:
        ending.status[:] = Status.OUT_OF_BUDGET
    return path.iterate(ending.steps), ending._replace(path=path)


def run(paths: Iterable[GrowingPath], plan: Plan, report: Reporter) -> list[Solution]:
    """Solve for every data set."""

    def solved(path: GrowingPath) -> Solution:
        x, ending = finish(path, plan, report)
        report.finished += path.members
        report(ending.path)
        path.release()
        return x, ending

    found: list[Solution] = []
    ours = isinstance(plan.stop, int) or plan.stop in RULES.values()
    for together, group in itertools.groupby(
        paths, lambda path: path.light and ours and report.idle
    ):
        while some := list(itertools.islice(group, _SIDE_BY_SIDE if together else 1)):
            with threads.plain_blas(when=len(some) > 1):
                found += threads.spread(solved, some)
    return found
