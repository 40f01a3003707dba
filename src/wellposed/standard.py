"""The standard form: unit scale, white noise, zero start and no prior. And the way back."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .arrays import Array, Host, each, magnitudes, squared_norms
from .methods import Method
from .operators import Diagonal, Operator, Product
from .operators.base import Density
from .problem import Problem, rows
from .whiteness import noise_ceiling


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
    ceiling: Host
    """An upper bound on each member's noise variance, in standard units."""
    problem: Problem
    density: Density | None
    colour: Host | None = None
    """The noise's relative standard deviations, where a method's own scaling makes them unequal."""
    lift: Operator | None = None
    """The map from the standard unknown to the caller's, apart from scale and start."""

    @classmethod
    def of(cls, problem: Problem, method: Method) -> Standard:
        """Bring a problem to standard form, short of its projection."""
        A, y = problem.operator, problem.data
        if problem.start is not None:
            y = y - A.forward(problem.start)
        unit = magnitudes(y)
        y, colour, lift = y / each(unit, y), None, None
        # A picture's noise is so often correlated that its finest detail bounds nothing.
        ceiling = noise_ceiling(y) if y.ndim == 2 else np.full(len(unit), np.inf)
        if scaling := method.scaling(A, y):
            size = np.hypot.reduce(scaling[0].ravel()) / math.sqrt(A.shape[0]) or 1
            colour, lift = scaling[0] / size, Diagonal(scaling[1] * size)
            A, y = Product(Diagonal(colour), Product(A, lift)), Diagonal(colour).forward(y)
        size = A.magnitude(y)
        # Dividing costs a pass over each product, so it is left out where nothing could overflow.
        rescale = 1.0 if 1e-4 < size < 1e4 else 2.0 ** round(math.log2(size))
        noise = None if problem.noise is None else problem.noise / unit
        return cls(
            A,
            rescale,
            rescale,
            y,
            unit,
            np.zeros(len(unit)),
            A.shape[0],
            noise,
            ceiling,
            problem,
            A.density(),
            colour,
            lift,
        )

    def projected(self, P: Operator) -> Standard:
        """The paper's projected problem. It keeps n, and the energy outside the basis."""
        y = P.forward(self.data)
        outside = squared_norms(self.data - P.adjoint(y))
        return replace(
            self, operator=Product(P, self.operator), data=y, outside=outside, density=None
        )

    @cached_property
    def energy(self) -> Host:
        """Each member's squared norm."""
        return squared_norms(self.data)

    def members(self, which: slice) -> Standard:
        """Some of the data sets."""
        parts = ("data", "unit", "outside", "noise", "ceiling")
        own = {part: rows(getattr(self, part), which) for part in parts}
        return replace(self, problem=self.problem.members(which), **own)

    def answer(self, u: Array) -> Array:
        """The caller's x for a standard u."""
        u = self.lift.forward(u) if self.lift else u
        x = u * each(self.unit / self.rescale, u)
        return x if self.problem.start is None else x + self.problem.start
