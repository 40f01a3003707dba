"""Smoothness priors: penalise ||L x|| instead of ||x||, and leave L's null space free."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import scipy

from ...backend import Array, Host, Shape, cast, checks, dtype_of, fourier, like, to_host
from ...backend.batches import flat
from ...operators import Matrix, Operator, Product, Reshape, Sparse, as_operator

_LARGEST_DENSE = 2048


@dataclass(frozen=True)
class Differences:
    """Penalise differences of this order along each axis of the answer's grid.

    Pass it as `smooth`. Without a shape it is the same as `smooth=order`.

    Args:
        order: 1, 2 or 3. 1 leaves a constant free, and 2 a straight line along each axis too.
        shape: The grid's shape, if the operator sees the answer as a flat vector.

    Example:
        Fill in an 8 x 8 ramp from every third pixel, through a matrix that takes flat vectors.

        >>> ramp = np.add.outer(np.arange(8.0), np.arange(8.0)).ravel()
        >>> A = np.eye(64)[::3]
        >>> fit = wp.solve(A, A @ ramp, smooth=wp.Differences(2, shape=(8, 8)))
        >>> np.allclose(fit.x, ramp, atol=0.01)
        True
    """

    order: int
    shape: Shape | None = None

    def __post_init__(self) -> None:
        if checks.whole(self.order, "smooth") > 3:
            raise ValueError(f"smooth must be 1, 2 or 3, not {self.order}. Or give a matrix.")


class Smoothness(NamedTuple):
    """x = lift(u) + a mix of the rows of `null`, with ||u|| the roughness of x."""

    lift: Operator
    null: Host
    penalty: Callable[[Host], Host]
    """L* L, on a batch of flat answers."""
    floor: float = 0.0


def as_smoothness(smooth: Any, operator: Operator) -> Any:
    """The option `smooth` as None, "auto", `Differences` with their shape, or a matrix."""
    size = operator.shape[1]
    if smooth is None or (np.isscalar(smooth) and smooth == 0):
        return None
    if isinstance(smooth, str):
        return checks.named(smooth, {"auto": "auto"}, "smooth")
    if isinstance(smooth, Number | Differences):
        given = smooth if isinstance(smooth, Differences) else Differences(smooth)  # type: ignore[arg-type]
        shape = tuple(given.shape or operator.grid)
        if math.prod(shape) != size and shape != operator.grid:
            raise ValueError(f"smooth has a grid of shape {shape}, but there are {size} unknowns.")
        if max(shape) <= given.order:
            raise ValueError(f"smooth={given.order} needs a grid larger than {shape}.")
        return Differences(given.order, shape)
    L = as_operator(smooth, "smooth")
    if L.shape[1] != size or L.dtype.kind == "c":
        raise ValueError(f"smooth must be a real matrix with {size} columns, not {L.shape}.")
    if size > _LARGEST_DENSE and not isinstance(L, Matrix | Sparse):
        raise ValueError(f"Past {_LARGEST_DENSE} unknowns, smooth must be a matrix or an order.")
    return L


class _OnHost(Operator):
    """An operator given by two real-linear functions on flat NumPy batches."""

    dense = True

    def __init__(self, shape: tuple[int, int], *maps: Callable[[Host], Host]) -> None:
        self.codomain, self.domain, self._maps = shape[:1], shape[1:], maps

    def forward(self, x: Array) -> Array:
        return cast(self._maps[0](to_host(x)), dtype_of(x), x)

    def adjoint(self, y: Array) -> Array:
        return cast(self._maps[1](to_host(y)), dtype_of(y), y)


def _polynomials(order: int, shape: Shape, copies: int) -> Host:
    """Products of polynomials under `order` along each axis, for each copy of the grid."""
    axes = [
        np.polynomial.legendre.legvander(np.linspace(-1, 1, n), min(order, n) - 1) for n in shape
    ]
    products: Host = np.eye(copies)
    for axis in axes:
        products = np.kron(products, axis)
    return products.T


def _on_a_line(order: int, n: int, copies: int) -> Smoothness:
    def summed(u: Host) -> Host:
        x = np.zeros((len(u), copies, n), np.result_type(u, float))
        x[..., order:] = u.reshape(len(u), copies, -1)
        for _ in range(order):
            x = np.cumsum(x, axis=-1)
        return flat(x - (x @ trend) @ trend.T)  # type: ignore[no-any-return]

    def gathered(x: Host) -> Host:
        x = x.reshape(len(x), copies, n)
        u = (x - (x @ trend) @ trend.T)[..., ::-1]
        for _ in range(order):
            u = np.cumsum(u, axis=-1)
        return flat(u[..., ::-1][..., order:])  # type: ignore[no-any-return]

    def penalty(x: Host) -> Host:
        rough = np.diff(x.reshape(len(x), copies, n), order)
        padded = np.zeros((len(x), copies, n + order))
        padded[..., order:n] = rough
        return np.asarray((-1) ** order * np.diff(padded, order).reshape(x.shape))

    trend = np.linalg.qr(_polynomials(order, (n,), 1).T)[0]
    lift = _OnHost((copies * n, copies * (n - order)), summed, gathered)
    return Smoothness(lift, _polynomials(order, (n,), copies), penalty)


def _on_a_grid(order: int, shape: Shape, copies: int, floor: float) -> Smoothness:
    """Differences with mirrored edges, which cosines diagonalise."""

    def gains(shape: Shape) -> Host:
        waves = ((2 * np.sin(np.pi / 2 * np.arange(n) / n)) ** (2 * order) for n in shape)
        return np.asarray(np.sqrt(sum(np.ix_(*waves)) + floor ** (2 * order)))

    # A softened prior is not exact anyway, so its mirrors stand where the transforms are quick.
    wide, ndim = tuple(map(fourier.fast_length, shape)) if floor else shape, len(shape)
    inverse, own = gains(wide), gains(shape)
    inverse = np.divide(1, inverse, np.zeros(wide), where=inverse > 0)
    inside: Any = (..., *map(slice, shape))

    def from_waves(u: Host) -> Host:
        c = u.reshape(-1, *wide) * like(inverse, u)
        return np.asarray(fourier.cosine(c, ndim, inverse=True)[inside].reshape(len(u), -1))

    def to_waves(x: Host) -> Host:
        padded = np.zeros((len(x) * copies, *wide), x.dtype)
        padded[inside] = x.reshape(-1, *shape)
        return np.asarray((fourier.cosine(padded, ndim) * like(inverse, x)).reshape(len(x), -1))

    def rough(x: Host) -> Host:
        return np.asarray((fourier.cosine(x.reshape(-1, *shape), ndim) * own).reshape(x.shape))

    null, size = _polynomials(order, shape, copies), copies * math.prod(shape)

    @functools.cache
    def free() -> Host:
        return np.asarray(
            scipy.linalg.orth(rough(null).T, 1e-9) if floor or order > 1 else null.T[:, :0]
        )

    def penalty(x: Host) -> Host:
        c = rough(x)
        c = (c - (c @ free()) @ free().T).reshape(-1, *shape) * own
        return np.asarray(fourier.cosine(c, ndim, inverse=True).reshape(x.shape))

    return Smoothness(
        _OnHost((size, copies * math.prod(wide)), from_waves, to_waves), null, penalty
    )


def _from_a_matrix(L: Operator) -> Smoothness:
    rows, size = L.shape

    def penalty(x: Host) -> Host:
        return np.asarray(flat(L.adjoint(L.forward(x.reshape(-1, *L.domain)))))

    if size <= _LARGEST_DENSE or isinstance(L, Matrix):
        entries = L.matrix(np.ones(1))
        _, s, Vt = np.linalg.svd(entries, full_matrices=rows < size)
        rank = int(np.sum(s > s[0] * size * np.finfo(L.dtype).eps))
        if not rank:
            raise ValueError("smooth is a matrix of zeros.")
        return Smoothness(Matrix(Vt[:rank].T / s[:rank]), Vt[rank:], penalty)
    assert isinstance(L, Sparse)
    # A faint ridge stands in for the null space, which a large matrix does not give cheaply.
    ridge = 1e-6 * abs(L.entries).max() * scipy.sparse.eye_array(size)
    both = scipy.sparse.vstack([L.entries.astype(float), ridge], "csr")
    solve = scipy.sparse.linalg.splu((both.T @ both).tocsc()).solve

    def real(x: Host) -> Host:
        return np.asarray(solve(x.real) + 1j * solve(x.imag) if x.dtype.kind == "c" else solve(x))

    maps = (lambda u: real(both.T @ u.T).T, lambda x: (both @ real(x.T)).T)
    lift = _OnHost((size, rows + size), *maps)
    lift.dense = False
    return Smoothness(lift, np.empty((0, size)), penalty)


def smoothness(smooth: Differences | Operator, domain: Shape, floor: float = 0.0) -> Smoothness:
    """The prior for answers of shape `domain`.

    Waves slower than `floor` radians a point are all penalised alike. The data fix those anyway,
    and telling them apart would cost a large problem thousands of steps.
    """
    if isinstance(smooth, Differences):
        assert smooth.shape is not None
        shape = tuple(n for n in smooth.shape if n > 1)
        copies = math.prod(domain) // math.prod(shape)
        if len(shape) == 1 and not floor:
            found = _on_a_line(smooth.order, shape[0], copies)
        else:
            found = _on_a_grid(smooth.order, shape, copies, floor)
    else:
        found = _from_a_matrix(smooth)
    return found._replace(
        lift=Product(Reshape(found.lift.codomain, domain), found.lift), floor=floor
    )
