"""The paper's projection of the data on a subspace (section 2.2)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from . import checks
from .arrays import Array, Host, Shape, conj, flat, like, namespace, to_host
from .operators import Operator


class Projector(Operator):
    """The data's coordinates in an orthonormal basis, whose vectors are the columns of Q."""

    dense = True

    def __init__(self, Q: Host, shape: Shape) -> None:
        self.Q, self.domain, self.codomain = Q, shape, (Q.shape[1],)

    def forward(self, x: Array) -> Array:
        return conj(conj(flat(x)) @ like(self.Q, x))

    def adjoint(self, y: Array) -> Array:
        return namespace(y).reshape(y @ like(self.Q, y).T, (-1, *self.domain))


def projector(basis: Any, shape: Shape) -> Projector:
    """The projector on the columns of `basis`, which need not be orthogonal or independent."""
    basis, n = to_host(checks.finite(basis, "basis")), math.prod(shape)
    if basis.ndim != 2 or len(basis) != n:
        raise ValueError(f"basis must be {n} x d, with a row for each observation: {basis.shape}.")
    U, s, _ = np.linalg.svd(basis, full_matrices=False)
    return Projector(U[:, s > s[0] * np.finfo(s.dtype).eps * max(basis.shape)], shape)
