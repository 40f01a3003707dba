"""Golub-Kahan bidiagonalisation, in bounded memory."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from ..arrays import Array, Host, conj, dtype_of, epsilon, flat, like, namespace, squared_norms
from ..operators.base import Operator

MEMORY = 768 * 2**20
"""The bytes of basis vectors that one run keeps. Later vectors are computed again when needed."""

_ORTHOGONAL = 2**23
_LARGEST_SVD = 200


class Ritz(NamedTuple):
    """The SVD of the bidiagonal matrix: singular values, the data's coefficients, and V."""

    s: Host
    z: Host
    outside: float
    right: Host


class _State(NamedTuple):
    u: Array
    v: Array
    alpha: float
    beta: float


def _normalise(x: Array) -> tuple[Array, float]:
    norm = math.sqrt(squared_norms(x)[0])
    if not math.isfinite(norm):
        raise ValueError("The operator returned NaN or infinite values. Check its definition.")
    if norm:
        x *= 1 / norm
    return x, norm


class Bidiagonal:
    """A V = U B for the operator over `rescale`, with U's first column along `start`.

    With `orthogonal`, V is reorthogonalised for as long as that stays cheap. Without it, Ritz
    values repeat and convergence is delayed, but functions of A*A still come out right.
    """

    def __init__(
        self, operator: Operator, rescale: float, start: Array, *, orthogonal: bool, keep: bool
    ) -> None:
        self._operator, self._rescale, self._start = operator, rescale, start
        size = operator.shape[1]
        self.orthogonal_depth = _ORTHOGONAL // size if orthogonal else 0
        room = MEMORY // (size * dtype_of(start).itemsize) if keep else 0
        self._room = max(room, self.orthogonal_depth)
        self._norm = math.sqrt(squared_norms(start)[0])
        self.alphas: list[float] = []
        self.betas: list[float] = []
        self._residuals = [self._norm]
        self._cosine, self._largest = 1.0, 0.0
        self.converged = self._norm == 0
        self.release()

    def release(self) -> None:
        """Forget the vectors; they are computed again if they are needed."""
        self._basis: list[Array] = []
        self._stacked: Array = None
        self._state: _State | None = None
        self._checkpoint: _State | None = None
        self._depth = 0

    def _step(self, state: _State | None, basis: Array = None) -> _State:
        u = state.u if state else self._start * (1 / self._norm)
        v = self._scaled(self._operator.adjoint(u))
        if state:
            v -= state.beta * state.v
        if basis is not None:
            for _ in range(2):
                v -= namespace(v).reshape(conj(conj(flat(v)) @ basis.T) @ basis, v.shape)
        v, alpha = _normalise(v)
        w = self._scaled(self._operator.forward(v))
        w -= alpha * u
        w, beta = _normalise(w)
        return _State(w, v, alpha, beta)

    def _scaled(self, x: Array) -> Array:
        return x if self._rescale == 1 else x / self._rescale

    def _advance(self) -> _State:
        orthogonal = self._depth < self.orthogonal_depth
        if self._depth == self._room:
            self._checkpoint = self._state
        self._state = state = self._step(self._state, self._stacked if orthogonal else None)
        if orthogonal:
            rows = [self._stacked, flat(state.v)] if self._depth else [flat(state.v)]
            self._stacked = namespace(state.v).concat(rows)
        elif self._depth < self._room:
            self._basis.append(state.v)
        self._depth += 1
        return state

    def grow(self, depth: int) -> int:
        """Run to `depth` steps, or until least squares is solved; return the depth reached."""
        tolerance = 4 * epsilon(self._start)
        while len(self.alphas) < depth and not self.converged:
            _, _, alpha, beta = self._advance()
            if self._depth <= len(self.alphas):
                continue
            # LSQR's recurrences give |A* r| / |r| before the step, and |r| after it.
            gradient = alpha * self._cosine
            self._largest = max(self._largest, alpha, beta)
            self.converged = gradient <= tolerance * self._largest
            if not self.converged:
                self.alphas.append(alpha)
                self.betas.append(beta)
                self._cosine = gradient / math.hypot(gradient, beta)
                self._residuals.append(self._residuals[-1] * beta / math.hypot(gradient, beta))
                self.converged = self._residuals[-1] <= tolerance * self._norm
        return min(depth, len(self.alphas))

    def ritz(self, depth: int) -> Ritz:
        """The small SVD after `depth` steps, less singular values at rounding level."""
        a, b = np.array(self.alphas[:depth]), np.array(self.betas[:depth])
        if depth == 0:
            return Ritz(a, a, self._norm**2, np.empty((0, 0)))
        if depth <= _LARGEST_SVD:
            B = np.eye(depth + 1, depth) * a + np.eye(depth + 1, depth, -1) * b
            U, s, Vt = np.linalg.svd(B, full_matrices=False)
            z, right = self._norm * U[0], Vt.T
        else:
            lam, right = scipy.linalg.eigh_tridiagonal(a**2 + b**2, a[1:] * b[:-1])
            s, right = np.sqrt(np.maximum(lam[::-1], 1e-16 * lam[-1])), right[:, ::-1]
            z = self._norm * a[0] * right[0] / s
        rank = np.sum(s > 8 * epsilon(self._start) * s[0])
        outside = self._residuals[depth] ** 2 + np.sum(z[rank:] ** 2)
        return Ritz(s[:rank], z[:rank], outside, right[:, :rank])

    def orthogonal_basis(self, depth: int) -> Array:
        """The first columns of V, as rows; `depth` is at most `orthogonal_depth`."""
        while self._depth < depth:
            self._advance()
        return self._stacked[:depth, :]

    def combine(self, coefficients: Host) -> Array:
        """V times these coefficients, as a batch of one."""
        xp, depth = namespace(self._start), len(coefficients)
        stacked, shape = min(depth, self.orthogonal_depth), (1, *self._operator.domain)
        if stacked:
            weights = like(coefficients[None, :stacked], self._start)
            x = xp.reshape(weights @ self.orthogonal_basis(stacked), shape)
        else:
            x = xp.zeros(shape, dtype=self._start.dtype, device=self._start.device)
        for weight, v in zip(coefficients[stacked:], self._later(depth), strict=False):
            x += float(weight) * v
        return x

    def _later(self, depth: int) -> Iterator[Array]:
        while self._depth < min(depth, self._room):
            self._advance()
        yield from self._basis
        state = self._checkpoint if self._depth > self._room else self._state
        while True:
            state = self._step(state)
            yield state.v
