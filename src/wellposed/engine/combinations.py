"""Which options go together. One that cannot take effect is refused, never ignored."""

from ..methods import METHODS, SIRT, Cimmino, Landweber, Method, Nesterov, Proximal, RichardsonLucy
from ..model import Model
from ..model.terms import Correlated


def method_for(model: Model, asked: Method | None) -> Method:
    """The method that was asked for, or the problem's default, if it suits the other options."""
    term, smooth = model.term, model.smooth is not None
    stepped = model.stepped and not smooth and not term.method
    method = asked or METHODS.get(term.method) or (Proximal() if stepped else Landweber())
    name = f'method="{method.name}"'
    scaled = isinstance(method, SIRT | Cimmino)
    refusals = [
        (smooth and not term.quadratic, f"smooth {term.refusal('smooth')}"),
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
