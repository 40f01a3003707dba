"""Integral equations of the first kind."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from ...backend import to_host
from ...engine import Options, given, solved
from ...model import Layout
from ...operators.matrix import Matrix
from ...operators.quadrature import Quadrature
from ...result import Axis, Labels, View
from ..inputs import unmasked
from ..sampled import FunctionFit, Selection, smoothed
from ..task import Task


def fredholm(
    kernel: Callable[..., Any],
    points: Any,
    y: Any,
    domain: tuple[float, float],
    *,
    volterra: bool = False,
    size: int | None = None,
    **options: Unpack[Options],
) -> FunctionFit:
    """Recover f from y(s) = the integral of kernel(s, t) f(t) over t, plus noise.

    `fit.x` is f on `fit.grid`, and `fit(t)` is f anywhere in the domain. The iteration works in
    the norm of f as a function, so steps and stops do not depend on the grid.

    Args:
        kernel: A function of (s, t), vectorised or not. It may have a kink, a jump or a weak
            singularity at t = s.
        points: The values of s: n numbers in any order, or n rows of coordinates.
        y: The observations. Leading axes are separate data sets.
        domain: (a, b), the range of t.
        volterra: True integrates only from a to s.
        size: The number of points in `fit.grid`; by default n, kept between 256 and 1,024.
        **options: See `Options`. `smooth` defaults to "auto"; 0 gives the paper's iteration.

    Returns:
        A `Fit` that can also be called, as f.

    Example:
        The kernel min(s, t) takes f(t) = t to s / 2 - s^3 / 6.

        >>> s = np.linspace(0, 1, 50)
        >>> y = s / 2 - s**3 / 6 + 1e-4 * np.random.default_rng(0).standard_normal(50)
        >>> fit = wp.fredholm(np.minimum, s, y, domain=(0, 1))
        >>> np.allclose(fit([0.25, 0.5]), [0.25, 0.5], atol=0.05)
        True
    """
    stated = smoothed(given(options, "auto"))
    data = unmasked(y, "y", stated)
    count = len(np.atleast_1d(points))
    if count not in data.shape:
        raise ValueError(f"There are {count} points, but y has shape {tuple(data.shape)}.")
    size = min(max(count, 256), 1024) if size is None else size
    integral = Quadrature(kernel, points, domain, size, volterra=volterra)
    scale, every = integral.width**-0.5, np.arange(size)
    operator = Matrix(integral.entries * scale)
    layout = Layout.of(tuple(data.shape), operator, stated.get("batch_axis"))
    view = Selection(layout, operator.domain, every, scale)
    stated |= view.posed(view.carried(stated, every))
    grid, labels = integral.nodes, TASK.labels.at([integral.nodes], [np.array(to_host(points))])
    return FunctionFit(
        solved(operator, data, stated), View(view), grid, labels=labels, domain=domain
    )


TASK = Task(fredholm, "y", Labels("Integral equation", "f", (Axis("t"),), "y", (Axis("s"),)))
