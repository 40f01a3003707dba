"""The default stop where bounds or counts make the iteration nonlinear."""

from __future__ import annotations

import numpy as np

from ..path.stepped import SteppedPath
from .base import Choice, minimum

_EARLIEST, _LATEST = 1.4, 32.0
_CHARGE = 4.0


def within_bounds(path: SteppedPath) -> Choice:
    """Somewhat after the stop without bounds, where a cautious estimate of the risk is least.

    Bounds regularise too, so their best time is later: how much, the residual tells.
    """
    assert path.guide is not None
    guide, clock = path.guide.clock()[:, None], path.clock
    allowed = (clock >= _EARLIEST * guide) & (clock <= _LATEST * guide)
    late = ~allowed.any(axis=1)
    allowed[late, np.minimum(np.sum(clock < guide, axis=1), len(path.steps) - 1)[late]] = True
    criterion = np.full(allowed.shape, np.inf)
    for index in np.flatnonzero(allowed.any(axis=0)):
        risk = path.residual[:, index] + _CHARGE * path.noise[:, 0] ** 2 * path.freedom(int(index))
        criterion[:, index] = np.where(allowed[:, index], risk, np.inf)
    choice = minimum(path, criterion, 1.9)
    until = np.clip(choice.until, 1.9 * _EARLIEST * guide[:, 0], _LATEST * guide[:, 0])
    return choice._replace(settled=clock[0, -1] >= until, until=until)


def for_counts(path: SteppedPath) -> Choice:
    """The least unbiased estimate of the squared error in the counts' mean."""
    # Near interpolation the risk is flat, and only the error grows: so freedom costs more there.
    charge = 2 + 0.5 * np.minimum(path.dof / path.observations, 1) ** 3
    return minimum(path, path.residual + charge * path.dispersion() * path.dof, lookahead=2.5)
