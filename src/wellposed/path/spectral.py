"""The path of a filter over a spectrum: every curve is a small sum over eigenvalues."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..backend import Array, Host, cached_property
from ..backend.batches import each, joined
from ..evidence import Posterior, tuned
from ..methods import METHODS, Landweber
from ..methods.base import Filtered, Linear, Units
from ..model import Standard, whiteness
from ..operators import Matrix
from ..spectrum import Spectrum, spectra
from ..spectrum.base import Gains
from ..spectrum.dense import Decomposed
from .advice import Pilot, advised, piloted, posterior_of
from .growing import GrowingPath, Report, silent
from .protocol import Choice


def total(terms: Host, energy: Host) -> Host:
    """Sum (1 or members, candidates, eigenvalues) against (members, eigenvalues)."""
    if len(terms) == 1:
        return np.asarray(energy @ terms[0].T)
    return np.asarray(np.vecdot(terms, energy[:, None]))


@dataclass(frozen=True)
class SpectralPath(GrowingPath):
    """A method's candidates, as far as the spectrum can vouch for them."""

    form: Standard
    spectrum: Spectrum
    scale: Units
    method: Linear
    first: SpectralPath | None = None
    """Landweber's path on the first spectrum, from which the noise is estimated; None in that."""
    max_steps: float = math.inf
    wanted: Host | None = None
    extensions: int = 0
    rough_is_enough: bool = False
    """Whether an iterate need only be right to 1%, as for a sample of the noise."""
    to_limit: bool = False
    """Whether least squares is wanted, with the textbook's noise level."""

    @cached_property
    def name(self) -> str:
        known = (name for name, method in METHODS.items() if method == self.method)
        return next(known, self.method.name)

    @cached_property
    def light(self) -> bool:
        # Of all operators, only a matrix is known to bear products from several threads.
        plain = isinstance(self.form.operator, Matrix) and self.members > 1
        return plain and isinstance(self.spectrum, Decomposed)

    @cached_property
    def linear(self) -> bool:
        return not self.method.adaptive

    @cached_property
    def noise(self) -> Host:
        return (self.estimate_noise() if self.form.noise is None else self.form.noise)[:, None]

    @property
    def _horizon(self) -> float:
        (first, factor), last = self.method.horizons, min(2 * self.max_steps, self.method.length)
        return min(
            first * factor**self.extensions, last if math.isfinite(last) else self.method.longest
        )

    @cached_property
    def _offered(self) -> Host:
        steps = self.wanted
        if steps is None:
            smallest = min(self.spectrum.values[-1:], default=1.0)
            steps = self.method.candidates(self.scale, self.spectrum.reach, smallest, self._horizon)
        allowed = steps[steps < self.max_steps]
        return allowed if len(allowed) == len(steps) else np.append(allowed, self.max_steps)

    @cached_property
    def filtered(self) -> Filtered:
        """The filter at the data's eigenvalues, for the candidates within reach."""
        spectrum = self.spectrum
        Q, clock = self.method.evaluate(spectrum.values, self._offered, self.scale, spectrum.energy)
        earliest = np.maximum.accumulate(clock.min(axis=0))
        count = max(1, int(earliest.searchsorted(spectrum.reach, "right")))
        if self.method.adaptive and math.isfinite(spectrum.reach):
            # Such a method soon solves the small problem, and then only seems to stand still.
            moving = earliest[1:count] > earliest[: count - 1] * (1 + 1e-9)
            count = 1 + int(np.cumprod(moving).sum())
        return Filtered(Q[:, :count], clock[:, :count])

    @cached_property
    def steps(self) -> Host:
        return self._offered[: self.clock.shape[1]]

    @cached_property
    def clock(self) -> Host:
        return self.filtered.clock

    @cached_property
    def _unfitted(self) -> Host:
        return np.asarray((1 - self.spectrum.values * self.filtered.Q) ** 2)

    @cached_property
    def _amplification(self) -> Host:
        return np.asarray(self.spectrum.values * self.filtered.Q**2)

    @cached_property
    def residual(self) -> Host:
        return np.asarray(
            total(self._unfitted, self.spectrum.energy) + self.spectrum.outside[:, None]
        )

    @cached_property
    def norm(self) -> Host:
        return total(self._amplification, self.spectrum.energy)

    @cached_property
    def movement(self) -> Host:
        return total(self._amplification * self._unfitted, self.spectrum.energy)

    def distance(self, index: int) -> Host:
        Q = self.filtered.Q
        return total(self.spectrum.values * (Q - Q[:, index, None]) ** 2, self.spectrum.energy)

    @cached_property
    def colouring(self) -> Host:
        if not isinstance(self.spectrum, Decomposed) or self.form.reduce:
            return super().colouring
        left = 1 - self.spectrum.values * self.filtered.Q
        parts = max(1, len(self.steps) * math.prod(self.form.data.shape) // 2**20)
        some = np.array_split(left, min(parts, len(self.steps)), axis=1)
        found = (whiteness.colouring(self.spectrum.residuals(part)) for part in some)
        return np.hstack([values.reshape(self.members, -1) for values in found])

    @cached_property
    def _passed(self) -> Host:
        """The filter factors lam Q at the trace's nodes."""
        spectrum, nodes = self.spectrum, self.spectrum.trace.nodes
        if nodes is spectrum.values:
            Q = self.filtered.Q
        else:
            lam = np.concatenate([spectrum.values, nodes])
            Q = self.method.evaluate(lam, self.steps, self.scale, spectrum.energy).Q
            Q = Q[..., len(spectrum.values) :]
        if not self.method.adaptive:
            return np.asarray(nodes * Q)
        # Above its first root the polynomial follows the data, and so passes their noise in full.
        rising = np.argsort(nodes)
        with np.errstate(over="ignore", invalid="ignore"):
            passed = np.fmax.accumulate(np.clip(nodes * Q, 0, 1)[..., rising], axis=-1)
        return np.asarray(passed[..., np.argsort(rising)])

    @cached_property
    def _amplified(self) -> Host:
        nodes = self.spectrum.trace.nodes
        if nodes is self.spectrum.values:
            return self._amplification
        return np.asarray(self._passed**2 / np.maximum(nodes, 1e-300))

    @cached_property
    def dof(self) -> Host:
        return np.asarray(self._passed @ self.spectrum.trace.weights)

    @cached_property
    def squared_dof(self) -> Host:
        return np.asarray(self._passed**2 @ self.spectrum.trace.weights)

    @cached_property
    def variance(self) -> Host:
        return np.asarray(self._amplified @ self.spectrum.trace.weights)

    @cached_property
    def peak_variance(self) -> Host:
        return np.asarray(self._amplified.max(axis=-1, initial=0))

    @cached_property
    def converged(self) -> bool:
        if math.isfinite(self.spectrum.reach):
            return False
        whole = self.spectrum.energy / self.spectrum.values
        left = total(self._unfitted[:, -1:], whole)[:, 0]
        return bool(np.all(left <= 1e-20 * whole.sum(axis=1)))

    @property
    def _in_reach(self) -> bool:
        """Whether the spectrum vouches for every candidate that was offered."""
        last = self.clock[:, -1].min()
        return len(self.steps) == len(self._offered) and bool(last <= self.spectrum.reach)

    @cached_property
    def complete(self) -> bool:
        if self.wanted is not None:
            return self._in_reach and bool(self.steps[-1] == self.wanted[-1])
        return self.converged

    def extend(self) -> Self | None:
        last = min(self.max_steps, self.method.length)
        if self.complete or (self._in_reach and self.steps[-1] >= last):
            return None
        if self._in_reach and self.method.longest:
            longer = replace(self, extensions=self.extensions + 1)
            return longer if longer._horizon > self._horizon else None
        finer = self.spectrum.grown()
        return replace(self, spectrum=finer) if finer else None

    def over(self, candidates: Host | None) -> Self:
        return self if candidates is self.wanted else replace(self, wanted=candidates)

    def filter_at(self, steps: Host, lam: Host, energy: Host) -> Filtered:
        """Each member's filter at its own step."""
        if len(steps) == 1:
            Q, clock = self.method.evaluate(lam, steps, self.scale, energy)
            return Filtered(Q[:, 0], clock[:, 0])
        distinct, which = np.unique(steps, return_inverse=True)
        Q, clock = self.method.evaluate(lam, distinct, self.scale, energy)
        index = np.arange(len(steps)) if len(Q) > 1 else 0, which
        return Filtered(Q[index], clock[index])

    def _filter(self, steps: Host) -> Gains:
        return lambda lam, energy: self.filter_at(steps, lam, energy).Q

    def refined(self, steps: Host, report: Report) -> tuple[Self, bool]:
        path, Q = self, self._filter(steps)
        tolerance = 1e-2 if self.rough_is_enough else self.method.tolerance
        least, degree = self.method.degrees(steps.max())
        while path.spectrum.depth < least or not path.spectrum.resolves(Q, degree, tolerance):
            finer = path.spectrum.grown(least, degree)
            if finer is None:
                return path, math.isinf(path.spectrum.reach)
            path = replace(path, spectrum=finer)
            if report(path):
                return path, False
        return path, True

    def iterate(self, steps: Host) -> Array:
        return self.form.answer(self.spectrum.synthesise(self._filter(steps)))

    def residuals(self, steps: Host) -> Array | None:
        spectrum = self.spectrum
        plain = self.linear and not self.form.reduce and spectrum.values.size
        if not isinstance(spectrum, Decomposed) or not plain:
            return None
        left = 1 - spectrum.values * self._filter(steps)(spectrum.values, spectrum.energy)
        r = spectrum.residuals(left[:, None])
        r *= each(self.form.magnitude, r)
        return r

    def at_limit(self, index: Host) -> Host:
        if not self.converged:
            return np.zeros(len(index), bool)
        dof = np.broadcast_to(self.dof, (len(index), len(self.steps)))
        return np.asarray(dof[np.arange(len(index)), index] >= dof[:, -1] - 1e-6)

    def response(self, member: int, step: float, changes: Array) -> Array:
        form = self.form.members(slice(member, member + 1))
        if self.linear:
            form = replace(form, model=replace(form.model, start=None)).again(changes)
        else:
            form = form.again(joined([form.whitened, form.whitened + changes]))
        found = []
        for part, spectrum, _ in spectra(form, adaptive=self.method.adaptive, traces=False):
            steps = np.full(part.whitened.shape[0], step)
            path = replace(self, form=part, spectrum=spectrum, rough_is_enough=self.linear)
            found.append(path.refined(steps, silent)[0].iterate(steps))
            spectrum.release()
        x = joined(found)
        return x if self.linear else x[1:, ...] - x[:1, ...]

    @cached_property
    def stretch(self) -> Host:
        """What turns each eigenvalue into a gain from the quantity by which answers are judged.

        That is x. In a regression it is A x, but for the directions that A barely shows.
        """
        lam, counts = self.spectrum.values, self.spectrum.counts
        if self.form.regression:
            return np.asarray(1 / (lam + tuned.COLLINEAR * lam[:1]))
        return self.form.stretch(counts.cumsum() - (counts - 1) / 2)

    @cached_property
    def posterior(self) -> Posterior:
        """What the spectrum says of signal and noise."""
        return posterior_of(self)

    @cached_property
    def advice(self) -> Choice:
        return advised(self)

    @cached_property
    def pilot(self) -> Pilot:
        """Where the default would stop Landweber's iteration."""
        return self.first.pilot if self.first else piloted(self)

    @property
    def spare(self) -> float:
        if not (self.to_limit and self.converged):
            return 0
        known = not self.spectrum.depth
        return self.observations - (
            self.spectrum.counts.sum() if known else min(self.form.operator.shape)
        )

    def estimate_noise(self) -> Host:
        return np.sqrt(self.spectrum.outside / self.spare) if self.spare >= 1 else self.pilot.level

    @cached_property
    def spectral(self) -> SpectralPath:
        return SpectralPath(self.form, self.spectrum, self.scale, Landweber(), self.first)

    def unreached(self, lam: Host, member: int, steps: Host, gain: float) -> Host:
        if self.method.adaptive:
            return super().unreached(lam, member, steps, gain)
        Q = self.method.evaluate(lam, steps[member : member + 1], self.scale, lam[None]).Q[0, 0]
        return np.asarray(np.abs(1 - lam * Q))

    def parameter(self, steps: Host) -> Host | None:
        return self.method.parameter(steps, self.scale)

    def clock_at(self, steps: Host) -> Host:
        return self.filter_at(steps, self.spectrum.values, self.spectrum.energy).clock

    def nodes(self, steps: Host) -> list[Host] | None:
        lam, found = self.spectrum.values, []
        for k, energy in zip(steps, self.spectrum.energy, strict=True):
            nodes = self.method.nodes(lam, int(k), self.scale, energy[None]) if k else lam[:0]
            if nodes is None:
                return None
            found.append(nodes if self.gain == 1 else nodes * self.gain * self.gain)
        return found

    def release(self) -> None:
        self.spectrum.release()


def filtered(
    whole: Standard, method: Linear, max_steps: float = math.inf, *, traces: bool = True
) -> Iterator[SpectralPath]:
    """One path for each group of members that shares a spectrum."""
    for form, spectrum, scale in spectra(whole, adaptive=method.adaptive, traces=traces):
        first = SpectralPath(form, spectrum, scale, Landweber())
        yield SpectralPath(form, spectrum, scale, method, first, max_steps)
