"""Weigh the hypotheses by their marginal likelihood, and draw a few."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..backend import Host
from . import tuned
from .bands import Bands
from .hypotheses import FLOOR, STEP, Hypotheses, hypotheses

DRAWS = 16
_CACHED = 128  # So many members' scores stay in the processor's cache.


class Posterior(NamedTuple):
    """Equally likely accounts of each member's power in each band: (draws, members, bands)."""

    bands: Bands
    ratio: Host
    """The signal's variance over the noise's."""
    noise: Host
    """The noise's variance."""
    blind: Host
    """For each member, whether no observation is to spare, by which to measure the noise alone."""

    @classmethod
    def of(cls, bands: Bands, stated: Host | None, remainder: Host) -> Posterior:
        """Given each member's stated noise level, if any, and whether a start explained most."""
        lines = bands.lines()
        bands, blind = bands._replace(power=bands.power - lines).credible()
        counts, power = bands.counts, bands.power
        weakest = bands.weakest(min(FLOOR, counts.sum() / 4))
        if stated is not None:  # Noise that is stated but not seen is correlated, and so hidden.
            power = power + np.maximum((tuned.STATED * stated) ** 2 - power @ weakest, 0)[:, None]
        energy = power @ counts + 1e-200
        unit = np.maximum(power @ weakest, 1e-30 * energy)
        guesses = np.rint(np.log(energy / unit) / STEP).astype(int)
        scaled = np.maximum(power / unit[:, None], 1e-12).astype("f4")
        claims = None if stated is None else stated**2 / unit
        ratio, noise = np.empty((2, DRAWS, *power.shape), "f4")
        # Members that are alike in these three ways share their hypotheses.
        for key in np.unique(keys := 4 * guesses + 2 * blind + remainder).tolist():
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
        loose = np.square(tuned.SIGNAL_SCATTER * (share := signal / V) + 1e-10)
        k = 1 / ((2 / counts).astype("f4") + loose + np.square(scatter * (1 - share)))
        self._K, self._k, self._weights = k @ ones, k.T, (k / V).T
        terms = 0.5 * np.log(k * k / (k + 1 / 6)) - k * np.log(V)
        self._constant = terms @ ones + (log_prior - 0.5 * np.log(self._K)).astype("f4")
        self._signal, self._trust = signal, loose * k
        self._mean_noise = self._noise @ (counts / counts.sum()).astype("f4")

    def scores(self, power: Host, claim: Host | None) -> tuple[Host, Host]:
        """Each hypothesis's log posterior and level, for each member: (members, hypotheses).

        `claim` is a stated variance of the noise. Another has a prior that falls in proportion.
        """
        best = power @ self._weights
        best /= self._K
        best += 1e-37
        score = np.log(power) @ self._k
        score += self._constant
        score -= self._K * (logs := np.log(best))
        if claim is not None:
            score -= np.abs(logs + np.log(self._mean_noise) - np.log(claim + 1e-300)[:, None])
        return score, best

    def drawn(self, power: Host, claim: Host | None) -> tuple[Host, Host]:
        """A `Posterior`'s ratio and noise, from hypotheses at even quantiles."""
        score, levels = self.scores(power, claim)
        places = _quantiles(score)
        chosen = places % score.shape[1]
        shape = self._noise[chosen]
        ratio, noise = self._signal[chosen] / shape, shape * levels.take(places)[..., None]
        # Where a band is measured better than a smooth shape predicts it, its own power prevails.
        own = np.maximum(power / noise - 1, 0)
        return ratio + self._trust[chosen] * (own - ratio), noise


def _quantiles(score: Host) -> Host:
    """For rows of log weights, the flat indices at even quantiles: (DRAWS, rows)."""
    score -= score.max(axis=1, keepdims=True)
    places = (score > -9).ravel().nonzero()[0]
    mass = np.append(0, np.exp(score.take(places)).cumsum(dtype=float))
    ends = mass[places.searchsorted(np.arange(0, score.size + 1, score.shape[1]))]
    wanted = ends[:-1] + np.diff(ends) * (np.arange(DRAWS)[:, None] + 0.5) / DRAWS
    return np.asarray(places[mass[1:].searchsorted(wanted)])
