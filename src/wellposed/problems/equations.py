"""Integral equations of the first kind, y(s) = integral of K(s, t) x(t) dt, by the midpoint rule.

Each takes `n` observations and as many `unknowns`, unless told otherwise. The noise's standard
deviation is `level` times the root mean square of the clean data.
"""

from typing import TypeAlias

import numpy as np
from numpy import pi

from ..backend import Host, checks
from .example import Example, noise_at

Interval: TypeAlias = tuple[float, float]


def _cells(
    n: int, unknowns: int | None, observed: Interval, domain: Interval | None = None
) -> tuple[Host, Host, float]:
    """The midpoints s as a column and t as a row, and the width of a cell in t."""

    def midpoints(count: int, low: float, high: float) -> Host:
        return low + (high - low) * (np.arange(count) + 0.5) / count

    s, (low, high) = midpoints(checks.whole(n, "n"), *observed), domain or observed
    t = midpoints(n if unknowns is None else checks.whole(unknowns, "unknowns"), low, high)
    return s[:, None], t, (high - low) / len(t)


def _example(A: Host, truth: Host, s: Host, t: Host, level: float, seed: int) -> Example:
    clean = A @ truth
    return Example(A, truth, t, s[:, 0], clean, noise_at(level, clean), seed)


def shaw(
    n: int = 64, *, unknowns: int | None = None, level: float = 0.01, seed: int = 0
) -> Example:
    """Two sources of light seen through a slit, by angle. Severely ill-posed.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        >>> example = wp.problems.shaw(200, unknowns=100)
        >>> example.A.shape
        (200, 100)
        >>> bool(example.error(wp.solve(example.A, example.y).x) < 0.3)
        True
    """
    s, t, width = _cells(n, unknowns, (-pi / 2, pi / 2))
    kernel = ((np.cos(s) + np.cos(t)) * np.sinc(np.sin(s) + np.sin(t))) ** 2
    truth = 2 * np.exp(-6 * (t - 0.8) ** 2) + np.exp(-2 * (t + 0.5) ** 2)
    return _example(width * kernel, truth, s, t, level, seed)


def baart(
    n: int = 64, *, unknowns: int | None = None, level: float = 0.01, seed: int = 0
) -> Example:
    """K = exp(s cos t) and x = sin t, so y = 2 sinh(s) / s. Severely ill-posed.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        >>> example = wp.problems.baart(100)
        >>> s = example.points
        >>> np.allclose(example.clean, 2 * np.sinh(s) / s, rtol=1e-3)
        True
    """
    s, t, width = _cells(n, unknowns, (0, pi / 2), (0, pi))
    return _example(width * np.exp(s * np.cos(t)), np.sin(t), s, t, level, seed)


def phillips(
    n: int = 64, *, unknowns: int | None = None, level: float = 0.01, seed: int = 0
) -> Example:
    """The bump 1 + cos(pi t / 3) on |t| < 3, convolved with itself.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        >>> example = wp.problems.phillips(100)
        >>> bool(example.error(wp.solve(example.A, example.y).x) < 0.1)
        True
    """

    def bump(t: Host) -> Host:
        return np.where(np.abs(t) < 3, 1 + np.cos(pi * t / 3), 0.0)

    s, t, width = _cells(n, unknowns, (-6, 6))
    return _example(width * bump(s - t), bump(t), s, t, level, seed)


def gravity(
    n: int = 64,
    *,
    unknowns: int | None = None,
    level: float = 0.01,
    seed: int = 0,
    depth: float = 0.25,
) -> Example:
    """The density of a buried line, from its vertical pull at the surface. Deeper is harder.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.
        depth: How far the line lies below the surface. Its length is 1.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        A deeper line leaves fewer directions that the data can show.

        >>> shallow, deep = wp.problems.gravity(depth=0.25), wp.problems.gravity(depth=1)
        >>> bool(np.linalg.matrix_rank(deep.A) < np.linalg.matrix_rank(shallow.A))
        True
    """
    s, t, width = _cells(n, unknowns, (0, 1))
    kernel = checks.positive(depth, "depth") / (depth**2 + (s - t) ** 2) ** 1.5
    return _example(width * kernel, np.sin(pi * t) + np.sin(2 * pi * t) / 2, s, t, level, seed)


def heat(
    n: int = 64,
    *,
    unknowns: int | None = None,
    level: float = 0.01,
    seed: int = 0,
    kappa: float = 1.0,
) -> Example:
    """A surface's temperature over time, from that at unit depth. The diffusivity is kappa^2.

    K = u^(-3/2) exp(-1 / (4 kappa^2 u)) / (2 kappa sqrt(pi)), for u = s - t > 0.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.
        kappa: The root of the diffusivity. Smaller is harder.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        The depth feels only the surface's past, so A is lower triangular.

        >>> example = wp.problems.heat(100)
        >>> np.array_equal(example.A, np.tril(example.A))
        True
    """
    s, t, width = _cells(n, unknowns, (0, 1))
    s = s + 0.5 / n  # Observed as each interval ends, so that the last cell of x is seen too.
    lag, rise = np.maximum(s - t, 1e-100), 20 * t
    kernel = np.exp(-0.25 / (checks.positive(kappa, "kappa") ** 2 * lag)) * lag**-1.5
    truth = np.select(
        [rise < 2, rise < 3, rise < 10],
        [0.75 * rise**2 / 4, 0.75 + (rise - 2) * (3 - rise), 0.75 * np.exp(6 - 2 * rise)],
    )
    return _example(width * kernel / (2 * kappa * pi**0.5), truth, s, t, level, seed)


def deriv2(
    n: int = 64, *, unknowns: int | None = None, level: float = 0.01, seed: int = 0
) -> Example:
    """The second derivative x = t of y = (s^3 - s) / 6, through Green's function. p = 2.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        >>> example = wp.problems.deriv2(100)
        >>> s = example.points
        >>> np.allclose(example.clean, (s**3 - s) / 6, atol=1e-4)
        True
    """
    s, t, width = _cells(n, unknowns, (0, 1))
    return _example(width * np.minimum(s, t) * (np.maximum(s, t) - 1), t.copy(), s, t, level, seed)


def foxgood(
    n: int = 64, *, unknowns: int | None = None, level: float = 0.01, seed: int = 0
) -> Example:
    """K = sqrt(s^2 + t^2) and x = t, so y = ((1 + s^2)^(3/2) - s^3) / 3. Severely ill-posed.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        >>> example = wp.problems.foxgood(100)
        >>> s = example.points
        >>> np.allclose(example.clean, ((1 + s**2) ** 1.5 - s**3) / 3, atol=1e-4)
        True
    """
    s, t, width = _cells(n, unknowns, (0, 1))
    return _example(width * np.hypot(s, t), t.copy(), s, t, level, seed)


def inverse_laplace(
    n: int = 64, *, unknowns: int | None = None, level: float = 0.01, seed: int = 0
) -> Example:
    """The decay exp(-t / 2) on t > 0, from its Laplace transform 1 / (s + 1/2) on 0 < s < 10.

    Args:
        n: The number of observations.
        unknowns: The number of unknowns, by default `n`.
        level: The noise's standard deviation, over the root mean square of the clean data.
        seed: For the noise.

    Returns:
        An `Example`, with the matrix `A`, the data `y` and the `truth`.

    Example:
        >>> example = wp.problems.inverse_laplace(200)
        >>> np.allclose(example.clean, 1 / (example.points + 0.5), rtol=0.01)
        True
    """
    s, u, width = _cells(n, unknowns, (0, 10), (0, 1))
    t = -4 * np.log1p(-u)  # Cells that are even in u cover the half-line.
    return _example(4 * width / (1 - u) * np.exp(-s * t), np.exp(-t / 2), s, t, level, seed)
