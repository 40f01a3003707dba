"""How large the truth probably is in each singular direction, seen or not."""

import math

import numpy as np

from ...backend import Host
from ...engine.driver import search
from ...path import SpectralPath
from ...rules import auto

# Past the stop, the truth's variance is taken to be at least `_EDGE` of that at which the data go
# silent: for `_PLATEAU` more directions, and then falling slowly. Where only a handful were seen,
# it is `_BLIND` over their number squared times more. `_MARGIN` covers errors that gather at edges.
# All four were set by the coverage measured on test problems.
_EDGE, _PLATEAU, _BLIND, _MARGIN = 0.5, 8, 200, 1.3
_PICTURES = 8  # The same factor under a prior, or on a grid of several axes, where edges abound.


class Truth:
    """The truth's coefficients under the default rule's posterior, for a Landweber path."""

    def __init__(self, path: SpectralPath) -> None:
        run = search(path, auto, math.inf)
        self.source, self.path = path, run.path
        lam = self.path.spectrum.values
        self._clock = self.path.clock_at(run.steps)
        self.reach = 4 * float(self._clock.max())
        """How far a spectrum must reach to shape samples."""
        self.grid = np.geomspace(lam[-1] / 16, lam[0], 400) if lam.size else np.ones(2)
        """The eigenvalues at which `deviations` are given. The first stands for all below."""
        self._posterior = self.path.posterior if lam.size else None
        self.path.release()

    def deviations(self, member: int) -> Host:
        """The root mean square of one member's coefficients, on the grid."""
        if self._posterior is None:
            return np.zeros(2)
        found, bands = self._posterior, self._posterior.bands
        seen = slice(bands.within)
        lam, rank, power = bands.values[seen], bands.ranks[seen], bands.power[member, seen]
        ratio, noise = found.ratio[:, member, seen].astype(float), found.noise[:, member, seen]
        share = ratio / (1 + ratio)
        variance = np.mean(share * (share * power + noise), axis=0) / lam
        # What the stop took for coloured noise, far above the floor, may be signal after all.
        floor = np.median(found.noise[:, member, -1])
        if not self.path.spectrum.depth:
            variance = np.where(power > 100 * floor, np.maximum(variance, power / lam), variance)
        # A band must allow for the detail that the data cannot rule out.
        clock, unseen = self._clock[member], lam * self._clock[member] < 1
        ndim = len(self.path.form.model.operator.grid)
        # A prior takes derivatives of the truth, in which its detail falls more slowly.
        order = getattr(self.path.form.smooth, "order", 1 if self.path.form.smooth else 0)
        fall = 1 + (0.3 - 1.1 * order) / ndim
        last = max(float(np.interp(math.log(clock), -np.log(lam), rank)), 1)
        edge = _EDGE * np.median(noise[:, min(int(np.sum(~unseen)), len(lam) - 1)]) * clock
        edge *= (1 if ndim == 1 and not order else _PICTURES) + _BLIND / last**2
        variance[unseen] = np.minimum.accumulate(variance[unseen])
        assumed = edge * np.minimum((last + _PLATEAU) / rank, 1) ** fall
        variance[unseen] = np.maximum(variance, assumed)[unseen]
        counted, unknowns = float(bands.counts[seen].sum()), self.path.form.operator.shape[1]
        more = max(unknowns / counted, 1.001)
        beyond = variance[-1] * (1 - more ** (1 - fall)) / ((fall - 1) * (more - 1))
        known = np.log(np.append(beyond, variance[::-1]) + 1e-300)
        places = np.log(np.append(self.grid[0], lam[::-1]))
        return np.asarray(_MARGIN * np.exp(0.5 * np.interp(np.log(self.grid), places, known)))
