"""The data's power in a few dozen bands of the spectrum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Host
from ..spectrum import Spectrum


def _steps(keys: Host) -> Host:
    """Where rising keys reach a new whole number."""
    whole, new = np.floor(keys), np.ones(len(keys), bool)
    new[1:] = whole[1:] != whole[:-1]
    return new.nonzero()[0]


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
    estimated: bool
    """Whether the counts are estimates."""

    @classmethod
    def of(cls, spectrum: Spectrum, observations: float) -> Bands:
        """Group a spectrum's eigenvalues."""
        lam, counts = spectrum.values, spectrum.counts
        octaves, widest = np.log2(lam[0] / lam), 1.5 if spectrum.depth else 2.5
        # Four bands to an octave of rank, where the eigenvalues differ, and none too wide.
        first = _steps(4 * np.log2(np.cumsum(counts) + 0.01))
        first = np.array(
            sorted({*first[_steps(8 * octaves[first])], *_steps(octaves / widest + 0.5)})
        )
        sizes = np.add.reduceat(counts, first)
        values = np.add.reduceat(counts * lam, first) / sizes
        energy = np.add.reduceat(spectrum.energy, first, axis=1)
        rest, outside = max(observations - sizes.sum(), 0), spectrum.outside
        if spectrum.depth and rest < max(sizes[-1] / 4, observations / 50):
            # Estimated counts leave so small a remainder to chance.
            sizes[-1], energy[:, -1] = sizes[-1] + rest, energy[:, -1] + outside
            rest, outside = 0, 0 * outside
        values, sizes = np.append(values, spectrum.beyond), np.append(sizes, rest)
        return cls(values, sizes, np.column_stack([energy, outside]), first, spectrum.depth > 0)

    @property
    def ranks(self) -> Host:
        """The middle of each band, counting directions from one."""
        return np.asarray(np.cumsum(self.counts) - (self.counts - 1) / 2)

    def shares(self, spectrum: Spectrum, *, by_energy: bool) -> Host:
        """Each eigenvalue's share of its band: of the directions, or of each member's answer."""
        parts = spectrum.energy / spectrum.values + 1e-300 if by_energy else spectrum.counts
        sizes = np.diff(self.first, append=len(spectrum.values))
        return np.asarray(parts / np.add.reduceat(parts, self.first, -1).repeat(sizes, -1))
