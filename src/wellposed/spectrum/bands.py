"""The data's power in a few dozen bands of the spectrum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..backend import Host
from . import Spectrum


def _rises(keys: Host) -> Host:
    """Whether each of some rising keys is the first to reach a new whole number."""
    whole, new = np.floor(keys), np.ones(len(keys), bool)
    new[1:] = whole[1:] != whole[:-1]
    return new


class Bands(NamedTuple):
    """Groups of neighbouring singular directions, from the largest eigenvalue down.

    The last band holds what lies outside the spectrum, and may be empty.
    """

    values: Host
    counts: Host
    energy: Host
    """(members, bands)"""
    ranks: Host
    """The middle of each band, counting directions from one."""
    first: Host
    """The index in the spectrum of each band's first eigenvalue, the last band aside."""
    estimated: bool
    """Whether the counts are estimates."""

    @classmethod
    def of(cls, spectrum: Spectrum, observations: float) -> Bands:
        """Group a spectrum's eigenvalues."""
        lam, counts = spectrum.values, spectrum.counts
        octaves, widest = np.log2(lam[0] / lam), 1.5 if spectrum.depth else 2.5
        # Four bands to an octave of rank, where the eigenvalues differ, and none too wide.
        first = _rises(4 * np.log2(counts.cumsum() + 0.01)).nonzero()[0]
        begins = _rises(octaves / widest + 0.5)
        begins[first] |= _rises(8 * octaves[first])
        first = begins.nonzero()[0]
        values, sizes = np.empty((2, len(first) + 1))
        energy = np.empty((len(spectrum.energy), len(sizes)))
        sizes[:-1] = np.add.reduceat(counts, first)
        values[:-1], values[-1] = np.add.reduceat(counts * lam, first) / sizes[:-1], spectrum.beyond
        energy[:, :-1] = np.add.reduceat(spectrum.energy, first, axis=1)
        sizes[-1], energy[:, -1] = max(observations - counts.sum(), 0), spectrum.outside
        if spectrum.depth and sizes[-1] < max(sizes[-2] / 4, observations / 50):
            # Estimated counts leave so small a remainder to chance.
            for part in (sizes, energy.T):
                part[-2] += part[-1]
                part[-1] = 0
        ranks = sizes.cumsum() - (sizes - 1) / 2
        return cls(values, sizes, energy, ranks, first, spectrum.depth > 0)

    def means(self, values: Host, weights: Host) -> Host:
        """The weighted mean in each band but the last, of values at the spectrum's eigenvalues."""
        band = self.first.searchsorted(np.arange(values.shape[-1]), "right") - 1
        within = band[:, None] == np.arange(len(self.first))
        if weights.ndim > 1:
            return np.asarray((values * weights) @ within / (weights @ within))
        return np.asarray(values @ (within * weights[:, None] / (weights @ within)))
