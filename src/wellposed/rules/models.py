"""A few hundred models of how signal and noise share the spectrum, and their likelihood.

A model gives each band a signal variance and a noise variance, up to one common factor. The
constants were set on integral equations, pictures and noise laws drawn at random.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Host
from ..path.bands import Bands

STRENGTH_STEP = 1.5
"""The spacing of the models in the log of the signal's peak over the noise's."""

# The truth's j-th coefficient has variance 1 / (1 + (j / knee)^power): (power, number of knees).
_DECAYS = ((2, 6), (4, 6), (8, 12), (20, 12))
_POWERS = np.repeat(*np.transpose(_DECAYS))[:, None]
_PLACES = np.concatenate([np.linspace(0, 1, count) for _, count in _DECAYS])[:, None]
_SAME_POWER = _POWERS == _POWERS.T
_LATE_KNEE = (-0.9, -0.7)  # A knee's prior weight is this power of it, in a small or large problem.
_FLAT = -3.0  # The log prior of a truth that does not fall at all.
_HIDDEN = np.exp(8.0)  # The strongest that the signal need be in the last band.
_AUDIBLE, _FEW = 10.0, 200.0  # So few data are seldom taken with less signal over noise.
# The noise has variance lam^colour: (colour, log prior, scatter of a band, scatter of the last).
_NOISES = np.array([(0.0, 0.0, 0.03, 0.03), (0.08, -2.8, 0.15, 0.7), (0.25, -2.8, 0.15, 0.7)])
_FAINTEST = (1e-7, 0.01)  # The least of coloured noise over its peak, in a small or large problem.
_LARGE_COLOUR = -1.7  # Added to a colour's log prior in a large problem, where signal mimics it.
_MISCOUNT = 0.1  # The scatter that an estimated count adds.
_SIGNAL_SCATTER = 0.7
_CHANCE = 3.0  # The variance of a squared coefficient: Gaussian noise's 2, and more for outliers.
_CLAIM_SPREAD, _CLAIM_DOUBT = 0.45, 1e-3
_CEILING_SLACK, _CEILING_SPREAD, _CEILING_MOST = 0.2, 3.0, 100.0
_ROWS = 8

# White noise goes with every shape, and each colour with every other one, at twice the weight.
_COUNT = len(_POWERS) + 1
_SHAPE = np.concatenate([np.arange(_COUNT), np.arange(1, _COUNT, 2), np.arange(0, _COUNT, 2)])
_COLOUR = np.repeat([0, 1, 2], [_COUNT, _COUNT // 2, _COUNT - _COUNT // 2])
_PRIOR = _NOISES[_COLOUR, 1] + np.log(2) * (_COLOUR > 0)


def _shapes(bands: Bands) -> tuple[Host, Host]:
    """Each shape of the signal's power, with a peak of one, and its log prior."""
    j, lam = bands.ranks, bands.values
    first = j[0] * np.where(_POWERS < 6, 0.5, 1)
    knees = first * (max(j[-2] / 2, 4 * j[0]) / first) ** _PLACES
    signal = np.vstack([lam, lam / (1 + np.exp(_POWERS * np.log(j / knees)))])
    # Where the eigenvalues hardly differ, their order says little about the truth.
    ordered = min(np.log(lam[0] / (lam[-1] or lam[-2]) + 1e-3) / 4, 1) ** 4
    weights = knees[:, 0] ** _LATE_KNEE[bands.estimated]
    prior = np.append(_FLAT * ordered, np.log(6 * ordered * weights / (_SAME_POWER @ weights)))
    return signal / signal.max(axis=1, keepdims=True), prior


class Models:
    """Every model with a strength from `low` steps up to `high`, with like shapes side by side.

    Tables are (bands, models), in single precision, which is enough for weighing.
    """

    def __init__(self, bands: Bands, low: int, high: int) -> None:
        counts, n, outside = bands.counts, bands.counts.sum(), bands.counts[-1] >= 0.5
        shapes, prior = _shapes(bands)
        strengths = np.exp(STRENGTH_STEP * np.arange(low, high))
        # Models in which the noise never shows differ in nothing else, so a few stand for all.
        distinct = strengths[:, None] * shapes[_SHAPE, -1 if outside else -2] < _HIDDEN
        distinct[:, 0] |= ~distinct.any(axis=1)
        kind, step = np.nonzero(distinct.T)
        shape, colour, strength = _SHAPE[kind], _COLOUR[kind], strengths[step]
        audible = np.log1p(_AUDIBLE * n / ((shapes @ counts)[shape] * strength))
        prior = prior[shape] + _PRIOR[kind] - audible * (_FEW / (_FEW + n))

        prior += _LARGE_COLOUR * bands.estimated * (colour > 0)
        lam = bands.values / bands.values[0]
        lam[-1] = lam[-2] / 16
        noises = np.maximum(lam[:, None] ** _NOISES[:, 0], _FAINTEST[bands.estimated])
        spread = (_MISCOUNT**2 * bands.estimated + _CHANCE / np.maximum(counts, 0.5))[:, None]
        spread = spread + _NOISES[:, 2] ** 2
        spread[-1] += _NOISES[:, 3] ** 2 - _NOISES[:, 2] ** 2
        self.strength, self.used = low + step, len(lam) - (not outside)
        self.white = colour == 0
        self.noise = noises.astype("f4").take(colour, axis=1)
        self.ratio = np.maximum(shapes.T, 1e-37).astype("f4").take(shape, axis=1)
        self.ratio *= strength.astype("f4")
        total = self.ratio + self.noise
        # A band's mean power is taken as gamma distributed. Its relative variance comes from
        # chance and from scatter about the model, so no band, however large, has the last word.
        loose = np.square(np.maximum(self.ratio / total, 1e-10) * _SIGNAL_SCATTER)
        k = np.reciprocal(loose + spread.astype("f4").take(colour, axis=1))
        self.ratio /= self.noise
        self.trust = loose * k

        k, total, ones = k[: self.used], total[: self.used], np.ones(self.used, "f4")
        self._k, self._weight = k, ones @ k
        self._inverse = k / (total * self._weight)
        self._constant = 0.5 * (ones @ np.log(k * k / (k + 1 / 6)) - np.log(self._weight))
        self._constant += prior.astype("f4") - ones @ (k * np.log(total))
        self._level = np.log(counts @ noises / n).astype("f4")[colour]
        self._lowest = np.log(self.noise[-1]) - _CEILING_SLACK
        # A model in which the noise never shows is at ease with any lower level too.
        self._shows = (outside | (self.ratio[-2] < 100)).astype("f4")
        self._doubt = np.float32(_CEILING_SPREAD / np.sqrt(n) + 0.1)

    def weigh(
        self, part: Host | slice, power: Host, ceiling: Host, claim: Host | None
    ) -> tuple[Host, Host]:
        """For each member and each model in `part`, the log posterior and the log common factor.

        `ceiling` is the log of a bound on the noise's variance, and `claim` of a stated variance.
        """
        members = len(power)
        # Whole blocks of rows round alike in BLAS, wherever a member stands in its batch.
        power = np.resize(
            power[:, : self.used].astype("f4"), (-(-members // _ROWS) * _ROWS, self.used)
        )
        factor = np.log((power @ self._inverse[:, part])[:members])
        score = (np.log(power) @ self._k[:, part])[:members]
        score += self._constant[part]
        score -= self._weight[part] * factor
        if claim is not None:
            gap = factor + (self._level[part] - claim[:, None].astype("f4"))
            gap = np.where(gap > 0, gap * self._shows[part], gap)
            variance = _CLAIM_SPREAD**2 + 1 / self._weight[part]
            score += np.log(np.exp(np.maximum(-0.5 * gap * gap / variance, -30)) + _CLAIM_DOUBT)
        if np.isfinite(ceiling).all():
            excess = factor + self._lowest[part]
            excess -= ceiling[:, None].astype("f4")
            excess *= self._shows[part] * (np.float32(0.5**0.5) / self._doubt)
            np.clip(excess, 0, _CEILING_MOST**0.5, out=excess)
            score -= np.square(excess, out=excess)
        return score, factor
