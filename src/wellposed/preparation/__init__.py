"""From a checked problem to its paths, making the choices that come before the stop."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..bases import Basis
from ..driver import Plan
from ..methods import Projected
from ..path import Path
from ..problem import Problem
from ..standard import Standard
from .linear import DEFAULT, filtered
from .nonlinear import bounded, counted
from .priors import best_order, is_large, smoothed, under
from .projection import projected

_BOUNDED_GROUP = 512


def paths(problem: Problem, plan: Plan) -> Iterator[Path]:
    """The path of each group of data sets, in order."""
    alone = problem.smooth == "auto" or (
        isinstance(problem.basis, Basis)
        and not problem.basis.stated_dimension(problem.operator.shape[0])
    )
    counts = problem.noise.background is not None
    # Iterations hold several copies of their batch, and the slowest member delays the rest.
    fitting = max(1, min(_BOUNDED_GROUP, 2**20 // max(problem.operator.shape)))
    size = 1 if alone or is_large(problem) else fitting if counts or problem.bounded else 2**62
    for group in problem.groups(size):
        if counts:
            yield counted(Standard.of(replace(group, start=None), plan.method), group, plan)
            continue
        form = projected(Standard.of(group, plan.method), plan)
        if group.smooth == "auto":
            found = best_order(form)
        else:
            found = None if group.smooth is None else under(form, group.smooth)
        if found:
            yield from smoothed(form, found, plan)
        elif group.bounded:
            own = replace(plan, method=Projected()) if group.smooth == "auto" else plan
            yield from (bounded(guide, own) for guide in filtered(form, DEFAULT))
        else:
            yield from filtered(form, plan)
