"""The spectrum from singular values and vectors, all of them or the leading ones."""

import math

import numpy as np

from ..backend import Array, Host, cached_property, conj, epsilon, like, namespace, to_host
from ..backend.batches import flat, squared_norms
from ..model import Standard
from .base import Gains, Spectrum, Trace
from .factors import Whole

_UNFELT = 1e-6


class Decomposed(Spectrum):
    """The data in the singular directions of a factorisation. Growing takes a finer one."""

    def __init__(self, form: Standard, source: Whole) -> None:
        self._form, self._source, self.factors = form, source, source.factors
        self._U, self._s, self._Vt, self._missed = source.factors
        self.values = self._s**2
        if self._missed:
            self.reach = 0.1 / self._missed

    @cached_property
    def _z(self) -> Host:
        return to_host(flat(self._form.data) @ conj(self._U))

    @cached_property
    def energy(self) -> Host:
        return np.square(np.abs(self._z), dtype=float)

    def _rest(self) -> Array:
        """The data less their part in these directions."""
        data = flat(self._form.data)
        rest = like(-self._z, data) @ self._U.T
        rest += data
        return rest

    def residuals(self, left: Host) -> Array:
        """Each member's residuals, one for each row of `left`: its share of each direction."""
        xp, taken = namespace(self._U), like((left - 1) * self._z[:, None], self._U)
        r = xp.reshape(xp.reshape(taken, (-1, len(self._s))) @ self._U.T, (*taken.shape[:2], -1))
        r += flat(self._form.data)[:, None, :]
        return xp.reshape(r, (-1, *self._form.operator.codomain))

    @cached_property
    def outside(self) -> Host:
        form = self._form
        if len(self._s) == self._U.shape[0]:
            return form.outside
        rest = form.energy - self.energy.sum(axis=1)
        # Subtracting energies is cheap, but cancels where the data are nearly exact.
        if (rest < 1e7 * epsilon(self._U) * form.energy).any():
            rest = squared_norms(self._rest())
        return np.asarray(form.outside + rest)

    @cached_property
    def trace(self) -> Trace:
        if self._form.colour is None:
            return Trace(self.values, np.ones(self.values.size))
        return Trace(self.values, self._form.colour.ravel() ** 2 @ np.abs(to_host(self._U)) ** 2)

    def grown(self, least: float = 0, most: float = math.inf) -> Spectrum | None:  # noqa: ARG002
        return Decomposed(self._form, self._source.finer) if self._missed else None

    def _filtered(self, Q: Gains) -> tuple[Host, Host, Host, Host]:
        """The filter at the eigenvalues and beyond them, and what each adds to ||x||^2."""
        both = Q(np.concatenate([self.values, [1e-3 * self._missed]]), self.energy)
        within, beyond = both[:, :-1], both[:, -1:]
        spilt = beyond[:, 0] ** 2 * (self._missed * self.outside)
        return within, beyond, within * within * self.values * self.energy, spilt

    def resolves(self, Q: Gains, degree: float, tolerance: float) -> bool:  # noqa: ARG002
        if not self._missed:
            return True
        _, beyond, parts, spilt = self._filtered(Q)
        # The error is that of the directions near the last, which the filter barely passes.
        near = parts @ (self._missed / self.values) ** 2 + spilt
        squared = (6 * self._missed * beyond[:, 0]) ** 2 * near
        return bool((squared <= tolerance**2 * (parts.sum(axis=1) + spilt)).all())

    def synthesise(self, Q: Gains) -> Array:
        form, xp, U = self._form, namespace(self._U), self._U
        if self._missed:
            within, beyond, parts, spilt = self._filtered(Q)
        else:
            within = Q(self.values, self.energy)
        c, V = within * self._s * self._z, like(self._Vt, U)
        if not self._missed or (spilt <= _UNFELT**2 * parts.sum(axis=1)).all():
            return xp.reshape(like(c, U) @ conj(V), (-1, *form.operator.domain))
        # With A* y whole, what the factors miss of A enters the answer only squared.
        # The plain way cancels, and the filter would amplify what rounding leaves.
        plain = beyond.max() * self.values[0] * epsilon(U) < 1e-9
        y = form.data if plain else xp.reshape(self._rest(), (-1, *form.operator.codomain))
        x = flat(form.operator.adjoint(y))
        if plain:
            c -= beyond * self._s * self._z
        else:
            c += (within - beyond) * to_host(x @ V.T) / form.rescale
        x *= like(beyond / form.rescale, U)
        x += like(c, U) @ conj(V)
        return xp.reshape(x, (-1, *form.operator.domain))
