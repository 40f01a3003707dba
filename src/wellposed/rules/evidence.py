"""What the data's power spectrum says about signal and noise (empirical Bayes)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Host
from ..path.bands import Bands
from .models import STRENGTH_STEP, Models

_BELOW, _ABOVE, _FAR_ABOVE = 2.0, 5.0, 9.0
_MOST_OVER_CEILING = 300  # Beyond this, a lone peak that no model has would pass for noise.
_OPERATOR_ERROR = 3e-4  # Noise this far under the peak may be the operator's own error.

Rows: TypeAlias = Host | slice


class Explanations(NamedTuple):
    """Equally likely accounts of each member's power in each band: (samples, members, bands)."""

    ratio: Host
    """The signal's variance over the noise's."""
    noise: Host
    """The noise's variance, in the member's own unit."""


class Evidence:
    """The posterior over the models, for a batch.

    `ceiling` bounds each member's noise variance from above, and `stated` is a claim about its
    standard deviation. Both count as evidence, and the data can overrule them.
    """

    def __init__(self, bands: Bands, ceiling: Host, stated: Host | None) -> None:
        energy, counts = bands.energy, bands.counts
        power = energy / np.maximum(counts, 0.5)
        peak = power.max(axis=1) + 1e-200
        self.unit = np.maximum(energy[:, -4:].sum(axis=1) / counts[-4:].sum(), 1e-31 * peak)
        peak /= self.unit
        power /= self.unit[:, None]
        power = np.maximum(power, 1e-32 * peak[:, None], out=power)
        self._power, bound = power.astype("f4"), ceiling / self.unit
        self._ceiling = np.log(bound + 1e-30) if np.isfinite(bound).all() else None
        self._claim = None if stated is None else 2 * np.log(stated / self.unit**0.5 + 1e-30)
        # Only strengths near the data's own range of power have any chance.
        span, above = np.log(peak), _FAR_ABOVE
        if len(counts) > 7:
            # While the power is still falling at the end, the noise may lie well below it.
            above -= (_FAR_ABOVE - _ABOVE) * (power[:, -7:-4].sum(axis=1) < 3 * math.exp(0.7))
        if counts[-1] >= 0.5:
            above = np.maximum(above, 3 - np.log(power[:, -1]))
        self._low = np.maximum((span - _BELOW) // (2 * STRENGTH_STEP), 0).astype(int) * 2
        self._high = np.minimum((span + above) // STRENGTH_STEP, 49).astype(int) | 1
        # A faint band that would make the answer far larger is the operator's error, not signal.
        size, so_far = (energy[:, :-1] / bands.values[:-1]).cumsum(axis=1), energy.cumsum(axis=1)
        credible = power > 10  # Nor is one near the last bands' level ever a peak.
        credible[:, 1:-1] &= np.logical_and.accumulate(
            (energy[:, 1:-1] >= 1e-3 * so_far[:, :-2]) | (size[:, 1:] < 5 * size[:, :-1]), axis=1
        )
        # Data with under a millionth of noise are computed, and their operator is exact too.
        noisy = ceiling * (1e12 * counts.sum()) > so_far[:, -1]
        credible[:, :-1] |= ~noisy[:, None]
        # No chance lifts noise five deviations high.
        self._chance = np.where(credible, np.float32(25), np.float32(np.inf))
        most = _MOST_OVER_CEILING * np.minimum(np.maximum(bound, 6e-6), 1e26)
        self._most = np.maximum(most, _OPERATOR_ERROR * peak * noisy).astype("f4")
        self.white = np.zeros(len(power))
        """Each member's probability that its noise is white, once it has been explained."""
        self._models = Models(bands, self._low.min(), self._high.max() + 1)

    def apply(self, work: Callable[[Rows, Explanations], Host]) -> Host:
        """`work` of some members and their explanations, joined over the whole batch."""
        if len(self.unit) == 1:
            return work(slice(None), self._explain(slice(None), slice(None)))
        keys, strength, chunks, found = 64 * self._low + self._high, self._models.strength, [], []
        for key in np.unique(keys):
            chunks.append(rows := np.flatnonzero(keys == key))
            part = np.flatnonzero((key // 64 <= strength) & (strength <= key % 64))
            found.append(work(rows, self._explain(rows, part)))
        return np.asarray(np.concatenate(found)[np.argsort(np.concatenate(chunks))])

    def explanations(self) -> Explanations:
        """Those of every member, with the noise in the data's units."""
        both = self.apply(lambda _, found: np.moveaxis(np.stack(found), 2, 0))
        ratio, noise = np.moveaxis(both, 0, 2)
        return Explanations(ratio.astype(float), noise * self.unit[:, None])

    def _explain(self, rows: Rows, part: Rows) -> Explanations:
        """Draw from the posterior over some of the models, for some of the members."""
        models, power = self._models, self._power[rows]
        ceiling, claim = (None if v is None else v[rows] for v in (self._ceiling, self._claim))
        drawn, variance = models.draw(part, power, ceiling, claim)
        self.white[rows] = models.white[drawn].sum(axis=0) / len(drawn)
        ratio, noise, trust = (
            table.take(drawn, axis=0) for table in (models.ratio, models.noise, models.trust)
        )
        noise *= np.minimum(variance, self._most[rows])[..., None]
        seen = power / noise
        # Where a band is measured better than the model predicts it, its own power prevails.
        own = np.maximum(seen, 1)
        own -= 1
        own -= ratio
        own *= trust
        ratio += own
        seen -= self._chance[rows]
        return Explanations(np.maximum(ratio, seen, out=ratio), noise)


def noise_variance(bands: Bands, found: Explanations, ceiling: Host) -> Host:
    """The power in the bands that the noise dominates, less their signal."""
    share = 1 / (1 + found.ratio)
    weights = share**2 * bands.counts + 1e-200
    seen = weights.sum(axis=-1)
    # Coloured noise is reported near its floor, since signal can pass for the rest of it.
    weights *= (found.noise[..., -1:] / found.noise) ** 6
    weights /= weights.sum(axis=-1, keepdims=True)
    power = share * bands.energy / np.maximum(bands.counts, 0.5)
    variance = np.median(np.vecdot(weights, power), axis=0)
    # Where signal hides the noise in nearly every band, a bound is all that can be had.
    n, tail = bands.counts.sum(), bands.energy[:, -2:].sum(axis=1) / bands.counts[-2:].sum()
    hidden = np.median(seen, axis=0) < (n / 8 if bands.counts[-1] < 0.5 else 0)
    variance = np.where(hidden, np.minimum(tail, ceiling), variance)
    return np.where(variance > ceiling * (1.1 + 6 / np.sqrt(n)), ceiling, variance)
