"""What a stepped path needs from an iteration."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from ...backend import Array, Host, like, namespace
from ...backend.batches import signs, squared_norms
from ...model import Standard


class Step(NamedTuple):
    """One iterate for each member, what it predicts, and the method's time."""

    x: Array
    fitted: Array
    clock: float


class Iteration(ABC):
    """A method bound to one group of data sets. It neither stops, prints nor checks."""

    form: Standard
    data: Array
    name: str
    per_octave: int = 8
    """How many candidates a rule sees each time that k doubles; zero for every step."""
    longest: int = 2**14
    """How many steps a rule may ask for, unless `max_steps` says otherwise."""

    @abstractmethod
    def steps(self, data: Array) -> Iterator[Step]:
        """The iterates from k = 0 on, for whole copies of the batch. It ends if it converges."""

    @abstractmethod
    def member(self, index: int) -> Iteration:
        """The same iteration for one of the data sets."""

    def change(self, x: Array) -> Array:
        """An iterate less the model's start, in the caller's units."""
        return self.form.change(x)

    def predicted(self, step: Step) -> Array:
        """The data's mean at this step."""
        return step.fitted

    def misfit(self, fitted: Array) -> Host:
        """Each member's squared residual, or its like."""
        return squared_norms(self.data - fitted) + self.form.outside

    def reduced(self, whitened: Array) -> Array:
        """A change in the whitened data, as a change in `data`."""
        return self.form.again(whitened).data

    def probes(self, copies: int) -> tuple[Array, Array]:
        """Seeded directions of unit variance for copies of the batch, and the noise along each."""
        shape = self.data.shape[1:]
        drawn = signs((copies, *shape), self.data, seed=2)
        if self.form.colour is not None:
            drawn = drawn * like(self.form.colour, drawn)
        # Members share their probes, so that their order cannot matter.
        drawn = namespace(drawn).repeat(drawn, self.data.shape[0], axis=0)
        return drawn, drawn

    def response(self, fitted: Array, nudged: Array) -> Array:
        """The change in the prediction, in units of the noise."""
        return nudged - fitted

    def freedom(self, x: Host, clock: float) -> Host | None:  # noqa: ARG002
        """Each member's degrees of freedom at the flat iterate `x`, if a formula gives them."""
        return None


def momenta(*, accelerated: bool) -> Iterator[tuple[float, float]]:
    """For each step, Nesterov's momentum or none, and the time that it brings with a unit step."""
    clock, gain = 0.0, 0.0
    for k in itertools.count():
        momentum = max(k - 1, 0) / (k + 2) if accelerated else 0.0
        gain = 1 + momentum * gain
        clock += gain
        yield momentum, clock
