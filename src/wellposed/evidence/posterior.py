"""Weigh the hypotheses by their marginal likelihood, and draw a few."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..backend import Host
from . import tuned
from .bands import Bands
from .hypotheses import FLOOR, STEP, Hypotheses, hypotheses

DRAWS = 8
_QUANTILES = (np.arange(DRAWS)[:, None] + 0.5) / DRAWS
_CACHED = 256  # So many members' scores stay in the processor's cache.


class Posterior(NamedTuple):
    """Equally likely accounts of each member's power in each band: (draws, members, bands)."""

    bands: Bands
    ratio: Host
    """The signal's variance over the noise's."""
    noise: Host
    """The noise's variance."""
    blind: Host
    """For each member, whether no observation is to spare, by which to measure the noise alone."""
    aliased: bool = False
    """Whether the signal holds detail that is finer than the answer's grid."""

    @classmethod
    @np.errstate(invalid="ignore")  # OpenBLAS can raise that flag on sound single-precision data.
    def of(cls, bands: Bands, stated: Host | None, remainder: Host) -> Posterior:
        """Given each member's stated noise level, if any, and whether a start explained most."""
        lines = bands.lines()
        bands, blind = bands._replace(power=bands.power - lines).credible()
        counts, power = bands.counts, bands.power
        weakest = bands.weakest(min(FLOOR, counts.sum() / 4))
        if stated is not None:  # Noise that is stated but not seen is correlated, and so hidden.
            power = power + np.maximum((tuned.STATED * stated) ** 2 - power @ weakest, 0)[:, None]
        energy = power @ counts + 1e-200
        unit = np.maximum(power @ weakest, 1e-30 * energy) + 1e-200
        guesses = np.rint(np.log(energy / unit) / STEP).astype(int)
        scaled = np.maximum(power / unit[:, None], 1e-12).astype("f4")
        claims = None if stated is None else stated**2 / unit
        ratio, noise = np.empty((2, DRAWS, *power.shape), "f4")
        # Members that are alike in these three ways share their hypotheses.
        for key in set((keys := 4 * guesses + 2 * blind + remainder).tolist()):
            weighed = counts.copy()
            weighed[bands.within :] *= 1e-9 if key & 2 else 1
            possible = hypotheses(bands, key // 4, remainder=bool(key & 1))
            likelihood, alike = Likelihood(possible, weighed), (keys == key).nonzero()[0]
            for first in range(0, len(alike), _CACHED):
                rows = alike[first : first + _CACHED]
                claim = None if claims is None else claims[rows]
                ratio[:, rows], noise[:, rows] = likelihood.drawn(scaled[rows], claim)
        variance = noise * unit[:, None]
        return cls(bands, ratio + lines / variance if np.ndim(lines) else ratio, variance, blind)

    @property
    def level(self) -> Host:
        """Each member's noise level: what an ideal filter leaves, over the freedom left."""
        left = 1 / (1 + self.ratio.astype(float))
        variances = (left**2 * self.bands.power) @ self.bands.counts / (left @ self.bands.counts)
        return np.asarray(np.sqrt(np.median(variances, axis=0)))


class Likelihood:
    """Of the bands' power under each hypothesis, at the level that suits it best.

    A band's mean power P has a gamma distribution, whose mean is level * V and whose shape k is one
    over its relative variance. That comes from chance, and from scatter about the hypothesis, so
    no band, however large, has the last word. With K the sum of k, and to Stirling's accuracy:

        best level = sum(k P / V) / K
        log likelihood = sum(k log(P / V) + log(k) / 2) - K log(best level) - log(K) / 2
    """

    def __init__(self, hypotheses: Hypotheses, counts: Host) -> None:
        signal, self._noise, scatter, log_prior = hypotheses
        V, ones = signal + self._noise, np.ones(len(counts), "f4")
        share = signal / V
        loose = np.square(tuned.SIGNAL_SCATTER * share * (share > 1e-9))  # Denormals are slow.
        k = 1 / ((2 / counts).astype("f4") + loose + np.square(scatter * (1 - share)))
        self._K = K = k @ ones
        terms = np.log(k * k / (k + 1 / 6)) @ ones / 2 - (k * np.log(V)) @ ones
        self._constant = terms + log_prior.astype("f4") + (K - 0.5) * np.log(K)
        self._k, self._weights = k, k / V
        self._signal, self._loose, self._counts = signal, loose, counts

    def scores(self, power: Host, claim: Host | None) -> Host:
        """Each hypothesis's log posterior, for each member: (members, hypotheses).

        `claim` is a stated variance of the noise. Another has a prior that falls in proportion,
        and steeply once it is far less.
        """
        score = np.log(power) @ self._k.T
        score += self._constant
        logs = power @ self._weights.T
        np.log(logs, out=logs)
        if claim is not None:
            mean_noise = self._noise @ (self._counts / self._counts.sum()).astype("f4")
            off = logs + np.log(mean_noise / self._K) - np.log(claim + 1e-300)[:, None]
            score -= np.abs(off) + 10 * np.maximum(2 * math.log(tuned.STATED) - off, 0)
        logs *= self._K
        score -= logs
        return np.asarray(score)

    def drawn(self, power: Host, claim: Host | None) -> tuple[Host, Host]:
        """A `Posterior`'s ratio and noise, from hypotheses at even quantiles."""
        chosen = _quantiles(self.scores(power, claim))
        parts = self._weights, self._noise, self._signal, self._loose, self._k
        weights, shape, signal, loose, k = (part.take(chosen, 0) for part in parts)
        level = np.vecdot(weights, power) / self._K[chosen]
        ratio, noise = signal / shape, shape * level[..., None]
        # Where a band is measured better than a smooth shape predicts it, its own power prevails.
        own = np.maximum(power / noise - 1, 0)
        return ratio + loose * k * (own - ratio), noise


def _quantiles(score: Host) -> Host:
    """For rows of log weights, the columns at even quantiles: (DRAWS, rows)."""
    top, width = score.max(axis=1), score.shape[1]
    places = (score > top[:, None] - 8).ravel().nonzero()[0]
    starts = places.searchsorted(np.arange(0, score.size + 1, width))
    first, last = starts[:-1], starts[1:]
    mass = np.zeros(len(places) + 1)
    np.exp(score.take(places) - top.repeat(last - first)).cumsum(dtype=float, out=mass[1:])
    wanted = mass[first] + (mass[last] - mass[first]) * _QUANTILES
    return np.asarray(places[mass[1:].searchsorted(wanted)] % width)
