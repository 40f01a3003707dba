"""Repeated integration of a piecewise linear function."""

import math
from typing import Any

import numpy as np
import scipy

from ..backend import Array, Host, cast, checks, dtype_of, to_host
from .base import Operator


def _taylor(nodes: Host, cell: Host, into: Host, order: int) -> Any:
    """What an integral gains from the start of a cell, given f and its lower integrals there."""
    size, slope = len(nodes), into ** (order + 1) / math.factorial(order + 1) / np.diff(nodes)[cell]
    entries = [into**order / math.factorial(order) - slope, slope]
    entries += [into ** (order - q) / math.factorial(order - q) for q in range(1, order)]
    columns = [cell, cell + 1, *(cell + q * size for q in range(1, order))]
    starts = np.arange(len(cell) + 1) * len(entries)
    parts = np.stack(entries, 1).ravel(), np.stack(columns, 1).ravel(), starts
    return scipy.sparse.csr_array(parts, shape=(len(cell), order * size))


class Integration(Operator):
    """The exact integral, from the first node to each time, of the broken line through the nodes.

    Args:
        nodes: Where the unknown function is sampled, increasing.
        times: Where its integral is observed, in any order, within the nodes' range.
        order: How many times it is integrated.

    Example:
        The integral of 2t is t^2.

        >>> A = wp.operators.Integration(nodes=[0, 1, 2], times=[0.5, 1, 2])
        >>> A @ [0.0, 2.0, 4.0]
        array([0.25, 1.  , 4.  ])
    """

    dtype = np.dtype("float64")  # Long running sums lose too much in single precision.

    def __init__(self, nodes: Any, times: Any, order: int = 1) -> None:
        nodes, times = checks.real_vector(nodes, "nodes"), checks.real_vector(times, "times")
        widths, order = np.diff(nodes), checks.whole(order, "order")
        if not widths.size or widths.min() <= 0:
            raise ValueError("nodes must be two or more increasing numbers. Sort them.")
        if (outside := (times < nodes[0]) | (times > nodes[-1])).any():
            raise ValueError(f"times has {checks.place(outside, 'value')}, beyond the nodes.")
        self.domain, self.codomain = nodes.shape, times.shape
        cell = np.searchsorted(nodes[:-1], times, "right") - 1
        self._cells = [_taylor(nodes, np.arange(len(widths)), widths, q + 1) for q in range(order)]
        at_start = scipy.sparse.eye_array(len(nodes), format="csr")[cell]
        within = _taylor(nodes, cell, times - nodes[cell], order)
        self._observe = scipy.sparse.hstack([within, at_start], "csr")

    def forward(self, x: Array) -> Array:
        levels = to_host(x).T
        for gains in self._cells:
            levels = np.concatenate([levels, 0 * levels[:1], np.cumsum(gains @ levels, axis=0)])
        return cast((self._observe @ levels).T, dtype_of(x), x)

    def adjoint(self, y: Array) -> Array:
        levels, size = self._observe.T @ to_host(y).T, self.domain[0]
        for gains in self._cells[::-1]:
            levels = levels[:-size] + gains.T @ np.cumsum(levels[:-size:-1], axis=0)[::-1]
        return cast(levels.T, dtype_of(y), y)
