"""What the data's power spectrum says about signal and noise (empirical Bayes)."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Host
from ..path.bands import Bands
from .models import STRENGTH_STEP, Models

SAMPLES = 16
_QUANTILES = (np.arange(SAMPLES) + 0.5) / SAMPLES
_BELOW, _ABOVE, _FAR_ABOVE = 6.0, 5.0, 9.0
_MOST_OVER_CEILING = 300  # Beyond this, a lone peak that no model has would pass for noise.
_OPERATOR_ERROR = 3e-4  # Noise this far under the peak may be the operator's own error.
_NEGLIGIBLE = -10.0


class Explanations(NamedTuple):
    """Equally likely accounts of each member's power in each band: (members, SAMPLES, bands)."""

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
        power = bands.energy / np.maximum(bands.counts, 0.5)
        peak = power.max(axis=1) + 1e-200
        tail = bands.energy[:, -4:].sum(axis=1) / bands.counts[-4:].sum()
        self.unit = np.maximum(tail, 1e-31 * peak)
        self._power = np.maximum(power, 1e-32 * peak[:, None]) / self.unit[:, None]
        self._ceiling = np.log(ceiling / self.unit + 1e-30)
        self._claim = None if stated is None else 2 * np.log(stated / self.unit**0.5 + 1e-30)
        # Only strengths near the data's own range of power have any chance.
        span = np.log(peak / self.unit)
        widest = span - np.log(self._power[:, -1]) if bands.counts[-1] >= 0.5 else span
        # While the power is still falling at the end, the noise may lie well below it.
        level = np.log(self._power[:, -7:-4].mean(axis=1)) < 0.7 if len(bands.counts) > 7 else False
        high = np.maximum(span + np.where(level, _ABOVE, _FAR_ABOVE), widest + 3)
        self._low = np.clip((span - _BELOW) // STRENGTH_STEP, 0, 44).astype(int) // 2 * 2
        self._high = np.clip(high // STRENGTH_STEP, 2, 49).astype(int) | 1
        # A faint band that would make the answer far larger is the operator's error, not signal.
        energy = bands.energy[:, :-1]
        size = np.cumsum(energy / bands.values[:-1], axis=1)
        self._credible = np.ones(power.shape, "f4")
        faint = energy[:, 1:] < 1e-3 * np.cumsum(energy, axis=1)[:, :-1]
        self._credible[:, 1:-1] = np.minimum.accumulate(
            ~faint | (size[:, 1:] < 5 * size[:, :-1]), axis=1
        )
        self._credible *= self._power > 10  # Nor is one near the last bands' level ever a peak.
        # Data with under a millionth of noise are computed, and their operator is exact too.
        self._noisy = ceiling * bands.counts.sum() > 1e-12 * bands.energy.sum(axis=1)
        self._credible[~self._noisy, :-1] = 1
        self.white = np.zeros(len(power))
        """Each member's probability that its noise is white, once it has been explained."""
        self._models = Models(bands, self._low.min(), self._high.max() + 1)

    def apply(self, work: Callable[[Host, Explanations], Host]) -> Host:
        """`work` of some members' indices and explanations, joined over the whole batch."""
        keys = 64 * self._low + self._high
        if len(keys) == 1:
            return work(np.zeros(1, int), self._explain(np.zeros(1, int)))
        chunks = [np.flatnonzero(keys == key) for key in np.unique(keys)]
        found = [work(rows, self._explain(rows)) for rows in chunks]
        return np.asarray(np.concatenate(found)[np.argsort(np.concatenate(chunks))])

    def explanations(self) -> Explanations:
        """Those of every member, with the noise in the data's units."""
        ratio, noise = self.apply(lambda _, found: np.stack(found, axis=1)).swapaxes(0, 1)
        return Explanations(ratio.astype(float), noise * self.unit[:, None, None])

    def _explain(self, rows: Host) -> Explanations:
        """Draw from the posterior at even quantiles, for members with one range of strengths."""
        models, power = self._models, self._power[rows]
        near = (self._low[rows[0]] <= models.strength) & (models.strength <= self._high[rows[0]])
        part = np.flatnonzero(near)
        claim = None if self._claim is None else self._claim[rows]
        score, factor = models.weigh(
            slice(None) if near.all() else part, power, self._ceiling[rows], claim
        )
        drawn = _quantiles(score)
        self.white[rows] = models.white[part[drawn]].mean(axis=1)
        variance = np.exp(factor[np.arange(len(rows))[:, None], drawn])
        most = _MOST_OVER_CEILING * np.exp(self._ceiling[rows, None].clip(-12, 60))
        most = np.maximum(
            most, _OPERATOR_ERROR * power.max(axis=1, keepdims=True) * self._noisy[rows, None]
        )
        variance = np.minimum(variance, most.astype("f4"))
        ratio, noise, trust = (
            table.T[part[drawn]] for table in (models.ratio, models.noise, models.trust)
        )
        noise *= variance[..., None]
        seen = power.astype("f4")[:, None] / noise
        # Where a band is measured better than the model predicts it, its own power prevails.
        own = np.maximum(seen, 1)
        own -= 1
        own -= ratio
        own *= trust
        ratio += own
        # And no chance lifts noise five deviations high.
        seen -= 25
        seen *= self._credible[rows, None]
        return Explanations(np.maximum(ratio, seen, out=ratio), noise)


def noise_variance(bands: Bands, found: Explanations, ceiling: Host) -> Host:
    """The power in the bands that the noise dominates, less their signal."""
    share = 1 / (1 + found.ratio)
    weights = share**2 * bands.counts + 1e-200
    seen = weights.sum(axis=-1)
    # Coloured noise is reported near its floor, since signal can pass for the rest of it.
    weights *= (found.noise[..., -1:] / found.noise) ** 6
    weights /= weights.sum(axis=-1, keepdims=True)
    power = share * bands.energy[:, None] / np.maximum(bands.counts, 0.5)
    variance = np.median(np.vecdot(weights, power), axis=1)
    # Where signal hides the noise in nearly every band, a bound is all that can be had.
    n, tail = bands.counts.sum(), bands.energy[:, -2:].sum(axis=1) / bands.counts[-2:].sum()
    hidden = np.median(seen, axis=1) < (n / 8 if bands.counts[-1] < 0.5 else 0)
    variance = np.where(hidden, np.minimum(tail, ceiling), variance)
    return np.where(variance > ceiling * (1.1 + 6 / np.sqrt(n)), ceiling, variance)


def _quantiles(score: Host) -> Host:
    """For each row of log weights, the indices at `SAMPLES` even quantiles."""
    score -= score.max(axis=1, keepdims=True)
    member, model = np.divmod(np.flatnonzero(score > _NEGLIGIBLE), score.shape[1])
    mass = np.cumsum(np.exp(score[member, model]), dtype=float)
    ends = mass[np.searchsorted(member, np.arange(len(score)), "right") - 1, None]
    starts = np.vstack([0, ends[:-1]])
    return np.asarray(model[np.searchsorted(mass, starts + (ends - starts) * _QUANTILES)])
