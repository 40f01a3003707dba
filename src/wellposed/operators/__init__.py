"""Linear operators that `wellposed.solve` accepts, and the base class for your own."""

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
    """Wrap an array, a sparse matrix, or a SciPy or PyLops operator."""
    if isinstance(A, Operator):
        return A
    if hasattr(A, "tocsr"):
        return Sparse(A, name)
    if hasattr(A, "matvec"):
        return Foreign(A)
    return Matrix(A, name)
