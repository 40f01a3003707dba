"""A few hundred models of how signal and noise share the spectrum, and their likelihood.

A model gives each band a signal variance and a noise variance, up to one common factor. The
constants were set on integral equations, pictures and noise laws drawn at random.
"""

import math

import numpy as np

from ..backend import Host
from ..spectrum.bands import Bands

SAMPLES = 16
STRENGTH_STEP = 1.5
"""The spacing of the models in the log of the signal's peak over the noise's."""

# The truth's j-th coefficient has variance 1 / (1 + (j / knee)^power): (power, number of knees).
_DECAYS = ((2, 6), (4, 6), (8, 12), (20, 12))
_POWERS = np.repeat(*np.transpose(_DECAYS)).astype(float)[:, None]
_PLACES = np.concatenate([np.linspace(0, 1, count) for _, count in _DECAYS])[:, None]
_EARLIEST_KNEE = np.log(np.where(_POWERS < 6, 0.5, 1)) * (1 - _PLACES)
_SAME_POWER = (_POWERS == _POWERS.T) / 6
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
_QUANTILES = (np.arange(SAMPLES) + 0.5) / SAMPLES
_NEGLIGIBLE = -8.0
_STRENGTHS = np.exp(STRENGTH_STEP * np.arange(50))
_SCATTERS, _LAST_SCATTERS = _NOISES[:, 2:3] ** 2, _NOISES[:, 3] ** 2

# White noise goes with every shape, and each colour with every other one, at twice the weight.
_COUNT = len(_POWERS) + 1
_SHAPE = np.concatenate([np.arange(_COUNT), np.arange(1, _COUNT, 2), np.arange(0, _COUNT, 2)])
_COLOUR = np.repeat([0, 1, 2], [_COUNT, _COUNT // 2, _COUNT - _COUNT // 2])
_PRIORS = _NOISES[_COLOUR, 1] + np.outer(np.log(2) + np.r_[0, _LARGE_COLOUR], _COLOUR > 0)


def _shapes(bands: Bands) -> tuple[Host, Host]:
    """Each shape of the signal's power, with a peak of one, and its log prior."""
    j, lam = np.log(bands.ranks / bands.ranks[0]), bands.values
    knees = _EARLIEST_KNEE + max(j[-2] - math.log(2), math.log(4)) * _PLACES
    signal, prior = np.empty((_COUNT, len(j))), np.empty(_COUNT)
    signal[0], signal[1:] = lam, lam / (1 + np.exp(_POWERS * (j - knees)))
    # Where the eigenvalues hardly differ, their order says little about the truth.
    ordered = min(math.log(lam[0] / (lam[-1] or lam[-2]) + 1e-3) / 4, 1) ** 4
    weights = np.exp(_LATE_KNEE[bands.estimated] * knees[:, 0])
    prior[0], prior[1:] = _FLAT * ordered, np.log(ordered * weights / (_SAME_POWER @ weights))
    return signal / signal[:, :1], prior


class Models:
    """Every model with a strength from `low` steps up to `high`, with like shapes side by side.

    Tables are (models, bands), in single precision, which is enough for weighing.
    """

    def __init__(self, bands: Bands, low: int, high: int) -> None:
        counts, n, outside = bands.counts, float(bands.counts.sum()), bands.counts[-1] >= 0.5
        shapes, prior = _shapes(bands)
        strengths, size = _STRENGTHS[low:high], len(counts)
        # Models in which the noise never shows differ in nothing else, so a few stand for all.
        distinct = shapes[_SHAPE, -1 if outside else -2, None] * strengths < _HIDDEN
        distinct[0] |= ~distinct.any(axis=0)
        kind, step = distinct.nonzero()
        shape, colour, strength = _SHAPE[kind], _COLOUR[kind], strengths[step]
        audible = np.log1p((_AUDIBLE * n / (shapes @ counts))[shape] / strength)
        prior = (prior[_SHAPE] + _PRIORS[int(bands.estimated)])[kind]
        prior -= audible * (_FEW / (_FEW + n))

        lam = bands.values / bands.values[0]
        lam[-1] = lam[-2] / 16
        noises = np.maximum(lam ** _NOISES[:, :1], _FAINTEST[bands.estimated])
        spread = _CHANCE / np.maximum(counts, 0.5) + (_MISCOUNT**2 * bands.estimated + _SCATTERS)
        spread[:, -1] += _LAST_SCATTERS - _SCATTERS[:, 0]
        self.strength, self.white = low + step, colour == 0
        self.noise = noises.astype("f4").take(colour, axis=0)
        signal = np.maximum(shapes, 1e-37).astype("f4").take(shape, axis=0)
        signal *= strength.astype("f4")[:, None]
        total = signal + self.noise
        # A band's mean power is taken as gamma distributed. Its relative variance comes from
        # chance and from scatter about the model, so no band, however large, has the last word.
        loose = signal / total
        loose += 1e-10
        loose *= loose
        loose *= _SIGNAL_SCATTER**2
        k = spread.astype("f4").take(colour, axis=0)
        k += loose
        k = np.divide(1, k, out=k)
        self.trust = np.multiply(loose, k, out=loose)
        """How far a band's own power counts against the model's prediction."""
        self.ratio = np.divide(signal, self.noise, out=signal)

        self._used = used = size if outside else size - 1
        ones = np.ones(size, "f4")
        ones[-1] = outside
        self._k, self._weight = k[:, :used].T, k @ ones
        terms = np.log(total)
        terms *= k
        constant = prior.astype("f4") - terms @ ones
        self._inverse = np.divide(k, total, out=total)[:, :used].T
        terms = np.add(k, 1 / 6, out=terms)
        terms = np.divide(k, terms, out=terms)
        terms *= k
        self._log_weight = np.log(self._weight)
        constant += 0.5 * (np.log(terms, out=terms) @ ones)
        self._constant = constant + (self._weight - 0.5) * self._log_weight
        self._levels, self._colour = noises @ counts / n, colour
        self._lowest = np.log(self.noise[:, -1]) - (self._log_weight + _CEILING_SLACK)
        self._doubt = (_CEILING_SPREAD / math.sqrt(n) + 0.1) * math.sqrt(2)
        # A model in which the noise never shows is at ease with any lower level too.
        self._shows = outside | (self.ratio[:, -2] < 100)

    def draw(
        self, part: Host | slice, power: Host, ceiling: Host | None, claim: Host | None
    ) -> tuple[Host, Host]:
        """Models in `part` at even quantiles of each member's posterior, and their common factors.

        `ceiling` is the log of a bound on the noise's variance, and `claim` of a stated variance.
        """
        members, weight = len(power), self._weight[part]
        # Whole blocks of rows round alike in BLAS, wherever a member stands in its batch.
        padded = np.ones((-(-members // _ROWS) * _ROWS, self._used), "f4")
        padded[:members] = power[:, : self._used]
        total, score, work = np.empty((3, len(padded), len(weight)), "f4")
        np.matmul(padded, self._inverse[:, part], out=total)
        np.matmul(np.log(padded), self._k[:, part], out=score)
        total, score, work = total[:members], score[:members], work[:members]
        score += self._constant[part]
        score -= np.multiply(weight, np.log(total, out=total), out=work)
        if claim is not None:
            level = np.log(self._levels).astype("f4")[self._colour] - self._log_weight
            gap = total + (level[part] - claim[:, None].astype("f4"))
            gap = np.where(gap > 0, gap * self._shows[part], gap)
            variance = _CLAIM_SPREAD**2 + 1 / weight
            score += np.log(np.exp(np.maximum(-0.5 * gap * gap / variance, -30)) + _CLAIM_DOUBT)
        if ceiling is not None:
            work = np.add(total, self._lowest[part], out=work)
            work -= ceiling[:, None].astype("f4")
            work.clip(0, _CEILING_MOST**0.5 * self._doubt, out=work)
            work *= work
            work *= self._shows[part] * np.float32(self._doubt**-2)
            score -= work
        places = _quantiles(score)
        drawn = places % len(weight)
        factor = np.exp(total.take(places)) / weight[drawn]
        return drawn if isinstance(part, slice) else part[drawn], factor


def _quantiles(score: Host) -> Host:
    """For rows of log weights, the flat indices at even quantiles: (SAMPLES, rows)."""
    score -= score.max(axis=1, keepdims=True)
    places = (score > _NEGLIGIBLE).ravel().nonzero()[0]
    mass = np.zeros(len(places) + 1)
    mass[1:] = np.exp(score.take(places))
    mass = mass.cumsum()
    ends = mass[places.searchsorted(np.arange(0, score.size + 1, score.shape[1]))]
    wanted = ends[:-1, None] + (ends[1:] - ends[:-1])[:, None] * _QUANTILES
    return np.asarray(places[mass[1:].searchsorted(wanted).T])
