"""The path under a prior with a weight."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ..backend import Host, cached_property
from ..evidence.risk import Risk
from ..methods.iterations.splitting import Splitting
from .protocol import Choice, minimum
from .spectral import SpectralPath
from .stepped import SteppedPath


@dataclass(frozen=True)
class TrialPath(SteppedPath):
    """A prior's path on one data set or its patches, which serves to score it and to stop it."""

    iteration: Splitting
    _: KW_ONLY
    risk: Risk
    least: float
    """The clock up to which it runs whatever it sees."""
    floor: float
    """The least variance that its residual may show."""
    spectral = None

    @cached_property
    def noise(self) -> Host:
        return self.estimate_noise()[:, None]

    def estimate_noise(self) -> Host:
        if not self.frugal:
            return np.sqrt([self.risk.variance])
        best = self.advice.best
        spare = self.risk.observations - self.dof[0, best]
        return np.asarray(np.sqrt(self.residual[0, best] / spare))

    @cached_property
    def frugal(self) -> bool:
        """Whether cross-validation has its least value among the steps that it can judge."""
        own = self.risk.frugal(self.residual, self.dof)[0]
        return bool(np.isfinite(own[own.argmin() :][:3]).all())

    @property
    def fits(self) -> bool:
        """Whether it has come near the noise."""
        risk = self.risk
        return bool(self.residual[0, -1] < 2 * risk.variance * risk.colour * risk.observations)

    @cached_property
    def advice(self) -> Choice:
        """The least risk. That can stand still while a strong prior holds back much of the data."""
        risk, dof = self.risk, self.dof[0]
        scores = (risk.frugal if self.frugal else risk.known)(self.residual, self.dof)
        scores[:, self.steps < min(4, self.steps[-1])] = np.inf  # The start is not yet forgotten.
        scores[
            :, (self.residual[0] < self.floor * (risk.observations - dof)) & (self.steps > 4)
        ] = np.inf
        choice = minimum(self, scores, 1.9 * self.iteration.schedule.sweeps**0.5)
        moved = (self.fits or dof[-1] > risk.observations / 3) and dof[-1] > dof[0] + 4
        return choice._replace(settled=choice.settled & moved & (self.clock[0, -1] >= self.least))


@dataclass(frozen=True)
class DenoisedPath(SteppedPath):
    """The path of one data set. Its linear fit tells the noise, and bounds the bias."""

    iteration: Splitting
    _: KW_ONLY
    spectral: SpectralPath
    trial: Callable[[], TrialPath]
    """Gives the finished path that the default's stop comes from."""
    level: Host | None = None
    """The noise level, if the trial knows it better than the linear fit."""

    @cached_property
    def noise(self) -> Host:
        return (self.estimate_noise() if self.form.noise is None else self.form.noise)[:, None]

    def estimate_noise(self) -> Host:
        own = self.level
        return (
            self.spectral.estimate_noise() * self.spectral.unit / self.unit if own is None else own
        )

    @cached_property
    def advice(self) -> Choice:
        trial = self.trial()
        k, seen = (
            trial.steps[trial.advice.best],
            np.minimum(self.steps, len(trial.steps)).astype(int) - 1,
        )
        criterion = np.asarray(trial.advice.criterion)[:, seen]
        known = np.isfinite(criterion) & (self.steps <= trial.steps[-1])
        return Choice(
            int(abs(self.steps - k).argmin()),
            self.steps[-1] >= k,
            np.where(known, criterion, np.nan),
        )

    def clock_at(self, steps: Host) -> Host:
        time, fall = self.iteration.schedule[1:3]
        return np.asarray(time * fall ** (steps - 1) * (steps > 0))

    def unreached(self, lam: Host, member: int, steps: Host, gain: float) -> Host:  # noqa: ARG002
        return np.exp(-lam * float(self.spectral.pilot.clock[member]))
