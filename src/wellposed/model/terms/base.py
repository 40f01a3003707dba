"""What a data term is: the law of the data, given what the answer predicts."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from ...backend import Array, Host, Shape, cached_property, checks, to_host
from ...backend.batches import rows
from ...operators import Diagonal, Operator
from ..layout import Layout


@dataclass(frozen=True)
class DataTerm:
    """Independent, weighted observations. Arrays are on the host, as (1 or members, ...).

    Each method is that of Gaussian noise, and another law overrides those in which it differs.
    """

    shape: Shape
    reference: Host
    """The standard deviation that a weight of one stands for; one where there are no weights."""
    level: Host | None = None
    """The stated standard deviation of the weighted data."""
    weights: Host | None = None
    """`reference` over each observation's standard deviation, and zero where it is ignored."""
    relative_to: str = ""
    """What a noise level is a multiple of, in words, unless it is in the data's units."""

    quadratic: ClassVar[bool] = True
    """Whether least squares on the whitened data is the exact likelihood."""
    method: ClassVar[str] = ""
    """The name of the one method that fits it, if it has a method of its own."""
    batched: ClassVar[tuple[str, ...]] = ("reference", "level", "weights")
    """The fields that may have a row for each member."""

    def check(self, operator: Operator, data: Array, answers: dict[str, Array]) -> None:
        """Refuse what this law cannot apply to. `answers` has the start and the lower bound."""

    def refusal(self, option: str) -> str:  # noqa: ARG002
        """What to say after the name of an option that needs a quadratic term."""
        return "does not go with this noise."

    def mean(self, predicted: Array) -> Array:
        """The data's mean, given A x."""
        return predicted

    def whitened(self, residual: Array, mean: Array) -> Array:  # noqa: ARG002
        """The data less their mean, with equal and independent noise."""
        return self.whitener.forward(residual) if self.whitener else residual

    def deviations(self, data: Array, mean: Array) -> Array:
        """How far each observation is from its mean, on a scale where the noise is Gaussian."""
        return self.whitened(data - mean, mean)

    def pull(self, residual: Array) -> Array:
        """The slope of the log likelihood at a residual in standard form. Its own is at most 1."""
        return residual

    def possible(self, x: Array) -> Array:
        """The nearest answer that could give data under this law."""
        return x

    @property
    def shared(self) -> bool:
        """Whether one whitening serves every member."""
        return self.weights is None or len(self.weights) == 1

    @property
    def observations(self) -> int:
        """How many observations of the first member count."""
        return math.prod(self.shape) if self.weights is None else int(np.sum(self.weights[0] > 0))

    def members(self, which: slice) -> Self:
        """Some of the data sets."""
        own = {name: rows(getattr(self, name), which) for name in self.batched}
        return self if all(own[n] is getattr(self, n) for n in own) else replace(self, **own)

    @cached_property
    def whitener(self) -> Operator | None:
        """The map that makes the first member's noise white; None if it is already."""
        return None if self.weights is None else Diagonal(self.weights[0])


def per_observation(value: Any, name: str, white: DataTerm, layout: Layout) -> Host:
    """An array with a real value for each observation that is not ignored."""
    array = to_host(
        checks.numbers(np.ma.filled(value, np.nan) if np.ma.isMA(value) else value, name)
    )
    if array.dtype.kind == "c":
        raise ValueError(f"{name} must be real.")
    array = layout.gather(array.astype(float), layout.data, white.shape, name)
    if white.weights is not None:
        array = np.where(white.weights, array, 1.0)
    checks.finite(array[0] if len(array) == 1 else array, name, "Leave those out with ignore.")
    return np.asarray(array)
