"""A few crops that stand for a large picture while its prior is chosen."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..backend import Array, Host, Shape, like, namespace, to_host
from ..model import Box, Standard
from ..operators import Operator, Product

_COUNT, _AREA = 4, 80**2


def representatives(detail: Host, count: int) -> Host:
    """The indices of so many patches. Half go by their detail, so blank parts cannot decide."""
    order = np.argsort(detail)
    mass = np.cumsum(1 + detail[order] / (detail.mean() or 1))
    return np.asarray(order[mass.searchsorted((np.arange(count) + 0.5) / count * mass[-1])])


class Patches(NamedTuple):
    """Crops of one size, stacked along a new first axis of the one member."""

    operator: Operator
    grid: Shape
    """That of the whole answer."""
    corners: list[Shape]
    judged: Host
    """True away from a crop's rim, where the scene beyond is unknown and the fit is looser."""

    @classmethod
    def of(cls, form: Standard) -> "Patches | None":
        """Patches from flat to busy parts; None unless they would save most of the work."""
        A = form.model.operator
        if not (widths := A.reach) or math.prod(A.grid) < 2**17:
            return None
        whole, side = A.codomain[-len(widths) :], round(_AREA ** (1 / len(widths)))
        size = tuple(min(n, max(side, w) + w - 1) for n, w in zip(whole, widths, strict=True))
        cost = math.prod(n + w - 1 for n, w in zip(size, widths, strict=True))
        count = min(_COUNT, math.prod(A.grid) // (2 * cost))
        if not count or count * math.prod(size) < 2 * _AREA:
            return None
        spans = (
            np.linspace(0, n - m, min(2 * n // m, 8), dtype=int)
            for n, m in zip(whole, size, strict=True)
        )
        corners = sorted(
            set(map(tuple, np.stack(np.meshgrid(*spans), -1).reshape(-1, len(size)).tolist()))
        )
        y = to_host(form.data)
        busy = np.array([np.abs(np.diff(_crop(y, c, size)[..., ::2])).std() for c in corners]) ** 2
        chosen = representatives(busy, count)
        rims = [(w // 2 * (m < n),) * 2 for n, m, w in zip(whole, size, widths, strict=True)]
        judged = np.pad(np.ones(np.subtract(size, np.sum(rims, axis=1)), bool), rims)
        return cls(A.patches(count, size), A.grid, [corners[i] for i in chosen], judged)

    def data(self, values: Array) -> Array:
        """Crops of a batch of one data set."""
        crops = [_crop(values, corner, self.judged.shape) for corner in self.corners]
        return namespace(values).stack(crops, axis=1)

    def answer(self, x: Array) -> Array:
        """Crops of a batch of one answer, with the scene around each."""
        if x is None or math.prod(x.shape) == 1:
            return x
        size, grid, host = self.operator.grid, self.grid, to_host(x)
        host = np.broadcast_to(host, (*host.shape[: -len(grid)], *grid))
        return like(np.stack([_crop(host, corner, size) for corner in self.corners], axis=1), x)

    def form(self, whole: Standard) -> Standard:
        """The same problem on the patches."""
        model, A = whole.model, self.operator
        weights = model.term.weights
        weights = (
            weights if weights is None else self.data(np.broadcast_to(weights, model.data.shape))
        )
        term, box = replace(model.term, shape=A.codomain, weights=weights), model.prior
        if isinstance(box, Box):
            box = Box(*(self.answer(end) for end in (box.low, box.high)))
        model = replace(model, operator=A, term=term, prior=box)
        A = Product(term.whitener, A) if term.whitener else A
        return replace(whole, model=model, operator=A, whitened=self.data(whole.whitened))


def _crop(values: Array, corner: Shape, size: Shape) -> Array:
    return values[(..., *(slice(c, c + n) for c, n in zip(corner, size, strict=True)))]
