"""The point within bounds that is nearest to a given one, in the norm of a matrix H."""

import itertools
from collections.abc import Callable

import numpy as np

from ...backend import Host
from ...model import Box
from .base import Step
from .proximal import proximal_steps


def nearest_exactly(H: Host, target: Host, low: Host, high: Host) -> Host:
    """By Júdice and Pires's block pivoting, with single pivots wherever that stalls."""
    H = H + 1e-14 * np.trace(H) / len(H) * np.eye(len(H))
    side = np.sign(target - np.clip(target, low, high))
    fewest, patience = len(H) + 1, 0
    for _ in range(50 * len(H)):
        free = side == 0
        move = np.where(free, 0, np.where(side < 0, low, high) - target)
        move[free] = np.linalg.solve(H[np.ix_(free, free)], -H[free] @ move)
        x, pull = target + move, H @ move
        outside = np.sign(x - np.clip(x, low, high))
        wrong = np.flatnonzero(
            np.where(free, outside != 0, side * pull > 1e-12 * np.abs(pull).max())
        )
        if not wrong.size:
            break
        fewest, patience = (wrong.size, 5) if wrong.size < fewest else (fewest, patience - 1)
        wrong = wrong if patience > 0 else wrong[-1:]
        side[wrong] = np.where(free[wrong], outside[wrong], 0)
    return np.asarray(np.clip(x, low, high))


def nearest_by_steps(H: Callable[[Host], Host], target: Host, low: Host, high: Host) -> Host:
    """By proximal steps on the move from the target, until the last few change little."""
    v = np.random.default_rng(0).standard_normal(target.shape)
    for _ in range(12):
        v = H(v / np.linalg.norm(v))
    step, box = 0.85 / float(np.linalg.norm(v)), Box(low[None] - target, high[None] - target)
    checked = box.proximal(zero := np.zeros((1, len(target))), step)
    steps = proximal_steps(
        Step(checked, H(checked[0])[None], 0),
        step,
        lambda move: H(move[0])[None],
        lambda slope, finish: finish(slope, ...),
        lambda residual: step * residual,
        zero,
        box,
        accelerated=True,
    )
    for lap, (move, _, _) in enumerate(itertools.islice(steps, 16, 5001, 16), 1):
        if np.linalg.norm(move - checked) * lap <= 0.05 * np.linalg.norm(move):
            break
        checked = move
    return np.asarray(np.clip(target + move[0], low, high))
