"""The record of an iteration that must be run step by step."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..backend import Array, Host, dtype_of, to_host
from ..backend.batches import each, flat, inner_products, joined, squared_norms
from ..methods.iterations.base import Iteration, Step

_MEMORY = 256 * 2**20
_SAMPLE = 2**14


class Record(NamedTuple):
    """What is kept of one step. Each array has a row for each member."""

    clock: float
    misfit: Host
    sample: Host
    """The flat iterate, or so many of its entries, scaled, that distances come out the same."""
    probed: Host | None
    """The degrees of freedom, their squared form and the variance: (3, members)."""


class Trajectory:
    """Runs an iteration as far as it is asked, and again from the start where it must.

    With `nudges`, copies of the run on slightly changed data go alongside. How they differ gives
    the traces that a filter would have in closed form.
    """

    def __init__(self, iteration: Iteration, nudges: Host | None = None) -> None:
        self._iteration, self._nudges = iteration, nudges
        self.members = iteration.data.shape[0]
        self.end: float = math.inf
        """The step at which the iteration converged."""
        self._records: dict[int, Record] = {}
        self.freedoms: dict[int, Host] = {}
        self.release()

    def release(self) -> None:
        """Forget the iterates; they are computed again if they are needed."""
        self._iterates: dict[int, Array] = {}
        self._run: Iterator[Step] | None = None
        self._k, self._step = -1, Step(None, None, 0)

    def adopt(self, k: int, x: Array) -> None:
        """Hold just this iterate, which another run of the same iteration may have reached."""
        self.release()
        self._iterates[k] = x

    def _begin(self) -> Iterator[Step]:
        iteration, data = self._iteration, self._iteration.data
        if self._nudges is None:
            return iteration.steps(data)
        # Few observations need several probes.
        copies = min(max(2048 // math.prod(data.shape[1:]), 1), 8)
        self._signs, noise = iteration.probes(copies)
        moved = joined([data] * copies) + noise * each(np.tile(self._nudges, copies), noise)
        return iteration.steps(joined([data, moved]))

    def _advance(self, k: int) -> Step:
        if self._run is None or k < self._k:
            self._run, self._k = self._begin(), -1
        while self._k < min(k, self.end):
            if (step := next(self._run, None)) is None:
                self.end = self._k
            else:
                self._k, self._step = self._k + 1, step
        return self._step

    def record(self, k: int) -> Record:
        """The record of step k."""
        if k not in self._records:
            step, own = self._advance(k), slice(0, self.members)
            x, fitted = step.x[own, ...], self._iteration.predicted(step)
            self._keep(k, x)
            misfit = self._iteration.misfit(fitted[own, ...])
            self._records[k] = Record(step.clock, misfit, _sample(x), self._probed(step.x, fitted))
        return self._records[k]

    def _probed(self, x: Array, fitted: Array) -> Host | None:
        if self._nudges is None:
            return None
        members, copies = self.members, x.shape[0] // self.members - 1
        base = [joined([part[:members, ...]] * copies) for part in (x, fitted)]
        response = self._iteration.response(base[1], fitted[members:, ...])
        size = np.tile(self._nudges, copies)
        traces = (
            inner_products(self._signs, response) / size,
            squared_norms(response) / size**2,
            squared_norms(x[members:, ...] - base[0]) / size**2,
        )
        return np.asarray(np.reshape(traces, (3, copies, members)).mean(axis=1))

    def _keep(self, k: int, x: Array) -> None:
        self._iterates[k] = x * 1  # A copy, which does not hold the probes' rows in memory.
        if len(self._iterates) > max(_MEMORY // (math.prod(x.shape) * dtype_of(x).itemsize), 1):
            del self._iterates[next(iter(self._iterates))]

    def knows(self, k: int) -> bool:
        """Whether step k has been taken before."""
        return k <= max(self._records, default=0)

    def reached(self, k: int) -> Array:
        """Every member's iterate at step k."""
        if k not in self._iterates:
            self._keep(k, self._advance(k).x[: self.members, ...])
        return self._iterates[k]


def _sample(x: Array) -> Host:
    rows = to_host(flat(x))
    rows = np.hstack([rows.real, rows.imag]) if rows.dtype.kind == "c" else rows
    size = rows.shape[1]
    if size <= _SAMPLE:
        return rows.astype(float)
    # Golden-ratio strides fall evenly on any grid.
    chosen = (np.arange(_SAMPLE) * 0.6180339887498949 % 1 * size).astype(int)
    return np.asarray(rows[:, chosen].astype(float) * math.sqrt(size / _SAMPLE))
