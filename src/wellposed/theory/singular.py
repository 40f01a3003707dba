"""An operator's singular system (section 2.3 of the paper)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backend import Host, Shape, checks, to_host
from ..model.bases import Basis, Projector, as_basis
from ..operators import Diagonal, Matrix, Operator, as_operator

_LARGEST = 2**26
"""The most entries that an operator is expanded to."""


@dataclass(frozen=True, eq=False)
class SingularSystem:
    """The non-zero singular values, decreasing, and their directions among the unknowns."""

    values: Host
    directions: Host
    """Right singular vectors as the rows of V*; for a diagonal operator, their indices."""
    shape: Shape

    def coefficients(self, truth: Any) -> Host:
        """V* truth."""
        x, V = to_host(checks.finite(truth, "truth")), self.directions
        if x.shape != self.shape:
            raise ValueError(f"truth must have the shape {self.shape} that A takes, not {x.shape}.")
        return np.asarray(x.ravel()[V] if V.ndim == 1 else V @ x.ravel())

    def combination(self, coefficients: Host) -> Host:
        """V coefficients."""
        if self.directions.ndim == 2:
            return np.asarray(coefficients @ self.directions.conj()).reshape(self.shape)
        x = np.zeros(self.shape)
        x.flat[self.directions] = coefficients
        return x


def _operator(A: Any) -> Operator:
    if isinstance(A, Operator) or hasattr(A, "tocsr") or hasattr(A, "matvec"):
        return as_operator(A)
    entries = to_host(checks.finite(A, "A"))
    return Diagonal(entries) if entries.ndim == 1 else as_operator(entries)


def dense(A: Any, basis: Any = None) -> Host:
    """A as a matrix; with a basis, A_m = P A."""
    operator = _operator(A)
    if not isinstance(operator, Matrix) and math.prod(operator.shape) > _LARGEST:
        raise ValueError(
            f"A, of shape {operator.shape}, is too large for a dense singular value "
            "decomposition. Give its singular values instead."
        )
    matrix = operator.matrix(np.zeros(1, np.result_type(operator.dtype, float)))
    if basis is None:
        return np.asarray(matrix)
    basis = as_basis(basis, operator.codomain)
    columns = basis.columns(len(matrix)) if isinstance(basis, Basis) else basis
    P = Projector(columns, operator.codomain)
    return np.asarray(P.adjoint(P.forward(matrix.T)).reshape(matrix.T.shape).T)


def singular_system(A: Any, basis: Any = None) -> SingularSystem:
    """The system of A, or of P A. One row of numbers stands for a diagonal operator."""
    operator = _operator(A)
    if isinstance(operator, Diagonal) and basis is None:
        values = np.abs(operator.factors).ravel().astype(float)
        directions = np.argsort(-values, kind="stable")
        values, floor = values[directions], 0.0
    else:
        matrix = dense(operator, basis)
        _, values, directions = np.linalg.svd(matrix, full_matrices=False)
        floor = values[0] * np.finfo(float).eps * max(matrix.shape)
    kept = values**2 > floor**2
    if not kept.any():
        raise ValueError("A is zero, and so has no singular values.")
    return SingularSystem(values[kept], directions[kept], operator.domain)
