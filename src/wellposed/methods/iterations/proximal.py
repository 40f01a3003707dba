"""The one proximal iteration: a gradient step and then the prior, with momentum (FISTA) or not."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ...backend import Array, cast, dtype_of, namespace
from ...backend.threads import entrywise
from ...model import Prior, Standard
from ...operators.base import Finish
from .base import Iteration, Step, momenta


def _moved(momentum: float, x: Array, before: Array, change: Array, index: Any) -> Array:
    """The point ahead of x, plus `change`."""
    moved = x[index] - before[index]
    moved *= momentum
    moved += x[index]
    moved += change
    return moved


def proximal_steps(
    now: Step,
    step: float,
    forward: Callable[[Array], Array],
    backward: Callable[[Array, Finish], Array],
    pull: Callable[[Array], Array],
    data: Array,
    prior: Prior | None,
    *,
    accelerated: bool,
) -> Iterator[Step]:
    """From `now` on: x <- prox(v + backward(pull(data - forward(v)))), with v at or ahead of x.

    `pull` holds the factor `step`, and `backward` is the adjoint, with a `Finish`.
    """

    def pulled(momentum: float, data: Array, fitted: Array, before: Array) -> Array:
        # `forward` is linear, so the prediction ahead needs no product of its own.
        return pull(data - fitted - momentum * (fitted - before))

    yield (before := now)
    for momentum, clock in momenta(accelerated=accelerated):
        slope = entrywise(partial(pulled, momentum), data, now.fitted, before.fitted)
        x = backward(slope, partial(_moved, momentum, now.x, before.x))
        x = prior.proximal(x, step) if prior else x
        before, now = now, Step(x, forward(x), clock * step)
        yield now


class ProximalGradient(Iteration):
    """`proximal_steps` on a standard form, under its model's data term and prior."""

    def __init__(self, form: Standard, step: float, name: str, *, accelerated: bool) -> None:
        self.form, self.data, self.name = form, form.data, name
        self._step, self._accelerated = float(step), accelerated
        self.per_octave = 8 if accelerated else 4
        self._prior = form.prior(self.data)

    def steps(self, data: Array) -> Iterator[Step]:
        A, rescale, term = self.form.operator, self.form.rescale, self.form.model.term
        zero = cast(np.zeros((data.shape[0], *A.domain)), dtype_of(data), data)
        return proximal_steps(
            Step(zero, namespace(data).zeros_like(data), 0.0),
            self._step,
            A.forward if rescale == 1 else lambda x: A.forward(x) / rescale,
            A.adjoint_then,
            lambda residual: term.pull(residual) * (self._step / rescale),
            data,
            self._prior,
            accelerated=self._accelerated,
        )

    def member(self, index: int) -> Iteration:
        form = self.form.members(slice(index, index + 1))
        return ProximalGradient(form, self._step, self.name, accelerated=self._accelerated)
