"""What the default's model makes of a stop, after the fact."""

import numpy as np

from ..backend import Host
from ..evidence import expected_log_error
from .advice import naive_squares, odds_of_exact
from .protocol import at
from .spectral import SpectralPath


def regret(path: SpectralPath, passed: Host) -> Host:
    """How many times the least error is expected of each member's filter factors."""
    posterior, last = path.posterior, path.posterior.bands.within - 1
    naive, candidates = naive_squares(path), path.spectrum.values * path.filtered.Q

    def losses(odds: Host | None) -> Host:
        own = expected_log_error(posterior, naive, passed[:, None], odds)[:, 0]
        return np.stack([own, expected_log_error(posterior, naive, candidates, odds).min(axis=1)])

    # No step finds what lies outside the spectrum, whose mean power is far under its last band's.
    finest = np.median(posterior.ratio[..., last] * posterior.noise[..., last], axis=0)
    hidden = max(path.form.operator.shape[1] - path.spectrum.counts.sum(), 0)
    lost = np.log(0.1 * hidden * finest / posterior.bands.gains[last] + 1e-300)
    # The stop is given the benefit of the doubt about exact data.
    both = np.logaddexp(losses(None), lost), losses(odds_of_exact(path))
    return np.asarray(np.exp(np.min([own - least for own, least in both], axis=0) / 2))


def doubt(path: SpectralPath, index: Host) -> Host:
    """How many times the least error each member's candidate has, by the worst of the draws.

    Data that are most likely exact leave no doubt.
    """
    posterior, passed, worst = path.posterior, path.spectrum.values * path.filtered.Q, []
    for ratio, noise in zip(posterior.ratio, posterior.noise, strict=True):
        one = posterior._replace(ratio=ratio[None], noise=noise[None])
        loss = expected_log_error(one, naive_squares(path), passed, None)
        worst.append(at(loss, index) - loss.min(axis=1))
    odds = odds_of_exact(path)
    return np.where(odds is not None and odds > 1, 1, np.exp(np.max(worst, axis=0) / 2))


def against_least_squares(path: SpectralPath, passed: Host) -> Host:
    """How many times the error of least squares each member's filter factors predict with."""
    columns, left = path.form.operator.shape[1], path.spectrum.outside
    missed = np.vecdot((1 - passed) ** 2, path.spectrum.energy)
    chance = columns * left / max(path.observations - columns, 1) + 1e-6 * path.form.energy
    return np.asarray(np.sqrt(1 + missed / (chance + 1e-30)))
