"""What the engine and a fit need from a path, beyond its curves."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

import numpy as np

from ..backend import Array, Host, cached_property
from ..model import Standard, whiteness
from .protocol import Path

if TYPE_CHECKING:
    from .spectral import SpectralPath


class GrowingPath(Path):
    """A path that can be extended, and that gives its iterates. `steps` has one for each member."""

    form: Standard
    name: str
    """The method's name."""
    complete: bool
    """Whether there are no more candidates to come."""
    converged: bool
    """Whether the last candidate is the limit of the iteration."""
    spectral: SpectralPath | None
    """Landweber's path on the same data with no bounds, where the run has one."""
    light = False
    """Whether it needs little memory and few products, so that many can run at once."""
    linear = False
    """Whether an iterate is a linear function of the data."""

    @cached_property
    def members(self) -> int:
        return int(self.form.whitened.shape[0])

    @cached_property
    def observations(self) -> float:
        return self.form.observations

    @cached_property
    def colouring(self) -> Host:
        iterates = (self.iterate(np.full(self.members, k)) for k in self.steps)
        return np.stack([whiteness.colouring(self.form.model.residuals(x)) for x in iterates], 1)

    @property
    def unit(self) -> Host:
        """Each member's data in the caller's units, over the same in the path's."""
        return self.form.unit

    @property
    def gain(self) -> float:
        """The caller's operator over the path's."""
        return self.form.gain

    @property
    def spare(self) -> float:
        """The degrees of freedom of the noise's estimate, where that is a textbook's; else zero."""
        return 0

    @abstractmethod
    def extend(self) -> Self | None:
        """A path with later candidates too; None if it is complete or the budget is spent."""

    @abstractmethod
    def over(self, candidates: Host | None) -> Self:
        """The same method and data with these candidates, or with the method's own."""

    @abstractmethod
    def refined(self, steps: Host, report: Report) -> tuple[Self, bool]:
        """A path that can give these iterates; and false if the budget ran out first."""

    @abstractmethod
    def iterate(self, steps: Host) -> Array:
        """Each member's iterate at its own step, in the caller's units."""

    @abstractmethod
    def clock_at(self, steps: Host) -> Host:
        """Each member's clock at its own step."""

    @abstractmethod
    def at_limit(self, index: Host) -> Host:
        """Whether each member's candidate with this index is the limit of the iteration."""

    @abstractmethod
    def estimate_noise(self) -> Host:
        """Each member's noise level as the data show it, whatever was stated."""

    @abstractmethod
    def response(self, member: int, step: float, changes: Array) -> Array:
        """How one member's iterate changes with each of a batch of changes to its white data."""

    @abstractmethod
    def release(self) -> None:
        """Free the large arrays that can be computed again."""

    def residuals(self, steps: Host) -> Array | None:  # noqa: ARG002
        """Each member's white residual at its own step, if that costs less than a product."""
        return None

    def scatter(self) -> Host:
        """The size of each member's noise, for error bars."""
        return np.asarray(np.broadcast_to(self.noise[:, 0], self.members))

    def white(self, member: int, change: Array) -> Array:
        """A weighted change in one member's data, as `response` takes it."""
        return change / float(self.form.magnitude[member])

    def linearised(self, member: int, steps: Host) -> tuple[SpectralPath, int]:  # noqa: ARG002
        """Landweber's path on the nearest linear problem, and the member's place in it."""
        assert self.spectral
        return self.spectral, member

    def unreached(self, lam: Host, member: int, steps: Host, gain: float) -> Host:
        """The share of the truth that an iterate lacks, at eigenvalues of a path with this gain."""
        return np.exp(-lam * float(self.clock_at(steps)[member] * (gain / self.gain) ** 2))

    def parameter(self, steps: Host) -> Host | None:  # noqa: ARG002
        """A filter's own parameter at each member's step, in the caller's units."""
        return None

    def nodes(self, steps: Host) -> list[Host] | None:  # noqa: ARG002
        """Each member's nodes tau_ik at its own step, in the caller's units."""
        return None


Report = Callable[[GrowingPath], object]
"""Hears of each longer path; a true result ends the run."""


def silent(_: GrowingPath) -> None:
    """Report to no one."""
