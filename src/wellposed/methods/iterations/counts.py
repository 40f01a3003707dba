"""Richardson-Lucy, or maximum-likelihood expectation maximisation, for counts."""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...backend import Array, Host, cached_property, dtype_of, epsilon, like, namespace, to_host
from ...backend.batches import each, inner_products, magnitudes, tiled
from ...backend.threads import entrywise
from ...model import Standard
from ...model.terms import Counts
from .base import Iteration, Step, momenta

_BRIGHT = 300.0
THINNING = 0.05
"""The share of the counts that a probe takes away."""


def _extrapolated(momentum: float, tiny: float, x: Array, before: Array) -> Array:
    """X (x / before)^momentum, by Padé's approximant: momentum that keeps x positive."""
    c = (1 - momentum) / (1 + momentum)
    above, below = c * before, c * x
    above += x
    below += before
    below += tiny
    above /= below
    above *= x
    return above


def _ratio(data: Array, floor: Array, mean: Array, index: Any) -> Array:
    whole = abs(mean)  # Rounding can take a mean of zero below it.
    whole += floor[index]
    return data[index] / whole


def _corrected(x: Array, gain: Array, factors: Array, index: Any) -> Array:
    result = abs(factors)  # Rounding can take a factor of zero below it.
    result *= gain[index]
    result *= x[index]
    return result


class RichardsonLucyIteration(Iteration):
    """x <- v A*(y / (A v + background)) / A* 1, where v is x or ahead of it."""

    name = "richardson-lucy"

    def __init__(self, form: Standard, *, accelerated: bool) -> None:
        model, y = form.model, form.model.data
        xp, noise = namespace(y), model.term
        self.form, self.data, self._accelerated = form, y, accelerated
        self.per_octave = 8 if accelerated else 4
        assert isinstance(noise, Counts)
        # The mean is kept above the rounding of the products.
        rounding = each(8 * epsilon(y) * magnitudes(y), y)
        self._floor = like(noise.background, y) + rounding
        self._seen = like(np.ones((1, *y.shape[1:])) if noise.weights is None else noise.weights, y)
        exposure = model.operator.adjoint(self._seen)
        # What the data hardly see would take its value from rounding.
        one, least = xp.ones_like(exposure), 3 * epsilon(y) ** 0.5 * float(xp.max(exposure)) or 1.0
        self._gain = 1 / xp.maximum(exposure, least * one)
        counted = inner_products(y, xp.broadcast_to(self._seen, y.shape))
        spare = counted - (noise.background * to_host(self._seen)).reshape(
            len(noise.background), -1
        ).sum(axis=1)
        level = np.maximum(spare, 1e-3 * counted) / (float(to_host(exposure).sum(dtype=float)) or 1)
        self._start = model.clip(one * each(level, one) if model.start is None else model.start)

    def steps(self, data: Array) -> Iterator[Step]:
        xp, model, members = namespace(data), self.form.model, data.shape[0]
        A, floor = model.operator, xp.broadcast_to(tiled(self._floor, members), data.shape)
        x = before = xp.broadcast_to(tiled(self._start, members), (members, *A.domain))
        data, last = xp.clip(data, min=0.0), 0.0
        tiny = float(np.finfo(dtype_of(data)).tiny)
        for momentum, clock in momenta(accelerated=self._accelerated):
            yield Step(x, None, last)
            ahead = entrywise(partial(_extrapolated, momentum, tiny), x, before) if momentum else x
            before, last = x, clock
            ratio = A.forward_then(ahead, partial(_ratio, data, floor))
            x = model.clip(A.adjoint_then(ratio, partial(_corrected, ahead, self._gain)))

    def predicted(self, step: Step) -> Array:
        mean = self.form.model.operator.forward(step.x)
        return namespace(mean).abs(mean) + tiled(self._floor, step.x.shape[0])

    def change(self, x: Array) -> Array:
        start = self.form.model.start
        return x if start is None else x - start

    def misfit(self, fitted: Array) -> Host:
        """Weighted, and scaled so that noise alone gives one for each observation."""
        r = self.data - fitted
        return inner_products(r, r * self._weights)

    @cached_property
    def _weights(self) -> Array:
        # The answer's error lies where it is bright, so modest counts are weighted alike, and
        # not by their variance. Large ones are, or a few bright points would decide alone.
        (step,) = itertools.islice(self.steps(self.data), 1, 2)
        weights = self._seen / (self.predicted(step) + _BRIGHT)
        total = np.maximum(inner_products(weights, self.data), 1e-12)
        return weights * each(self.form.model.term.observations / total, weights)

    def reduced(self, whitened: Array) -> Array:
        xp = namespace(whitened)
        return xp.maximum(whitened * xp.sqrt(self.data), -self.data)

    def probes(self, copies: int) -> tuple[Array, Array]:
        # Whole counts are taken away, since the loss of a lone count does far more than its
        # derivative says.
        y = np.rint(to_host(self.data)).astype(np.int64)
        lost = [
            np.random.default_rng(copy).binomial(own, THINNING)
            for copy in range(copies)
            for own in y
        ]
        y = np.concatenate([y] * copies)
        noise = (THINNING * y - lost) / math.sqrt(THINNING * (1 - THINNING))
        return like(noise / np.sqrt(np.maximum(y, 1)), self.data), like(noise, self.data)

    def response(self, fitted: Array, nudged: Array) -> Array:
        # Weighted so that Hudson's identity for counts gives the risk as Stein's would.
        members = nudged.shape[0]
        weights = namespace(fitted).sqrt(self.data) * self._weights
        return tiled(weights, members) * (nudged - fitted)

    def member(self, index: int) -> Iteration:
        form = self.form.members(slice(index, index + 1))
        return RichardsonLucyIteration(form, accelerated=self._accelerated)

    def pearson(self, fitted: Array) -> Host:
        """Each member's sum of squared residuals over their means, and how many terms it has."""
        xp = namespace(fitted)
        # Smaller means say little about the variance, and say it wildly.
        counted = xp.astype(fitted > 1, fitted.dtype) * self._seen
        excess = (self.data - fitted) * counted
        return np.stack([inner_products(excess, excess / fitted), inner_products(counted, counted)])
