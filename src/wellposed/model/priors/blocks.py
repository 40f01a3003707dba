"""Kernels on small blocks of an answer.

In a flat array, a block is a run of four entries at its place plus each of `runs`.
"""

import numpy as np

from ...backend import Host
from ...backend.compiler import compiled

WINDOW = 16
"""The side of the square in which a block's likes are sought."""

_TOGETHER = 2**13
u = np.uint64  # An unsigned index needs no test for its sign, so runs of four become one vector.


@compiled
def _insert(gaps: Host, places: Host, gap: float, place: int) -> None:
    """Put a block in its rank after the first, and so drop the last."""
    rank = len(gaps) - 1
    while rank > 1 and gaps[rank - 1] > gap:
        gaps[rank], places[rank], rank = gaps[rank - 1], places[rank - 1], rank - 1
    gaps[rank], places[rank] = gap, place


@compiled
def likes(picture: Host, rows: Host, columns: Host, side: int, count: int) -> Host:
    """For the block at each row and column, the places of itself and those nearby most like it.

    Its side is a multiple of four. The window is copied, so that one long loop compares it all.
    """
    (height, width), pitch = picture.shape, WINDOW + side
    found, least = np.empty((len(rows) * len(columns), count), np.int64), np.empty(count)
    near, gaps = np.zeros(pitch * pitch, picture.dtype), np.empty(WINDOW * pitch, picture.dtype)
    for n, own in enumerate(found):
        i, j = rows[n // len(columns)], columns[n % len(columns)]
        top = min(max(i - WINDOW // 2, 0), height - pitch + 1)
        left = min(max(j - WINDOW // 2, 0), width - pitch + 1)
        for r in range(pitch - 1):
            source, target = picture[top + r, left:], near[r * pitch :]
            for c in range(pitch - 1):
                target[c] = source[c]
        gaps[:], least[:], own[:] = 0, np.inf, i * width + j
        for r in range(side):
            for c in range(0, side, 4):
                x, (s, t, u, v) = near[r * pitch + c :], picture[i + r, j + c : j + c + 4]
                for e in range(len(gaps)):
                    s_, t_, u_, v_ = x[e] - s, x[e + 1] - t, x[e + 2] - u, x[e + 3] - v
                    gaps[e] += s_ * s_ + t_ * t_ + u_ * u_ + v_ * v_
        for r in range(WINDOW):
            for c in range(WINDOW):
                gap, place = gaps[r * pitch + c], (top + r) * width + left + c
                if gap < least[count - 1] and place != own[0]:
                    _insert(least, own, gap, place)
    return found


@compiled
def _waves(x: Host, groups: Host, runs: Host, within: Host, across: Host) -> Host:
    """The transform within each block and across each group: (members of a group, the rest)."""
    blocks, j = np.empty(groups.size * len(within), x.dtype), u(0)
    for k in range(len(across)):
        for g in range(len(groups)):
            for run in runs:
                i = u(groups[g, k] + run)
                a, b, c, d = x[i], x[i + u(1)], x[i + u(2)], x[i + u(3)]
                blocks[j], blocks[j + u(1)], blocks[j + u(2)], blocks[j + u(3)] = a, b, c, d
                j += u(4)
    waves = (blocks.reshape(groups.size, -1) @ within).reshape(len(across), -1)
    return across @ waves if len(across) > 1 else waves


@compiled
def _add(total: Host, i: np.uint64, a: float, b: float, c: float, d: float) -> None:
    a, b, c, d = a + total[i], b + total[i + u(1)], c + total[i + u(2)], d + total[i + u(3)]
    total[i], total[i + u(1)], total[i + u(2)], total[i + u(3)] = a, b, c, d


@compiled
def shrink(
    noisy: Host, last: Host, everything: Host, runs: Host, within: Host, across: Host,
    level: float, total: Host, weight: Host,
) -> None:  # fmt: skip
    """Filter groups of blocks, and add the results to a weighted sum."""
    real, size, forth = noisy.dtype.type, len(within), within.T.copy()
    variance, some = real(level * level), max(_TOGETHER // (size * len(across)), 1)
    for first in range(0, len(everything), some):
        groups = everything[first : first + some]
        waves, known = (
            _waves(noisy, groups, runs, forth, across),
            _waves(last, groups, runs, forth, across),
        )
        means, passed = waves[0, ::size].copy(), np.zeros(waves.shape[1], noisy.dtype)
        for k in range(len(across)):
            own, guide = waves[k], known[k]
            for e in range(len(own)):
                gain = guide[e] * guide[e] / (guide[e] * guide[e] + variance)
                own[e] *= gain
                passed[e] += gain * gain
        waves[0, ::size], passed[::size] = means, 1  # So the flux is kept.
        waves = across.T @ waves if len(across) > 1 else waves
        x, j = (waves.reshape(-1, size) @ within).ravel(), u(0)
        # A group that passes little noise is trusted the more.
        trust = real(1) / (passed.reshape(-1, size) @ np.ones(size, noisy.dtype))
        for k in range(len(across)):
            for g in range(len(groups)):
                for run in runs:
                    i, t = u(groups[g, k] + run), trust[g]
                    _add(total, i, t * x[j], t * x[j + u(1)], t * x[j + u(2)], t * x[j + u(3)])
                    _add(weight, i, t, t, t, t)
                    j += u(4)
