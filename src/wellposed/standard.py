"""The standard form: unit scale, white noise, zero start and no prior. And the way back."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .arrays import Array, Host, each, magnitudes, squared_norms
from .operators import Operator, Product
from .problem import Problem, rows


@dataclass(frozen=True)
class Standard:
    """data = (operator / rescale) u + white noise, for a batch."""

    operator: Operator
    rescale: float
    gain: float
    """The caller's operator, weighted and projected, over the standard one."""
    data: Array
    unit: Host
    """Each member's data, over the standard data."""
    outside: Host
    """Each member's energy outside the basis."""
    observations: float
    noise: Host | None
    """Each member's stated noise level, in standard units."""
    start: Array
    density: tuple[Host, Host] | None
    colour: Host | None = None
    """The noise's relative standard deviations, where a method's own scaling makes them unequal."""

    @classmethod
    def of(cls, problem: Problem) -> Standard:
        """Bring a problem to standard form."""
        A, y = problem.operator, problem.data
        if problem.start is not None:
            y = y - A.forward(problem.start)
        unit = magnitudes(y)
        y, outside = y / each(unit, y), np.zeros(len(unit))
        n = A.shape[0]
        if P := problem.projector:
            A, whole, y = Product(P, A), y, P.forward(y)
            outside = squared_norms(whole - P.adjoint(y))
        size = problem.operator.magnitude(y)
        # Dividing costs a pass over each product, so it is left out where nothing could overflow.
        rescale = 1.0 if 1e-4 < size < 1e4 else 2.0 ** round(math.log2(size))
        noise = None if problem.noise is None else problem.noise / unit
        return cls(A, rescale, rescale, y, unit, outside, n, noise, problem.start, A.density())

    @cached_property
    def energy(self) -> Host:
        """Each member's squared norm."""
        return squared_norms(self.data)

    def members(self, which: slice) -> Standard:
        """Some of the data sets."""
        parts = ("data", "unit", "outside", "noise", "start")
        return replace(self, **{part: rows(getattr(self, part), which) for part in parts})

    def answer(self, u: Array) -> Array:
        """The caller's x for a standard u."""
        x = u * each(self.unit / self.rescale, u)
        return x if self.start is None else x + self.start
