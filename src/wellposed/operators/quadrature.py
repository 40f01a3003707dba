"""An integral operator, from its kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ..backend import Host, checks, to_host
from .matrix import Matrix

_GAUSS = np.array([-1, 0, 1]) * 0.6**0.5, np.array([5, 8, 5]) / 9
_HALVINGS = 2.0 ** np.arange(1, -36, -1)


def _values(kernel: Callable[..., Any], s: Any, t: Host) -> Host:
    """kernel(s, t) for one s: in one call if the kernel takes arrays, else in one for each t."""
    with suppress(TypeError, ValueError, IndexError, AttributeError):
        if (values := np.asarray(kernel(s, t.copy()))).shape == t.shape:
            return values
    values = checks.numbers([kernel(s, one) for one in t], "The kernel's result")
    if values.size != t.size:
        raise ValueError(f"kernel(s, t) must return one number, not shape {values.shape[1:]}.")
    return np.ravel(values)


def _rule(edges: Host) -> tuple[Host, Host]:
    """Gauss's points and weights between the edges, less any that round onto an edge."""
    half = (edges[1:] - edges[:-1]) / 2
    t = edges[:-1] + half * (1 + _GAUSS[0][:, None])
    inside = (t > edges[:-1]) & (t < edges[1:])
    return t[inside], (half * _GAUSS[1][:, None])[inside]


class Quadrature(Matrix):
    """The integral of kernel(s, t) f(t) over t, at each point s.

    f is the broken line through `nodes`, the middles of equal cells, and is level beyond the
    outer two. The rule closes in on t = s and on the domain's ends, where a kernel may have a
    kink, a jump or a weak singularity.

    Args:
        kernel: A function of one point s and of t, which may or may not take an array of t.
        points: Where the integral is observed: n numbers, or n rows of coordinates.
        domain: (a, b), the range of t.
        size: The number of nodes.
        volterra: True integrates only up to t = s, and never calls the kernel beyond.

    Example:
        The integral of s t f(t) from 0 to 1 is s / 3, for f(t) = t.

        >>> A = wp.operators.Quadrature(lambda s, t: s * t, points=[3, 6], domain=(0, 1))
        >>> (A @ A.nodes).round(3)
        array([1., 2.])
    """

    def __init__(
        self,
        kernel: Callable[..., Any],
        points: Any,
        domain: tuple[float, float],
        size: int = 256,
        *,
        volterra: bool = False,
    ) -> None:
        if not callable(kernel):
            raise ValueError("kernel must be a function of (s, t). For a matrix, call solve.")
        ends = checks.real_vector(domain, "domain")
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise ValueError(f"domain must be (a, b) with a below b, not {domain!r:.60}.")
        points = np.atleast_1d(to_host(checks.finite(points, "points")))
        points = points.astype(np.result_type(points, float))
        points = points.ravel() if points.size == len(points) else points
        on_line = points.ndim == 1 and points.dtype.kind == "f"
        if volterra and not on_line:
            raise ValueError("With volterra=True, points must be one row of real numbers.")
        size = checks.whole(size, "size", least=2)
        self.width = (ends[1] - ends[0]) / size
        self.nodes = ends[0] + self.width * (np.arange(size) + 0.5)
        near = self.width * np.r_[-_HALVINGS, 0, _HALVINGS]
        knots = np.r_[self.nodes, np.add.outer(ends, near).ravel()]

        def row(s: Any) -> Host:
            edges = np.concatenate([knots, s + near]) if on_line else knots
            last = min(s, ends[1]) if volterra else ends[1]
            t, weights = _rule(np.sort(edges.clip(ends[0], last), kind="stable"))
            if not t.size:
                return np.zeros(size)
            values = _values(kernel, s, t) * weights
            if (bad := ~np.isfinite(values)).any():
                raise ValueError(
                    f"The kernel is NaN or infinite at s = {s}, t = {t[bad.argmax()]:.6g}. "
                    "Check the domain; if the integral ends at t = s, pass volterra=True."
                )
            place = ((t - self.nodes[0]) / self.width).clip(0, size - 1)
            left = np.minimum(place.astype(int), size - 2)
            entries = np.zeros(size, values.dtype)
            np.add.at(entries, left, values * (left + 1 - place))
            np.add.at(entries, left + 1, values * (place - left))
            return entries

        super().__init__(np.stack([row(s) for s in points]), "The kernel")
