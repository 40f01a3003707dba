"""Put a problem under a smoothness prior, whose order and floor pilot runs may choose."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..driver import Plan, Run, search
from ..methods import Landweber
from ..path import SpectralPath
from ..path.bounded import BoundedPath
from ..problem import Problem
from ..rules import auto
from ..rules.default import noise_level
from ..smoothness import Differences, Prior, prior
from ..standard import Standard
from .linear import DEFAULT, at_stop, filtered

_BRIEF = Plan(Landweber(), auto, 2**14)

_LARGEST_UNSOFTENED = 1024


def _default_run(form: Standard) -> Run:
    """Where the default stops on the form's first data set."""
    # Nearly exact data could keep a large picture going for long, to no purpose here.
    plan = _BRIEF if form.density and is_large(form.problem) else DEFAULT
    return search(next(filtered(form, plan)), auto, plan.max_steps)


def is_large(problem: Problem) -> bool:
    """Whether differences must be softened, by as much as each data set's own fit calls for."""
    smooth = problem.smooth
    wanted = isinstance(smooth, Differences) or smooth == "auto"
    return wanted and min(problem.operator.shape) > _LARGEST_UNSOFTENED


class Smoothed(NamedTuple):
    """A form under a prior."""

    form: Standard
    prior: Prior
    run: Run | None
    """The default's run on it, if one was needed."""


def under(form: Standard, smooth: Any, pilot: Run | None = None) -> Smoothed:
    """The form under a prior. A large one has a floor well under the finest wave resolved."""

    def built(floor: float) -> Smoothed:
        own = prior(smooth, form.operator.domain, floor)
        return Smoothed(replace(form.smoothed(own), smooth=smooth), own, None)

    if not isinstance(smooth, Differences) or not is_large(form.problem):
        return built(0)
    run, found, floor = pilot or _default_run(form), None, math.inf
    ndim = sum(n > 1 for n in smooth.shape or ())
    # Reorthogonalised steps find a few directions, however far apart they are.
    while (dof := float(at_stop(run, run.path.dof)[0])) >= 150:
        lower = np.pi * (dof / form.operator.shape[1]) ** (1 / ndim) / 8 ** (1 / smooth.order)
        if found and lower > 0.6 * floor:
            return found._replace(run=run)
        run.path.release()
        found, floor = built(lower), lower
        run = _default_run(found.form)
    run.path.release()
    return built(0)


def _noise_at(run: Run) -> float:
    """The noise level that a pilot run shows, which is the last use of its vectors."""
    assert isinstance(run.path, SpectralPath)
    level = float(noise_level(run.path)[0])
    run.path.release()
    return level


def best_order(form: Standard) -> Smoothed | None:
    """The order of differences, or none, under which the default's fit predicts the data best."""
    grid, run = form.problem.operator.grid, _default_run(form)
    rivals: list[tuple[Run, Smoothed | None]] = [(run, None)]
    levels = [_noise_at(run)]
    for order in (1, 2):
        if max(grid) > 2 * order and form.observations > 4 * order ** len(grid):
            found = under(form, Differences(order, grid), run)
            run = found.run or _default_run(found.form)
            rivals.append((run, found._replace(run=run)))
            levels.append(_noise_at(run))
            # If this order already finds signal nearly throughout, the next would call it noise.
            if at_stop(run, run.path.dof)[0] > 0.7 * form.observations:
                break
    variance = np.median(levels) ** 2

    def risk(run: Run) -> float:
        dof = at_stop(run, run.path.dof)[0] + run.path.form.free
        # Twice Mallows's charge, since the answer suffers more from noise than the fit does.
        return float(at_stop(run, run.path.residual)[0] + 4 * variance * dof)

    if form.problem.operator.needs_smoothness:
        rivals = rivals[1:] or rivals
    return min(rivals, key=lambda rival: risk(rival[0]))[1]


def smoothed(rough: Standard, found: Smoothed, plan: Plan) -> Iterator[SpectralPath]:
    """The paths under a prior, which go on from the pilot's spectrum if there is one."""
    bounded = partial(BoundedPath, rough=rough, prior=found.prior)
    kind: Any = bounded if rough.problem.bounded else SpectralPath
    if found.run is None or plan.method.adaptive:
        return filtered(found.form, plan, kind)
    pilot = found.run.path
    assert isinstance(pilot, SpectralPath)
    known = pilot.form, pilot.spectrum, pilot.scale
    return iter([kind(*known, plan.method, pilot.estimator, plan.max_steps)])
