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
from .base import Filter, Spectrum, Trace, change

_FIRST_RANK = 32
_WORTH_THREADS = 300**2
_SQUARED_FLOOR = 1e-11


class Factors(NamedTuple):
    """A = U diag(s) Vt right*, where `right`, if it is there, has orthonormal columns."""

    U: Array
    s: Host
    Vt: Host
    right: Array = None

    @classmethod
    def of(cls, core: Array, left: Array = None, right: Array = None) -> Factors:
        """The SVD of `left @ core @ right*`, less the singular values made up by rounding."""
        host = to_host(core)
        with threads.plain_blas(when=host.size <= _WORTH_THREADS):
            U, s, Vt = np.linalg.svd(host.astype(np.result_type(host, float)), full_matrices=False)
        rank = int(np.sum(s > epsilon(core) * s[0] * min(math.sqrt(max(host.shape)), 8)))
        U = like(U[:, :rank], core)
        return cls(U if left is None else left @ U, s[:rank], Vt[:rank], right)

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
        self._U, self._s, self._Vt, self._right = factors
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

    def _coefficients(self, Q: Filter) -> Host:
        return np.asarray((Q(self.values, self.energy) * self._s * self._z) @ self._Vt.conj())

    def synthesise(self, Q: Filter) -> Array:
        x = like(self._coefficients(Q), self._form.data)
        if self._right is not None:
            x = x @ self._right.T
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
        if math.isinf(self.reach) or 2 * degree * _SQUARED_FLOOR < tolerance:
            return True
        floor = _SQUARED_FLOOR * self.values[:1]
        return bool(Q(floor, self.energy[:, :1]).max() * floor[0] < tolerance)


class Sketch(Decomposed):
    """The leading part of a quickly falling spectrum, from a few products with blocks.

    The data are projected on the range of A times random vectors. Growing doubles their number.
    """

    def __init__(self, form: Standard, coarser: Sketch | None = None) -> None:
        xp, A = namespace(form.data), form.operator
        have = coarser.rank if coarser else 0
        self.rank: int = min(max(2 * have, _FIRST_RANK), *A.shape)
        draws = np.random.default_rng(have).standard_normal((self.rank - have, *A.domain))
        block = flat(A.forward(cast(draws, dtype_of(form.data), form.data))).T / form.rescale
        left = xp.linalg.qr(xp.concat([coarser._left, block], axis=1) if coarser else block)[0]
        rows = flat(A.adjoint(xp.reshape(left[:, have:].T, (-1, *A.codomain)))) / form.rescale
        self._left: Array = xp.concat([coarser._left, left[:, have:]], axis=1) if coarser else left
        self._rows: Array = xp.concat([coarser._rows, rows]) if coarser else rows
        right, triangle = xp.linalg.qr(self._rows.T)
        self._core = conj(triangle).T
        super().__init__(form, Factors.of(self._core, self._left, right))
        # What the sketch misses is about as large as the smallest singular value that it has.
        if len(self.values) == self.rank < min(A.shape):
            self.reach = 0.02 / self.values[-1]

    def grown(self, least: float = 0, most: float = math.inf) -> Spectrum | None:  # noqa: ARG002
        return self._grown

    @cached_property
    def _grown(self) -> Sketch | None:
        return None if math.isinf(self.reach) else Sketch(self._form, self)

    def resolves(self, Q: Filter, degree: float, tolerance: float) -> bool:  # noqa: ARG002
        if math.isinf(self.reach):
            return True
        part = 3 * self.rank // 4
        coarse = Decomposed(self._form, Factors.of(self._core[:part, :part], self._left[:, :part]))
        # Where singular values fall this quickly, so does the error as the rank rises.
        return change(self._coefficients(Q), coarse._coefficients(Q)) <= 2 * tolerance
