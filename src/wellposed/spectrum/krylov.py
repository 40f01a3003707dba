"""The spectrum of any operator, from its products alone.

A filter that is close to a polynomial of degree m is right after m Golub-Kahan steps, and
k Landweber steps are close to one of degree O(sqrt k).
"""

from __future__ import annotations

import math

import numpy as np

from ..backend import Array, Host, cached_property, epsilon, like
from ..backend.batches import signs
from ..model import Standard
from .base import Gains, Spectrum, Trace, binned, change
from .bidiagonal import Bidiagonal, GramBidiagonal, Ritz

DEEPEST = 4000
"""The most Golub-Kahan steps of any run, which bounds the small eigenproblem's memory."""

_LARGEST_ORTHOGONAL = 2**17


def _run(form: Standard, start: Array, *, keep: bool) -> Bidiagonal:
    # Blurred pictures have dense spectra, on which orthogonality is lost only slowly.
    A, size = form.operator, form.operator.shape[1]
    graded = len(A.codomain) == 1 or size <= 4096 or bool(form.free and not form.floor)
    orthogonal = graded and size <= _LARGEST_ORTHOGONAL and form.density is None
    halved = A.gram is not None and form.rescale == 1 and not orthogonal
    kind = GramBidiagonal if halved else Bidiagonal
    return kind(form.operator, form.rescale, start, orthogonal=orthogonal, keep=keep)


def top_eigenvalue(form: Standard) -> float:
    """The largest eigenvalue of A*A, by Lanczos from the operator's own guess."""
    A = form.operator
    start = A.forward(A.leading_direction(form.data)) / form.rescale
    run, top = Bidiagonal(A, form.rescale, start, orthogonal=False, keep=False), 0.0
    for depth in range(1, 100):
        last, top = top, float(np.max(run.ritz(run.grow(depth)).s, initial=0)) ** 2
        # In a cluster the error falls as 1 / depth**2, so it is about depth times the change.
        if depth * (top - last) <= 5e-5 * top:
            break
    return top


class Probe:
    """Lanczos quadrature on one vector of random signs, shared by a whole batch."""

    def __init__(self, form: Standard) -> None:
        self._form = form

    def release(self) -> None:
        """Free the run's vectors, if there has been a run."""
        if "run" in vars(self):
            self.run.release()

    @cached_property
    def _vector(self) -> Array:
        form = self._form
        b = signs((1, *form.operator.codomain), form.data)
        return b if form.colour is None else b * like(form.colour, b)

    @cached_property
    def run(self) -> Bidiagonal:
        """The bidiagonalisation from the probe."""
        return _run(self._form, self._vector, keep=False)

    @cached_property
    def density(self) -> Trace:
        """The operator's own account of its spectrum, which makes the probe needless."""
        assert self._form.density is not None
        gains, counts, _ = self._form.density
        return Trace(*binned((gains / self._form.rescale) ** 2, counts))

    @cached_property
    def image(self) -> Array:
        """A* times the probe."""
        return self._form.operator.adjoint(self._vector) / self._form.rescale


class Krylov(Spectrum):
    """The Ritz values of one data set, after `depth` steps."""

    def __init__(self, form: Standard, probe: Probe, coarser: Krylov | None = None, depth: int = 4):
        self._form, self._probe = form, probe
        self._run: Bidiagonal = coarser._run if coarser else _run(form, form.data, keep=True)
        self._coarser: tuple[Ritz, ...] = (coarser._ritz, *coarser._coarser[:1]) if coarser else ()
        self.depth: int = self._run.grow(min(depth, DEEPEST))
        self._ritz: Ritz = self._run.ritz(self.depth)
        self.values, self.energy = self._ritz.s**2, self._ritz.z[None] ** 2
        self.outside = form.outside + self._ritz.outside
        if not (self._run.converged and self.depth == len(self._run.alphas)):
            # Quadrature resolves what lies above the lowest node, and low-degree polynomials.
            self.reach = max(1 / self.values[-1], 0.4 * self.depth**2 / self.values[0])

    def grown(self, least: float = 0, most: float = math.inf) -> Spectrum | None:
        if math.isinf(self.reach) or self.depth >= DEEPEST:
            return None
        stride = max(3, self.depth // (8 if self.depth < 200 else 4))
        return Krylov(
            self._form, self._probe, self, int(min(max(self.depth + stride, least), most))
        )

    @cached_property
    def trace(self) -> Trace:
        return Trace(*map(np.append, self._quadrature, self._correction))

    @cached_property
    def counts(self) -> Host:
        # Each direction is shared between the two Ritz values around it, or the last and zero.
        knots = np.append(np.sqrt(self.values), 0)[::-1]
        place = np.interp(np.sqrt(self.trace.nodes), knots, np.arange(len(knots)))
        below, weights = place.astype(int), self.trace.weights
        shares = np.bincount(below, weights * (1 - place + below), len(knots) + 1)
        shares += np.bincount(below + 1, weights * (place - below), len(knots) + 1)
        return np.asarray(np.maximum(shares[-2:0:-1], 1))

    @property
    def beyond(self) -> float:
        return 0.0 if math.isinf(self.reach) else self.values[-1] / 16

    @cached_property
    def _quadrature(self) -> Trace:
        density = self._form.density
        if density is not None and self.depth <= density.degree:
            return self._probe.density
        # The data can converge before the probe has, as when they hold few directions.
        depth = min(2 * self.depth + 8, DEEPEST) if math.isinf(self.reach) else self.depth
        ritz = self._probe.run.ritz(self._probe.run.grow(depth))
        return Trace(ritz.s**2, ritz.z**2)

    @cached_property
    def _converged(self) -> Host:
        s, _, _, right = self._ritz
        if not 0 < self.depth <= self._run.orthogonal_depth or self._form.colour is not None:
            return np.zeros(len(s), bool)
        return np.asarray(np.abs(right[-1]) * self._run.betas[self.depth - 1] <= 1e-2 * s)

    @cached_property
    def _correction(self) -> Trace:
        """Count each direction that has converged as exactly one, whatever the probe saw there.

        This keeps the trace unbiased and removes its variance where few directions matter.
        """
        (s, _, _, right), done = self._ritz, self._converged
        if not done.any():
            return Trace(s[:0], s[:0])
        seen = self._run.coordinates(self._probe.image, self.depth)
        return Trace(s[done] ** 2, 1 - np.abs(seen @ right[:, done] / s[done]) ** 2)

    @staticmethod
    def _coefficients(ritz: Ritz, Q: Gains) -> Host:
        return np.asarray((Q(ritz.s**2, ritz.z[None] ** 2) * ritz.s * ritz.z) @ ritz.right.T)

    def resolves(self, Q: Gains, degree: float, tolerance: float) -> bool:
        if math.isinf(self.reach) or degree <= self.depth:
            return True
        if len(self._coarser) < 2:
            return False
        fine, middle, coarse = (self._coefficients(r, Q) for r in (self._ritz, *self._coarser))
        last, before = change(fine, middle), change(middle, coarse)
        # What is left, were the changes to go on falling geometrically; with a margin.
        ratio = min(max(last / max(before, 1e-300), 0.05), 0.9)
        return 2 * last * ratio / (1 - ratio) <= tolerance

    def synthesise(self, Q: Gains) -> Array:
        c = self._coefficients(self._ritz, Q)[0]
        # The run may have looked far past this iterate; leave out what adds nothing to it.
        tail = np.sqrt(np.cumsum(c[::-1] ** 2))[::-1]
        small = epsilon(self._form.data)
        return self._run.combine(c[tail > small * np.linalg.norm(c)])

    def release(self) -> None:
        self._run.release()
