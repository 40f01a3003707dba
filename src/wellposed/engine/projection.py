"""Project the data on a basis, whose dimension they may choose."""

from collections.abc import Callable
from typing import Any

from ..backend import Array, to_host
from ..backend.batches import squared_norms
from ..methods import Landweber
from ..methods.base import geometric
from ..model import Standard
from ..model.bases import Basis, Projector, ample_dimension
from ..path.spectral import filtered
from ..rules import Rule, auto, converged
from .driver import Plan, finish
from .selection import select


def projected(form: Standard, plan: Plan) -> Standard:
    """The form on its problem's basis, if it has one."""
    basis, W = form.model.basis, form.model.term.whitener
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

    def answer(dimension: float, stop: Rule) -> Array:
        path = next(filtered(form.projected(project(int(dimension))), Landweber()))
        return to_host(finish(path, Plan(Landweber(), stop))[0]) / form.magnitude[0] * form.rescale

    pilot = answer(ample, auto)
    ranked = select(geometric(ample, 8), lambda d: squared_norms(answer(d, converged) - pilot)[0])
    return form.projected(project(int(ranked[0].candidate)))
