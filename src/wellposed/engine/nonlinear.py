"""The paths of iterations under a prior, and on counts."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from ..backend import Host, epsilon
from ..methods import Landweber, Nesterov, Proximal, RichardsonLucy
from ..methods.iterations.base import Iteration
from ..methods.iterations.counts import THINNING, RichardsonLucyIteration
from ..methods.iterations.implicit import Implicit
from ..methods.iterations.proximal import ProximalGradient
from ..model import Box, Model, Standard
from ..path import SpectralPath
from ..path.counts import CountsPath
from ..path.proximal import ProximalPath
from ..path.trajectory import Trajectory
from ..rules import converged
from ..spectrum.reduction import low_rank
from .driver import Plan


def _runs(
    iteration: Iteration, nudges: Callable[[], Host], plan: Plan
) -> tuple[Trajectory, Callable[[], Trajectory]]:
    """The run, and what gives the run with probes. They are one where the rule needs probes."""
    probed = cache(lambda: Trajectory(iteration, nudges()))
    plain = isinstance(plan.stop, int) or plan.stop is converged or isinstance(iteration, Implicit)
    return Trajectory(iteration) if plain else probed(), probed


def _iteration(free: SpectralPath, plan: Plan) -> Iteration:
    form, method, scale = free.form, plan.method, free.scale
    boxed = isinstance(form.model.prior, Box) and form.model.term.quadratic
    if isinstance(method, Proximal) and boxed and (reduced := low_rank(form)):
        return Implicit(form, reduced)
    accelerated = isinstance(method, Proximal | Nesterov)
    stated = method.step if isinstance(method, Landweber | Nesterov) else None
    step = scale.step(stated, 0.99 if accelerated else 0.5)
    if step * scale.top() >= (limit := 1 + 1e-6 if accelerated else 2):
        raise scale.diverges(step, scale.top(), round(limit))
    name = "projected nesterov" if accelerated else f"projected {method.name}"
    return ProximalGradient(form, step, name, accelerated=accelerated)


def proximal(free: SpectralPath, plan: Plan) -> ProximalPath:
    """The path under the model's prior, given Landweber's path without it."""
    iteration, least = _iteration(free, plan), 100 * epsilon(free.form.data) ** 0.75
    runs = _runs(iteration, lambda: np.maximum(0.3 * free.pilot.variance**0.5, least), plan)
    return ProximalPath(free.form, iteration, *runs, plan.max_steps, spectral=free)


def counted(model: Model, method: RichardsonLucy, plan: Plan) -> CountsPath:
    """The path on counts, whose start is no origin: it multiplies."""
    form = replace(Standard.of(replace(model, start=None, prior=None)), model=model)
    iteration = RichardsonLucyIteration(form, accelerated=method.accelerated)
    nudges = np.full(model.data.shape[0], math.sqrt(THINNING / (1 - THINNING)))
    return CountsPath(form, iteration, *_runs(iteration, lambda: nudges, plan), plan.max_steps)
