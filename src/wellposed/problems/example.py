"""A problem whose answer is known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..backend import Host, checks


@dataclass(frozen=True, eq=False, repr=False)
class Example:
    """A problem whose answer is known: y = A truth + noise.

    It is ready for `solve(example.A, example.y)`, where `y` is one seeded draw of the data.

    Attributes:
        A: A matrix, or an operator.
        truth: The answer.
        grid: Where the truth is sampled.
        points: Where the data are observed.
        clean: A truth: the data without noise.
        noise: The standard deviation of one observation.
        seed: The seed of the noise in `y` and `draws`.

    Example:
        >>> example = wp.problems.gravity(100, level=0.01)
        >>> np.allclose(example.A @ example.truth, example.clean)
        True
        >>> bool(example.error(wp.solve(example.A, example.y).x) < 0.2)
        True
    """

    A: Any
    truth: Host
    grid: Host
    points: Host
    clean: Host
    noise: float
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole(self.seed, "seed", least=0)

    @cached_property
    def y(self) -> Host:
        """The data, with Gaussian noise."""
        return np.asarray(self.draws(1)[0])

    def draws(self, count: int) -> Host:
        """A batch of independent data sets, of which `y` is the first.

        Args:
            count: How many data sets.

        Returns:
            An array with one data set in each row. The same call gives the same numbers.

        Example:
            >>> example = wp.problems.shaw(64)
            >>> batch = example.draws(10)
            >>> batch.shape, np.array_equal(batch[0], example.y)
            ((10, 64), True)
        """
        shape = checks.whole(count, "count"), len(self.clean)
        return self.clean + self.noise * np.random.default_rng(self.seed).standard_normal(shape)

    def error(self, x: Any) -> Any:
        """The relative error, ||x - truth|| / ||truth||.

        Args:
            x: One answer, or a batch with answers along the last axis.

        Returns:
            A number for one answer, or an array with one for each of a batch.

        Example:
            >>> example = wp.problems.shaw()
            >>> example.error([example.truth, 1.1 * example.truth, 0 * example.truth])
            array([0. , 0.1, 1. ])
        """
        answer = checks.numbers(x, "x")
        if answer.shape[-1:] != self.truth.shape:
            raise ValueError(f"x must end in an axis of {len(self.truth)}, not be {answer.shape}.")
        return np.linalg.norm(answer - self.truth, axis=-1) / np.linalg.norm(self.truth)

    def __repr__(self) -> str:
        return f"Example({len(self.points)} x {len(self.grid)}, noise={self.noise:.3g})"


def noise_at(level: float, clean: Host) -> float:
    """The standard deviation that is the share `level` of the data's root mean square."""
    share = 0.0 if np.isscalar(level) and level == 0 else checks.positive(level, "level")
    return share * float(np.sqrt(np.mean(clean**2)))
