"""The path within bounds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..backend import Host, cached_property
from .protocol import Choice, minimum
from .spectral import SpectralPath
from .stepped import SteppedPath

_EARLIEST, _SOON, _LATEST = 1.4, 4.0, 28.0
_CHARGE = 4.0


@dataclass(frozen=True, kw_only=True)
class ProximalPath(SteppedPath):
    """A proximal iteration's path. The same problem without its prior tells the noise."""

    spectral: SpectralPath
    free_stop: Callable[[], tuple[Host, Host, Host]]
    """Gives each member's clock, noise variance and degrees of freedom where `spectral` stops."""

    @cached_property
    def noise(self) -> Host:
        return self.spectral.noise

    def estimate_noise(self) -> Host:
        return self.spectral.estimate_noise()

    @cached_property
    def advice(self) -> Choice:
        """Somewhat after the stop without bounds, where a cautious estimate of the risk is least.

        Bounds regularise too, so their best time is later: how much, the residual tells.
        """
        free, variance, dof = self.free_stop()
        free, dof, clock = free[:, None], dof[:, None], self.clock
        # The more directions are fitted, the less of the stop's time is chance.
        latest = free * (_SOON + _LATEST / (1 + dof / 30))
        allowed = (clock >= _EARLIEST * free) & (clock <= latest)
        late = ~allowed.any(axis=1)
        allowed[late, np.minimum(np.sum(clock < free, axis=1), len(self.steps) - 1)[late]] = True
        criterion = np.full(allowed.shape, np.inf)
        for index in np.flatnonzero(allowed.any(axis=0)):
            risk = self.residual[:, index] + _CHARGE * variance * self.freedom(int(index))
            criterion[:, index] = np.where(allowed[:, index], risk, np.inf)
        choice = minimum(self, criterion, 1.9)
        until = np.clip(choice.until, 1.9 * _EARLIEST * free[:, 0], latest[:, 0])
        return choice._replace(settled=clock[0, -1] >= until, until=until)
