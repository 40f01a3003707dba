"""Landweber's relatives: x += step C A* R (y - A x) for scalings R and C."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..backend import Array, Host, is_complex, like, to_host
from ..operators import Operator
from .landweber import Landweber


def _inverse_root(sums: Host) -> Host:
    """1 / sqrt(sums), and zero for a row or column that holds only rounding."""
    used = sums > 8 * np.finfo(sums.dtype).eps * sums.max()
    return np.where(used, np.where(used, sums, 1).astype(float) ** -0.5, 0)


@dataclass(frozen=True)
class SIRT(Landweber):
    """The simultaneous iterative reconstruction technique: x += step C A* R (y - A x).

    R and C are the reciprocals of A's row and column sums. A must have no negative entries.

    Args:
        step: The relaxation, under 2.

    Example:
        The scaling recovers a uniform answer in one step.

        >>> A = np.array([[1.0, 2.0], [3.0, 1.0], [0.0, 4.0]])
        >>> wp.solve(A, A @ [5.0, 5.0], method=wp.SIRT(), stop=1).x
        array([5., 5.])
    """

    step: float = 1.0
    name: ClassVar[str] = "sirt"

    def scaling(self, A: Operator, beside: Array) -> tuple[Host, Host]:
        if is_complex(beside) or not A.non_negative(beside):
            raise ValueError(
                'method="sirt" needs real data and an operator with no negative entries. '
                'Use "landweber" or "cimmino".'
            )
        rows = A.forward(like(np.ones((1, *A.domain)), beside))
        columns = A.adjoint(like(np.ones((1, *A.codomain)), beside))
        return _inverse_root(to_host(rows)[0]), _inverse_root(to_host(columns)[0])


@dataclass(frozen=True)
class Cimmino(Landweber):
    """Cimmino's method: move to the mean of the projections on each row's hyperplane.

    That is x += step A* R (y - A x), with R = 1 / (n ||row||^2) for n rows. No row counts as
    shorter than a tenth of the longest.

    Args:
        step: The relaxation. Any under 2 converges.

    Example:
        Zero's projections on the lines 2 u = 8 and 5 v = 30 are (4, 0) and (0, 6).

        >>> wp.solve([[2, 0], [0, 5]], [8, 30], method=wp.Cimmino(), stop=1).x
        array([2., 3.])
    """

    step: float = 1.0
    name: ClassVar[str] = "cimmino"

    def scaling(self, A: Operator, beside: Array) -> tuple[Host, Host]:
        norms = A.row_norms(beside)
        if norms is None:
            raise ValueError(
                'method="cimmino" needs the norm of each row, which an operator this large does '
                'not give. Pass a matrix, or use "landweber" or "sirt".'
            )
        # A row that is nearly zero holds only noise, which its own norm would blow up.
        norms = np.where(norms > 0, np.maximum(norms, 0.1 * norms.max()), 0)
        return _inverse_root(norms) ** 2 / np.sqrt(norms.size), np.ones(A.domain)
