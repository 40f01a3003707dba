"""Solve a model, and keep the runs for later questions."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend import Array, Host, checks, threads
from ..methods import as_method
from ..model import Model
from ..model.repeats import redundant
from ..path import GrowingPath
from ..rules import auto
from . import driver
from .choosing import chosen
from .combinations import check_prior, is_separable, is_weighted, method_for, seeks_outliers
from .driver import Plan, Run, Solution, Status
from .options import as_stop
from .preparation import paths
from .progress import Reporter, bar
from .reweighting import reweighted
from .screening import Screening

_PILOT_WORK = 10**8
"""The unknowns times the root of the steps, which the work of a pilot is proportional to."""


def _screened(model: Model, plan: Plan, report: Reporter) -> list[Solution]:
    """The fits without a weighted prior, less any repeats and gross errors."""

    def solve(model: Model) -> list[Solution]:
        return driver.run(paths(model, plan), plan, report)

    if plan.stop is auto and is_separable(model) and model.term.quadratic:
        model = model if (copies := redundant(model)) is None else model.without(copies)
    return (Screening(solve, report) if plan.outliers else solve)(model)


def _in_stages(model: Model, plan: Plan, report: Reporter, *, hurried: bool) -> Solution:
    """One data set's fit, where earlier ones must find its variances or its scales."""
    weighted, gaussian = is_weighted(plan.prior), None
    own = replace(plan, stop=auto)
    # A large volume's pilot could take longer than all the rest, and need only give the scales.
    most = max(_PILOT_WORK // model.operator.shape[1], 8) ** 2 if hurried else math.inf
    first = model if model.term.quadratic else replace(model, smooth=None)
    (fit,) = _screened(first, replace(own, max_steps=min(plan.max_steps, most)), report)
    cut = most < plan.max_steps and fit[1].status[0] == Status.OUT_OF_BUDGET
    if not model.term.quadratic:
        gaussian = reweighted(fit, model.smooth)
    if gaussian and model.smooth is not None and report.withdraw(1):
        own = replace(own if weighted else plan, method=method_for(gaussian, None), outliers=False)
        ((x, run),), gaussian = _screened(gaussian, own, report), None
        fit = x, run._replace(outliers=fit[1].outliers)
    if weighted and report.withdraw(1):
        fit = chosen(fit, plan, report, gaussian)
        report.finished += 1
        report(fit[1].path)
    if cut and not fit[1].setting and report.withdraw(1):  # It won all the same.
        return _in_stages(model, plan, report, hurried=False)
    return fit


class Solved:
    """A model, the runs that solved it, and in `parts` each run's answers.

    A run holds vectors that it extends, frees and makes again. So the runs are only had through
    `opened`, by one thread at a time.
    """

    def __init__(self, model: Model, plan: Plan, report: Reporter) -> None:
        self.model, self.plan, self._lock = model, plan, threading.RLock()
        self.parts, self._runs = self._run(report)

    def _run(self, report: Reporter) -> tuple[list[Array], list[Run[GrowingPath]]]:
        model, plan = self.model, self.plan
        if is_weighted(plan.prior) or (model.smooth is not None and not model.term.quadratic):
            hurried = is_weighted(plan.prior) and model.operator.shape[1] > 2**20
            found = [_in_stages(one, plan, report, hurried=hurried) for one in model.groups(1)]
        else:
            found = _screened(model, plan, report)
        return [x for x, _ in found], [run for _, run in found]

    @contextmanager
    def opened(self) -> Iterator[list[Run[GrowingPath]]]:
        """The runs, in the order of their data sets."""
        with self._lock:
            self._runs = self._runs or self._run(Reporter(0, []))[1]
            yield self._runs

    def gathered(self, part: Callable[[Run[GrowingPath]], Any]) -> Host:
        """A value for each member, from one for each of a run's members or one for them all."""
        with self.opened() as runs:
            return np.concatenate([np.broadcast_to(part(run), len(run.steps)) for run in runs])

    def __getstate__(self) -> dict[str, Any]:
        # The runs hold plans and closures, and can be made again from the rest.
        return vars(self) | {"_runs": [], "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())


def solved(A: Any, y: Any, stated: Mapping[str, Any], **known: Any) -> Solved:
    """Check a caller's problem and the options that are set, as `Model.checked`, and solve it."""
    asked = as_method(stated["method"]) if "method" in stated else None
    budget = checks.whole(stated["max_steps"], "max_steps") if "max_steps" in stated else math.inf
    model = Model.checked(A, y, stated, **known)
    check_prior(model, prior := stated.get("prior", "plain"), asked)
    if prior == "auto" and "smooth" not in stated and len(model.operator.grid) == 1:
        model = model if model.restart else replace(model, smooth="auto")
    method = method_for(model, asked)
    stop = as_stop(stated.get("stop", 1 if method.length == 1 else "auto"), method)
    plan = Plan(method, stop, budget, seeks_outliers(model, stop, stated.get("outliers")), prior)
    listeners = [stated["callback"]] if "callback" in stated else []
    if not all(map(callable, listeners)):
        raise ValueError("callback must be a function, which is given a Progress.")
    with ExitStack() as stack:
        # BLAS's threads gain nothing on a small matrix, and then spin on the cores that we need.
        if model.operator.dense and 128**2 < math.prod(model.operator.shape) <= 400**2:
            stack.enter_context(threads.plain_blas(when=True))
        if stated.get("progress"):
            listeners.append(stack.enter_context(bar(stop if isinstance(stop, int) else None)))
        return Solved(model, plan, Reporter(model.data.shape[0], listeners))
