"""Bounds together with a smoothness prior."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..backend import Array, Host, like, to_host
from ..backend.batches import flat
from ..methods.iterations.quadratic import nearest_by_steps, nearest_exactly
from ..model import Box, Standard
from ..model.priors.smoothness import Smoothness
from .spectral import SpectralPath

_LARGEST_EXACT = 1024
_LENIENCE = 4.0


@dataclass(frozen=True)
class ClippedPath(SpectralPath):
    """A filter's path, with each iterate moved into the bounds as cheaply as can be.

    The cost of a move d is ||A d||^2 + ||L d||^2 / time: it keeps the fit, and keeps the answer
    smooth, where clipping would do neither. The curves are those of the path without bounds.
    """

    rough: Standard = field(kw_only=True)
    """The standard form before smoothing."""
    smoothness: Smoothness = field(kw_only=True)

    linear = False

    def _fit_cost(self, d: Host) -> Host:
        A, scale = self.rough.operator, self.rough.rescale
        moved = A.forward(like(d.reshape(-1, *A.domain), self.rough.whitened)) / scale
        return to_host(flat(A.adjoint(moved) / scale))

    def iterate(self, steps: Host) -> Array:
        free, model = super().iterate(steps), self.form.model
        size, ratio = self.rough.operator.shape[1], (self.form.rescale / self.rough.rescale) ** 2
        clock = self.clock_at(steps)
        weights = ratio / (_LENIENCE * np.maximum(clock, 0.1 / (self.scale.top() or 1)))
        if math.isinf(self.spectrum.reach) and self.spectrum.values.size:
            # The limit is least squares.
            weights *= np.exp(-clock * self.spectrum.values[-1]) + 1e-8
        assert isinstance(model.prior, Box)
        targets, (low, high) = to_host(flat(free)), model.prior.ends(len(steps), size)
        if size <= _LARGEST_EXACT:
            fit, roughness = self._fit_cost(np.eye(size)), self.smoothness.penalty(np.eye(size))
        found = []
        for target, lower, upper, weight in zip(targets, low, high, weights, strict=True):
            unit = np.abs(target).max() or 1.0
            box = [part.astype(float) / unit for part in (target, lower, upper)]
            if np.all((lower <= target) & (target <= upper)):
                found.append(target)
            elif size <= _LARGEST_EXACT:
                found.append(unit * nearest_exactly(fit + weight * roughness, *box))
            else:

                def cost(d: Host, weight: float = weight) -> Host:
                    both = self._fit_cost(d[None]) + weight * self.smoothness.penalty(d[None])
                    return np.asarray(both[0])

                found.append(unit * nearest_by_steps(cost, *box))
        return model.clip(like(np.reshape(found, free.shape), free))
