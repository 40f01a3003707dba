"""Projected gradient steps within bounds, with Nesterov's momentum (FISTA) or without."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array, cast, dtype_of, like, namespace, to_host
from ..operators import Diagonal
from ..standard import Standard
from ..threads import entrywise
from .base import Iteration, Step, momenta, tiled


def standard_bounds(form: Standard) -> tuple[Array, Array]:
    """The bounds on the standard unknown, on the host; None where there is none."""
    problem, ends = form.problem, []
    size = (form.magnitude / form.rescale).reshape(-1, *[1] * len(form.operator.domain))
    for end in (problem.low, problem.high):
        if end is not None:
            gap = to_host(end if problem.start is None else end - problem.start).astype(float)
            if isinstance(form.lift, Diagonal):
                gap = gap / np.where(form.lift.factors > 0, form.lift.factors, 1)
            ends.append(gap / size if gap.any() else gap)
        else:
            ends.append(None)
    return ends[0], ends[1]


def _pull(momentum: float, gain: float, data: Array, fitted: Array, before: Array) -> Array:
    """The residual at the point ahead, times the step."""
    return (data - fitted - momentum * (fitted - before)) * gain


def _moved(
    momentum: float, x: Array, before: Array, low: Array, high: Array, step: Array, index: Any
) -> Array:
    """The point ahead plus `step`, within the bounds."""
    xp, moved = namespace(x), x[index] - before[index]
    moved *= momentum
    moved += x[index]
    moved += step
    moved = moved if low is None else xp.maximum(moved, low[index])
    return moved if high is None else xp.minimum(moved, high[index])


class ProjectedGradient(Iteration):
    """x <- v + step A* (y - A v), clipped to the bounds, where v is x or ahead of it."""

    def __init__(self, form: Standard, step: float, name: str, *, accelerated: bool) -> None:
        self.form, self.data, self.name = form, form.data, name
        self._step, self._accelerated = float(step), accelerated
        self.per_octave = 8 if accelerated else 4
        self._bounds = [
            end if end is None else like(end, self.data) for end in standard_bounds(form)
        ]

    def steps(self, data: Array) -> Iterator[Step]:
        xp, A, rescale = namespace(data), self.form.operator, self.form.rescale
        shape, gain = (data.shape[0], *A.domain), self._step / rescale
        low, high = (
            None if end is None else xp.broadcast_to(tiled(end, shape[0]), shape)
            for end in self._bounds
        )
        x = cast(np.zeros(shape), dtype_of(data), data)
        fitted = xp.zeros_like(data)
        yield (before := Step(x, fitted, 0.0))
        for momentum, clock in momenta(accelerated=self._accelerated):
            # A is linear, so the prediction ahead needs no product of its own.
            pull = entrywise(partial(_pull, momentum, gain), data, fitted, before.fitted)
            moved = A.adjoint_then(pull, partial(_moved, momentum, x, before.x, low, high))
            before, x = Step(x, fitted, clock), moved
            fitted = A.forward(x) if rescale == 1 else A.forward(x) / rescale
            yield Step(x, fitted, clock * self._step)

    def change(self, x: Array) -> Array:
        return self.form.change(x)

    def member(self, index: int) -> Iteration:
        form = self.form.members(slice(index, index + 1))
        return ProjectedGradient(form, self._step, self.name, accelerated=self._accelerated)
