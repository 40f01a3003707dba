"""The hypotheses of the paper's theorems, checked on a spectrum."""

from typing import NamedTuple

import numpy as np

from ..backend import Host
from .exact import ExactPath

ROUNDING = 1e-9


class Conditions(NamedTuple):
    """What a filter satisfies at the steps and eigenvalues of a path, with g = lambda Q_k.

    By Theorem 3.2, noise-free iterates converge if `constant` stays bounded and `remaining` tends
    to zero as k grows. A finite path is evidence of those limits, and no proof.

    Attributes:
        constant: The largest |g|: the C of Theorem 3.2.
        remaining: The largest |1 - g| at each step.
        shrinking: Whether 0 <= g <= 1.
        increasing: Whether g never falls as k grows.
        admissible: Whether 0 <= 1 - g <= exp(-t lambda) and Q_k <= t, for t = Q_k(0). The
            hypotheses of Theorem 3.5 imply it, and so do steps of at most 1 / ||A||^2.

    Example:
        >>> conditions = wp.theory.filter_conditions(wp.theory.exact_path([1.0], k=[1, 2, 3]))
        >>> conditions.remaining, conditions.admissible
        (array([0.5  , 0.25 , 0.125]), True)
    """

    constant: float
    remaining: Host
    shrinking: bool
    increasing: bool
    admissible: bool


def filter_conditions(path: ExactPath) -> Conditions:
    """Which of the theorems' hypotheses a filter meets.

    Args:
        path: From `exact_path`.

    Returns:
        The `Conditions` at the path's steps and eigenvalues.

    Example:
        A step above 1 / ||A||^2 overshoots, so the bounds that need a shrinking filter refuse it.

        >>> for step in (0.5, 1.5):
        ...     path = wp.theory.exact_path([1.0, 0.1], [1, 2, 3], wp.Landweber(step))
        ...     print(step, wp.theory.filter_conditions(path).shrinking)
        0.5 True
        1.5 False
    """
    g, t = path.factors, path.time[:, None]
    shrinking = bool(g.min() >= -ROUNDING and g.max() <= 1 + ROUNDING)
    admissible = (
        shrinking
        and np.all(t > 0)
        and np.all(g >= -np.expm1(-t * path.eigenvalues) * (1 - ROUNDING))
        and np.all(t * (1 + ROUNDING) >= path.Q)
    )
    increasing = bool(np.all(np.diff(g, axis=0) >= -ROUNDING))
    remaining = path.remaining.max(axis=1)
    return Conditions(float(np.abs(g).max()), remaining, shrinking, increasing, bool(admissible))


_MEANINGS = {
    "shrinking": "0 <= lambda Q_k <= 1",
    "increasing": "a filter that grows with k",
    "admissible": "0 <= 1 - lambda Q_k <= exp(-t lambda) and Q_k <= t, for t = Q_k(0)",
}


def require(path: ExactPath, *names: str) -> None:
    """Refuse to state a bound unless these fields of `Conditions` are true."""
    conditions = filter_conditions(path)
    for name in names:
        if not getattr(conditions, name):
            raise ValueError(
                f"The filter is not {name}: this bound needs {_MEANINGS[name]}. Take steps of at "
                "most 1 / ||A||^2, or use source_bound, which holds for every fixed filter."
            )
