"""Which options go together. One that cannot take effect is refused, never ignored."""

from __future__ import annotations

from .methods import SIRT, Cimmino, Landweber, Method, Nesterov, Projected, RichardsonLucy
from .problem import Problem


def method_for(problem: Problem, asked: Method | None) -> Method:
    """The method that was asked for, or the problem's default, if it suits the other options."""
    counts, smooth = problem.noise.background is not None, problem.smooth is not None
    stepped = problem.bounded and not smooth
    method = asked or (RichardsonLucy() if counts else Projected() if stepped else Landweber())
    name = f'method="{method.name}"'
    scaled = isinstance(method, SIRT | Cimmino)
    refusals = [
        (
            counts and smooth,
            'smooth does not go with noise="poisson". With many counts, give their roots as noise.',
        ),
        (
            counts and problem.basis is not None,
            'basis does not go with noise="poisson": projected counts are not counts.',
        ),
        (
            counts and not isinstance(method, RichardsonLucy),
            f'{name} does not go with noise="poisson". Leave method out.',
        ),
        (isinstance(method, RichardsonLucy) and not counts, f'{name} needs noise="poisson".'),
        (isinstance(method, Projected) and not stepped, f"{name} needs bounds, without smooth."),
        (
            stepped and not isinstance(method, Landweber | Nesterov),
            f"{name} does not go with bounds. Leave it out, or use landweber, nesterov or sirt.",
        ),
        (scaled and problem.basis is not None, f"{name} scales single rows, which a basis mixes."),
        (
            scaled and problem.noise.covariance is not None,
            f"{name} scales single rows, which a covariance mixes.",
        ),
        (
            problem.bounded and problem.smooth == "auto" and asked is not None,
            f'{name} does not go with both bounds and smooth="auto". Give the order.',
        ),
        (scaled and smooth, f"{name} does not go with smooth. Use landweber."),
    ]
    for refused, message in refusals:
        if refused:
            raise ValueError(message)
    return method
