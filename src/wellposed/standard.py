"""The standard form: unit scale, white noise, zero start and no prior. And the way back."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .arrays import (
    Array,
    Host,
    cast,
    dtype_of,
    each,
    flat,
    magnitudes,
    rows,
    squared_norms,
    to_host,
)
from .lazy import cached_property
from .methods import Method
from .operators import Diagonal, Matrix, Operator, Product, Reshape
from .operators.base import Density
from .operators.composition import IdentityLess
from .problem import Problem
from .smoothness import Prior
from .whiteness import noise_ceilings


def _after(left: Operator | None, right: Operator | None) -> Operator | None:
    return Product(left, right) if left and right else left or right


def _rescale(A: Operator, beside: Array) -> float:
    # Dividing costs a pass over each product, so it is left out where nothing could overflow.
    size = A.magnitude(beside)
    return 1.0 if 1e-4 < size < 1e4 else 2.0 ** round(math.log2(size))


@dataclass(frozen=True)
class Standard:
    """data = (operator / rescale) u + white noise, for a batch that shares a whitening.

    x = start + magnitude * (lift(u) / rescale + direct(whitened)), and data = reduce(whitened).
    """

    problem: Problem
    operator: Operator
    rescale: float
    whitened: Array
    """The weighted data, less what the start explains, over `magnitude`."""
    magnitude: Host
    observations: float
    reduce: Operator | None = None
    lift: Operator | None = None
    direct: Operator | None = None
    projector: Operator | None = None
    smooth: Any = None
    """The smoothness prior that `lift` stands for."""
    free: int = 0
    """The directions that a prior leaves unpenalised; `observations` does not count them."""
    steep: bool = False
    """Whether a prior sets the leading eigenvalues far apart."""
    colour: Host | None = None
    """The noise's relative standard deviations, where a method's own scaling makes them unequal."""

    @classmethod
    def of(cls, problem: Problem, method: Method) -> Standard:
        """Bring a problem to standard form, short of its basis and its prior."""
        A, y, W = problem.operator, problem.data, problem.noise.whitener
        if problem.start is not None:
            y = y - A.forward(problem.start)
        if W:
            A, y = Product(W, A), W.forward(y)
        magnitude = magnitudes(y)
        y, n = y / each(magnitude, y), problem.noise.observations
        scaling = method.scaling(A, y)
        if scaling is None:
            return cls(problem, A, _rescale(problem.operator, y), y, magnitude, n)
        size = np.hypot.reduce(scaling[0].ravel()) / math.sqrt(n) or 1
        R, C = Diagonal(scaling[0] / size), Diagonal(scaling[1] * size)
        return cls(problem, Product(R, Product(A, C)), 1, y, magnitude, n, R, C, colour=R.factors)

    def projected(self, P: Operator) -> Standard:
        """The paper's projected problem. It keeps n, and the energy outside the basis."""
        return replace(self, operator=Product(P, self.operator), reduce=P, projector=P)

    def lifted(self, lift: Operator) -> Standard:
        """The same problem in the unknown u, where x = lift(u)."""
        A = Product(self.operator, lift)
        return replace(self, operator=A, rescale=_rescale(A, self.whitened), lift=lift)

    def smoothed(self, prior: Prior) -> Standard:
        """Fit the prior's null space outright, and leave the rest to the iteration (Eldén)."""
        A, y = self.operator, self.whitened
        if not len(prior.null):
            return self.lifted(prior.lift)
        seen = flat(A.forward(cast(prior.null.reshape(-1, *A.domain), dtype_of(y), y)))
        U, s, Vt = np.linalg.svd(to_host(seen).T, full_matrices=False)
        size = self.problem.operator.magnitude(y) * np.linalg.norm(prior.null[0])
        rank = int(np.sum(s > 100 * np.finfo(s.dtype).eps * max(s[0], 1e-2 * size)))
        if not rank:
            return self.lifted(prior.lift)

        if rank >= self.observations:
            raise ValueError(
                f"smooth leaves {rank} directions free, which uses up all "
                f"{self.observations:.0f} observations. Lower its order."
            )

        def shaped(columns: Host, shape: tuple[int, ...]) -> Operator:
            return Product(Reshape((len(columns),), shape), Matrix(columns))

        along = Product(Matrix(U[:, :rank].conj().T), Reshape(A.codomain, (len(U),)))
        fit = Product(shaped(prior.null.T @ (Vt[:rank].conj().T / s[:rank]), A.domain), along)
        rest = IdentityLess(Product(shaped(U[:, :rank], A.codomain), along))
        reduced = Product(rest, Product(A, prior.lift))
        return replace(
            self,
            operator=reduced,
            rescale=_rescale(reduced, y),
            observations=self.observations - rank,
            reduce=_after(rest, self.reduce),
            lift=Product(IdentityLess(Product(fit, A)), prior.lift),
            direct=_after(fit, self.reduce),
            free=rank,
            steep=not prior.floor,
        )

    def again(self, whitened: Array) -> Standard:
        """The form of one member, with a batch of other data."""
        return replace(self, whitened=whitened)

    def members(self, which: slice) -> Standard:
        """Some of the data sets."""
        if (which.start, which.stop) == (0, self.whitened.shape[0]):
            return self
        own = {name: rows(getattr(self, name), which) for name in ("whitened", "magnitude")}
        return replace(self, problem=self.problem.members(which), **own)

    @cached_property
    def data(self) -> Array:
        """The data that the iteration sees."""
        return self.reduce.forward(self.whitened) if self.reduce else self.whitened

    @cached_property
    def energy(self) -> Host:
        """Each member's squared norm."""
        return squared_norms(self.data)

    @cached_property
    def outside(self) -> Host:
        """Each member's energy outside the basis."""
        y, P = self.whitened, self.projector
        return squared_norms(y - P.adjoint(P.forward(y))) if P else np.zeros(y.shape[0])

    @cached_property
    def _ceilings(self) -> Host:
        y, weights = flat(self.whitened), self.problem.noise.weights
        return noise_ceilings(y if weights is None else to_host(y)[:, weights[0].ravel() > 0])

    @property
    def roughness(self) -> Host:
        """The variance of white noise whose second differences are as large as each member's."""
        return np.asarray(self._ceilings[0])

    @property
    def ceiling(self) -> Host:
        """An upper bound on each member's noise variance."""
        # A picture's noise is so often correlated that its finest detail bounds nothing.
        y = self.whitened
        return np.full(y.shape[0], np.inf) if y.ndim > 2 else self._ceilings.min(axis=0)

    @cached_property
    def density(self) -> Density | None:
        """The operator's own account of its singular values."""
        return self.operator.density()

    @property
    def noise(self) -> Host | None:
        """Each member's stated noise level, in standard units."""
        level = self.problem.noise.level
        return None if level is None else level / self.magnitude

    @property
    def unit(self) -> Host:
        """The caller's data, divided by any standard deviations given, over the standard data."""
        return np.asarray(self.magnitude / self.problem.noise.reference)

    @property
    def gain(self) -> float:
        """The caller's operator, weighted and projected, over the standard one."""
        return (
            1.0
            if self.colour is not None
            else self.rescale / float(self.problem.noise.reference[0])
        )

    def change(self, u: Array, *, direct: bool = True) -> Array:
        """X - start for a standard u; without `direct`, only the part that the iteration finds."""
        x = self.lift.forward(u) if self.lift else u
        x = x * each(self.magnitude / self.rescale, x)
        if direct and self.direct:
            x = x + self.direct.forward(self.whitened) * each(self.magnitude, x)
        return x

    def answer(self, u: Array) -> Array:
        """The caller's x for a standard u."""
        x = self.change(u)
        return x if self.problem.start is None else x + self.problem.start
