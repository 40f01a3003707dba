"""The data's power in a few dozen bands of the spectrum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Host
from ..spectrum import Spectrum

_PER_OCTAVE_OF_RANK = 4
_OCTAVES_OF_EIGENVALUE = 1.5


class Bands(NamedTuple):
    """Groups of neighbouring singular directions, from the largest eigenvalue down.

    The last band holds what lies outside the spectrum, and may be empty.
    """

    values: Host
    counts: Host
    energy: Host
    """(members, bands)"""
    first: Host
    """The index in the spectrum of each band's first eigenvalue, the last band aside."""

    @classmethod
    def of(cls, spectrum: Spectrum, observations: float) -> Bands:
        """Group a spectrum's eigenvalues."""
        lam, counts = spectrum.values, spectrum.counts
        keys = np.floor(_PER_OCTAVE_OF_RANK * np.log2(np.cumsum(counts) + 0.01))
        keys -= np.floor(np.log2(lam / lam[0]) / _OCTAVES_OF_EIGENVALUE + 0.5)
        first = np.flatnonzero(np.diff(keys, prepend=-np.inf))
        sizes = np.add.reduceat(counts, first)
        values = np.add.reduceat(counts * lam, first) / sizes
        energy = np.add.reduceat(spectrum.energy, first, axis=1)
        return cls(
            np.append(values, spectrum.beyond),
            np.append(sizes, max(observations - sizes.sum(), 0)),
            np.column_stack([energy, spectrum.outside]),
            first,
        )

    @property
    def ranks(self) -> Host:
        """The middle of each band, counting directions from one."""
        return np.asarray(np.cumsum(self.counts) - (self.counts - 1) / 2)

    def means(self, terms: Host) -> Host:
        """The mean over each band but the last, from each eigenvalue's sum over its directions."""
        return np.asarray(np.add.reduceat(terms, self.first, axis=-1) / self.counts[:-1])
