"""The answer is zero but in a few places."""

import numpy as np

from ...backend import Host
from .denoiser import Denoiser

_LARGE = 100.0
"""An entry of so many levels pays half the toll of one at zero."""


class Sparse(Denoiser):
    """Soft thresholding that spares what is already large: the penalty log(1 + |x| / c)."""

    strengths = 0.5, 0.5
    doubt = 1.6, 0.0  # A comb of spikes predicts as well as the broad peak that it stands for.

    def survey(self, last: Host, step: int) -> None:
        self._toll = self.level / (1 + abs(last) * (step > 0) / (_LARGE * self.level))

    def __call__(self, noisy: Host) -> Host:
        return np.asarray(noisy - noisy.clip(-self._toll, self._toll))


def forms(_: int) -> tuple[type[Denoiser], ...]:
    """It has one."""
    return (Sparse,)
