"""What a stopping rule may read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from .. import whiteness
from ..arrays import Array, Host
from ..lazy import cached_property
from ..standard import Standard


class Path(ABC):
    """Curves over the candidate steps of one method, for a batch of data sets.

    Each curve has the shape (members, candidates), or (1, candidates) where the members share it,
    and is computed when it is first read. Curves are in standard units, in which the data and the
    operator are of order one and the noise is white, so only compare them with each other.
    R_k is the map from the data to the k-th iterate, or its derivative.
    """

    form: Standard

    @property
    @abstractmethod
    def steps(self) -> Host:
        """The candidates k, increasing."""

    @property
    @abstractmethod
    def clock(self) -> Host:
        """The method's time Q_k(0), which doubles where Landweber's k would."""

    @property
    def members(self) -> int:
        """How many data sets there are."""
        return int(self.form.whitened.shape[0])

    @property
    def observations(self) -> float:
        """n: the number of observations, less those ignored or spent on a prior's null space."""
        return self.form.observations

    @property
    @abstractmethod
    def name(self) -> str:
        """The method's name."""

    @property
    def light(self) -> bool:
        """Whether it needs little memory and few products, so that many can run at once."""
        return False

    @property
    def linear(self) -> bool:
        """Whether an iterate is a linear function of the data."""
        return False

    @property
    @abstractmethod
    def complete(self) -> bool:
        """Whether there are no more candidates to come."""

    @property
    @abstractmethod
    def converged(self) -> bool:
        """Whether the last candidate is the limit of the iteration."""

    @property
    @abstractmethod
    def noise(self) -> Host:
        """Each member's noise level, stated or else estimated: (members, 1)."""

    @property
    @abstractmethod
    def unit(self) -> Host:
        """Each member's data in the caller's units, over the same in the path's."""

    @property
    @abstractmethod
    def gain(self) -> float:
        """The caller's operator over the path's."""

    @property
    @abstractmethod
    def residual(self) -> Host:
        """||y - A x_k||^2."""

    @property
    @abstractmethod
    def norm(self) -> Host:
        """||x_k - x_0||^2."""

    @property
    @abstractmethod
    def movement(self) -> Host:
        """||R_k (y - A x_k)||^2, the paper's measure of fit; for Landweber, ||x_2k - x_k||^2."""

    @property
    @abstractmethod
    def dof(self) -> Host:
        """The degrees of freedom, trace(A R_k)."""

    @property
    @abstractmethod
    def squared_dof(self) -> Host:
        """||A R_k||^2 in the Frobenius norm."""

    @property
    @abstractmethod
    def variance(self) -> Host:
        """T_k = trace(R_k* R_k): the iterate's total variance under unit noise."""

    @property
    @abstractmethod
    def peak_variance(self) -> Host:
        """S_k = ||R_k||^2: its variance in the worst direction."""

    @cached_property
    def colouring(self) -> Host:
        """How far each residual's cumulative periodogram is from that of white noise."""
        each_step = (np.full(self.members, k) for k in self.steps)
        return np.stack([whiteness.colouring(self.residuals(k)) for k in each_step], axis=1)

    def residuals(self, steps: Host) -> Array:
        """Y - A x for each member at its own step, with the noise made white."""
        return self.form.problem.residuals(self.iterate(steps))

    @abstractmethod
    def at_limit(self, index: Host) -> Host:
        """Whether each member's candidate with this index is the limit of the iteration."""

    @abstractmethod
    def response(self, member: int, step: float, changes: Array) -> Array:
        """How one member's iterate changes with each of a batch of changes to its white data."""

    @abstractmethod
    def estimate_noise(self) -> Host:
        """Each member's noise level as the data show it, whatever was stated."""

    @abstractmethod
    def distance(self, index: int) -> Host:
        """||x_k - x_i||^2 from the candidate with this index to every candidate."""

    @abstractmethod
    def extend(self) -> Path | None:
        """A path with later candidates too; None if it is complete or the budget is spent."""

    @abstractmethod
    def over(self, candidates: Host | None) -> Path:
        """The same method and data with these candidates, or with the method's own."""

    @abstractmethod
    def refined(self, steps: Host, report: Callable[[Path], object]) -> tuple[Path, bool]:
        """A path that can give each member's iterate at its own step.

        The flag is false if the budget ran out first. `report` hears of any further work.
        """

    @abstractmethod
    def iterate(self, steps: Host) -> Array:
        """Each member's iterate at its own step, in the caller's units."""

    def parameter(self, steps: Host) -> Host | None:  # noqa: ARG002
        """A filter's own parameter at each member's step, in the caller's units."""
        return None

    def nodes(self, steps: Host) -> list[Host] | None:  # noqa: ARG002
        """Each member's nodes tau_ik at its own step, in the caller's units."""
        return None

    @abstractmethod
    def time(self, steps: Host) -> Host:
        """Each member's clock at its own step, in the caller's units."""

    @abstractmethod
    def release(self) -> None:
        """Free the large arrays that can be computed again."""
