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
_DECAYS = ((2, 5), (4, 5), (12, 9))
_PRIOR_KNEE, _PRIOR_POWER, _PRIOR_FLAT, _LAST_KNEE = -0.3, 0.0, 0.0, 0.5
# The noise has variance lam^colour: (colour, log prior, scatter of a band, scatter of the last).
_NOISES = ((0.0, 0.0, 0.03, 0.03), (0.08, -4.0, 0.15, 0.7), (0.25, -4.0, 0.15, 0.7))
_SIGNAL_SCATTER = 0.7
_STRENGTHS = np.arange(0, 75, 1.5)
_STRONGEST_AT_THE_END = 8.0
_STATED_WEIGHT = 10.0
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
    j, shapes, priors = bands.ranks, [np.ones((1, len(bands.values)))], [np.array([_PRIOR_FLAT])]
    for power, count in _DECAYS:
        first = 0.5 if power < 6 else 1.0
        knees = first * (max(j[-2] * _LAST_KNEE, 4) / first) ** (np.arange(count) / (count - 1))
        shapes.append(1 / (1 + (j / knees[:, None]) ** power))
        weights = knees**_PRIOR_KNEE
        priors.append(np.log(6 * weights / weights.sum() * (power / 2) ** _PRIOR_POWER))
    signal = np.concatenate(shapes) * bands.values
    return signal / signal.max(axis=1, keepdims=True), np.concatenate(priors)


def _models(bands: Bands, power: Host) -> _Models:
    # Only strengths near the data's own range of power have any chance.
    tail = bands.energy[:, -4:].sum(axis=1) / bands.counts[-4:].sum()
    span = np.log(power.max(axis=1) / (tail + 1e-300))
    near = (span.max() + 12 > _STRENGTHS) & (min(span.min(), 70) - 8 < _STRENGTHS)
    shapes, prior = _shapes(bands)
    strengths = np.exp(_STRENGTHS[near])
    # Models in which the noise never shows differ in nothing else, so a few stand for all.
    distinct = shapes[:, -2, None] * strengths < np.exp(_STRONGEST_AT_THE_END)
    distinct[0, 0] = True
    shape, strength = np.nonzero(distinct)
    signal, prior = shapes[shape] * strengths[strength, None], prior[shape]

    colour, colour_prior, inner, last = np.array(_NOISES).T[:, :, None]
    noise = (np.append(bands.values[:-1], bands.values[-2] / 16) / bands.values[0]) ** colour
    scatter = np.array(np.where(np.arange(len(bands.values)) < len(bands.first), inner**2, last**2))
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
    shape = 1 / (loose + (models.scatter + 2 / np.maximum(counts, 0.5)))
    noise = np.broadcast_to(models.noise, total.shape)
    total, loose, shape, noise = (part.reshape(-1, size) for part in (total, loose, shape, noise))

    used = size - (counts[-1] < 0.5)
    k, v = shape[:, :used], total[:, :used]
    weight, fitted = k.sum(axis=1), power[:, :used] @ (k / v).T
    score = np.log(power[:, :used]) @ k.T
    score += models.prior + (0.5 * np.log(k * k / (k + 1 / 6)) - k * np.log(v)).sum(axis=1)
    if stated is not None:
        claim = stated[:, None] ** 2 / (noise @ counts / n) + 1e-200
        fitted, weight = fitted + _STATED_WEIGHT * claim, weight + _STATED_WEIGHT
        score += _STATED_WEIGHT * np.log(claim)
    factor = np.log(fitted / weight)  # The common factor's best value; it is integrated out.
    score -= weight * factor + 0.5 * np.log(weight)
    if np.isfinite(ceiling).all():
        excess = (
            factor + (np.log(noise[:, -1]) - _CEILING_SLACK) - np.log(ceiling + 1e-200)[:, None]
        )
        excess = np.maximum(excess, 0) / (_CEILING_SPREAD / np.sqrt(n) + 0.1)
        score -= _CEILING_TAIL * np.log1p(excess * excess / (2 * _CEILING_TAIL))

    drawn = _quantiles(score)
    variance = np.exp(np.take_along_axis(factor, drawn, axis=1))[..., None]
    signal = models.signal[0][drawn % models.signal.shape[1]] * variance
    noise, trust = noise[drawn] * variance, (loose * shape)[drawn]
    # Where a band is measured better than the model predicts it, the band's own power prevails.
    return Explanations(signal + trust * (np.maximum(power[:, None] - noise, 0) - signal), noise)


def _quantiles(score: Host) -> Host:
    """For each row of log weights, the indices at `SAMPLES` even quantiles."""
    members, count = score.shape
    mass = np.cumsum(np.exp(np.maximum(score - score.max(axis=1, keepdims=True), -60)), axis=1)
    rows = np.arange(members)[:, None]
    targets = rows + (np.arange(SAMPLES) + 0.5) / SAMPLES
    return np.asarray(np.searchsorted((rows + mass / mass[:, -1:]).ravel(), targets) - rows * count)
