"""The spectrum of an operator that diagonalises itself."""

import numpy as np

from ..backend import Array, conj, epsilon, like, namespace, to_host
from ..backend.batches import flat
from ..model import Standard
from ..operators.base import Diagonalised
from .base import Gains, Spectrum, Trace, binned


class Exact(Spectrum):
    """Closed form through an FFT, a DCT or their like. Curves use binned eigenvalues."""

    def __init__(self, form: Standard, diagonal: Diagonalised) -> None:
        xp, size = namespace(form.data), diagonal.values.shape[0]
        z = diagonal.analyse(form.data)
        self._diagonal, self._z = diagonal, xp.reshape(z, (z.shape[0], -1, size))
        self._s = diagonal.values / form.rescale
        lam = to_host(xp.abs(self._s)).astype(float) ** 2
        counts = np.ones(size) if diagonal.multiplicity is None else diagonal.multiplicity
        energy = to_host(xp.sum(xp.abs(self._z) ** 2, axis=1)) * counts
        counts = counts * self._z.shape[1]
        self._kept = lam > (4 * epsilon(form.data)) ** 2 * lam.max()
        self._lam = np.where(self._kept, lam, lam.max())
        self.values, weights, *rows = binned(self._lam, counts * self._kept, *energy * self._kept)
        self.energy, self._trace = np.stack(rows), Trace(self.values, weights)
        self.outside = form.outside + energy @ ~self._kept
        if counts.sum() < form.operator.shape[0]:
            self.outside += np.maximum(form.energy - energy.sum(axis=1), 0)

    @property
    def trace(self) -> Trace:
        return self._trace

    def synthesise(self, Q: Gains) -> Array:
        factors = Q(self._lam, self.energy) * self._kept
        gains = conj(self._s) * like(factors, self._z)
        return self._diagonal.synthesise(flat(self._z * gains[:, None, :]))
