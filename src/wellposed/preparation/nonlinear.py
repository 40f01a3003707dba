"""The paths of iterations within bounds, and on counts."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from ..arrays import Host, to_host
from ..driver import Plan, search
from ..iterations.base import Iteration
from ..iterations.counts import THINNING, RichardsonLucyIteration, check_counts
from ..iterations.implicit import Implicit
from ..iterations.projected import ProjectedGradient
from ..methods import Landweber, Nesterov, Projected, RichardsonLucy
from ..path import Path, SpectralPath
from ..path.stepped import Guide, SteppedPath
from ..path.trajectory import Trajectory
from ..problem import Problem
from ..rules import auto
from ..rules.base import converged
from ..spectrum.reduction import low_rank
from ..standard import Standard
from .linear import at_stop


def _stepped(
    iteration: Iteration, guide: Guide | None, nudges: Callable[[], Host], plan: Plan
) -> Path:
    probed = cache(lambda: Trajectory(iteration, nudges()))
    unprobed = (
        isinstance(plan.stop, int) or plan.stop is converged or isinstance(iteration, Implicit)
    )
    run = Trajectory(iteration) if unprobed else probed()
    return SteppedPath(iteration, guide, run, probed, plan.max_steps)


def bounded(free: SpectralPath, plan: Plan) -> Path:
    """The path within bounds, guided by the same problem's path without them."""
    form, method, scale = free.form, plan.method, free.scale

    @cache
    def stop() -> tuple[Host, Host, Host]:
        run = search(free, auto, math.inf)
        path, stated = run.path, form.noise
        dof = at_stop(run, path.dof)
        # What the fit leaves counts as noise here, since it holds the model's error too.
        left = at_stop(run, path.residual) / np.maximum(path.observations - dof, 1)
        return (
            at_stop(run, path.clock),
            left if stated is None else np.maximum(left, stated**2),
            dof,
        )

    iteration: Iteration
    if isinstance(method, Projected) and (reduced := low_rank(form)):
        iteration = Implicit(form, reduced)
    else:
        assert isinstance(method, Landweber | Nesterov)
        accelerated = isinstance(method, Projected | Nesterov)
        step = scale.step(method.step, 0.99 if accelerated else 0.5)
        if step * scale.top() >= (limit := 1 + 1e-6 if accelerated else 2):
            raise scale.diverges(step, scale.top(), round(limit))
        name = "projected nesterov" if accelerated else f"projected {method.name}"
        iteration = ProjectedGradient(form, step, name, accelerated=accelerated)
    least = 100 * np.finfo(to_host(form.data[:1, ...]).dtype).eps ** 0.75
    return _stepped(
        iteration, Guide(free, stop), lambda: np.maximum(0.3 * stop()[1] ** 0.5, least), plan
    )


def counted(form: Standard, problem: Problem, plan: Plan) -> Path:
    """The path on counts."""
    assert isinstance(plan.method, RichardsonLucy)
    form = replace(form, problem=problem)
    check_counts(form)
    iteration = RichardsonLucyIteration(form, accelerated=plan.method.accelerated)
    return _stepped(
        iteration,
        None,
        lambda: np.full(problem.data.shape[0], math.sqrt(THINNING / (1 - THINNING))),
        plan,
    )
