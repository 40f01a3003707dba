"""One input, read and ready for its task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from wellposed.arrays import Host
from wellposed.cli import memory
from wellposed.fit import Fit


@dataclass(frozen=True)
class Job:
    """The call `task(*arguments, **keywords)`, and how to write its answer."""

    task: Callable[..., Fit]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    """The task's own. None leaves the default to the task."""
    data: Host
    """The observations, which are also among the arguments."""
    unknowns: float = 0
    """How many numbers the solver works on, if that may be more than the data have."""
    axes: tuple[str, ...] = ()
    """The names of `fit.grid`'s axes, if a table can hold the answer."""
    names: tuple[str, ...] = ()
    """In such a table, the heading of each data set's answer."""
    depth: DTypeLike = float
    """An integer type if the answer may be written as the input was stored."""

    def solve(self, **shared: Any) -> Fit:
        """Run the task, unless it cannot fit in memory."""
        memory.require(self.unknowns + self.data.size, np.result_type(self.data.dtype, "float32"))
        return self.call(**shared)

    def call(self, **shared: Any) -> Fit:
        """Call the task with its own keywords and these."""
        own = {name: value for name, value in self.keywords.items() if value is not None}
        return self.task(*self.arguments, **own, **shared)
