"""Linear operators that `wellposed.solve` accepts, and the base class for your own.

Each applies with `A @ x`, to arrays whose last axes have the shape `A.domain`.

Example:
    >>> blur = wp.operators.Convolution([0.25, 0.5, 0.25], (4,), "periodic")
    >>> y = blur @ [4.0, 8.0, 12.0, 8.0]
    >>> wp.solve(blur, y, stop=200).x
    array([ 4.,  8., 12.,  8.])
"""

from typing import Any

from .abel import Abel
from .base import Operator
from .baseline import WithBaseline
from .composition import Diagonal, Product, Reshape
from .convolution import Convolution
from .exponentials import Exponentials
from .foreign import Foreign, check_adjoint
from .integration import Integration
from .kronecker import Kronecker
from .matrix import Matrix, Sparse
from .parallel import ParallelBeam
from .quadrature import Quadrature
from .rays import FanBeam, ParallelRays, Rays

__all__ = [
    "Abel",
    "Convolution",
    "Diagonal",
    "Exponentials",
    "FanBeam",
    "Foreign",
    "Integration",
    "Kronecker",
    "Matrix",
    "Operator",
    "ParallelBeam",
    "ParallelRays",
    "Product",
    "Quadrature",
    "Rays",
    "Reshape",
    "Sparse",
    "WithBaseline",
    "as_operator",
    "check_adjoint",
]


def as_operator(A: Any, name: str = "A") -> Operator:
    """Wrap an array, a sparse matrix, or a SciPy or PyLops operator.

    Args:
        A: What to wrap. An `Operator` comes back as it is.
        name: What an error message calls a matrix.

    Returns:
        A `Matrix` for an array, a `Sparse` for a sparse matrix, and a `Foreign` for anything
        with `matvec`.

    Example:
        >>> A = wp.operators.as_operator([[1, 2, 3], [4, 5, 6]])
        >>> type(A).__name__, A.domain, A.codomain
        ('Matrix', (3,), (2,))
    """
    if isinstance(A, Operator):
        return A
    if hasattr(A, "tocsr"):
        return Sparse(A, name)
    if hasattr(A, "matvec"):
        return Foreign(A)
    return Matrix(A, name)
