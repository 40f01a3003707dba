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

    It is exp(-sqrt(d W)), with W = u / S_k + (r/2) L_k (D_k + 1) and D_k = T_k / S_k. The noise
    must be Gaussian.

    Args:
        path: From `exact_path`.
        rule: The `Penalty` or `Lepski` that gives pen(k). If it has candidates, they must be the
            path's steps.
        u: The excess: one number or several, none negative.
        sharp: True gives the smaller bound that this one is derived from, which is exponential
            in W.

    Returns:
        The bounds, with a row for each step and a column for each u.

    Example:
        >>> path = wp.theory.exact_path([1.0, 0.5, 0.1], k=[1, 10, 100])
        >>> plain = wp.theory.tail_bound(path, wp.Penalty(), u=[1, 10])
        >>> sharp = wp.theory.tail_bound(path, wp.Penalty(), u=[1, 10], sharp=True)
        >>> plain.shape, bool(np.all(sharp <= plain))
        ((3, 2), True)
    """
    excess = checks.real_vector(u, "u")
    if (excess < 0).any():
        raise ValueError(f"u has {checks.place(excess < 0, 'negative value')}.")
    W = _margin(path, rule)[:, None] + excess / np.maximum(path.peak_variance, 1e-200)[:, None]
    return _gaussian_tail(W, rule.r)[0] if sharp else np.exp(-np.sqrt(tail_constant(rule.r) * W))


def penalty_remainder(path: ExactPath, rule: Penalty | Lepski, noise: float) -> float:
    """The paper's C1 / n. Half of it bounds E max_k (||R_k e||^2 - pen(k))_+.

    Args:
        path: From `exact_path`.
        rule: The `Penalty` or `Lepski` that gives pen(k). If it has candidates, they must be the
            path's steps.
        noise: The standard deviation of each entry of the Gaussian noise e.

    Returns:
        The remainder that `penalty_bound` adds.

    Example:
        Larger weights raise the penalty, and so lower the remainder.

        >>> path = wp.theory.exact_path([1.0, 0.5, 0.1], k=[1, 10, 100])
        >>> light = wp.theory.penalty_remainder(path, wp.Penalty(weights=0), noise=0.1)
        >>> wp.theory.penalty_remainder(path, wp.Penalty(weights=5), noise=0.1) < light
        True
    """
    x = np.sqrt(2 * _margin(path, rule) * (d := tail_constant(rule.r)))
    return float(4 * noise_variance(noise) / d * path.peak_variance @ ((1 + x) * np.exp(-x)))


def lepski_remainder(path: ExactPath, rule: Penalty | Lepski, noise: float) -> float:
    """Z, which bounds E max_k (||R_k e||^2 - pen(k) / 2)_+.

    Args:
        path: From `exact_path`.
        rule: The `Penalty` or `Lepski` that gives pen(k). If it has candidates, they must be the
            path's steps.
        noise: The standard deviation of each entry of the Gaussian noise e.

    Returns:
        Z, of which `lepski_bound` adds four times.

    Example:
        The default weights keep it bounded, however many steps there are to choose from.

        >>> A = 1 / np.arange(1, 1001)
        >>> few, many = (wp.theory.exact_path(A, k=2 ** np.arange(count)) for count in (5, 20))
        >>> Z = [wp.theory.lepski_remainder(path, wp.Lepski(), noise=0.1) for path in (few, many)]
        >>> Z[1] < 1.5 * Z[0]
        True
    """
    tail, kappa = _gaussian_tail(_margin(path, rule), rule.r)
    return float(noise_variance(noise) * kappa * path.peak_variance @ tail)
