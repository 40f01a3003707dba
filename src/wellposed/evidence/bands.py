"""The data's power in a few dozen bands of the spectrum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..backend import Host
from ..spectrum import Exact, Spectrum

_WINDOW = 32


def _rises(keys: Host) -> Host:
    """Whether each of some rising keys is the first to reach a new whole number."""
    whole, new = np.floor(keys), np.ones(len(keys), bool)
    new[1:] = whole[1:] != whole[:-1]
    return new


class Bands(NamedTuple):
    """Groups of neighbouring singular directions, from the largest eigenvalue down.

    If there are more observations than the spectrum has directions, a last band holds the rest.
    """

    values: Host
    """Each band's mean eigenvalue."""
    gains: Host
    """The data's squared change for a unit change of x. Without smoothness it is `values`."""
    counts: Host
    power: Host
    """The data's mean squared coefficient: (members, bands)."""
    of_value: Host
    """The band that each of the spectrum's eigenvalues is in."""
    partial: bool
    """Whether weaker directions may yet be found."""
    structured: bool
    """Whether data may well have been averaged into the operator's range, as by mirroring."""
    sharpens: bool = False
    """Whether the weakest directions are the smoothest, as in a differential equation."""

    @classmethod
    def of(cls, spectrum: Spectrum, observations: float, stretch: Host) -> Bands:
        """Group a spectrum's eigenvalues, whose gains are `stretch` times as large."""
        lam, counts = spectrum.values, spectrum.counts
        octaves = np.log2(lam[0] / lam)
        # Four bands to an octave of rank, where the eigenvalues differ, and none too wide.
        first = _rises(4 * np.log2(counts.cumsum() + 0.01)).nonzero()[0]
        begins = _rises(octaves / 2 + 0.5)
        begins[first] |= _rises(8 * octaves[first])
        first, rest = begins.nonzero()[0], observations - counts.sum()
        sizes = np.add.reduceat(counts, first)
        values = np.add.reduceat(counts * lam, first) / sizes
        gains = np.add.reduceat(counts * lam * stretch, first) / sizes
        energy = np.add.reduceat(spectrum.energy, first, axis=1)
        if spectrum.depth and rest < max(sizes[-1] / 4, observations / 50):
            # Estimated counts leave so small a remainder to chance.
            sizes[-1] += max(rest, 0)
            energy[:, -1] += spectrum.outside
        elif rest >= 0.5:
            last = [[spectrum.beyond], [spectrum.beyond * stretch[-1]], [rest]]
            values, gains, sizes = np.concatenate([[values, gains, sizes], last], axis=1)
            energy = np.concatenate([energy, spectrum.outside[:, None]], axis=1)
        kind = spectrum.beyond > 0, isinstance(spectrum, Exact)
        return cls(values, gains, sizes, energy / sizes, begins.cumsum() - 1, *kind)

    def before_start(self, top: float) -> Bands:
        """The power that the data had before a start that copies them was taken off.

        That start leaves y - A y, and a blur passes the share sqrt(lam / top) of a direction.
        """
        return self._replace(
            power=self.power / np.maximum(1 - np.sqrt(self.values / top), 0.05) ** 2
        )

    def pooled(self, count: float) -> tuple[Host, Host]:
        """Each band's power and count, pooled with those before it up to so many directions."""
        ends, index = self.counts.cumsum(), np.arange(len(self.counts))
        starts = ends.searchsorted(ends - count, "right")
        pools = self.counts[:, None] * ((starts <= index[:, None]) & (index[:, None] <= index))
        return self.power @ (pools / pools.sum(axis=0)), pools.sum(axis=0)

    def lines(self) -> Host | float:
        """The power that stands in narrow peaks, such as a steady oscillation makes.

        It is signal: no smooth shape has such a peak, and no error holds so much of the data.
        """
        index, gap = np.arange(len(self.counts)), 1 + (self.within > 4)
        power, energy = self.power, self.power * self.counts
        peaks = (energy > 0.1 * energy.sum(axis=1, keepdims=True)) & (self.ranks > 4)
        if not peaks.any():
            return 0
        before, after = np.maximum(index - gap, 0), np.minimum(index + gap, index[-1])
        peaks &= (power > 30 * power[:, before]) & (index < self.within)
        beside = np.maximum(self.pooled(8)[0][:, before], power[:, after])
        peaks &= power > 30 * beside
        near = abs(index[:, None] - index) < gap
        base = np.max(np.where(near, (peaks * beside)[:, None], 0), axis=-1)
        return np.where(base > 0, np.maximum(power - base, 0), 0)

    def credible(self) -> tuple[Bands, Host]:
        """The power that noise or signal could cause; and who has no observation to spare.

        Neither rises towards the weakest directions. What does is the operator's error, as where
        an image is not quite symmetric. It lies nearly outside the range, and can harm no answer.
        """
        ends, power = self.counts.cumsum(), self.power
        square = self.within == len(self.counts)
        if ends[-1] - self.counts[-1] < 2 * _WINDOW:
            return self, np.full(len(power), square)
        index, (means, sizes) = np.arange(len(self.counts)), self.pooled(_WINDOW)
        means[:, ends < 2 * _WINDOW] = np.inf
        lowest, whole = means[:, :-1].argmin(axis=1), power @ self.counts
        floor, after = means[:, :-1].min(axis=1), index > lowest[:, None]
        chance = np.exp(3 * np.sqrt(2 / sizes[lowest] + 2 / sizes[-1]))
        risen = (means[:, -1] > 2 * chance * floor) & (power * after @ self.counts < whole / 2)
        if self.structured and not square:
            mirrored = power[:, -1] < np.minimum(1e-3 * floor, 1e-6 * whole / ends[-1])
            power = np.where(mirrored[:, None] & (index == index[-1]), np.inf, power)
            risen |= mirrored
        power = np.where(risen[:, None] & after, np.minimum(power, floor[:, None]), power)
        return self._replace(power=power), risen | square

    @property
    def within(self) -> int:
        """How many bands hold eigenvalues of the spectrum."""
        return int(self.of_value[-1]) + 1

    @property
    def ranks(self) -> Host:
        """The middle of each band, counting directions from one."""
        return np.asarray(self.counts.cumsum() - (self.counts - 1) / 2)

    def weakest(self, count: float) -> Host:
        """Weights that sum to one, on the fewest last bands that hold so many directions."""
        counts = self.counts * (self.counts[::-1].cumsum()[::-1] - self.counts < count)
        return np.asarray(counts / counts.sum())
