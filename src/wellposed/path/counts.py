"""The path on counts."""

from dataclasses import dataclass, replace

import numpy as np

from ..backend import Array, Host, cached_property, like, namespace, to_host
from ..methods import Landweber
from ..methods.iterations.base import Step
from ..methods.iterations.counts import RichardsonLucyIteration
from ..model import Standard
from ..model.terms import DataTerm
from ..operators import Diagonal
from .protocol import LOOKAHEAD, Choice, minimum
from .spectral import SpectralPath, filtered
from .stepped import SteppedPath


@dataclass(frozen=True)
class CountsPath(SteppedPath):
    """Richardson-Lucy's path, which is in the caller's units."""

    iteration: RichardsonLucyIteration
    spectral = None

    @property
    def unit(self) -> Host:
        return np.ones(self.members)

    @property
    def gain(self) -> float:
        return 1.0

    @cached_property
    def noise(self) -> Host:
        return np.ones((self.members, 1))

    @cached_property
    def _pearson(self) -> tuple[Host, Host]:
        """The counts' variance over their mean, by the last step's residual, and its spread."""
        mean = self.iteration.predicted(Step(self.run.reached(int(self.steps[-1])), None, 0))
        total, terms = self.iteration.pearson(mean)
        kept = terms - 2 * self.dof[:, -1] + np.minimum(self.squared_dof, self.dof)[:, -1]
        enough = kept > np.maximum(terms / 4, 8)
        kept = np.maximum(kept, 1)
        return np.where(enough, total / kept, 1), np.sqrt(2 / kept)

    def estimate_noise(self) -> Host:
        return np.sqrt(self._pearson[0])

    def scatter(self) -> Host:
        """One, unless the counts plainly vary more or less than their mean."""
        ratio, spread = self._pearson
        return np.sqrt(np.where(np.abs(np.log(ratio + 1e-300)) > 0.2 + 3 * spread, ratio, 1))

    @cached_property
    def advice(self) -> Choice:
        """The least unbiased estimate of the error in the counts' mean, with a margin for chance.

        That estimate wanders by about the root of the degrees of freedom as the clock runs on.
        """
        stretches = np.diff(np.log(self.clock), prepend=np.log(self.clock[:, :1]))
        chance = np.cumsum(np.sqrt(self.dof.clip(0)) * stretches, axis=1)
        charge = self.scatter()[:, None] ** 2 * (2 * self.dof + chance)
        return minimum(self, self.residual + charge, LOOKAHEAD)

    def white(self, member: int, change: Array) -> Array:
        xp, y = namespace(change), self.form.model.data[member : member + 1, ...]
        return change / xp.sqrt(xp.clip(y, min=1e-9)) * xp.sign(y)

    def linearised(self, member: int, steps: Host) -> tuple[SpectralPath, int]:
        """Near its answer, Richardson-Lucy is Landweber with weights from the brightness."""
        own = slice(member, member + 1)
        # An early iterate: weights from the answer itself would hide its detail in one direction.
        model, x = self.form.model.members(own), self.iterate(np.ceil(steps / 8))[own, ...]
        mean, seen = to_host(model.fitted(x)).astype(float), model.term.weights
        weights = np.maximum(mean, 0.1) ** -0.5 * (1 if seen is None else seen)
        term = DataTerm(model.term.shape, np.ones(1), self.scatter()[own], weights)
        data = model.data - model.term.mean(0 * model.data)
        plain = replace(model, data=data, term=term, start=None, prior=None)
        exposure = to_host(model.operator.adjoint(like(1.0 * (weights > 0), x)))[0]
        spread = np.sqrt(to_host(x)[0] / np.maximum(exposure, 1e-2 * exposure.max() or 1))
        return next(filtered(Standard.of(plain).lifted(Diagonal(spread)), Landweber())), 0
