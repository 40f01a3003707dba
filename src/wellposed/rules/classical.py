"""The classical stopping rules."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .. import checks
from ..arrays import Host
from ..path import Path
from .base import Choice, at, minimum
from .default import auto


def _before_interpolation(path: Path, criterion: Host) -> Choice:
    """The minimum over the iterates that leave a twentieth of the data's freedom unused."""
    usable = path.dof < 0.95 * path.observations
    usable[:, 0] = True
    choice = minimum(path, np.where(usable, criterion, np.inf))
    return choice._replace(settled=choice.settled | ~usable[:, -1])


def _cross_validation(path: Path) -> Host:
    return np.asarray(path.residual / np.maximum(path.observations - path.dof, 1e-9) ** 2)


def gcv(path: Path) -> Choice:
    """Generalised cross-validation (Craven and Wahba): least residual / (n - dof)^2."""
    return _before_interpolation(path, _cross_validation(path))


def robust_gcv(path: Path) -> Choice:
    """GCV with a further charge on freedom (Lukas), which cures most of its late stops."""
    charge = 0.1 + 0.9 * path.squared_dof / path.observations
    return _before_interpolation(path, _cross_validation(path) * charge)


def upre(path: Path) -> Choice:
    """The unbiased estimate of the predictive risk (Mallows): residual + 2 noise^2 dof."""
    return minimum(path, path.residual + 2 * path.noise**2 * path.dof)


def quasi_optimality(path: Path) -> Choice:
    """The iterate that moves least when the clock doubles, short of the limit."""
    # At the limit nothing moves, which would always win.
    moving = path.dof < path.dof[:, -1:] - 0.5 if path.converged else True
    return _before_interpolation(path, np.where(moving, path.movement, np.inf))


def l_curve(path: Path) -> Choice:
    """The corner of log ||x|| against log ||residual|| (Hansen)."""
    if len(path.steps) < 3:
        return Choice(len(path.steps) - 1, settled=False)
    x, y = (0.5 * np.log(curve + 1e-300) for curve in (path.residual, path.norm))
    dx, dy = np.gradient(x, axis=1), np.gradient(y, axis=1)
    turn = dx * np.gradient(dy, axis=1) - dy * np.gradient(dx, axis=1)
    # The floor on the speed keeps a stretch where the iterates stall from passing for a corner.
    choice = _before_interpolation(path, turn / (dx**2 + dy**2 + 0.005**2) ** 1.5)
    steep = np.asarray((dy > -dx).any(axis=1))
    return choice._replace(settled=choice.settled & steep)


def ncp(path: Path) -> Choice:
    """The first iterate whose residual passes for white noise, or else the whitest.

    The test is Kolmogorov and Smirnov's at 5%, on the normalised cumulative periodogram.
    """
    white = path.colouring <= 1.36 / np.sqrt(path.observations / 2)
    whitest, passed = minimum(path, path.colouring), white.any(axis=1)
    best = np.where(passed, white.argmax(axis=1), whitest.best)
    return whitest._replace(best=best, settled=whitest.settled | passed)


@dataclass(frozen=True)
class Discrepancy:
    """The first iterate whose residual is down to the noise (Morozov).

    Where no iterate gets there, it takes the default rule's, and the fit carries a warning.

    Args:
        factor: The root mean square of the residual that is enough, over the noise level.
    """

    factor: float = 1.02
    name: ClassVar[str] = "discrepancy"

    def __post_init__(self) -> None:
        checks.positive(self.factor, "factor")

    def __call__(self, path: Path) -> Choice:
        """Choose a step."""
        excess = path.residual - path.observations * (self.factor * path.noise) ** 2
        reached, first = (excess <= 0).any(axis=1), (excess <= 0).argmax(axis=1)
        if reached.all():
            return Choice(first, criterion=np.abs(excess))
        fallback = np.asarray(auto(path).best)
        hopeless = path.clock[:, -1] >= 64 * at(path.clock, fallback)
        return Choice(np.where(reached, first, fallback), reached | hopeless, np.abs(excess))
