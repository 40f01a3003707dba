"""Typical errors of one data set's answer, as rows whose squares add up to its variance.

A small linear problem has a row for each direction, and so is exact. Any other has seeded samples.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...backend import (
    Array,
    Host,
    Shape,
    cached_property,
    cast,
    conj,
    dtype_of,
    like,
    namespace,
    to_host,
)
from ...backend.batches import flat, joined, magnitudes, signs
from ...engine.driver import Run
from ...path import GrowingPath
from ...spectrum import spectra
from ...spectrum.dense import Decomposed
from .truth import Truth

SAMPLES = 32
_LARGEST_EXACT = 1024
_CHUNK = 2**22


def _directions(
    shape: Shape, beside: Array, *, exact: bool, seed: int
) -> Iterator[tuple[Array, float]]:
    """Batches of rows r, each with a weight w, such that the sum of w^2 r r' is the identity."""
    size = math.prod(shape)
    if exact:
        yield cast(np.eye(size).reshape(size, *shape), dtype_of(beside), beside), 1.0
        return
    count = max(1, min(SAMPLES, 2 ** int(math.log2(max(_CHUNK // size, 1)))))
    for first in range(0, SAMPLES, count):
        yield signs((count, *shape), beside, seed + first), SAMPLES**-0.5


def _is_small(shape: tuple[int, int], *, whole: bool) -> bool:
    """Whether a row for each direction is affordable. With its factors, a tall matrix is small."""
    return (shape[1] if whole and math.prod(shape) <= 4 * _CHUNK else max(shape)) <= _LARGEST_EXACT


class Errors:
    """The errors of the members of one run."""

    _truth: Truth | None

    def __init__(self, run: Run[GrowingPath]) -> None:
        self._run, self._truth = run, None
        path = run.path
        # Only the noise in the operator's range matters, however many observations there are.
        known, plain = getattr(path, "spectrum", None), path.form.reduce is None
        whole = isinstance(known, Decomposed) and math.isinf(known.reach) and plain and path.linear
        self._range = known.factors.U.T if whole and isinstance(known, Decomposed) else None
        self.exact = path.linear and _is_small(path.form.model.operator.shape, whole=whole)
        self.freedom = (
            (path.spare if path.form.noise is None else 0) or 1e9 if self.exact else SAMPLES
        )
        """That of Student's distribution, for a variance from samples or from few residuals."""

    def noise(self, member: int) -> Iterator[Array]:
        """Rows for the error that the noise causes."""
        path, y = self._run.path, self._run.path.form.whitened
        level, weights = float(self._levels[member]), path.form.model.term.weights
        directions = _directions(tuple(y.shape[1:]), y, exact=self.exact, seed=100)
        if self.exact and self._range is not None:
            directions = iter([(namespace(y).reshape(self._range, (-1, *y.shape[1:])), 1.0)])
        for rows, weight in directions:
            changes = rows if weights is None else rows * like(1.0 * (weights > 0), rows)
            yield weight * path.response(member, self._run.steps[member], level * changes)

    def response(self, member: int, change: Host) -> Array:
        """How the answer follows a change of the truth, scaled so that it stays near linear."""
        path, which = self._run.path, slice(member, member + 1)
        model = path.form.model.members(which)
        x = model.data
        seen = model.operator.forward(cast(change, dtype_of(x), x))
        seen = model.term.whitener.forward(seen) if model.term.whitener else seen
        seen = path.white(member, seen)
        size = float(self._levels[member]) / float(magnitudes(seen)[0]) or 1.0
        return path.response(member, self._run.steps[member], seen * size) / size

    @cached_property
    def unseen(self) -> Host:
        """For each unknown, whether nothing bears on it: no observation, and no neighbour."""
        form = self._run.path.form
        A, weights = form.model.operator, form.model.term.weights
        probes = np.random.default_rng(0).uniform(0.5, 1, (1, *A.codomain))
        probes = probes if weights is None else probes * (weights > 0)
        seen = np.abs(to_host(A.adjoint(like(probes, form.model.data)))).ravel()
        # Where a kernel dies away, zeros are only its underflow.
        abrupt = seen.any() and seen[seen > 0].min() > 1e-25 * seen.max()
        return np.asarray((seen == 0) & (abrupt and form.smooth is None))

    @cached_property
    def _levels(self) -> Host:
        return self._run.path.scatter()

    def bias(self, member: int) -> Iterator[Array]:
        """Rows for the part of the truth that the iterate has not reached."""
        path, steps = self._run.path, self._run.steps
        linear, place = path.linearised(member, steps)
        if self._truth is None or self._truth.source is not linear:
            self._truth = Truth(linear)
        left = path.unreached(self._truth.grid, member, steps, linear.gain)
        return _shaped(self._truth, place, left * self._truth.deviations(place))


def _shaped(truth: Truth, member: int, deviations: Host) -> Iterator[Array]:
    """f(A*A) times each direction, where f has these values on the truth's grid."""
    form = truth.path.form.members(slice(member, member + 1))
    A, floor, logs = form.operator, float(deviations[0]), np.log(truth.grid)

    def rest(lam: Host, _: Host) -> Host:  # f(A*A) = f(0) + A* Q(A A*) A
        return np.asarray(
            ((np.interp(np.log(lam), logs, deviations) - floor) / np.maximum(lam, truth.grid[0]))[
                None
            ]
        )

    def by_products(rows: Array) -> Array:
        seen, parts = replace(form, reduce=None, projector=None), []
        data = A.forward(rows) / form.rescale
        for _, coarse, _ in spectra(seen.again(data), adaptive=False, traces=False):
            spectrum = coarse
            while spectrum.reach < truth.reach and (finer := spectrum.grown()):
                spectrum = finer
            parts.append(spectrum.synthesise(rest))
            spectrum.release()
        return joined(parts)

    known = truth.path.spectrum
    exact = _is_small(form.model.operator.shape, whole=isinstance(known, Decomposed))
    for rows, weight in _directions(A.domain, form.data, exact=exact, seed=200):
        if isinstance(known, Decomposed):
            V = like(known.factors.Vt, rows)
            gains = like(rest(known.values, known.values) * known.values, rows)
            seen = namespace(rows).reshape((flat(rows) @ V.T * gains) @ conj(V), rows.shape)
        else:
            seen = by_products(rows)
        yield weight * form.change(floor * rows + seen, direct=False)
