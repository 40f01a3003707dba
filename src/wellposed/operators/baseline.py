"""An unknown constant in the data."""

from ..backend import Array, Shape, namespace
from ..backend.batches import flat
from .base import Operator


class WithBaseline(Operator):
    """An operator plus an unknown constant: `operator @ x[0] + weight * sum(x[1])`.

    The constant is spread over a second copy of the grid. So it is hardly regularised, and a
    smoothness prior treats it as a separate, flat answer, which costs nothing.

    Args:
        operator: The `Operator` that gives the signal.
        weight: What each entry of `x[1]` adds to every observation, per unit.

    Example:
        >>> A = wp.operators.WithBaseline(wp.operators.Diagonal([1.0, 2.0]))
        >>> A @ [[3.0, 4.0], [50.0, 50.0]]
        array([103., 108.])
    """

    def __init__(self, operator: Operator, weight: float = 1.0) -> None:
        self.operator, self.weight = operator, weight
        self.domain, self.codomain = (2, *operator.domain), operator.codomain
        self.dtype, self.dense = operator.dtype, operator.dense

    @property
    def grid(self) -> Shape:
        return self.operator.grid

    def _total(self, batch: Array, shape: Shape) -> Array:
        xp = namespace(batch)
        total = xp.reshape(self.weight * xp.sum(flat(batch), axis=1), (-1, *[1] * len(shape)))
        return xp.broadcast_to(total, (batch.shape[0], *shape))

    def forward(self, x: Array) -> Array:
        return self.operator.forward(x[:, 0, ...]) + self._total(x[:, 1, ...], self.codomain)

    def adjoint(self, y: Array) -> Array:
        parts = [self.operator.adjoint(y), self._total(y, self.operator.domain)]
        return namespace(y).stack(parts, axis=1)
