"""Dense and sparse matrices as operators."""

import itertools
import math
from typing import Any

import numpy as np
import scipy

from ..backend import (
    Array,
    Host,
    cached_property,
    cast,
    checks,
    conj,
    dtype_of,
    is_foreign,
    threads,
    to_host,
)
from ..backend.batches import joined
from .base import Operator


class Matrix(Operator):
    """A dense matrix, from any Array API library.

    Args:
        entries: The matrix, with a row for each observation and a column for each unknown.
        name: What an error message calls it.

    Example:
        Unlike an array, it takes a batch as rows.

        >>> A = wp.operators.Matrix([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
        >>> A @ [[1.0, 0.0, 0.0], [1.0, 1.0, 1.0]]
        array([[ 1.,  4.],
               [ 6., 15.]])
    """

    dense = True

    def __init__(self, entries: Any, name: str = "A") -> None:
        self.entries = checks.finite(entries, name)
        if self.entries.ndim != 2:
            shape = tuple(self.entries.shape)
            raise ValueError(f"{name} must be a matrix, with two axes, but its shape is {shape}.")
        self.codomain, self.domain = ((size,) for size in self.entries.shape)
        self.dtype = dtype_of(self.entries)
        self._copies: dict[tuple[np.dtype[Any], bool], Array] = {}

    def matrix(self, beside: Array) -> Array:
        key = dtype_of(beside), is_foreign(beside)
        if key not in self._copies:
            self._copies[key] = cast(self.entries, key[0], beside)
        return self._copies[key]

    def magnitude(self, beside: Array) -> float:
        if math.prod(self.shape) > 2**16:
            return super().magnitude(beside)
        return float(abs(to_host(self.entries)).max()) or 1.0

    def forward(self, x: Array) -> Array:
        return x @ self.matrix(x).T

    def adjoint(self, y: Array) -> Array:
        return conj(conj(y) @ self.matrix(y))


class Sparse(Operator):
    """A SciPy sparse matrix. Its products run on the host.

    Args:
        entries: The sparse matrix or array, in any format.
        name: What an error message calls it.

    Example:
        >>> from scipy.sparse import diags_array
        >>> differences = diags_array([-1.0, 1.0], offsets=[0, 1], shape=(3, 4))
        >>> wp.operators.Sparse(differences) @ [1.0, 4.0, 9.0, 16.0]
        array([3., 5., 7.])
    """

    def __init__(self, entries: Any, name: str = "A") -> None:
        if entries.ndim != 2 or 0 in entries.shape:
            raise ValueError(f"{name} must be a matrix with entries, not of shape {entries.shape}.")
        self.dtype = dtype_of(np.empty(0, entries.dtype))
        self.entries = entries.tocsr().astype(self.dtype, copy=False)
        self.codomain, self.domain = ((size,) for size in entries.shape)
        if not np.isfinite(self.entries.data).all():
            listed = self.entries.tocoo()
            bad = ~np.isfinite(listed.data)
            first = int(listed.row[bad][0]), int(listed.col[bad][0])
            raise ValueError(
                f"{name} has {bad.sum()} NaN or infinite values, the first at index {first}. "
                "Replace or remove them."
            )

    @cached_property
    def _blocks(self) -> list[tuple[slice, Any, Any]]:
        """Runs of rows to multiply side by side, each with its matrix and the transpose.

        Their number ignores the thread count, so results do too.
        """
        whole, (rows, columns) = self.entries, self.shape
        count = 2 ** int(math.log2(np.clip(whole.nnz / max(2**18, 4 * columns), 1, 8)))
        if count == 1:
            return [(slice(None), whole, whole.T)]
        starts = whole.indptr.searchsorted(np.arange(count) * whole.nnz // count)
        blocks = []
        for first, end in itertools.pairwise([*starts, rows]):
            pointers = whole.indptr[first : end + 1]
            own = slice(pointers[0], pointers[-1])
            block = scipy.sparse.csr_array((end - first, columns), dtype=whole.dtype)
            for view in (block, transposed := block.T):  # The constructor would copy the entries.
                view.data, view.indices = whole.data[own], whole.indices[own]
                view.indptr = pointers - pointers[0]
            blocks.append((slice(first, end), block, transposed))
        return blocks

    def matrix(self, beside: Array) -> Array:
        return cast(self.entries.toarray(), dtype_of(beside), beside)

    def forward(self, x: Array) -> Array:
        host = to_host(x).T
        parts = threads.spread(lambda block: block[1] @ host, self._blocks)
        return cast(joined(parts).T, dtype_of(x), x)

    def adjoint(self, y: Array) -> Array:
        host = to_host(conj(y)).T
        total, *parts = threads.spread(lambda block: block[2] @ host[block[0]], self._blocks)
        for part in parts:
            total += part
        return conj(cast(total.T, dtype_of(y), y))

    def non_negative(self, beside: Array) -> bool:  # noqa: ARG002
        return bool(self.entries.min() >= -1e-5 * self.entries.max())

    def row_norms(self, beside: Array) -> Host:
        unit = self.magnitude(beside)
        return unit * np.sqrt(np.ravel(abs(self.entries / unit).power(2).sum(axis=1)))
