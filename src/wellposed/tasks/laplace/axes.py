"""A relaxation signal's axes: its times, time constants and kernels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...backend import Host, checks
from ...operators.exponentials import Exponentials, Kernel
from . import pulses

_CURVE_SIZE, _MAP_SIZE = 100, 48


@dataclass(frozen=True)
class TimeAxis:
    """One axis of the data, and the kernel along it."""

    times: Host
    grid: Host
    kernel: Kernel
    inversion: float = 2.0
    pulse: Host | None = None

    @property
    def step(self) -> float:
        return float(np.ptp(self.times)) / (len(self.times) - 1)

    def operator(self) -> Exponentials:
        return Exponentials(
            self.times, self.grid, self.kernel, inversion=self.inversion, response=self.pulse
        )


def _span(t: Host, kernel: Kernel, pulse: Host | None, *, baseline: bool) -> tuple[float, float]:
    """The shortest and the longest time constant that these times can show."""
    t = np.unique(t)
    if len(t) < 2:
        raise ValueError(f"t must hold at least two different times, but all are {t[0]:g}.")
    if pulse is not None:
        step = (t[-1] - t[0]) / (len(t) - 1)
        if pulse.argmax() >= len(t) - 1:
            raise ValueError("response peaks after the signal ends. Sample both at the same times.")
        low, high = step * max(1, pulses.width(pulse) / 2), step * (len(t) - pulse.argmax())
    else:
        # A faster decay is gone by the second time; a faster recovery is a constant.
        low, high = max(t[1] - t[0], t[0] / 3 if kernel == "decay" else t[0]), np.abs(t).max()
    return low, max(high if baseline else 3 * high, 3 * low)


def is_map(t: Any) -> bool:
    """Whether these are the times along two axes."""
    return isinstance(t, tuple | list) and len(t) == 2 and all(np.size(own) > 1 for own in t)


def axes_of(
    t: Any, kernel: Any, grid: Any, pulse: Host | None, *, baseline: bool
) -> list[TimeAxis]:
    """One axis for a curve, or two for a map."""
    if is_map(t):
        kernel = ("inversion", "decay") if kernel is None else kernel
        pairs = [t, kernel, grid]
        for i, name in ((1, "kernel"), (2, "grid")):
            if not isinstance(pairs[i], tuple | list):
                pairs[i] = [pairs[i]] * 2
            elif len(pairs[i]) != 2:
                raise ValueError(f"A map has two axes, so {name} must be a pair.")
        if pulse is not None:
            raise ValueError("A response goes with one axis of times, but t has two.")
        size, rows = _MAP_SIZE, list(zip(*pairs, strict=True))
    else:
        size, rows = _CURVE_SIZE, [(t, "decay" if kernel is None else kernel, grid)]
    axes = []
    for values, kind, constants in rows:
        times = checks.real_vector(values, "t")
        span = _span(times, kind, pulse, baseline=baseline)
        if np.ndim(constants):
            own = checks.real_vector(constants, "grid")
        else:
            count = size if constants is None else checks.whole(constants, "grid", least=2)
            own = np.geomspace(*span, count)
        axes.append(TimeAxis(times, own, kind, pulse=pulse))
    return axes
