"""Implicit steps within bounds, for an operator of low numerical rank.

Each step solves x <- argmin ||y - A x||^2 + ||x - x_k||^2 / step exactly, so the steps can grow
geometrically: sixty of them go as far as a billion explicit ones.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...backend import Array, Host, like
from ...model import Box, Standard
from .base import Iteration, Step

_GROWTH = 2**0.5
_LATEST = 1e14


class LowRank(NamedTuple):
    """A real A = U `rows`, where `analyse` applies U' and the rows are orthogonal."""

    values: Host
    """The squared norm of each row, decreasing."""
    rows: Host
    analyse: Callable[[Array], Host]


def _grams(K: Host, free: Host) -> Host:
    """K diag(free) K' for each member."""
    r, m = K.shape
    if len(free) > 8 and r * r * m <= 2**22:
        return np.asarray((free @ (K[:, None] * K).reshape(-1, m).T).reshape(-1, r, r))
    return np.stack([(part := K[:, own]) @ part.T for own in free])


def _newton(K: Host, z: Host, alpha: float, x: Host, low: Host, high: Host, c: Host) -> Host:
    """Solve alpha c + K clip(x + K'c) = z, the dual of one step, in place. Return the step's x."""

    def point(rows: Host, c: Host) -> tuple[Host, Host, Host]:
        u = x[rows] + c @ K
        inside = np.minimum(np.maximum(u, low[rows]), high[rows])
        return inside, np.sign(u - inside), alpha * c + inside @ K.T - z[rows]

    rows = np.arange(len(z))
    answer, side, gradient = point(rows, c)
    for _ in range(60):
        H = _grams(K, side == 0) + alpha * np.eye(len(K))
        move = np.linalg.solve(H, gradient[..., None])[..., 0]
        slope, length = np.vecdot(gradient, move), np.ones((len(rows), 1))
        inside, after, gradient = point(rows, c[rows] - move)
        # The dual is quadratic for as long as no unknown changes side.
        done = (after == side).all(axis=1)
        for _ in range(30):
            over = np.flatnonzero(~done & (np.vecdot(gradient, move) < -0.5 * slope))
            if not over.size:
                break
            length[over] /= 2
            trial = point(rows[over], c[rows[over]] - length[over] * move[over])
            inside[over], after[over], gradient[over] = trial
        c[rows] -= length * move
        answer[rows] = inside
        rows, side, gradient = rows[~done], after[~done], gradient[~done]
        if not rows.size:
            break
    return answer


class Implicit(Iteration):
    """The proximal point method, by semi-smooth Newton steps on the leading singular directions."""

    name = "implicit"
    per_octave = 0

    def __init__(self, form: Standard, reduced: LowRank) -> None:
        self.form, self._reduced = form, reduced
        self.data = reduced.analyse(form.data)
        self._outside = np.maximum(form.energy - np.vecdot(self.data, self.data), 0) + form.outside
        box = form.prior(self.data)
        assert isinstance(box, Box)
        self._box = box

    def _rank(self, clock: float) -> int:
        """How many directions have begun to matter by this time."""
        return max(1, int(np.sum(self._reduced.values * clock > 1e-4)))

    def steps(self, data: Array) -> Iterator[Step]:
        K, lam, members = self._reduced.rows, self._reduced.values, len(data)
        x, dual = np.zeros((members, K.shape[1])), np.zeros_like(data)
        low, high = self._box.ends(*x.shape)
        clock, following = 0.0, 0.5 / lam[0]
        yield Step(x, x @ K.T, clock)
        while clock * lam[0] < _LATEST and clock * lam[-1] < 1e5:
            r = self._rank(following)
            x = _newton(K[:r], data[:, :r], 1 / (following - clock), x, low, high, dual[:, :r])
            clock, following = following, following * _GROWTH
            yield Step(x, x @ K.T, clock)

    def change(self, x: Array) -> Array:
        return self.form.change(like(x.reshape(-1, *self.form.operator.domain), self.form.data))

    def misfit(self, fitted: Array) -> Host:
        return np.asarray(np.sum((self.data - fitted) ** 2, axis=1) + self._outside)

    def reduced(self, whitened: Array) -> Array:
        return self._reduced.analyse(super().reduced(whitened))

    def freedom(self, x: Host, clock: float) -> Host:
        low, high = self._box.ends(*x.shape)
        K = self._reduced.rows[: self._rank(clock / 100)]
        inverse = np.linalg.inv(clock * _grams(K, (low < x) & (x < high)) + np.eye(len(K)))
        return np.asarray(len(K) - np.trace(inverse, axis1=1, axis2=2))

    def member(self, index: int) -> Iteration:
        return Implicit(self.form.members(slice(index, index + 1)), self._reduced)
