"""The default stop where bounds or counts make the iteration nonlinear."""

from __future__ import annotations

import numpy as np

from ..path.stepped import SteppedPath
from .base import Choice, minimum

_EARLIEST, _SOON, _LATEST = 1.4, 4.0, 28.0
_CHARGE = 4.0


def within_bounds(path: SteppedPath) -> Choice:
    """Somewhat after the stop without bounds, where a cautious estimate of the risk is least.

    Bounds regularise too, so their best time is later: how much, the residual tells.
    """
    assert path.guide is not None
    guide, variance, dof = path.guide.stop()
    guide, dof, clock = guide[:, None], dof[:, None], path.clock
    # The more directions are fitted, the less of the stop's time is chance.
    latest = guide * (_SOON + _LATEST / (1 + dof / 30))
    allowed = (clock >= _EARLIEST * guide) & (clock <= latest)
    late = ~allowed.any(axis=1)
    allowed[late, np.minimum(np.sum(clock < guide, axis=1), len(path.steps) - 1)[late]] = True
    criterion = np.full(allowed.shape, np.inf)
    for index in np.flatnonzero(allowed.any(axis=0)):
        risk = path.residual[:, index] + _CHARGE * variance * path.freedom(int(index))
        criterion[:, index] = np.where(allowed[:, index], risk, np.inf)
    choice = minimum(path, criterion, 1.9)
    until = np.clip(choice.until, 1.9 * _EARLIEST * guide[:, 0], latest[:, 0])
    return choice._replace(settled=clock[0, -1] >= until, until=until)


def for_counts(path: SteppedPath) -> Choice:
    """The least unbiased estimate of the squared error in the counts' mean."""
    # Near interpolation the risk is flat, and only the error grows: so freedom costs more there.
    charge = 2 + 0.5 * np.minimum(path.dof / path.observations, 1) ** 3
    return minimum(path, path.residual + charge * path.dispersion() * path.dof, lookahead=2.5)
