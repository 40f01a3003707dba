"""The error that each step of a filter is expected to have."""

import numpy as np

from ..backend import Host
from . import tuned
from .posterior import DRAWS, Posterior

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
    unknown = (ideal * posterior.noise[..., :within]) @ (
        bands.counts[:within] / bands.gains[:within]
    )
    spread = _total(passed**2, naive[None])

    def errors(ideal: Host, unknown: Host | float) -> Host:
        aimed = ideal * naive
        rest = np.vecdot(aimed, ideal) * (1 + ALIKE**2) + unknown + 1e-200
        return np.asarray(spread + rest[..., None] - 2 * _total(passed, aimed))

    loss = np.log(errors(ideal[..., bands.of_value], unknown)).sum(axis=0) / DRAWS
    if odds is not None:
        loss += odds[:, None] * np.log(errors(np.ones((1, *naive.shape)), 0)[0])
    return np.asarray(loss)


def _total(terms: Host, weights: Host) -> Host:
    """Sum (1 or members, steps, values) against (draws, members, values), over the values."""
    if len(terms) == 1:
        return np.asarray(weights @ terms[0].T)
    return np.asarray((weights.swapaxes(0, 1) @ terms.mT).swapaxes(0, 1))
