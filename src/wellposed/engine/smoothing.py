"""Put a problem under a smoothness prior, whose order and floor pilot runs may choose."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..evidence import tuned
from ..methods import Landweber
from ..model import Model, Standard
from ..model.priors.smoothness import Differences, Smoothness, smoothness
from ..path import SpectralPath
from ..path.spectral import filtered
from ..rules import auto
from .driver import Run, search
from .selection import select

_LARGEST_UNSOFTENED = 1024


def _default_run(form: Standard) -> Run[SpectralPath]:
    """Where the default stops on the form's first data set."""
    # Nearly exact data could keep a large picture going for long, to no purpose here.
    budget = 2**14 if form.density and is_large(form.model) else math.inf
    return search(next(filtered(form, Landweber(), budget)), auto, budget)


def is_large(model: Model) -> bool:
    """Whether differences must be softened, by as much as each data set's own fit calls for."""
    smooth = model.smooth
    wanted = isinstance(smooth, Differences) or smooth == "auto"
    return wanted and min(model.operator.shape) > _LARGEST_UNSOFTENED


class Smoothed(NamedTuple):
    """A form under a prior."""

    form: Standard
    smoothness: Smoothness
    run: Run[SpectralPath] | None
    """The default's run on it, if one was needed."""


def under(form: Standard, smooth: Any, pilot: Run[SpectralPath] | None = None) -> Smoothed:
    """The form under a prior. A large one has a floor well under the finest wave resolved."""

    def built(floor: float) -> Smoothed:
        own = smoothness(smooth, form.operator.domain, floor)
        return Smoothed(replace(form.smoothed(own), smooth=smooth), own, None)

    if not isinstance(smooth, Differences) or not is_large(form.model):
        return built(0)
    run, found, floor = pilot or _default_run(form), None, math.inf
    ndim = sum(n > 1 for n in smooth.shape or ())
    # Reorthogonalised steps find a few directions, however far apart they are.
    while (dof := float(run.at_stop(run.path.dof)[0])) >= 150:
        lower = np.pi * (dof / form.operator.shape[1]) ** (1 / ndim) / 8 ** (1 / smooth.order)
        if found and lower > 0.6 * floor:
            return found._replace(run=run)
        run.path.release()
        found, floor = built(lower), lower
        run = _default_run(found.form)
    run.path.release()
    return built(0)


def _noise_at(run: Run[SpectralPath]) -> float:
    """The noise level that a pilot run shows, which is the last use of its vectors."""
    level = float(run.path.estimate_noise()[0])
    run.path.release()
    return level


def best_order(form: Standard, *, rough: bool) -> Smoothed | None:
    """The order of differences, or none, under which the default's fit predicts the data best.

    None is only a candidate if the answer may be `rough`.
    """
    grid, run = form.model.operator.grid, _default_run(form)
    rivals: list[tuple[Run[SpectralPath], Smoothed | None]] = [(run, None)]
    levels = [_noise_at(run)]
    for order in (1, 2):
        if max(grid) > 2 * order and form.observations > 4 * order ** len(grid):
            found = under(form, Differences(order, grid), run)
            run = found.run or _default_run(found.form)
            rivals.append((run, found._replace(run=run)))
            levels.append(_noise_at(run))
            # If this order already finds signal nearly throughout, the next would call it noise.
            if run.at_stop(run.path.dof)[0] > 0.7 * form.observations:
                break
    variance = np.median(levels) ** 2

    def risk(run: Run[SpectralPath]) -> float:
        dof = run.at_stop(run.path.dof)[0] + run.path.form.free
        return float(run.at_stop(run.path.residual)[0] + 2 * tuned.CAUTION * variance * dof)

    if form.model.operator.needs_smoothness or not rough:
        rivals = rivals[1:] or rivals
    return select(rivals, lambda rival: risk(rival[0]))[0].candidate[1]
