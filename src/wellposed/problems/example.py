"""A problem whose answer is known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..backend import Host, checks


@dataclass(frozen=True, eq=False, repr=False)
class Example:
    """y = A truth + noise, ready for `solve(example.A, example.y)`."""

    A: Any
    """A matrix, or an operator."""
    truth: Host
    grid: Host
    """Where the truth is sampled."""
    points: Host
    """Where the data are observed."""
    clean: Host
    """A truth."""
    noise: float
    """The standard deviation of one observation."""
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole(self.seed, "seed", least=0)

    @cached_property
    def y(self) -> Host:
        """The data, with Gaussian noise."""
        return np.asarray(self.draws(1)[0])

    def draws(self, count: int) -> Host:
        """A batch of independent data sets, of which `y` is the first."""
        shape = checks.whole(count, "count"), len(self.clean)
        return self.clean + self.noise * np.random.default_rng(self.seed).standard_normal(shape)

    def error(self, x: Any) -> Any:
        """||x - truth|| / ||truth||, for one answer or for each of a batch."""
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
