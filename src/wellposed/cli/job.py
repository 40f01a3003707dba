"""One input, read and ready for its task."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from wellposed.backend import Host
from wellposed.chunked import public
from wellposed.cli import memory
from wellposed.result import Fit
from wellposed.tasks.task import Task


@dataclass(frozen=True)
class Job:
    """The call `task(*arguments, **keywords)`, and how to write its answer."""

    task: Task[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    """The task's own. None leaves the default to the task."""
    data: Host
    """The observations, which are also among the arguments."""
    unknowns: float = 0
    """How many numbers the solver works on, if that may be more than the data have."""
    tabular: int = 0
    """How many axes `fit.grid` has, if a table can hold the answer."""
    signals: Sequence[str] = ("",)
    """In such a table, what tells each data set's answer from the others."""
    depth: DTypeLike = float
    """An integer type if the answer may be written as the input was stored."""

    @property
    def axes(self) -> list[str]:
        """The headings of the grid's columns, numbered where the task's one axis comes twice."""
        own = [axis.heading or axis.label for axis in self.task.labels.answer[: self.tabular]]
        return (
            own if len(own) == self.tabular else [f"{own[0]}_{i + 1}" for i in range(self.tabular)]
        )

    @property
    def names(self) -> list[str]:
        """The heading of each data set's answer."""
        name = self.task.labels.heading or self.task.labels.quantity
        return [f"{name}_{one}" for one in self.signals] if len(self.signals) > 1 else [name]

    def solve(self, **shared: Any) -> Fit:
        """Run the task, unless it cannot fit in memory."""
        memory.require(self.unknowns + self.data.size, np.result_type(self.data.dtype, "float32"))
        return self.call(**shared)

    def call(self, **shared: Any) -> Fit:
        """Call the task with its own keywords and these."""
        own = {name: value for name, value in self.keywords.items() if value is not None}
        fit: Fit = public(self.task)(*self.arguments, **own, **shared)
        return fit
