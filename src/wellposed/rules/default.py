"""The default rule."""

from __future__ import annotations

import numpy as np

from ..arrays import Host
from ..path import Path
from .base import Choice, at, minimum


def _gcv(path: Path) -> Host:
    n = path.observations
    usable = path.dof < 0.95 * n
    return np.where(usable, path.residual / np.where(usable, n - path.dof, 1) ** 2, np.inf)


def auto(path: Path) -> Choice:
    """Go on from robust GCV's choice towards GCV's, for as long as the iterates keep settling."""
    gcv = _gcv(path)
    early = minimum(path, gcv * (0.1 + 0.9 * path.squared_dof / path.observations), 4).best
    index = np.arange(len(path.steps))
    after = np.where(index >= np.asarray(early)[:, None], path.movement, np.inf)
    restless = after > 1.5 * np.minimum.accumulate(after, axis=1)
    last = np.where(restless.any(axis=1), restless.argmax(axis=1) - 1, index[-1])
    best = np.maximum(early, np.minimum(last, gcv.argmin(axis=1)))
    kept = np.maximum(path.observations - 2 * path.dof + path.squared_dof, 1e-9)
    noise = np.sqrt(at(path.residual / kept, best))
    return Choice(best, path.clock[:, -1] >= 4 * at(path.clock, best), gcv, noise)
