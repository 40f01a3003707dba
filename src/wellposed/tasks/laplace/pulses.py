"""What a time-resolved instrument adds to its records: dead channels and a background."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy

from ...backend import Host, checks

_WINDOW = 15


def width(pulse: Host) -> int:
    """The full width at half maximum, in samples."""
    return int(np.sum(pulse >= pulse.max() / 2))


def cleaned(response: Any) -> tuple[Host, float]:
    """A measured response without its background, and that background."""
    pulse = checks.real_vector(response, "response")
    if pulse.max() <= -pulse.min():
        raise ValueError("response must be a positive pulse. If it points down, negate it.")
    first, last = np.flatnonzero(pulse)[[0, -1]]
    peak, wide = int(pulse.argmax()), width(pulse)
    before = pulse[first : max(peak - 3 * wide, 0)]
    after = pulse[max(peak + 10 * wide, (peak + last) // 2) : last + 1]
    quiet = [part for part in (before, after) if len(part) >= _WINDOW]
    if not quiet:
        return pulse.clip(0), 0.0
    floor = min(quiet, key=np.mean)
    level, spread = float(floor.mean()), np.diff(floor).std() / np.sqrt(2 * _WINDOW)
    # Clipping alone would leave half of the background's noise as a long false tail.
    lit = scipy.ndimage.uniform_filter1d(pulse, _WINDOW) > level + 4 * spread
    lit[peak] = True
    return (pulse - level).clip(0) * lit, level


def shifted(pulse: Host, samples: float, size: int) -> Host:
    """The first `size` samples of the pulse, once it is delayed."""
    return np.asarray(
        np.interp(np.arange(size) - samples, np.arange(-1, len(pulse) + 1), np.pad(pulse, 1))
    )


def dead_ends(curves: Host, onset: int) -> Host:
    """True in the runs of zeros at either end that are too abrupt to be chance.

    A run at the start counts only if the signal resumes well before the pulse's `onset`.
    """

    def leading(rows: Host, latest: int) -> Host:
        run = np.argmax(rows != 0, axis=1)[:, None]
        beside = np.take_along_axis(rows, (run + np.arange(_WINDOW)).clip(max=n - 1), axis=1)
        level = np.abs(beside[:, 1:]).mean(axis=1, keepdims=True)
        return np.asarray((np.arange(n) < run) & (run * level > 20) & (run + _WINDOW < latest))

    n = curves.shape[1]
    # A decay into no background at all also ends in zeros, but comes to them gradually.
    ending = leading(curves[:, ::-1], n)[:, ::-1]
    last = (n - 1 - ending.sum(axis=1, keepdims=True) - np.arange(_WINDOW)).clip(0)
    abrupt = np.mean(np.take_along_axis(curves, last, axis=1) != 0, axis=1, keepdims=True) > 0.9
    return np.asarray(leading(curves, onset) | (ending & abrupt))
