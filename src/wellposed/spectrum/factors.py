"""Ever finer factorisations of a dense operator: random sketches, its Gram matrix, its SVD.

None depends on the data, so the groups of a batch share them.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..backend import (
    Array,
    Host,
    cached_property,
    cast,
    conj,
    dtype_of,
    epsilon,
    like,
    namespace,
    threads,
    to_host,
)
from ..backend.batches import flat
from ..model import Standard
from .orthonormal import orthonormal

_FIRST_RANK = 32
_SQUARED_FLOOR = 1e-11


class Factors(NamedTuple):
    """A = U diag(s) Vt, but for a part whose largest eigenvalue is about `missed`."""

    U: Array
    s: Host
    Vt: Host
    missed: float = 0.0


def _doubles(matrix: Array) -> Host:
    host = to_host(matrix)
    return host.astype(complex if host.dtype.kind == "c" else float, copy=False)


def _by_svd(matrix: Array) -> Factors:
    """All but the singular values that rounding makes up."""
    host = _doubles(matrix)
    with threads.for_lapack(host.size):
        U, s, Vt = np.linalg.svd(host, full_matrices=False)
    rank = np.count_nonzero(s > epsilon(matrix) * s[0] * min(math.sqrt(max(host.shape)), 8))
    return Factors(like(U[:, :rank], matrix), s[:rank], Vt[:rank])


def _by_squaring(matrix: Array) -> Factors:
    """The leading part, from the smaller Gram matrix in under half the time."""
    host = _doubles(matrix)
    tall = len(host) > host.shape[1]
    wide = host.conj().T if tall else host
    with threads.for_lapack(host.size):
        lam, W = np.linalg.eigh(wide @ wide.conj().T)
        rank = np.count_nonzero(lam > _SQUARED_FLOOR * lam[-1])
        s, W = np.sqrt(lam[: -rank - 1 : -1]), W[:, : -rank - 1 : -1].copy()
        other = (W / s).conj().T @ wide
    U, Vt = (other.conj().T, W.conj().T) if tall else (W, other)
    whole = not rank or lam[0] > 1e-7 * lam[-1]
    return Factors(like(U, matrix), s, Vt, 0.0 if whole else _SQUARED_FLOOR * lam[-1])


class Whole:
    """The SVD of the standard operator, which misses nothing."""

    def __init__(self, form: Standard) -> None:
        self._form = form

    @cached_property
    def _matrix(self) -> Array:
        form = self._form
        matrix = form.operator.matrix(form.whitened)
        return matrix if form.rescale == 1 else matrix / form.rescale

    @cached_property
    def factors(self) -> Factors:
        """The singular values and vectors."""
        return _by_svd(self._matrix)

    @cached_property
    def finer(self) -> Whole:
        """What to turn to if the factors miss too much."""
        return self


class Squared(Whole):
    """As far down as the Gram matrix gives the spectrum."""

    @cached_property
    def factors(self) -> Factors:
        return (_by_svd if min(self._matrix.shape) < 32 else _by_squaring)(self._matrix)

    @cached_property
    def finer(self) -> Whole:
        whole = Whole(self._form)
        whole._matrix = self._matrix
        return whole


def _draws(seed: int, *shape: int) -> Host:
    return np.random.default_rng(seed).random(shape) - 0.5


_small_draws = lru_cache(8)(_draws)


class Sketch(Whole):
    """The leading part of a quickly falling spectrum, from A times a few random vectors."""

    def __init__(self, form: Standard, coarser: Sketch | None = None) -> None:
        super().__init__(form)
        A, y, self._coarser = form.operator, form.whitened, coarser
        have = coarser.rank if coarser else 0
        self.rank: int = min(max(2 * have, _FIRST_RANK), *A.shape)
        draw = _small_draws if A.shape[1] <= 1024 else _draws
        x = cast(draw(have, self.rank - have, *A.domain), dtype_of(y), y)
        self._rough, sizes = self._range(x, passes=1)
        self._size: float = coarser._size if coarser else float(sizes[0]) or 1
        self.fall = float(sizes[-1]) / self._size
        """A few times its last singular value over its first."""

    def _range(self, x: Array, passes: int) -> tuple[Array, Array]:
        """`orthonormal` of A x, past the coarser sketch."""
        form, coarser = self._form, self._coarser
        rows = flat(form.operator.forward(x))
        rows = rows if form.rescale == 1 else rows / form.rescale
        return orthonormal(rows, coarser._sides[0] if coarser else None, passes)

    def _seen(self, rows: Array) -> Array:
        A, rescale = self._form.operator, self._form.rescale
        seen = A.adjoint(namespace(rows).reshape(rows, (-1, *A.codomain)))
        return seen if rescale == 1 else seen / rescale

    @cached_property
    def _sides(self) -> tuple[Array, Array]:
        """Orthonormal rows that span the range, and A* times each."""
        left, right = self._rough, self._seen(self._rough)
        # A power step takes the leading directions' error from the first order to the third.
        if self.fall > max(1e-8, 10 * epsilon(left)):
            left = self._range(right, passes=2)[0]
            right = self._seen(left)
        if not self._coarser:
            return left, flat(right)
        xp, before = namespace(left), self._coarser._sides
        return xp.concat([before[0], left]), xp.concat([before[1], flat(right)])

    @cached_property
    def factors(self) -> Factors:
        left, right = self._sides
        mild = self.fall > 1e-4 and epsilon(right) < 1e-10
        U, s, Vt, _ = _by_squaring(conj(right)) if mild else _by_svd(conj(right))
        if mild and len(s) < self.rank:
            U, s, Vt, _ = _by_svd(conj(right))
        # What it misses is about as large as the last that it has.
        partial = len(s) == self.rank < min(self._form.operator.shape)
        return Factors(left.T @ U, s, Vt, float(s[-1] ** 2) if partial else 0.0)

    @cached_property
    def finer(self) -> Whole:
        form = self._form
        return Sketch(form, self) if 8 * self.rank <= min(form.operator.shape) else Squared(form)


def sketched(form: Standard, fall: float, largest: int) -> Sketch | None:
    """A sketch whose singular values fall this far, if one of at most the `largest` rank does."""
    sketch, fall = Sketch(form), max(fall, 10 * epsilon(form.whitened))
    gain = 0.0
    while sketch.fall > fall and sketch.rank < min(form.operator.shape):
        # Give up once even a geometric fall from here on would arrive too late.
        left = largest / sketch.rank
        if left < 2 or sketch.fall * gain ** (2 * left - 2) > fall:
            return None
        before, sketch = sketch.fall, Sketch(form, sketch)
        gain = sketch.fall / before
    return sketch
