"""The standard form: unit scale, white noise, zero start and no prior. And the way back."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..backend import Array, Host, cached_property, cast, dtype_of, like, namespace, to_host
from ..backend.batches import each, flat, magnitudes, rows, squared_norms
from ..operators import Diagonal, Matrix, Operator, Product, Reshape
from ..operators.base import Density
from ..operators.composition import IdentityLess
from .model import Model
from .priors import Prior
from .priors.smoothness import Smoothness
from .whiteness import roughness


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

    model: Model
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
    floor: float = 0.0
    """The frequency under which a smoothness prior penalises all waves alike."""
    regression: bool = False
    """Whether the unknowns are in no order and share no unit, so that predictions judge them."""
    colour: Host | None = None
    """The noise's relative standard deviations, where a method's own scaling makes them unequal."""

    @classmethod
    def of(cls, model: Model) -> Standard:
        """Bring a model to standard form, short of its basis and its smoothness."""
        A, y, W, start = model.operator, model.data, model.term.whitener, model.start
        if model.prior:
            start = model.clip(like(np.zeros((1, *A.domain)), y) if start is None else start)
        if start is not None:
            model = replace(model, start=start if namespace(y).any(start != 0) else None)
        if model.start is not None:
            y = y - A.forward(model.start)
        if W:
            A, y = Product(W, A), W.forward(y)
        magnitude = magnitudes(y)
        y, n = y / each(magnitude, y), model.term.observations
        return cls(model, A, _rescale(model.operator, y), y, magnitude, n)

    def scaled(self, by_row: Host, by_column: Host) -> Standard:
        """The same problem with A's rows and columns scaled, as a method such as SIRT does."""
        size = np.hypot.reduce(by_row.ravel()) / math.sqrt(self.observations) or 1
        R, C = Diagonal(by_row / size), Diagonal(by_column * size)
        A = Product(R, Product(self.operator, C))
        return replace(self, operator=A, rescale=1, reduce=R, lift=C, colour=R.factors)

    def projected(self, P: Operator) -> Standard:
        """The paper's projected problem. It keeps n, and the energy outside the basis."""
        return replace(self, operator=Product(P, self.operator), reduce=P, projector=P)

    def lifted(self, lift: Operator) -> Standard:
        """The same problem in the unknown u, where x = lift(u)."""
        A = Product(self.operator, lift)
        return replace(self, operator=A, rescale=_rescale(A, self.whitened), lift=lift)

    def smoothed(self, prior: Smoothness) -> Standard:
        """Fit the prior's null space outright, and leave the rest to the iteration (Eldén)."""
        A, y = self.operator, self.whitened
        if not len(prior.null):
            return self.lifted(prior.lift)
        seen = flat(A.forward(cast(prior.null.reshape(-1, *A.domain), dtype_of(y), y)))
        U, s, Vt = np.linalg.svd(to_host(seen).T, full_matrices=False)
        size = self.model.operator.magnitude(y) * np.linalg.norm(prior.null[0])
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
            floor=prior.floor,
        )

    def again(self, whitened: Array) -> Standard:
        """The form of one member, with a batch of other data."""
        return replace(self, whitened=whitened)

    def members(self, which: slice) -> Standard:
        """Some of the data sets."""
        if (which.start, which.stop) == (0, self.whitened.shape[0]):
            return self
        own = {name: rows(getattr(self, name), which) for name in ("whitened", "magnitude")}
        return replace(self, model=self.model.members(which), **own)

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
    def roughness(self) -> Host:
        """The variance of white noise whose second differences are as large as each member's."""
        y, weights = flat(self.whitened), self.model.term.weights
        return roughness(y if weights is None else to_host(y)[:, weights[0].ravel() > 0])

    @cached_property
    def remainder(self) -> Host:
        """Whether the start, or what smoothness leaves free, explains most of each data set."""
        if self.model.restart or (self.model.start is None and not self.free):
            return np.zeros(len(self.magnitude), bool)
        y, W = self.model.data, self.model.term.whitener
        size = magnitudes(y := W.forward(y) if W else y)
        whole = np.sqrt(squared_norms(y / each(size, y))) * size
        return np.asarray(2 * np.sqrt(self.energy) * self.magnitude < whole)

    def stretch(self, ranks: Host) -> Host:
        """||u||^2 over ||x||^2, up to a factor, in the singular directions with these ranks.

        Differences of order m multiply the j-th wave on d axes by about j^(m / d).
        """
        order = getattr(self.smooth, "order", min(self.free, 2))
        axes = max(sum(n > 1 for n in getattr(self.smooth, "shape", ())), 1)
        waves = np.pi * ((ranks + self.free / 2) / self.model.operator.shape[1]) ** (1 / axes)
        return np.asarray(waves ** (2 * order) + self.floor ** (2 * order))

    @cached_property
    def density(self) -> Density | None:
        """The operator's own account of its singular values."""
        return self.operator.density()

    @property
    def noise(self) -> Host | None:
        """Each member's stated noise level, in standard units."""
        level = self.model.term.level
        return None if level is None else level / self.magnitude

    @property
    def unit(self) -> Host:
        """The caller's data, divided by any standard deviations given, over the standard data."""
        return np.asarray(self.magnitude / self.model.term.reference)

    @property
    def gain(self) -> float:
        """The caller's operator, weighted and projected, over the standard one."""
        return (
            1.0 if self.colour is not None else self.rescale / float(self.model.term.reference[0])
        )

    def prior(self, beside: Array) -> Prior | None:
        """The model's prior, on the standard unknown and for arrays like `beside`."""
        unit = (self.magnitude / self.rescale).reshape(-1, *[1] * len(self.operator.domain))
        if isinstance(self.lift, Diagonal):
            unit = unit * np.where(self.lift.factors > 0, self.lift.factors, 1)
        return self.model.prior and self.model.prior.standardised(self.model.start, unit, beside)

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
        return x if self.model.start is None else x + self.model.start
