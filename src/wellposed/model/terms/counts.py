"""Counts, whose variance is their mean."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...backend import Array, Host, checks, is_complex, like, namespace, to_host
from ...operators import Operator
from ..layout import Layout
from .base import DataTerm, per_observation

_REFUSALS = {
    "basis": ": projected counts are not counts.",
    "method": ". Leave method out.",
}


@dataclass(frozen=True, eq=False)
class Poisson:
    """The data are counts, with mean A x + background. Pass it as `noise`.

    Neither the counts nor the operator's entries may be negative, so give a background here
    rather than subtracting it. The answer is never negative.

    Args:
        background: The mean count with no signal: a number, or one for each observation.

    Example:
        The answer holds the signal's total, without the background's.

        >>> example = wp.problems.phillips(100)
        >>> counts = np.random.default_rng(0).poisson(50 * example.clean + 40)
        >>> fit = wp.solve(example.A, counts, noise=wp.Poisson(background=40))
        >>> np.allclose(fit.x.sum(), 50 * example.truth.sum(), rtol=0.1)
        True
    """

    background: Any = 0.0


@dataclass(frozen=True, kw_only=True)
class Counts(DataTerm):
    """Poisson's law, with the mean A x + background."""

    background: Host

    quadratic: ClassVar[bool] = False
    method: ClassVar[str] = "richardson-lucy"
    batched: ClassVar[tuple[str, ...]] = (*DataTerm.batched, "background")

    @classmethod
    def checked(cls, noise: Poisson, white: DataTerm, layout: Layout) -> Counts:
        """Counts at the observations that `white` does not ignore."""
        background = per_observation(noise.background, "background", white, layout)
        if (background < 0).any():
            raise ValueError(f"background has {checks.place(background[0] < 0, 'negative value')}.")
        one, unit = np.ones(1), "root of the mean count"
        return cls(white.shape, one, one, white.weights, unit, background=background)

    def check(self, operator: Operator, data: Array, answers: dict[str, Array]) -> None:
        if is_complex(data) or not operator.non_negative(data):
            raise ValueError(
                'noise="poisson" needs real data and an operator with no negative entries. '
                "If a measured PSF dips below zero, clip it: psf.clip(0)."
            )
        if (negative := to_host(data < 0)).any():
            where = checks.place(negative[0] if len(negative) == 1 else negative, "negative count")
            raise ValueError(
                f"y has {where}. If a background was subtracted, add it back and pass "
                "noise=Poisson(background=...); or leave those values out with ignore."
            )
        for name, x in answers.items():
            if x is not None and (
                to_host(x).min() < 0 or (name == "start" and not to_host(x).any())
            ):
                raise ValueError(
                    f'With noise="poisson", {name} must be positive: counts have no sign.'
                )

    def refusal(self, option: str) -> str:
        return f'does not go with noise="poisson"{_REFUSALS[option]}'

    def mean(self, predicted: Array) -> Array:
        return predicted + like(self.background, predicted)

    def whitened(self, residual: Array, mean: Array) -> Array:
        xp = namespace(mean)
        return super().whitened(residual / xp.sqrt(xp.clip(mean, min=0.5)), mean)

    def deviations(self, data: Array, mean: Array) -> Array:
        """By Anscombe's transform."""
        roots = (data + 3 / 8) ** 0.5 - abs(mean + 3 / 8) ** 0.5
        return super().whitened(2 * roots, mean)

    def possible(self, x: Array) -> Array:
        return (x + abs(x)) / 2
