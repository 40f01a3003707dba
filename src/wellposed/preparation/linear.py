"""The paths of a linear method."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Host
from ..driver import Plan, Run
from ..methods import Landweber
from ..path import SpectralPath
from ..rules import auto
from ..rules.base import at
from ..rules.default import noise_level
from ..spectrum import spectra
from ..standard import Standard

DEFAULT = Plan(Landweber(), auto)


@dataclass
class _Estimator:
    """The default rule's estimate of the noise, whatever was stated; made when first asked for."""

    path: SpectralPath | None = None
    level: Host | None = None

    def __call__(self) -> Host:
        assert self.path is not None
        if self.level is None:
            self.level = noise_level(self.path)
            self.path.release()
        return self.level


def filtered(whole: Standard, plan: Plan, kind: Any = SpectralPath) -> Iterator[SpectralPath]:
    """One path for each group of members that shares a spectrum."""
    method = plan.method
    # A count of polynomial steps is the one job that an SVD would not speed up.
    brief = isinstance(plan.stop, int) and math.isfinite(method.degrees(plan.stop)[1])
    traces = not brief or whole.projector is not None
    for form, spectrum, scale in spectra(whole, adaptive=method.adaptive, traces=traces):
        estimator = _Estimator()
        estimator.path = SpectralPath(form, spectrum, scale, Landweber(), estimator)
        yield kind(form, spectrum, scale, method, estimator, plan.max_steps)


def at_stop(run: Run, curve: Host) -> Host:
    """Each member's value of one of its path's curves, where it stopped."""
    return at(curve, np.searchsorted(run.path.steps, run.steps))
