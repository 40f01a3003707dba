"""The path of a nonlinear iteration: curves from its iterates, and traces from probes."""

import itertools
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..backend import Array, Host, cached_property, epsilon
from ..backend.batches import joined
from ..methods.base import geometric
from ..methods.iterations.base import Iteration
from ..model import Standard
from .growing import GrowingPath, Report
from .trajectory import Record, Trajectory

_NEWS = 64


@dataclass(frozen=True)
class SteppedPath(GrowingPath):
    """An iteration's candidates up to `horizon`."""

    form: Standard
    iteration: Iteration
    run: Trajectory
    probed: Callable[[], Trajectory]
    """Gives the run with probes, which may be `run` itself."""
    max_steps: float = math.inf
    wanted: Host | None = None
    horizon: int = 4

    @cached_property
    def name(self) -> str:
        return self.iteration.name

    @cached_property
    def steps(self) -> Host:
        last, grid = min(self.horizon, self.max_steps), self.wanted
        if grid is None:
            per_octave = self.iteration.per_octave
            grid = geometric(2 * last, per_octave) if per_octave else np.arange(1.0, last + 2)
        steps = grid[: max(np.sum(grid <= last), 1)].clip(max=self.max_steps)
        if self.horizon >= self.max_steps > steps[-1] and grid[-1] > steps[-1]:
            steps = np.append(steps, self.max_steps)
        for k in steps.tolist():
            self.run.record(int(k))
        return np.asarray(steps[: np.sum(steps < self.run.end) + 1])

    @cached_property
    def _records(self) -> list[Record]:
        return [self.run.record(int(k)) for k in self.steps.tolist()]

    @cached_property
    def clock(self) -> Host:
        return np.array([[record.clock for record in self._records]])

    @cached_property
    def residual(self) -> Host:
        return np.stack([record.misfit for record in self._records], axis=1)

    def _distances(self, others: list[Host]) -> Host:
        gaps = (record.sample - other for record, other in zip(self._records, others, strict=True))
        return np.stack([np.vecdot(gap, gap) for gap in gaps], axis=1)

    def distance(self, index: int) -> Host:
        return self._distances([self._records[index].sample] * len(self.steps))

    @cached_property
    def norm(self) -> Host:
        return np.stack([np.vecdot(r.sample, r.sample) for r in self._records], axis=1)

    @cached_property
    def movement(self) -> Host:
        clock, last = self.clock[0], len(self.steps) - 1
        doubled = np.searchsorted(clock, 1.95 * clock)
        moved = self._distances([self._records[min(i, last)].sample for i in doubled])
        # Where the path has not yet doubled the clock, the last known value stands in.
        known = last if self.converged else max(int(np.sum(doubled <= last)) - 1, 0)
        return moved[:, np.arange(last + 1).clip(max=known)]

    @cached_property
    def _traces(self) -> Host:
        run = self.probed()
        return np.stack([np.asarray(run.record(int(k)).probed) for k in self.steps], axis=-1)

    def freedom(self, index: int) -> Host:
        """Each member's degrees of freedom at one candidate."""
        k = int(self.steps[index])
        if k not in self.run.freedoms:
            record = self._records[index]
            found = self.iteration.freedom(record.sample, record.clock)
            self.run.freedoms[k] = self._traces[0, :, index] if found is None else found
        return self.run.freedoms[k]

    @cached_property
    def dof(self) -> Host:
        return np.stack([self.freedom(index) for index in range(len(self.steps))], axis=1)

    @cached_property
    def squared_dof(self) -> Host:
        return np.asarray(self._traces[1])

    @cached_property
    def variance(self) -> Host:
        return np.asarray(self._traces[2])

    @cached_property
    def peak_variance(self) -> Host:
        return np.asarray(np.minimum(self.clock, self.variance))  # As in Corollary 5.5.

    @cached_property
    def converged(self) -> bool:
        if self.steps[-1] >= self.run.end:
            return True
        if self.iteration.per_octave == 0 or len(self.steps) < 8:
            return False
        last, earlier = self._records[-1].sample, self._records[-4].sample
        moved, size = np.linalg.norm(last - earlier, axis=1), np.linalg.norm(last, axis=1)
        return bool(np.all(moved <= epsilon(self.iteration.data) ** 0.6 * size))

    def at_limit(self, index: Host) -> Host:
        return np.asarray((index == len(self.steps) - 1) & self.converged)

    @cached_property
    def complete(self) -> bool:
        return self.converged or (self.wanted is not None and self.steps[-1] >= self.wanted[-1])

    def extend(self) -> Self | None:
        last = self.max_steps if math.isfinite(self.max_steps) else self.iteration.longest
        if self.complete or self.horizon >= last:
            return None
        more = self.horizon // 8 if self.iteration.per_octave else 0
        return replace(self, horizon=max(self.horizon, int(self.steps[-1])) + max(more, 2))

    def over(self, candidates: Host | None) -> Self:
        return replace(self, wanted=candidates)

    def refined(self, steps: Host, report: Report) -> tuple[Self, bool]:
        last = int(steps.max())
        if self.run.knows(last):
            return self, True
        # A long count reports now and then, on a path that holds only that one step.
        for k in range(_NEWS, last, _NEWS):
            if report(replace(self, wanted=np.array([float(k)]))):
                steps[:] = k
                return self, False
        return self, True

    def iterate(self, steps: Host) -> Array:
        reached = {k: self.run.reached(int(k)) for k in np.unique(steps)}
        x = joined([reached[k][i : i + 1, ...] for i, k in enumerate(steps)])
        x, model = self.iteration.change(x), self.form.model
        return model.clip(x if model.start is None else x + model.start)

    def clock_at(self, steps: Host) -> Host:
        return np.array([self.run.record(int(k)).clock for k in steps])

    def response(self, member: int, step: float, changes: Array) -> Array:
        iteration = self.iteration.member(member)
        data = joined([iteration.data, iteration.data + iteration.reduced(changes)])
        (last,) = deque(itertools.islice(iteration.steps(data), int(step) + 1), maxlen=1)
        x = iteration.change(last.x)
        return x[1:, ...] - x[:1, ...]

    def release(self) -> None:
        self.run.release()
        if self.spectral:
            self.spectral.release()
