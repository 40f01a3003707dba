"""How far Gaussian noise in an iterate can exceed the penalty (Lemma 4.4 of the paper).

The paper leaves the lemma's constant d open. The one used here holds for Gaussian noise only.
"""

from typing import Any

import numpy as np

from ..backend import Host, checks
from ..rules import Lepski, Penalty
from ..rules.penalty import tail_constant
from .exact import ExactPath, noise_variance


def _margin(path: ExactPath, rule: Penalty | Lepski) -> Host:
    """(r / 2) L_k (D_k + 1): what the weights add to the tail's exponent."""
    if not isinstance(rule, (Penalty, Lepski)):
        raise ValueError(f"rule must be a Penalty or a Lepski object, not {rule!r:.60}.")
    if rule.candidates is not None and not np.array_equal(rule.candidates, path.steps):
        raise ValueError("The rule's candidates must be the path's steps k.")
    T, S = path.variance, path.peak_variance
    return np.asarray(rule.r / 2 * rule.weights_for(T, S) * (T / np.maximum(S, 1e-300) + 1))


def _gaussian_tail(exponent: Host, r: float) -> tuple[Host, float]:
    """Laurent and Massart's bound exp(-(r/2 + W) / kappa), and kappa."""
    kappa = 2 * (r - 1) / (r - 2)
    return np.exp(-(r / 2 + exponent) / kappa), kappa


def tail_bound(path: ExactPath, rule: Penalty | Lepski, u: Any, *, sharp: bool = False) -> Host:
    """Lemma 4.4: a bound on the chance that ||R_k e||^2 >= pen(k) / 2 + u, for unit noise e.

    The result has a row for each step and a column for each u >= 0. It is exp(-sqrt(d W)), with
    W = u / S_k + (r/2) L_k (D_k + 1); `sharp` gives the smaller bound that this one is derived
    from, which is exponential in W.
    """
    excess = checks.real_vector(u, "u")
    if (excess < 0).any():
        raise ValueError(f"u has {checks.place(excess < 0, 'negative value')}.")
    W = _margin(path, rule)[:, None] + excess / np.maximum(path.peak_variance, 1e-200)[:, None]
    return _gaussian_tail(W, rule.r)[0] if sharp else np.exp(-np.sqrt(tail_constant(rule.r) * W))


def penalty_remainder(path: ExactPath, rule: Penalty | Lepski, noise: float) -> float:
    """The paper's C1 / n. Half of it bounds E max_k (||R_k e||^2 - pen(k))_+."""
    x = np.sqrt(2 * _margin(path, rule) * (d := tail_constant(rule.r)))
    return float(4 * noise_variance(noise) / d * path.peak_variance @ ((1 + x) * np.exp(-x)))


def lepski_remainder(path: ExactPath, rule: Penalty | Lepski, noise: float) -> float:
    """Z, which bounds E max_k (||R_k e||^2 - pen(k) / 2)_+."""
    tail, kappa = _gaussian_tail(_margin(path, rule), rule.r)
    return float(noise_variance(noise) * kappa * path.peak_variance @ tail)
