"""From a checked model to its paths, making the choices that come before the stop."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..methods import Landweber, Linear, Proximal, RichardsonLucy
from ..model import Model, Standard
from ..model.bases import Basis
from ..model.units import in_one_unit
from ..path import GrowingPath, SpectralPath
from ..path.clipped import ClippedPath
from ..path.spectral import filtered
from ..rules import auto, converged
from .driver import Plan
from .nonlinear import counted, proximal
from .projection import projected
from .smoothing import Smoothed, best_order, is_large, under

_STEPPED_GROUP = 512


def _group_size(model: Model) -> int:
    """How many data sets may share a path."""
    sized = isinstance(model.basis, Basis) and not model.basis.stated_dimension(
        model.operator.shape[0]
    )
    if sized or model.smooth == "auto" or is_large(model):
        return 1
    # Iterations hold several copies of their batch, and the slowest member delays the rest.
    fitting = max(1, min(_STEPPED_GROUP, 2**20 // max(model.operator.shape)))
    return fitting if model.stepped else 2**62


def _filtered(form: Standard, plan: Plan) -> Iterator[SpectralPath]:
    method = plan.method
    assert isinstance(method, Linear)
    # A count of polynomial steps is the one job that an SVD would not speed up.
    brief = isinstance(plan.stop, int) and math.isfinite(method.degrees(plan.stop)[1])
    found = filtered(form, method, plan.max_steps, traces=not brief or form.projector is not None)
    plain = plan.stop is converged and form.reduce is None
    return (replace(path, to_limit=True) for path in found) if plain else found


def _smoothed(rough: Standard, found: Smoothed, plan: Plan) -> Iterator[SpectralPath]:
    """The paths under smoothness, which go on from the pilot's spectrum if there is one."""
    method = plan.method
    assert isinstance(method, Linear)
    pilots = [found.run.path] if found.run and not method.adaptive else []
    for path in pilots or _filtered(found.form, plan):
        known = path.form, path.spectrum, path.scale, method, path.first, plan.max_steps
        if rough.model.prior:
            yield ClippedPath(*known, rough=rough, smoothness=found.smoothness)
        else:
            yield SpectralPath(*known)


def paths(model: Model, plan: Plan) -> Iterator[GrowingPath]:
    """The path of each group of data sets, in order."""
    for group in model.groups(_group_size(model)):
        if isinstance(plan.method, RichardsonLucy):
            yield counted(group, plan.method, plan)
            continue
        form = Standard.of(group)
        if scaling := plan.method.scaling(form.operator, form.whitened):
            form = form.scaled(*scaling)
        if group.own_units and plan.stop in (auto, converged):
            form = in_one_unit(form, to_limit=plan.stop is converged)
        form = projected(form, plan)
        if group.smooth == "auto":
            found = best_order(form, rough=plan.prior != "smooth")
        else:
            found = None if group.smooth is None else under(form, group.smooth)
        if found:
            yield from _smoothed(form, found, plan)
        elif group.stepped:
            own = replace(plan, method=Proximal()) if group.smooth == "auto" else plan
            yield from (proximal(free, own) for free in filtered(form, Landweber()))
        else:
            yield from _filtered(form, plan)
