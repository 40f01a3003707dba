"""The classical stopping rules."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..backend import Host, checks
from ..path import Choice, Path, at, minimum
from .base import auto

_CHORD = 0.2
"""The length, in natural logarithms, over which the L-curve's direction is read."""


def _interpolates(path: Path) -> Host:
    return np.asarray(path.dof >= 0.95 * path.observations)


def _before_interpolation(path: Path, criterion: Host) -> Choice:
    """The minimum over the iterates that leave a twentieth of the data's freedom unused."""
    usable = ~_interpolates(path)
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
    # Towards the limit nothing moves, which would always win, so only a valley counts.
    trend = np.diff(path.movement, axis=1, append=0)
    rises = (trend > 0) & (path.dof < path.dof[:, -1:] - 0.5)
    valley = np.cumsum(rises[:, ::-1], axis=1)[:, ::-1] > 0
    # Nor does the start count, where a method that does not leap has yet to gather speed.
    leaps = (path.clock[:, 1:2] > 4 * path.clock[:, :1]).any(axis=1, keepdims=True)
    valley &= leaps | (np.cumsum(trend < 0, axis=1) > 0)
    valley |= ~valley.any(axis=1, keepdims=True)
    return _before_interpolation(path, np.where(valley, path.movement, np.inf))


def l_curve(path: Path) -> Choice:
    """The corner of log ||x|| against log ||residual|| (Hansen): its sharpest turn upwards.

    The turn is between two chords, since curvature also peaks wherever the iterates stall.
    """
    curve = (np.log(path.residual + 1e-300) + 1j * np.log(path.norm + 1e-300)) / 2
    moves = np.diff(curve, axis=1, prepend=curve[:, :1])
    arc = np.cumsum(np.abs(moves), axis=1)
    behind, ahead = (
        np.array([np.interp(s + reach, s, z) for s, z in zip(arc, curve, strict=True)]) - curve
        for reach in (-_CHORD, _CHORD)
    )
    turn = np.angle(-ahead * behind.conj()) * np.minimum(np.abs(ahead), np.abs(behind))
    turn[:, 0] = np.inf
    choice = _before_interpolation(path, turn)
    best = np.asarray(choice.best)
    # The upright arm must have been seen, a chord or more past the corner.
    upright = (moves.imag > -moves.real) & (arc > at(arc, best)[:, None] + _CHORD)
    found = (at(turn, best) < 0) & upright.any(axis=1)
    return choice._replace(settled=choice.settled & (found | _interpolates(path)[:, -1]))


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

    Example:
        >>> example = wp.problems.phillips(100)
        >>> fit = wp.solve(example.A, example.y, stop=wp.Discrepancy(1.1), noise=example.noise)
        >>> bool(fit.misfit <= 1.1 * example.noise)
        True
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
