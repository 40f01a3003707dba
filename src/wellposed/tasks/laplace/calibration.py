"""The few numbers that a relaxation kernel needs, estimated from the signal itself."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import scipy

from ...backend import Host
from ...backend.batches import flat
from ...engine import select, select_between
from ...operators.exponentials import Exponentials, Kernel
from ...operators.kronecker import Kronecker
from . import pulses

_PILOT_SIZE = 40


def phases(signals: Host, kernels: Sequence[Host], levelled: Sequence[bool], times: Host) -> Host:
    """The angle of each signal along the single exponential that matches it best.

    Along an axis that is `levelled` the mean says nothing of the sign, so only the trend counts.
    A real signal has the angle pi only if it is negative beyond doubt.
    """
    templates = []
    for kernel, level in zip(kernels, levelled, strict=True):
        columns = kernel[:, :: math.ceil(kernel.shape[1] / 12)]
        columns = columns - level * columns.mean(axis=0)
        norms = np.linalg.norm(columns, axis=0)
        templates.append(columns / np.maximum(norms, 1e-6 * norms.max() or 1))
    scores = flat(Kronecker(*templates).adjoint(signals))
    best = scores[np.arange(len(scores)), np.abs(scores).argmax(axis=1)]
    if np.iscomplexobj(signals):
        return np.asarray(np.angle(best))
    order = min(2, len(times) - 1)
    rough = np.abs(np.diff(signals[..., np.argsort(times)], order))
    noise = np.median(flat(rough), axis=1) / (0.6745 * math.sqrt(math.comb(2 * order, order)))
    return np.where(best < -4 * noise, np.pi, 0.0)


def _misfit(A: Host, y: Host) -> float:
    """The least squared residual with non-negative amplitudes."""
    R = np.asarray(np.linalg.qr(np.column_stack([A, y]), mode="r"))
    return float(scipy.optimize.nnls(R[:, :-1], R[:, -1], maxiter=100 * A.shape[1])[1] ** 2)


def inversion_factor(times: Host, curve: Host, grid: Host) -> float:
    """The a, between 1 and 2, in 1 - a exp(-t/T).

    Recovery that is over before the first time, or not begun at the last, could pass for any a.
    So of the factors that fit, this is the one that leaves the least recovery unseen.
    """
    if len(times) < 4 or not curve.any():
        return 2.0
    T, y = np.geomspace(grid.min(), grid.max(), _PILOT_SIZE), curve / np.abs(curve).max()
    decays = Exponentials(times, T).entries
    noise = math.sqrt(_misfit(np.column_stack([-decays, np.ones(len(y))]), y) / (len(y) - 3))
    unseen = 40 * max(noise, 1e-6) * (1 - np.ptp(decays, axis=0))

    def cost(factor: float) -> float:
        return _misfit(np.vstack([1 - factor * decays, unseen]), np.append(y, 0))

    return select_between(np.linspace(1, 2, 6), cost, 4e-4)


def response_shift(pulse: Host, curve: Host, weights: Host, grid: Host, kernel: Kernel) -> float:
    """By how many samples the signal lags the response; `grid` is in samples too.

    It is zero unless the data show otherwise beyond doubt.
    """
    n, y = len(curve), weights * curve / (np.abs(weights * curve).max() or 1)
    T = np.geomspace(grid.min(), grid.max(), _PILOT_SIZE)

    def cost(samples: float) -> float:
        moved = pulses.shifted(pulse, samples, n)
        if not moved.any():
            return float(y @ y)
        A = Exponentials(np.arange(n), T, kernel, response=moved).entries
        return _misfit(weights[:, None] * np.column_stack([A, np.ones(n), -np.ones(n)]), y)

    reach, doubt = max(2 * pulses.width(pulse), 4), 1 + 9 / int(np.count_nonzero(weights))
    best = select_between(np.linspace(-1, 1, 9) * reach, cost, 5e-4 * reach)
    return select((0.0, best), lambda shift: cost(shift) * (doubt if shift else 1))[0].candidate
