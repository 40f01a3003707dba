"""Golub-Kahan bidiagonalisation, in bounded memory."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from ..backend import Array, Host, Shape, dtype_of, epsilon, namespace, to_host
from ..backend.batches import flat, inner_products, squared_norms
from ..operators.base import Operator, less, unchanged
from .vectors import Vectors, weighted_sum

MEMORY = 768 * 2**20
"""The bytes of basis vectors that one run keeps. Later vectors are computed again when needed."""

_ORTHOGONAL = 2**23
_LARGEST_SVD = 600


class Ritz(NamedTuple):
    """The SVD of the bidiagonal matrix: singular values, the data's coefficients, and V."""

    s: Host
    z: Host
    outside: float
    right: Host


class _Vector(NamedTuple):
    """A unit vector times `size`. Normalising every vector would cost a pass over memory."""

    raw: Array
    size: float


class _State(NamedTuple):
    u: _Vector
    v: _Vector
    alpha: float
    beta: float


def _measured(x: Array, *, unit: bool = False) -> tuple[_Vector, float]:
    """`x`, brought back to unit size if need be, and its norm."""
    norm = math.sqrt(squared_norms(x)[0])
    if not math.isfinite(norm):
        raise ValueError("The operator returned NaN or infinite values. Check its definition.")
    if 1e-4 < norm < 1e4 and not unit:
        return _Vector(x, norm), norm
    x *= 1 / (norm or 1)
    return _Vector(x, 1.0), norm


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
        self._sizes: list[float] = []
        self._residuals = [self._norm]
        self._cosine, self._largest = 1.0, 0.0
        self.converged = self._norm == 0
        self._basis = Vectors()
        self._front: _State | None = None
        self.release()

    def release(self) -> None:
        """Forget all vectors but the last; they are computed again if they are needed."""
        self._basis.clear()
        self._state: _State | None = None
        self._checkpoint: _State | None = None
        self._depth = 0

    def _step(self, state: _State | None, *, orthogonal: bool = False) -> _State:
        A, u = self._operator, state.u if state else _Vector(self._start, self._norm)
        if state:
            weight = self._rescale * state.beta * u.size / state.v.size
            x = A.adjoint_then(u.raw, less(weight, state.v.raw))
        else:
            x = A.adjoint(u.raw)
        x = self._scaled(x)
        if orthogonal:
            x = self._basis.reject(self._basis.reject(x))
        v, norm = _measured(x, unit=orthogonal)
        alpha = norm / u.size
        y = A.forward_then(v.raw, less(self._rescale * alpha * v.size / u.size, u.raw))
        following, norm = _measured(self._scaled(y))
        return _State(following, v, alpha, norm / v.size)

    def _scaled(self, x: Array) -> Array:
        return x if self._rescale == 1 else x / self._rescale

    def _advance(self) -> _State:
        orthogonal = self._depth < self.orthogonal_depth
        if self._depth == self._room:
            self._checkpoint = self._state
        self._state = state = self._step(self._state, orthogonal=orthogonal)
        if self._depth < self._room:
            self._basis.append(state.v.raw)
        self._depth += 1
        return state

    def grow(self, depth: int) -> int:
        """Run to `depth` steps, or until least squares is solved; return the depth reached."""
        tolerance = 4 * epsilon(self._start)
        while len(self.alphas) < depth and not self.converged:
            # After a release, a run that needs no basis goes on from its front without a replay.
            if self._depth < len(self.alphas) >= self.orthogonal_depth:
                state = self._step(self._front)
            else:
                state = self._advance()
                if self._depth <= len(self.alphas):
                    continue
            self._front, (_, v, alpha, beta) = state, state
            # LSQR's recurrences give |A* r| / |r| before the step, and |r| after it.
            gradient = alpha * self._cosine
            self._largest = max(self._largest, alpha, beta)
            self.converged = gradient <= tolerance * self._largest
            if not self.converged:
                self.alphas.append(alpha)
                self.betas.append(beta)
                self._sizes.append(v.size)
                self._cosine = gradient / math.hypot(gradient, beta)
                self._residuals.append(self._residuals[-1] * beta / math.hypot(gradient, beta))
                self.converged = self._residuals[-1] <= tolerance * self._norm
        return min(depth, len(self.alphas))

    def ritz(self, depth: int) -> Ritz:
        """The small SVD after `depth` steps, less singular values at rounding level."""
        a, b = np.array(self.alphas[:depth]), np.array(self.betas[:depth])
        if depth == 0:
            return Ritz(a, a, self._norm**2, np.empty((0, 0)))
        lam, right = scipy.linalg.eigh_tridiagonal(
            a**2 + b**2, a[1:] * b[:-1], check_finite=False, lapack_driver="stevd"
        )
        # Squaring B is quicker, but loses the singular values below the root of rounding.
        if lam[0] > 1e-8 * lam[-1] or depth > _LARGEST_SVD:
            s, right = np.sqrt(np.maximum(lam[::-1], 1e-16 * lam[-1])), right[:, ::-1]
            z = self._norm * a[0] * right[0] / s
        else:
            B = np.eye(depth + 1, depth) * a + np.eye(depth + 1, depth, -1) * b
            U, s, Vt = np.linalg.svd(B, full_matrices=False)
            z, right = self._norm * U[0], Vt.T
        rank = np.sum(s > 8 * epsilon(self._start) * s[0])
        outside = self._residuals[depth] ** 2 + np.sum(z[rank:] ** 2)
        return Ritz(s[:rank], z[:rank], outside, right[:, :rank])

    def coordinates(self, x: Array, depth: int) -> Host:
        """V* x for the first columns of V; `depth` is at most `orthogonal_depth`."""
        while self._depth < depth:
            self._advance()
        return np.concatenate([to_host(part)[0] for part in self._basis.coordinates(x)])[:depth]

    def combine(self, coefficients: Host) -> Array:
        """V times these coefficients, as a batch of one."""
        return self._sum(coefficients, self._operator.domain)

    def _sum(self, coefficients: Host, shape: Shape) -> Array:
        xp, rest = namespace(self._start), coefficients / self._sizes[: len(coefficients)]
        x = xp.zeros((1, math.prod(shape)), dtype=self._start.dtype, device=self._start.device)
        blocks = self._replay(len(coefficients))
        while len(rest):
            block = next(blocks)
            count = min(block.shape[0], len(rest))
            x += weighted_sum(rest[:count], block[:count, :])
            rest = rest[count:]
        return xp.reshape(x, (1, *shape))

    def _replay(self, depth: int) -> Iterator[Array]:
        """The columns of V as blocks of rows: those that are kept, then the rest afresh."""
        while self._depth < min(depth, self._room):
            self._advance()
        yield from self._basis.blocks
        state = self._checkpoint if self._depth > self._room else self._state
        while True:
            state = self._step(state)
            yield flat(state.v.raw)


class GramBidiagonal(Bidiagonal):
    """The same factorisation at half the cost, where A A* is as cheap to apply as A.

    Lanczos on A A* gives U and B B*, from which B follows by Cholesky and V = A* U inv(B*).
    The vectors that are kept are therefore U's. It needs a `rescale` of one.
    """

    def _step(self, state: _State | None, *, orthogonal: bool = False) -> _State:  # noqa: ARG002
        assert self._operator.gram is not None
        u = state.u if state else _Vector(self._start, self._norm)
        if state:
            weight = state.alpha * state.beta * u.size / state.v.size
            y = self._operator.gram(u.raw, less(weight, state.v.raw))
        else:
            y = self._operator.gram(u.raw, unchanged)
        diagonal = float(inner_products(u.raw, y)[0]) / u.size**2
        y -= diagonal * u.raw
        w, norm = _measured(y)
        below = norm / u.size
        alpha = math.sqrt(max(diagonal - (state.beta**2 if state else 0), 0))
        return _State(w, u, alpha, below / alpha if alpha else 0)

    def combine(self, coefficients: Host) -> Array:
        weights, later = coefficients.copy(), 0.0
        for j in reversed(range(len(weights))):
            weights[j] = later = (weights[j] - self.betas[j] * later) / self.alphas[j]
        return self._operator.adjoint(self._sum(weights, self._operator.codomain))
