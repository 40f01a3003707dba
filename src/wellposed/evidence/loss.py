"""The error that each step of a filter is expected to have."""

import numpy as np

from ..backend import Host
from . import tuned
from .posterior import Posterior

_TOGETHER = 4

ALIKE = 1e-3
"""Errors under this share of the answer count as equally good."""


def expected_log_error(posterior: Posterior, naive: Host, passed: Host, odds: Host | None) -> Host:
    """The mean over the draws of log ||x_k - truth||^2, as (members, steps).

    With b the least-squares coefficient, g the filter's share of it and w the ideal share, a
    direction's expected squared error is (g - w)^2 b^2 + w noise / lam.

    Args:
        posterior: Which gives w and the noise.
        naive: b^2 at each of the spectrum's eigenvalues: (members, values).
        passed: g there: (1 or members, steps, values).
        odds: For each member, those that its data are exact; None if they cannot be.
    """
    bands, within = posterior.bands, posterior.bands.within
    ratio = posterior.ratio[..., :within]
    ideal = (ratio / (ratio + tuned.CAUTION)).astype(float)
    if posterior.aliased:
        ideal *= 1 - tuned.ALIASED * _flat_share(posterior)
    blur = bands.counts[:within] / bands.gains[:within]
    unknown = (ideal * posterior.noise[..., :within]) @ blur
    spread = _total(passed**2, naive[None])[0]

    def logs(shares: Host, unknown: Host | float) -> Host:
        aimed = shares * naive
        rest = np.vecdot(aimed, shares) * (1 + ALIKE**2) + unknown + 1e-60
        errors = _total(-2 * passed, aimed)
        errors += spread
        errors += rest[..., None]
        return np.asarray(np.log(errors.prod(axis=0)))

    # One logarithm serves a few draws, whose errors stay in the processor's cache.
    some = (slice(first, first + _TOGETHER) for first in range(0, len(ideal), _TOGETHER))
    loss = sum(logs(ideal[own].take(bands.of_value, -1), unknown[own]) for own in some) / len(ideal)
    if odds is not None:
        loss += odds[:, None] * logs(np.ones((1, *naive.shape)), 0)
    return np.asarray(loss)


def _flat_share(posterior: Posterior) -> Host:
    """The share of each band's signal that a white truth at the finest detail's level explains."""
    bands, seen = posterior.bands, slice(posterior.bands.within)
    ratio, ranks = posterior.ratio[..., seen], bands.ranks[seen]
    detail = ratio * posterior.noise[..., seen] / bands.gains[seen] + 1e-300
    fine = (ratio > 2) & (ranks > ranks[-1] / 5)
    least = np.where(fine, detail, np.inf).min(axis=-1, keepdims=True)
    return np.asarray(np.minimum(least / detail, 1) * np.isfinite(least))


def _total(terms: Host, weights: Host) -> Host:
    """Sum (1 or members, steps, values) against (draws, members, values), over the values."""
    if len(terms) == 1:
        return np.asarray(weights @ terms[0].T)
    return np.asarray((weights.swapaxes(0, 1) @ terms.mT).swapaxes(0, 1))
