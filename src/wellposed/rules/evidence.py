"""What the data's power spectrum says about signal and noise (empirical Bayes).

A model gives each band of the spectrum a signal variance and a noise variance, up to one common
factor. A few hundred models are weighed by how well they explain the data.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Host
from ..path.bands import Bands

SAMPLES = 16

# The truth's j-th coefficient has variance 1 / (1 + (j / knee)^power): (power, number of knees).
_DECAYS = ((2, 6), (4, 6), (8, 12), (20, 12))
_LATE_KNEE = -0.7  # A knee's prior weight is this power of it.
_STRENGTHS = np.arange(0, 75, 1.5)  # The log of the signal's peak over the noise's.
_HIDDEN = 8.0  # The log of the strongest that the signal need be in the last band.
_AUDIBLE, _FEW = 10.0, 200.0  # So few data are seldom taken with less signal over noise.
# The noise has variance lam^colour: (colour, log prior, scatter of a band, scatter of the last).
_NOISES = ((0.0, 0.0, 0.03, 0.03), (0.08, -2.8, 0.15, 0.7), (0.25, -2.8, 0.15, 0.7))
_MISCOUNT = 0.1
_FAINTEST = 0.01
_SIGNAL_SCATTER = 0.7
_CHANCE = 3.0  # The variance of a squared coefficient: Gaussian noise's 2, and more for outliers.
_CLAIM_SPREAD, _CLAIM_DOUBT = 0.45, 1e-3
_CEILING_SLACK, _CEILING_SPREAD, _CEILING_TAIL = 0.2, 3.0, 30.0


class Explanations(NamedTuple):
    """Equally likely accounts of each member's power in each band: (members, SAMPLES, bands)."""

    signal: Host
    noise: Host


class _Models(NamedTuple):
    signal: Host
    noise: Host
    scatter: Host
    """The relative variance that a band's noise may have about the model."""
    prior: Host


def _shapes(bands: Bands) -> tuple[Host, Host]:
    """Each shape of the signal's power, with a peak of one, and its log prior."""
    j, shapes, priors = bands.ranks, [np.ones((1, len(bands.values)))], [np.zeros(1)]
    # Where the eigenvalues hardly differ, their order says little about the truth.
    ordered = min(np.log(bands.values[0] / bands.values[bands.values > 0][-1] + 1e-3) / 4, 1) ** 4
    for power, count in _DECAYS:
        first, last = j[0] * (0.5 if power < 6 else 1), max(j[-2] / 2, 4 * j[0])
        knees = first * (last / first) ** (np.arange(count) / (count - 1))
        shapes.append(1 / (1 + (j / knees[:, None]) ** power))
        weights = knees**_LATE_KNEE
        priors.append(np.log(6 * ordered * weights / weights.sum()))
    signal = np.concatenate(shapes) * bands.values
    return signal / signal.max(axis=1, keepdims=True), np.concatenate(priors)


def _models(bands: Bands, power: Host) -> _Models:
    # Only strengths near the data's own range of power have any chance.
    tail = bands.energy[:, -4:].sum(axis=1) / bands.counts[-4:].sum()
    span = np.log(power.max(axis=1) / (tail + 1e-300))
    widest = np.log(power.max(axis=1) / power[:, -1]) if bands.counts[-1] >= 0.5 else span
    near = (max(span.max() + 12, widest.max() + 4) > _STRENGTHS) & (
        min(span.min(), 70) - 8 < _STRENGTHS
    )
    shapes, prior = _shapes(bands)
    strengths = np.exp(_STRENGTHS[near])
    # Models in which the noise never shows differ in nothing else, so a few stand for all.
    distinct = shapes[:, -2 if bands.counts[-1] < 0.5 else -1, None] * strengths < np.exp(_HIDDEN)
    distinct[0, 0] = True
    shape, strength = np.nonzero(distinct)
    signal, prior = shapes[shape] * strengths[strength, None], prior[shape]
    n = bands.counts.sum()
    prior -= np.log1p(_AUDIBLE * n / (signal @ bands.counts)) * _FEW / (_FEW + n)

    colour, colour_prior, inner, last = np.array(_NOISES).T[:, :, None]
    noise = (np.append(bands.values[:-1], bands.values[-2] / 16) / bands.values[0]) ** colour
    noise = np.maximum(noise, _FAINTEST)
    scatter = np.array(np.where(np.arange(len(bands.values)) < len(bands.first), inner**2, last**2))
    scatter += _MISCOUNT**2 * bands.estimated
    return _Models(signal[None], noise[:, None], scatter[:, None], (prior + colour_prior).ravel())


def explain(bands: Bands, ceiling: Host, stated: Host | None) -> Explanations:
    """Draw from the posterior over the models, at evenly spaced quantiles.

    `ceiling` bounds each member's noise variance from above, and `stated` is a claim about its
    standard deviation. Both count as evidence, and the data can overrule them.
    """
    counts, n = bands.counts, bands.counts.sum()
    power = bands.energy / np.maximum(counts, 0.5)
    power = power + (1e-40 * power.max(axis=1, keepdims=True) + 1e-200)
    models, size = _models(bands, power), len(counts)
    total = models.signal + models.noise
    # A band's mean power is taken as gamma distributed. Its relative variance comes from chance
    # and from scatter about the model, so that no band, however large, has the last word.
    loose = (_SIGNAL_SCATTER * models.signal / total) ** 2
    shape = 1 / (loose + (models.scatter + _CHANCE / np.maximum(counts, 0.5)))
    noise = np.broadcast_to(models.noise, total.shape)
    total, loose, shape, noise = (part.reshape(-1, size) for part in (total, loose, shape, noise))

    used = size - (counts[-1] < 0.5)
    k, v = shape[:, :used], total[:, :used]
    weight, fitted = k.sum(axis=1), power[:, :used] @ (k / v).T
    score = np.log(power[:, :used]) @ k.T
    score += models.prior + (0.5 * np.log(k * k / (k + 1 / 6)) - k * np.log(v)).sum(axis=1)
    factor = np.log(fitted / weight)  # The common factor's best value; it is integrated out.
    score -= weight * factor + 0.5 * np.log(weight)
    # A model in which the noise never shows is at ease with any lower level too.
    hidden = np.where(total[:, -2] > 100 * noise[:, -2], 0.0, 1.0) if counts[-1] < 0.5 else 1.0
    if stated is not None:
        gap = factor + np.log(noise @ counts / n) - 2 * np.log(stated + 1e-200)[:, None]
        gap = np.where(gap > 0, gap * hidden, gap)
        score += np.log(np.exp(-0.5 * gap**2 / (_CLAIM_SPREAD**2 + 1 / weight)) + _CLAIM_DOUBT)
    if np.isfinite(ceiling).all():
        excess = (
            factor + (np.log(noise[:, -1]) - _CEILING_SLACK) - np.log(ceiling + 1e-200)[:, None]
        )
        excess = np.maximum(excess, 0) * hidden / (_CEILING_SPREAD / np.sqrt(n) + 0.1)
        score -= _CEILING_TAIL * np.log1p(excess * excess / (2 * _CEILING_TAIL))

    drawn = _quantiles(score)
    variance = np.exp(np.take_along_axis(factor, drawn, axis=1))[..., None]
    signal = models.signal[0][drawn % models.signal.shape[1]] * variance
    noise, trust = noise[drawn] * variance, (loose * shape)[drawn]
    # Where a band is measured better than the model predicts it, the band's own power prevails.
    signal += trust * (np.maximum(power[:, None] - noise, 0) - signal)
    # And no chance lifts noise five deviations high.
    return Explanations(np.maximum(signal, power[:, None] - 25 * noise), noise)


def noise_variance(bands: Bands, found: Explanations, ceiling: Host) -> Host:
    """The power in the bands that the noise dominates, less their signal."""
    share = found.noise / (found.signal + found.noise)
    weights = share**2 * bands.counts + 1e-300
    seen = weights.sum(axis=-1)
    weights /= seen[..., None]
    power = share * bands.energy[:, None] / np.maximum(bands.counts, 0.5)
    # Coloured noise is reported at its typical level.
    typical = np.exp(np.vecdot(weights, np.log(found.noise)))
    variance = np.median(typical * np.vecdot(weights, power / found.noise), axis=1)
    # Where signal hides the noise in nearly every band, a bound is all that can be had.
    n, tail = bands.counts.sum(), bands.energy[:, -2:].sum(axis=1) / bands.counts[-2:].sum()
    hidden = np.median(seen, axis=1) < (n / 8 if bands.counts[-1] < 0.5 else 0)
    variance = np.where(hidden, np.minimum(tail, ceiling), variance)
    return np.where(variance > ceiling * (1.1 + 6 / np.sqrt(n)), ceiling, variance)


def _quantiles(score: Host) -> Host:
    """For each row of log weights, the indices at `SAMPLES` even quantiles."""
    members, count = score.shape
    mass = np.cumsum(np.exp(np.maximum(score - score.max(axis=1, keepdims=True), -60)), axis=1)
    rows = np.arange(members)[:, None]
    targets = rows + (np.arange(SAMPLES) + 0.5) / SAMPLES
    return np.asarray(np.searchsorted((rows + mass / mass[:, -1:]).ravel(), targets) - rows * count)
