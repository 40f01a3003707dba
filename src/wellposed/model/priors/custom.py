"""The caller's own proximal map or denoiser."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...backend import Host, checks, to_host
from .denoiser import Denoiser


class Custom(Denoiser):
    """Calls `function(x, level)` on each member, in the caller's units, which are `unit`."""

    def __init__(self, function: Callable[[Any, float], Any], unit: float, level: float) -> None:
        super().__init__(level)
        self._function, self._unit = function, unit

    def _one(self, x: Host) -> Host:
        found = to_host(
            checks.finite(self._function(x, self.level * self._unit), "The prior's result")
        )
        if found.shape != x.shape:
            raise ValueError(
                f"The prior was given the shape {x.shape}, and returned {found.shape}."
            )
        return found

    def __call__(self, noisy: Host) -> Host:
        members = (noisy[:, 0] if noisy.shape[1] == 1 else noisy) * self._unit
        found = np.array([self._one(x) for x in members]) / self._unit
        return np.asarray(found, noisy.dtype).reshape(noisy.shape)
