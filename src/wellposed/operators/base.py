"""What the solver needs from a linear operator."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..backend import Array, Host, Shape, cast, checks, conj, dtype_of, like, namespace, to_host
from ..backend.batches import flat, magnitudes, signs

_CHUNK = 2**23

Finish: TypeAlias = Callable[[Array, Any], Array]
"""Entry-wise work on part of a result, which it may overwrite, given with that part's index."""


def unchanged(values: Array, _: Any) -> Array:
    """The finish that does nothing."""
    return values


def less(weight: float, other: Array) -> Finish:
    """The finish that subtracts `weight * other`."""

    def finish(values: Array, index: Any) -> Array:
        result = other[index] * -weight
        result += values
        return result

    return finish


@dataclass(frozen=True)
class Diagonalised:
    """A = U diag(values) V*, where U and V have orthonormal columns.

    `analyse` applies U* to a batch and gives rows; `synthesise` applies V to rows. A value may
    be complex, and may stand for `multiplicity` directions, as in half of a real FFT. Where
    the rows are several times as long as `values`, those repeat, as for a picture's colours.
    """

    values: Array
    analyse: Callable[[Array], Array]
    synthesise: Callable[[Array], Array]
    multiplicity: Host | None = None


class Density(NamedTuple):
    """Approximate singular values, and how many directions each stands for."""

    values: Host
    counts: Host
    degree: float
    """The highest degree of a polynomial in A*A whose trace they give well."""


class Circulant(NamedTuple):
    """A bound on A A*, as a filter on a periodic grid that holds the data in its corner."""

    size: Shape
    """Of the grid, along the data's last axes."""
    gains: Host
    """At each frequency of a real FFT."""
    adjoint: Callable[[Array], Array]
    """A*, continued to the whole grid."""


class Operator(ABC):
    """A linear map from arrays of shape `domain` to arrays of shape `codomain`.

    A subclass gives those two shapes, `forward` and `adjoint`. Both methods take a batch, with
    members along the first axis, leave it unchanged, and return a new array of the same type.
    The other methods are shortcuts that a subclass may offer.

    Attributes:
        domain: The shape of one x.
        codomain: The shape of one A x.
        dtype: The narrowest type that it computes in; wider data widen it.
        dense: Whether a batch of products costs far less than its members one by one.
        needs_smoothness: Whether `smooth="auto"` must choose an order above zero.
        aliased: Whether real data hold detail that is finer than the grid of x, as a scan's do.
        attenuates: Whether x is an attenuation, which is worth keeping from below zero.
        described: The index of the part of x that a prior describes.
        reach: If an observation sees only a window of x, which starts at its own index: its shape.
        gram: None, or a function of (y, finish) that gives `finish` of A A* y, if that costs
            about as much as one product.

    Example:
        >>> class RunningSum(wp.operators.Operator):
        ...     domain = codomain = (3,)
        ...     def forward(self, x):
        ...         return np.cumsum(x, axis=1)
        ...     def adjoint(self, y):
        ...         return np.cumsum(y[:, ::-1], axis=1)[:, ::-1]
        >>> RunningSum() @ [1.0, 2.0, 3.0]
        array([1., 3., 6.])
        >>> wp.solve(RunningSum(), [1.0, 3.0, 6.0], stop="converged").x.round(3)
        array([1., 2., 3.])
    """

    domain: Shape
    codomain: Shape
    dtype: np.dtype[Any] = np.dtype("float32")
    dense: bool = False
    needs_smoothness: bool = False
    aliased: bool = False
    attenuates: bool = False
    described: tuple[Any, ...] = ()
    reach: Shape = ()
    gram: Callable[[Array, Finish], Array] | None = None

    @abstractmethod
    def forward(self, x: Array) -> Array:
        """A x for each member."""

    @abstractmethod
    def adjoint(self, y: Array) -> Array:
        """A* y for each member."""

    def forward_then(self, x: Array, finish: Finish) -> Array:
        """`finish` of A x. An operator that works in tiles can finish each while it is in cache."""
        return finish(self.forward(x), ...)

    def adjoint_then(self, y: Array, finish: Finish) -> Array:
        """`finish` of A* y."""
        return finish(self.adjoint(y), ...)

    def diagonalise(self, beside: Array) -> Diagonalised | None:  # noqa: ARG002
        """A cheap exact diagonalisation for data like `beside`, if there is one."""
        return None

    def density(self) -> Density | None:
        """Its singular values in bulk, if they are known."""
        return None

    def circulant(self, beside: Array) -> Circulant | None:  # noqa: ARG002
        """A filter that is at least A A* and close to it, for real data like `beside`."""
        return None

    def patches(self, count: int, size: Shape) -> "Operator":
        """Given a `reach`: the operator of a stack of crops of the data, each from x around it."""
        raise NotImplementedError

    def unweighted(self) -> "tuple[Operator, Host] | None":
        """If the unknowns are a function times factors: the function's operator, and those."""
        return None

    def leading_direction(self, beside: Array) -> Array:
        """A batch of one guess at the leading right singular vector."""
        return 1 + 0.9 * signs((1, *self.domain), beside, seed=1)

    def magnitude(self, beside: Array) -> float:
        """The norm, to within a few orders."""
        return float(magnitudes(self.forward(self.leading_direction(beside)))[0])

    def _entries(self, beside: Array) -> Host | None:
        """The matrix on the host, if it is small or at hand."""
        small = min(self.shape) <= 512 and math.prod(self.shape) <= 4 * _CHUNK
        return to_host(self.matrix(beside)) if self.dense or small else None

    def non_negative(self, beside: Array) -> bool:
        """Whether no entry is negative. A large operator is tested on a few of its columns."""
        entries = self._entries(beside)
        if entries is None:
            spikes = np.zeros((4, self.shape[1]))
            spikes[range(4), np.random.default_rng(0).integers(0, self.shape[1], 4)] = 1
            entries = to_host(self.forward(like(spikes.reshape(4, *self.domain), beside)))
        return bool(entries.min() >= -1e-5 * entries.max())

    def row_norms(self, beside: Array) -> Host | None:
        """The norm of each row, in the shape of the data, if that is affordable."""
        entries = self._entries(beside)
        return None if entries is None else np.hypot.reduce(abs(entries), 1).reshape(self.codomain)

    def matrix(self, beside: Array) -> Array:
        """The dense matrix, from one product for each row or each column, whichever are fewer."""
        xp, (rows, columns) = namespace(beside), self.shape
        wide, size = rows < columns, min(rows, columns)
        apply, shape = (self.adjoint, self.codomain) if wide else (self.forward, self.domain)
        chunk = max(1, _CHUNK // max(rows, columns))
        units = (np.eye(min(chunk, size - i), size, i) for i in range(0, size, chunk))
        images = [flat(apply(cast(e.reshape(-1, *shape), dtype_of(beside), beside))) for e in units]
        return conj(xp.concat(images)) if wide else xp.concat(images).T

    def times(self, columns: Any) -> Any:
        """Its matrix times a dense or sparse matrix on the host."""
        batch = (columns.toarray() if hasattr(columns, "tocsr") else columns).T
        return flat(self @ batch.reshape(-1, *self.domain)).T

    @property
    def grid(self) -> Shape:
        """The last axes of `domain` along which the unknowns are neighbours."""
        return self.domain

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of its matrix."""
        return math.prod(self.codomain), math.prod(self.domain)

    def __matmul__(self, x: Any) -> Array:
        """A x, where the last axes of `x` have the shape `domain`."""
        return self._apply(self.forward, x, self.domain)

    def matvec(self, x: Any) -> Array:
        """A x on flat vectors, so that SciPy's `aslinearoperator` accepts this operator."""
        return self._apply(self.forward, np.reshape(x, self.domain), self.domain).ravel()

    def rmatvec(self, y: Any) -> Array:
        """A* y on flat vectors."""
        return self._apply(self.adjoint, np.reshape(y, self.codomain), self.codomain).ravel()

    def _apply(self, product: Callable[[Array], Array], value: Any, shape: Shape) -> Array:
        x = checks.numbers(value, "The operand")
        xp, leading = namespace(x), tuple(x.shape[: x.ndim - len(shape)])
        if (*leading, *shape) != tuple(x.shape):
            raise ValueError(f"The operator takes arrays of shape {shape}, not {tuple(x.shape)}.")
        x = cast(x, np.result_type(self.dtype, dtype_of(x)), x)
        result = product(xp.reshape(x, (-1, *shape)))
        return xp.reshape(result, (*leading, *result.shape[1:]))
