"""Which options go together. One that cannot take effect is refused, never ignored."""

from typing import Any

import numpy as np

from ..methods import METHODS, SIRT, Cimmino, Landweber, Method, Nesterov, Proximal, RichardsonLucy
from ..model import Model
from ..model.priors import DENOISERS
from ..model.terms import Correlated
from ..rules import Rule, auto


def method_for(model: Model, asked: Method | None) -> Method:
    """The method that was asked for, or the problem's default, if it suits the other options."""
    term, smooth = model.term, model.smooth is not None
    stepped = model.stepped and not smooth and not term.method
    method = asked or METHODS.get(term.method) or (Proximal() if stepped else Landweber())
    name = f'method="{method.name}"'
    scaled = isinstance(method, SIRT | Cimmino)
    refusals = [
        (model.basis is not None and not term.quadratic, f"basis {term.refusal('basis')}"),
        (term.method not in ("", method.name), f"{name} {term.refusal('method')}"),
        (isinstance(method, RichardsonLucy) and not term.method, f'{name} needs noise="poisson".'),
        (isinstance(method, Proximal) and not stepped, f"{name} needs bounds, without smooth."),
        (
            stepped and not isinstance(method, Landweber | Nesterov | Proximal),
            f"{name} does not go with bounds. Leave it out, or use landweber, nesterov or sirt.",
        ),
        (scaled and model.basis is not None, f"{name} scales single rows, which a basis mixes."),
        (
            scaled and isinstance(term, Correlated),
            f"{name} scales single rows, which a covariance mixes.",
        ),
        (
            model.stepped and model.smooth == "auto" and asked is not None,
            f'{name} does not go with both bounds and smooth="auto". Give the order.',
        ),
        (scaled and smooth, f"{name} does not go with smooth. Use landweber."),
    ]
    for refused, message in refusals:
        if refused:
            raise ValueError(message)
    return method


def is_weighted(prior: Any) -> bool:
    """Whether this value of the option calls for paths under a prior with a weight."""
    return prior not in ("plain", "smooth")


def check_prior(model: Model, prior: Any, asked: Method | None) -> None:
    """Refuse what cannot go with the option `prior`."""
    name = f'prior="{prior}"' if isinstance(prior, str) else "Your own prior"
    named, axes = is_weighted(prior) and prior != "auto", len(model.operator.grid)
    refusals = [
        (
            is_weighted(prior) and asked is not None,
            f"{name} has a method of its own. Leave method out.",
        ),
        (is_weighted(prior) and model.basis is not None, f"{name} does not go with basis."),
        (named and model.smooth is not None, f"{name} does not go with smooth. Leave one out."),
        (prior == "smooth" and model.smooth is None, f"{name} needs smooth above 0."),
        (prior in DENOISERS and axes > 3, f"{name} takes 1 to 3 axes, but x has {axes}."),
    ]
    for refused, message in refusals:
        if refused:
            raise ValueError(message)


def is_separable(model: Model) -> bool:
    """Whether its observations can be judged one by one."""
    return model.basis is None and not isinstance(model.term, Correlated)


def seeks_outliers(model: Model, stop: Rule | int, asked: Any) -> bool:
    """Whether gross errors are to be left out: as was asked, or else under the default stop."""
    if asked is None:
        return stop is auto and is_separable(model)
    if not isinstance(asked, bool | np.bool_):
        raise ValueError(
            "outliers must be True or False. To leave out values of your choice, use ignore."
        )
    if asked and not is_separable(model):
        raise ValueError(
            "outliers=True judges single observations, which a basis or a covariance mixes."
        )
    return bool(asked)
