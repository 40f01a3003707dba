"""Typical errors of one data set's answer, as rows whose squares add up to its variance.

A small linear problem has a row for each direction, and so is exact. Any other has seeded samples.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import (
    Array,
    Host,
    Shape,
    cast,
    conj,
    dtype_of,
    flat,
    joined,
    like,
    magnitudes,
    namespace,
    signs,
    to_host,
)
from ..driver import Plan, Run
from ..lazy import cached_property
from ..methods import Landweber
from ..noise import Noise
from ..operators import Diagonal
from ..path import SpectralPath
from ..path.stepped import SteppedPath
from ..preparation.linear import filtered
from ..rules import auto
from ..spectrum import spectra
from ..spectrum.dense import Decomposed
from ..standard import Standard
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


class Errors:
    """The errors of the members of one run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        path = run.path
        self.exact = path.linear and max(path.form.problem.operator.shape) <= _LARGEST_EXACT

    def noise(self, member: int) -> Iterator[Array]:
        """Rows for the error that the noise causes."""
        path, y = self._run.path, self._run.path.form.whitened
        level, weights = float(self._levels[member]), path.form.problem.noise.weights
        for rows, weight in _directions(tuple(y.shape[1:]), y, exact=self.exact, seed=100):
            changes = rows if weights is None else rows * like(1.0 * (weights > 0), rows)
            yield weight * path.response(member, self._run.steps[member], level * changes)

    def response(self, member: int, change: Host) -> Array:
        """How the answer follows a change of the truth, scaled so that it stays near linear."""
        path, which = self._run.path, slice(member, member + 1)
        problem = path.form.problem.members(which)
        x = problem.data
        seen = problem.operator.forward(cast(change, dtype_of(x), x))
        seen = problem.noise.whitener.forward(seen) if problem.noise.whitener else seen
        if problem.noise.background is None:
            seen = seen / float(path.form.magnitude[member])
        else:
            seen = seen / namespace(x).sqrt(namespace(x).clip(problem.data, min=1e-9))
            seen = seen * namespace(x).sign(problem.data)
        size = float(self._levels[member]) / float(magnitudes(seen)[0]) or 1.0
        return path.response(member, self._run.steps[member], seen * size) / size

    @cached_property
    def _levels(self) -> Host:
        path = self._run.path
        if isinstance(path, SteppedPath) and not path.guide:
            return np.sqrt(path.dispersion()[:, 0])
        return np.asarray(np.broadcast_to(path.noise[:, 0], path.members))

    def bias(self, member: int) -> Iterator[Array]:
        """Rows for the part of the truth that the iterate has not reached."""
        path, step = self._run.path, self._run.steps[member : member + 1]
        if isinstance(path, SteppedPath):
            clock = path.run.record(int(step[0])).clock
            truth, member = (self._truth, member) if path.guide else (self._for_counts(member), 0)
            scale = 1.0 if path.guide else truth.path.form.gain**2
            left = np.exp(-truth.grid * clock * scale)
        else:
            assert isinstance(path, SpectralPath)
            truth = self._truth
            if path.method.adaptive:
                left = np.exp(-truth.grid * path.time(self._run.steps)[member] * path.gain**2)
            else:
                Q = path.method.evaluate(truth.grid, step, path.scale, truth.grid[None]).Q[0, 0]
                left = np.abs(1 - truth.grid * Q)
        return _shaped(truth, member, left * truth.deviations(member))

    @cached_property
    def _truth(self) -> Truth:
        path = self._run.path
        free = path.guide.path if isinstance(path, SteppedPath) and path.guide else path
        assert isinstance(free, SpectralPath)
        plain = SpectralPath(free.form, free.spectrum, free.scale, Landweber(), free.estimator)
        return Truth(plain)

    def _for_counts(self, member: int) -> Truth:
        """Near its answer, Richardson-Lucy is Landweber with weights from the brightness."""
        problem = self._run.path.form.problem.members(slice(member, member + 1))
        # An early iterate: weights from the answer itself would hide its detail in one direction.
        early = self._run.path.iterate(np.ceil(self._run.steps / 8))
        x, seen = early[member : member + 1, ...], problem.noise.weights
        mean = to_host(problem.fitted(x)).astype(float)
        weights = np.maximum(mean, 0.1) ** -0.5 * (1 if seen is None else seen)
        level = self._levels[member : member + 1]
        noise = Noise(problem.noise.shape, np.ones(1), level, weights)
        data = problem.data - like(np.asarray(problem.noise.background), x)
        plain = replace(problem, data=data, noise=noise, start=None, low=None, high=None)
        exposure = to_host(problem.operator.adjoint(like(1.0 * (weights > 0), x)))[0]
        spread = np.sqrt(to_host(x)[0] / np.maximum(exposure, 1e-2 * exposure.max() or 1))
        form = Standard.of(plain, Landweber()).lifted(Diagonal(spread))
        return Truth(next(filtered(form, Plan(Landweber(), auto))))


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

    known, exact = truth.path.spectrum, max(form.problem.operator.shape) <= _LARGEST_EXACT
    for rows, weight in _directions(A.domain, form.data, exact=exact, seed=200):
        if isinstance(known, Decomposed):
            V = like(known.factors.Vt, rows)
            gains = like(rest(known.values, known.values) * known.values, rows)
            seen = namespace(rows).reshape((flat(rows) @ V.T * gains) @ conj(V), rows.shape)
        else:
            seen = by_products(rows)
        yield weight * form.change(floor * rows + seen, direct=False)
