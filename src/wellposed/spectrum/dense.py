"""The spectrum from an SVD: of the whole matrix, or of a random sketch of its range."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .. import threads
from ..arrays import (
    Array,
    Host,
    cast,
    conj,
    dtype_of,
    epsilon,
    flat,
    like,
    namespace,
    squared_norms,
    to_host,
)
from ..lazy import cached_property
from ..standard import Standard
from .base import Filter, Spectrum, Trace

_FIRST_RANK = 32
_WORTH_THREADS = 300**2
_SQUARED_FLOOR = 1e-11


class Factors(NamedTuple):
    """A = U diag(s) Vt."""

    U: Array
    s: Host
    Vt: Host

    @classmethod
    def of(cls, core: Array, left: Array = None) -> Factors:
        """The SVD of `left @ core`, less the singular values made up by rounding."""
        host = to_host(core)
        with threads.plain_blas(when=host.size <= _WORTH_THREADS):
            U, s, Vt = np.linalg.svd(host.astype(np.result_type(host, float)), full_matrices=False)
        rank = int(np.sum(s > epsilon(core) * s[0] * min(math.sqrt(max(host.shape)), 8)))
        U = like(U[:, :rank], core)
        return cls(U if left is None else left @ U, s[:rank], Vt[:rank])

    @classmethod
    def by_squaring(cls, A: Array) -> tuple[Factors, bool]:
        """The leading part, from the smaller Gram matrix in half the time; and if it is all."""
        host = to_host(A)
        host = host.astype(np.result_type(host, float), copy=False)
        tall = len(host) > host.shape[1]
        wide = host.conj().T if tall else host
        with threads.plain_blas(when=host.size <= _WORTH_THREADS):
            lam, W = np.linalg.eigh(wide @ wide.conj().T)
            rank = int(np.sum(lam > _SQUARED_FLOOR * lam[-1]))
            s, W = np.sqrt(lam[::-1][:rank]), np.ascontiguousarray(W[:, ::-1][:, :rank])
            other = (W / s).conj().T @ wide
        U, Vt = (other.conj().T, W.conj().T) if tall else (W, other)
        return cls(like(U, A), s, Vt), not rank or bool(lam[0] > 1e-7 * lam[-1])


class Decomposed(Spectrum):
    """The exact spectrum, from an SVD."""

    def __init__(self, form: Standard, factors: Factors) -> None:
        self._form, self.factors = form, factors
        self._U, self._s, self._Vt = factors
        self.values = self._s**2

    @cached_property
    def _z(self) -> Host:
        return to_host(flat(self._form.data) @ conj(self._U))

    @cached_property
    def energy(self) -> Host:  # type: ignore[override]
        return np.square(np.abs(self._z), dtype=float)

    @cached_property
    def outside(self) -> Host:  # type: ignore[override]
        form, data = self._form, flat(self._form.data)
        if len(self._s) == data.shape[1]:
            return form.outside
        rest = form.energy - self.energy.sum(axis=1)
        # Subtracting energies is cheap, but cancels where the data are nearly exact.
        if np.any(rest < 1e7 * epsilon(data) * form.energy):
            rest = squared_norms(data - like(self._z, data) @ self._U.T)
        return np.asarray(form.outside + rest)

    @cached_property
    def trace(self) -> Trace:
        if self._form.colour is None:
            return Trace(self.values, np.ones(self.values.size))
        return Trace(self.values, self._form.colour.ravel() ** 2 @ np.abs(to_host(self._U)) ** 2)

    def synthesise(self, Q: Filter) -> Array:
        x = like((Q(self.values, self.energy) * self._s * self._z) @ self._Vt.conj(), self._U)
        return namespace(x).reshape(x, (-1, *self._form.operator.domain))


class Shared:
    """One matrix's factors, for each group of a batch to use; each is found when first needed."""

    def __init__(self, matrix: Array) -> None:
        self._matrix = matrix

    @cached_property
    def exact(self) -> Factors:
        """By the SVD."""
        return Factors.of(self._matrix)

    @cached_property
    def squared(self) -> tuple[Factors, bool]:
        """By the Gram matrix, and whether they are as good as exact."""
        if min(self._matrix.shape) < 32:
            return self.exact, True
        return Factors.by_squaring(self._matrix)


class Squared(Decomposed):
    """The spectrum as far down as the Gram matrix gives it. Growing takes the SVD after all."""

    def __init__(self, form: Standard, shared: Shared) -> None:
        factors, whole = shared.squared
        super().__init__(form, factors)
        self._shared = shared
        if not whole:
            self.reach = 0.1 / (_SQUARED_FLOOR * self.values[0])

    def grown(self, least: float = 0, most: float = math.inf) -> Spectrum | None:  # noqa: ARG002
        return None if math.isinf(self.reach) else Decomposed(self._form, self._shared.exact)

    def resolves(self, Q: Filter, degree: float, tolerance: float) -> bool:
        # The directions left out would be passed by about the clock times their eigenvalue.
        if math.isinf(self.reach) or 6 * degree * _SQUARED_FLOOR < tolerance:
            return True
        floor = _SQUARED_FLOOR * self.values[:1]
        return bool(Q(floor, self.energy[:, :1]).max() * floor[0] < 0.3 * tolerance)


class Range:
    """The leading part of a quickly falling spectrum, from A times a few random vectors.

    It does not depend on the data, so the groups of a batch share it.
    """

    def __init__(self, form: Standard, coarser: Range | None = None) -> None:
        xp, A, y = namespace(form.whitened), form.operator, form.whitened
        have, self._form = coarser.rank if coarser else 0, form
        self.rank: int = min(max(2 * have, _FIRST_RANK), *A.shape)
        draws = np.random.default_rng(have).random((self.rank - have, *A.domain)) - 0.5
        block = flat(A.forward(cast(draws, dtype_of(y), y))).T / form.rescale
        with threads.plain_blas(when=math.prod(block.shape) <= _WORTH_THREADS):
            left, triangle = xp.linalg.qr(
                xp.concat([coarser._left, block], axis=1) if coarser else block
            )
        self._left: Array = xp.concat([coarser._left, left[:, have:]], axis=1) if coarser else left
        self._coarser = coarser
        self.fall = float(xp.abs(triangle[-1, -1])) / (float(xp.abs(triangle[0, 0])) or 1)
        """For a first sketch, roughly its last singular value over its first."""

    @cached_property
    def _rows(self) -> Array:
        A, coarser, xp = self._form.operator, self._coarser, namespace(self._left)
        new = self._left[:, coarser.rank if coarser else 0 :].T
        rows = flat(A.adjoint(xp.reshape(new, (-1, *A.codomain)))) / self._form.rescale
        return xp.concat([coarser._rows, rows]) if coarser else rows

    @cached_property
    def factors(self) -> Factors:
        """The SVD of A projected on this range."""
        return Factors.of(conj(self._rows), self._left)

    @property
    def missed(self) -> float:
        """About the largest eigenvalue that it misses, which is as large as the last it has."""
        s = self.factors.s
        return float(s[-1] ** 2) if len(s) == self.rank < min(self._form.operator.shape) else 0.0

    @cached_property
    def doubled(self) -> Range:
        """The sketch of twice the rank."""
        return Range(self._form, self)


class Sketch(Decomposed):
    """The spectrum of the data projected on a `Range`. Growing doubles its rank."""

    def __init__(self, form: Standard, leading: Range) -> None:
        super().__init__(form, leading.factors)
        self._range = leading
        if leading.missed:
            self.reach = 0.02 / leading.missed

    def grown(self, least: float = 0, most: float = math.inf) -> Spectrum | None:  # noqa: ARG002
        return Sketch(self._form, self._range.doubled) if self._range.missed else None

    def _beyond(self, Q: Filter) -> Host:
        """The filter where the eigenvalues are too small to matter."""
        return Q(1e-3 * self.values[-1:], self.energy[:, :1])

    def resolves(self, Q: Filter, degree: float, tolerance: float) -> bool:  # noqa: ARG002
        missed = self._range.missed
        return not missed or bool(self._beyond(Q).max() * missed <= 0.1 * tolerance)

    def synthesise(self, Q: Filter) -> Array:
        if not self._range.missed:
            return super().synthesise(Q)
        # With A* y whole, what the sketch misses of A enters the answer only squared.
        form, xp, y = self._form, namespace(self._U), flat(self._form.data)
        left = xp.reshape(y - like(self._z, y) @ self._U.T, (-1, *form.operator.codomain))
        rest, V = flat(form.operator.adjoint(left)), like(self._Vt, y)
        within, beyond = Q(self.values, self.energy), self._beyond(Q)
        seen = to_host(rest @ V.T) / form.rescale
        x = like(within * self._s * self._z + (within - beyond) * seen, y) @ conj(V)
        rest *= like(beyond / form.rescale, y)
        x += rest
        return xp.reshape(x, (-1, *form.operator.domain))
