"""What the data's power spectrum says about signal and noise (empirical Bayes)."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ..backend import Host
from ..spectrum.bands import Bands
from .models import STRENGTH_STEP, Models

_BELOW, _ABOVE, _FAR_ABOVE = 4.5, 5.0, 9.0
_MOST_OVER_CEILING = 300  # Beyond this, a lone peak that no model has would pass for noise.
_OPERATOR_ERROR = 3e-4  # Noise this far under the peak may be the operator's own error.
_CACHED = 400  # So many members' tables stay in the cache.

Rows: TypeAlias = Host | slice


class Explanations(NamedTuple):
    """Equally likely accounts of each member's power in each band: (samples, members, bands)."""

    ratio: Host
    """The signal's variance over the noise's."""
    noise: Host
    """The noise's variance, in the member's own unit."""


class Evidence(NamedTuple):
    """Draws from the posterior over the models, for a batch."""

    bands: Bands
    unit: Host
    """Each member's unit of power."""
    white: Host
    """Each member's probability that its noise is white."""
    parts: list[tuple[Rows, Explanations]]
    """Members that were weighed together, and their explanations."""

    @classmethod
    def of(cls, bands: Bands, ceiling: Host, stated: Host | None) -> Evidence:
        """Weigh the models.

        `ceiling` bounds each member's noise variance from above, and `stated` is a claim about its
        standard deviation. Both count as evidence, and the data can overrule them.
        """
        energy, counts = bands.energy, bands.counts
        power = energy / np.maximum(counts, 0.5)
        peak = power.max(axis=1) + 1e-200
        unit = np.maximum(energy[:, -4:].sum(axis=1) / counts[-4:].sum(), 1e-31 * peak)
        peak /= unit
        power /= unit[:, None]
        power, bound = np.maximum(power, 1e-32 * peak[:, None]).astype("f4"), ceiling / unit
        limit = np.log(bound + 1e-30) if np.isfinite(bound).all() else None
        claim = None if stated is None else 2 * np.log(stated / unit**0.5 + 1e-30)
        # Data with under a millionth of noise are computed, and their operator is exact too.
        noisy = ceiling * (1e12 * counts.sum()) > energy.sum(axis=1)
        most = _MOST_OVER_CEILING * np.minimum(np.maximum(bound, 6e-6), 1e26)
        most = np.maximum(most, _OPERATOR_ERROR * peak * noisy).astype("f4")
        chance, (low, high) = _chance(bands, power, noisy), _strengths(counts, power, peak)
        models = Models(bands, low.min(), high.max() + 1)
        white, parts = np.empty(len(unit)), []
        for rows, part in _alike(low, high, models.strength):
            known = (None if value is None else value[rows] for value in (limit, claim))
            drawn, variance = models.draw(part, power[rows], *known)
            white[rows] = models.white[drawn].sum(axis=0) / len(drawn)
            variance = np.minimum(variance, most[rows])
            parts.append((rows, _explained(models, drawn, variance, power[rows], chance[rows])))
        return cls(bands, unit, white, parts)

    def apply(self, work: Callable[[Rows, Explanations], Host]) -> Host:
        """`work` of some members and their explanations, joined over the whole batch."""
        found = [work(*part) for part in self.parts]
        if len(found) == 1:
            return found[0]
        whole = np.empty((len(self.unit), *found[0].shape[1:]), found[0].dtype)
        for (rows, _), values in zip(self.parts, found, strict=True):
            whole[rows] = values
        return whole

    def explanations(self) -> Explanations:
        """Those of every member, with the noise in the data's units."""
        both = self.apply(lambda _, found: np.moveaxis(np.stack(found), 2, 0))
        ratio, noise = np.moveaxis(both, 0, 2)
        return Explanations(ratio.astype(float), noise * self.unit[:, None])


def _strengths(counts: Host, power: Host, peak: Host) -> tuple[Host, Host]:
    """The lowest and the highest strength that has any chance: those near the range of power."""
    span, above = np.log(peak), _FAR_ABOVE
    if len(counts) > 7:
        # While the power is still falling at the end, the noise may lie well below it.
        above -= (_FAR_ABOVE - _ABOVE) * (power[:, -7:-4].sum(axis=1) < 3 * math.exp(0.7))
    if counts[-1] >= 0.5:
        above = np.maximum(above, 3 - np.log(power[:, -1]))
    low = np.maximum((span - _BELOW) // (2 * STRENGTH_STEP), 0).astype(int) * 2
    return low, np.minimum((span + above) // STRENGTH_STEP, 49).astype(int) | 1


def _alike(low: Host, high: Host, strength: Host) -> Iterator[tuple[Rows, Rows]]:
    """Some members with one range of strengths, and the models in that range."""
    keys = 64 * low + high
    if len(keys) == 1:
        yield slice(None), slice(None)
        return
    for key in np.unique(keys):
        part = np.flatnonzero((key // 64 <= strength) & (strength <= key % 64))
        rows = np.flatnonzero(keys == key)
        yield from ((some, part) for some in np.array_split(rows, math.ceil(len(rows) / _CACHED)))


def _chance(bands: Bands, power: Host, noisy: Host) -> Host:
    """How many times the noise's variance a band's power can be without being signal."""
    # A faint band that would make the answer far larger is the operator's error.
    energy = bands.energy[:, :-1]
    size, so_far = (energy / bands.values[:-1]).cumsum(axis=1), energy.cumsum(axis=1)
    credible = power > 10  # Nor is one near the last bands' level ever a peak.
    credible[:, 1:-1] &= np.logical_and.accumulate(
        (energy[:, 1:] >= 1e-3 * so_far[:, :-1]) | (size[:, 1:] < 5 * size[:, :-1]), axis=1
    )
    credible[:, :-1] |= ~noisy[:, None]
    return np.where(credible, np.float32(25), np.float32(np.inf))  # Five deviations.


def _explained(
    models: Models, drawn: Host, variance: Host, power: Host, chance: Host
) -> Explanations:
    ratio, noise, trust = (
        table.take(drawn, axis=0) for table in (models.ratio, models.noise, models.trust)
    )
    noise *= variance[..., None]
    seen = power / noise
    # Where a band is measured better than the model predicts it, its own power prevails.
    own = np.maximum(seen, 1)
    own -= 1
    own -= ratio
    own *= trust
    ratio += own
    seen -= chance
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
