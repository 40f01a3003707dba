"""Derivatives of noisy samples."""

from __future__ import annotations

import math
from typing import Any, Unpack

import numpy as np
import scipy

from ...backend import Array, Host, checks, like, namespace, to_host
from ...engine import Options, given, solved
from ...model import Layout
from ...operators import Operator
from ...operators.integration import Integration
from ...result import Axis, Labels, View
from ..inputs import ignored, is_counts, unmasked
from ..sampled import FunctionFit, Selection, smoothed
from ..task import Split, Task

_MOST_NODES, _NODES_PER_SAMPLE = 2**14, 16


class _Antiderivative(Operator):
    """The integral of the first row of unknowns, plus a polynomial.

    The mean of each further row is one constant of integration. Smoothness leaves every row's
    mean free, so they are fitted outright under any weights.
    """

    dtype = np.dtype("float64")
    needs_smoothness = True
    described = (0,)

    def __init__(self, nodes: Host, times: Host, order: int) -> None:
        self._integral = Integration(nodes, times, order)
        self.domain, self.codomain = (1 + order, len(nodes)), times.shape
        self.powers = np.stack([times**q * nodes[-1] ** (order - q) for q in range(order)])

    @property
    def grid(self) -> tuple[int, ...]:
        return self.domain[1:]

    def forward(self, x: Array) -> Array:
        constants = namespace(x).mean(x[:, 1:, :], axis=-1)
        return self._integral.forward(x[:, 0, :]) + constants @ like(self.powers, x)

    def adjoint(self, y: Array) -> Array:
        xp, first = namespace(y), self._integral.adjoint(y)[:, None, :]
        constants = (y @ like(self.powers, y).T)[..., None] / self.domain[1]
        return xp.concat([first, constants * xp.ones_like(first)], axis=1)


def _steps(distinct: Host) -> Host:
    """The gaps between times, in units of the typical one."""
    gaps = np.diff(distinct)
    return np.asarray(gaps / np.median(gaps))


def _nodes(distinct: Host) -> Host:
    """Even nodes about as close as the samples, which start from zero.

    Times that spread out are evened by a logarithm, and vast gaps get wider cells.
    """
    logarithms = np.log1p(distinct / np.median(np.diff(distinct[:9])))
    spread = _steps(distinct)
    spreading = np.median(spread[: len(spread) // 8 + 1]) < 0.3
    evened = spreading and 2 * _steps(logarithms).sum() < spread.sum()
    steps = _steps(logarithms) if evened else spread
    most = max(_NODES_PER_SAMPLE * len(steps), 1024)
    while steps.sum() > most:
        steps = np.minimum(steps, steps.max() / 2)
    along = np.append(0, np.cumsum(steps))
    even = np.linspace(0, along[-1], min(int(np.rint(steps).sum()) + 1, _MOST_NODES))
    return np.asarray(np.interp(even, along, distinct))


def _trend(operator: _Antiderivative, data: Host, seen: Host) -> Host:
    """The unknowns, constant along each row, that best fit each data set."""
    rows, size = operator.domain
    columns = operator.forward(np.eye(rows)[..., None] * np.ones(size))
    unit = abs(columns).max()
    fits = [
        np.linalg.lstsq(columns.T[own] / unit, y[own])[0] / unit
        for y, own in zip(data, np.broadcast_to(seen, data.shape), strict=True)
    ]
    return np.repeat(np.array(fits)[..., None], size, axis=-1)


def differentiate(t: Any, y: Any, order: int = 1, **options: Unpack[Options]) -> FunctionFit:
    """The derivative of noisy samples. `fit.x` is on `fit.grid`, and `fit(t)` is at any times.

    The grid is increasing, about as fine as the samples, and skips their gaps. `fit.fitted` is
    the smoothed y.

    Args:
        t: The times, which may be uneven, unsorted or repeated.
        y: The samples. Leading axes are separate data sets.
        order: 1 or 2.
        **options: See `Options`. `smooth`, `start` and `bounds` describe the derivative, so
            `bounds=(0, None)` says that y rises. `smooth` defaults to "auto".

    Returns:
        A `Fit` that can also be called, as the derivative.

    Example:
        >>> t = np.linspace(0, 6, 200)
        >>> y = np.sin(t) + 0.01 * np.random.default_rng(0).standard_normal(200)
        >>> fit = wp.differentiate(t, y)
        >>> np.allclose(fit([1, 3, 5]), np.cos([1, 3, 5]), atol=0.1)
        True
    """
    stated = smoothed(given(options, "auto"))
    data, times = unmasked(y, "y", stated), checks.real_vector(t, "t")
    if checks.whole(order, "order") > 2:
        raise ValueError(f"order must be 1 or 2, not {order}.")
    if len(times) not in data.shape:
        raise ValueError(f"t has {len(times)} times, but y has shape {tuple(data.shape)}.")
    if is_counts(stated):
        raise ValueError("differentiate takes no Poisson noise. Pass noise=np.sqrt(y + 1).")
    span = float(times.min()), float(times.max())
    # Integer clocks can hold more digits than a double, so their offset goes first.
    exact = np.ravel(t) if isinstance(t, np.ndarray) and t.itemsize == 8 else times
    times = np.asarray(exact - exact.min(), float)
    distinct = np.unique(times)
    if len(distinct) < order + 2:
        raise ValueError(f"order={order} needs {order + 2} distinct times, not {len(distinct)}.")
    nodes = _nodes(distinct)
    operator = _Antiderivative(nodes, times, order)
    layout = Layout.of(tuple(data.shape), operator, stated.get("batch_axis"))
    place = np.round(np.interp(distinct, nodes, np.arange(len(nodes))), 2)
    kept = np.union1d(np.floor(place), np.ceil(place)).astype(int)
    view = Selection(layout, (math.prod(operator.domain),), kept)
    nearest = np.interp(np.arange(view.unknowns[0]), kept, np.arange(len(kept))).round()
    carried = view.carried(stated, nearest.astype(int))

    derivative = np.arange(view.unknowns[0]) < len(nodes)
    both = to_host(data), ~ignored(stated, tuple(data.shape))
    samples, seen = (layout.gather(v, layout.data, times.shape, "ignore") for v in both)
    trend = _trend(operator, samples, seen).reshape(layout.members, -1)
    carried["start"] = np.where(derivative, carried.get("start", trend), trend)
    if isinstance(bounds := carried.get("bounds"), tuple) and len(bounds) == 2:
        carried["bounds"] = tuple(
            None if end is None else np.where(derivative, end, free)
            for end, free in zip(bounds, (-np.inf, np.inf), strict=True)
        )
    stated |= view.posed(carried)
    if len(shape := np.shape(stated.get("smooth", 0))) == 2:
        if shape[1] != len(nodes) or len(kept) != len(nodes):
            raise ValueError(
                "A smooth matrix needs even times, and a column for each. Give an order instead."
            )
        constants = scipy.sparse.csr_array((shape[0], order * len(nodes)))
        stated["smooth"] = scipy.sparse.hstack(
            [scipy.sparse.csr_array(stated["smooth"]), constants]
        )
    grid = span[0] + nodes[kept]
    labels = TASK.labels.at([grid], [span[0] + times])
    if order == 2:
        labels = labels._replace(title="Second derivative", quantity="second derivative")
    return FunctionFit(solved(operator, data, stated), View(view), grid, labels=labels, domain=span)


_LABELS = Labels("Derivative", "derivative", (Axis("t", heading="time"),), "y", (Axis("t"),))
TASK = Task(
    differentiate, "y", _LABELS, lambda shape, own: Split.of(shape, (np.size(own["t"]),), own)
)
