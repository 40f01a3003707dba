"""From a checked problem to its paths, making the choices that come before the stop."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, Host, squared_norms, to_host
from .bases import Basis, Projector, ample_dimension
from .driver import Plan, Run, finish, search
from .iterations.base import Iteration
from .iterations.counts import THINNING, RichardsonLucyIteration, check_counts
from .iterations.implicit import Implicit
from .iterations.projected import ProjectedGradient
from .methods import Landweber, Nesterov, Projected, RichardsonLucy
from .methods.base import geometric
from .path import Path, SpectralPath
from .path.bounded import BoundedPath
from .path.stepped import Guide, SteppedPath
from .path.trajectory import Trajectory
from .problem import Problem
from .rules import auto
from .rules.base import at, converged
from .rules.default import noise_level
from .smoothness import Differences, Prior, prior
from .spectrum import spectra
from .spectrum.reduction import low_rank
from .standard import Standard

_DEFAULT = Plan(Landweber(), auto)
_BRIEF = Plan(Landweber(), auto, 2**14)
_BOUNDED_GROUP = 512
_LARGEST_UNSOFTENED = 1024


def paths(problem: Problem, plan: Plan) -> Iterator[Path]:
    """The path of each group of data sets, in order."""
    alone = problem.smooth == "auto" or (
        isinstance(problem.basis, Basis)
        and not problem.basis.stated_dimension(problem.operator.shape[0])
    )
    counts = problem.noise.background is not None
    # Iterations hold several copies of their batch, and the slowest member delays the rest.
    fitting = max(1, min(_BOUNDED_GROUP, 2**20 // max(problem.operator.shape)))
    size = 1 if alone or _is_large(problem) else fitting if counts or problem.bounded else 2**62
    for group in problem.groups(size):
        if counts:
            yield _counted(Standard.of(replace(group, start=None), plan.method), group, plan)
            continue
        form = _projected(Standard.of(group, plan.method), plan)
        if group.smooth == "auto":
            found = _best_order(form)
        else:
            found = None if group.smooth is None else _under(form, group.smooth)
        if found:
            yield from _smoothed(form, found, plan)
        elif group.bounded and group.smooth == "auto":
            yield from (
                _bounded(guide, replace(plan, method=Projected()))
                for guide in filtered(form, _DEFAULT)
            )
        elif group.bounded:
            yield from (_bounded(guide, plan) for guide in filtered(form, _DEFAULT))
        else:
            yield from filtered(form, plan)


@dataclass
class _Estimator:
    """The default rule's estimate of the noise, whatever was stated; made when first asked for."""

    path: SpectralPath | None = None
    level: Host | None = None

    def __call__(self) -> Host:
        assert self.path is not None
        if self.level is None:
            self.level = noise_level(self.path)
            self.path.release()
        return self.level


def filtered(whole: Standard, plan: Plan, kind: Any = SpectralPath) -> Iterator[SpectralPath]:
    """The paths of a linear method."""
    method = plan.method
    # A count of polynomial steps is the one job that an SVD would not speed up.
    brief = isinstance(plan.stop, int) and math.isfinite(method.degrees(plan.stop)[1])
    traces = not brief or whole.projector is not None
    for form, spectrum, scale in spectra(whole, adaptive=method.adaptive, traces=traces):
        estimator = _Estimator()
        estimator.path = SpectralPath(form, spectrum, scale, Landweber(), estimator)
        yield kind(form, spectrum, scale, method, estimator, plan.max_steps)


def _default_run(form: Standard) -> Run:
    """Where the default stops on the form's first data set."""
    # Nearly exact data could keep a large picture going for long, to no purpose here.
    plan = _BRIEF if form.density and _is_large(form.problem) else _DEFAULT
    return search(next(filtered(form, plan)), auto, plan.max_steps)


def _chosen(run: Run, curve: Host) -> Host:
    return at(curve, np.searchsorted(run.path.steps, run.steps))


def _projected(form: Standard, plan: Plan) -> Standard:
    basis, W = form.problem.basis, form.problem.noise.whitener
    if basis is None:
        return form
    shape, n = form.operator.codomain, form.operator.shape[0]

    def project(own: Any) -> Projector:
        columns = own.columns(n) if isinstance(own, Basis) else own
        return Projector(W.times(columns) if W else columns, shape)

    if not isinstance(basis, Basis) or basis.stated_dimension(n):
        return form.projected(project(basis))
    return _fitted_basis(form, lambda d: project(basis.sized(d)), alone=plan.stop is converged)


def _fitted_basis(form: Standard, project: Callable[[int], Projector], *, alone: bool) -> Standard:
    """Project on as many functions as the data call for.

    Where the stop regularises too, that is enough to lose no signal. Where the projection is
    `alone`, it is the number whose least-squares answer is nearest to the default's.
    """
    ample = ample_dimension(project, form.data, form.observations)
    if not alone:
        return form.projected(project(ample))

    def answer(dimension: float, plan: Plan) -> Array:
        path = next(filtered(form.projected(project(int(dimension))), plan))
        return to_host(finish(path, plan)[0]) / form.magnitude[0] * form.rescale

    pilot, limit = answer(ample, _DEFAULT), Plan(Landweber(), converged)
    best = min(geometric(ample, 8), key=lambda d: squared_norms(answer(d, limit) - pilot)[0])
    return form.projected(project(int(best)))


def _is_large(problem: Problem) -> bool:
    """Whether differences must be softened, by as much as each data set's own fit calls for."""
    smooth = problem.smooth
    wanted = isinstance(smooth, Differences) or smooth == "auto"
    return wanted and min(problem.operator.shape) > _LARGEST_UNSOFTENED


class _Smoothed(NamedTuple):
    form: Standard
    prior: Prior
    run: Run | None
    """The default's run on it, if one was needed."""


def _under(form: Standard, smooth: Any, pilot: Run | None = None) -> _Smoothed:
    """The form under a prior. A large one has a floor well under the finest wave resolved."""

    def built(floor: float) -> _Smoothed:
        own = prior(smooth, form.operator.domain, floor)
        return _Smoothed(replace(form.smoothed(own), smooth=smooth), own, None)

    if not isinstance(smooth, Differences) or not _is_large(form.problem):
        return built(0)
    run, found, floor = pilot or _default_run(form), None, math.inf
    ndim = sum(n > 1 for n in smooth.shape or ())
    # Reorthogonalised steps find a few directions, however far apart they are.
    while (dof := float(_chosen(run, run.path.dof)[0])) >= 150:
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


def _best_order(form: Standard) -> _Smoothed | None:
    """The order of differences, or none, under which the default's fit predicts the data best."""
    grid, run = form.problem.operator.grid, _default_run(form)
    rivals: list[tuple[Run, _Smoothed | None]] = [(run, None)]
    levels = [_noise_at(run)]
    for order in (1, 2):
        if max(grid) > 2 * order and form.observations > 4 * order ** len(grid):
            found = _under(form, Differences(order, grid), run)
            run = found.run or _default_run(found.form)
            rivals.append((run, found._replace(run=run)))
            levels.append(_noise_at(run))
            # If this order already finds signal nearly throughout, the next would call it noise.
            if _chosen(run, run.path.dof)[0] > 0.7 * form.observations:
                break
    variance = np.median(levels) ** 2

    def risk(run: Run) -> float:
        dof = _chosen(run, run.path.dof)[0] + run.path.form.free
        # Twice Mallows's charge, since the answer suffers more from noise than the fit does.
        return float(_chosen(run, run.path.residual)[0] + 4 * variance * dof)

    if form.problem.operator.needs_smoothness:
        rivals = rivals[1:] or rivals
    return min(rivals, key=lambda rival: risk(rival[0]))[1]


def _smoothed(rough: Standard, found: _Smoothed, plan: Plan) -> Iterator[SpectralPath]:
    bounded = partial(BoundedPath, rough=rough, prior=found.prior)
    kind: Any = bounded if rough.problem.bounded else SpectralPath
    if found.run is None or plan.method.adaptive:
        return filtered(found.form, plan, kind)
    pilot = found.run.path
    assert isinstance(pilot, SpectralPath)
    known = pilot.form, pilot.spectrum, pilot.scale
    return iter([kind(*known, plan.method, pilot.estimator, plan.max_steps)])


def _stepped(
    iteration: Iteration, guide: Guide | None, nudges: Callable[[], Host], plan: Plan
) -> Path:
    probed = cache(lambda: Trajectory(iteration, nudges()))
    unprobed = (
        isinstance(plan.stop, int) or plan.stop is converged or isinstance(iteration, Implicit)
    )
    run = Trajectory(iteration) if unprobed else probed()
    return SteppedPath(iteration, guide, run, probed, plan.max_steps)


def _bounded(free: SpectralPath, plan: Plan) -> Path:
    form, method, scale = free.form, plan.method, free.scale

    @cache
    def stop() -> tuple[Host, Host, Host]:
        run = search(free, auto, math.inf)
        path, stated = run.path, form.noise
        dof = _chosen(run, path.dof)
        # What the fit leaves counts as noise here, since it holds the model's error too.
        left = _chosen(run, path.residual) / np.maximum(path.observations - dof, 1)
        return (
            _chosen(run, path.clock),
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


def _counted(form: Standard, problem: Problem, plan: Plan) -> Path:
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
