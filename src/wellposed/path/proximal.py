"""The path within bounds."""

from dataclasses import dataclass

import numpy as np

from ..backend import Host, cached_property
from ..evidence import tuned
from .protocol import Choice, first_minimum
from .spectral import SpectralPath
from .stepped import SteppedPath


@dataclass(frozen=True, kw_only=True)
class ProximalPath(SteppedPath):
    """A proximal iteration's path. The same problem without its prior tells the noise."""

    spectral: SpectralPath

    @cached_property
    def noise(self) -> Host:
        return self.spectral.noise

    def estimate_noise(self) -> Host:
        return self.spectral.estimate_noise()

    @cached_property
    def advice(self) -> Choice:
        """The least risk, near the step that strikes the same balance as the stop without bounds.

        Marginal likelihood is greatest where clock * variance = ||x||^2 / dof (MacKay), and bounds
        change only the right side. The more directions are fitted, the more the risk can say.
        """
        free = self.spectral.pilot
        tiny = 1e-100
        balance = (self.clock * self.dof.clip(0) + tiny) / (self.norm + tiny)
        wanted = (free.clock * free.dof + tiny) / (free.norm + tiny)
        risk = self.residual + 2 * free.variance[:, None] * self.dof.clip(0) + tiny
        firmness = tuned.BALANCE / np.sqrt(np.maximum(free.dof, 1))[:, None]
        criterion = np.log(risk) + firmness * np.log(balance / wanted[:, None]) ** 2
        return first_minimum(self, criterion, 2, free.clock)
