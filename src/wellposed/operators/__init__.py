"""Linear operators that `wellposed.solve` accepts, and the base class for your own."""

from __future__ import annotations

from typing import Any

from .base import Operator
from .composition import Diagonal, Product, Reshape
from .convolution import Convolution
from .foreign import Foreign, check_adjoint
from .matrix import Matrix, Sparse

__all__ = [
    "Convolution",
    "Diagonal",
    "Foreign",
    "Matrix",
    "Operator",
    "Product",
    "Reshape",
    "Sparse",
    "as_operator",
    "check_adjoint",
]


def as_operator(A: Any, name: str = "A") -> Operator:
    """Wrap an array, a sparse matrix, or a SciPy or PyLops operator."""
    if isinstance(A, Operator):
        return A
    if hasattr(A, "tocsr"):
        return Sparse(A, name)
    if hasattr(A, "matvec"):
        return Foreign(A)
    return Matrix(A, name)
