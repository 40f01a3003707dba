"""The one score of fits under different priors: their error in predicting new data."""

from typing import NamedTuple

import numpy as np

from ..backend import Host

PRICE = 0.82
"""What a degree of freedom costs along a path, over what an unbiased estimate would charge.

The answer goes on gaining for a while after its prediction has ceased to. Rivals pay in full.
"""

EMPHASIS = 2.0
"""In a picture a direction counts 1 / (lam + EMPHASIS / time), since errors lie in weak ones."""

CHANCE = 2.5
"""The root of the degrees of freedom costs this too, since the least of many scores is lucky."""

HEAD_START = 3.0
"""The linear fit keeps its place unless another saves so many degrees of freedom."""


class Risk(NamedTuple):
    """Scores a squared residual with its degrees of freedom. Less is better."""

    observations: float
    energy: float
    """The data's. It is zero if the noise level is stated, so that no fit overrules that."""
    variance: float
    """Of the noise."""
    colour: float
    """How many times stronger the noise is where fits fade out than it is on average."""

    def _charge(self, dof: Host) -> Host:
        dof = np.maximum(dof, 0)
        return np.asarray(self.colour * (PRICE * dof + CHANCE * np.sqrt(dof)))

    def known(self, residual: Host, dof: Host) -> Host:
        """Stein's estimate, which trusts `variance`."""
        return np.asarray(residual + 2 * self.variance * self._charge(dof))

    def frugal(self, residual: Host, dof: Host) -> Host:
        """Generalised cross-validation, which takes the noise from the residual itself.

        That is the better guide where a fit explains most of the data with little freedom. It is
        infinite elsewhere.
        """
        left = 1 - self._charge(dof) / self.observations
        sound = (dof < self.observations / 3) & (left > 0.2) & (residual < self.energy / 4)
        return np.where(sound, residual / np.maximum(left, 0.2) ** 2, np.inf)

    def scores(self, residual: Host, dof: Host, trusted: Host) -> Host:
        """Of rivals, the first with a head start. The best `trusted` frugal one tells the noise."""
        own, common = np.where(trusted, self.frugal(residual, dof), np.inf), self
        if np.isfinite(own[best := own.argmin()]):
            common = self._replace(variance=own[best] / self.observations)
        scores = common.known(residual, dof / PRICE)
        scores[0] -= 2 * common.variance * self.colour * HEAD_START
        return scores
