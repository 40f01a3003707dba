"""News of a run, for a callback or a progress bar."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..path import GrowingPath


@dataclass(frozen=True)
class Progress:
    """How far a run has come: what the option `callback` is given each time that the path grows.

    A small matrix's whole path comes at once, so there is only a final call.

    Attributes:
        finished: How many data sets are solved.
        total: How many data sets there are.
        iterations: The furthest k that the current run has seen.
        residual: ||y - A x_k|| there; for the first, where several data sets share the run.

    Example:
        >>> example, news = wp.problems.shaw(), []
        >>> fit = wp.solve(example.A, example.draws(3), callback=news.append)
        >>> news[-1].finished, news[-1].total
        (3, 3)
    """

    finished: int
    total: int
    iterations: int
    residual: float


class Reporter:
    """Tells each listener of each longer path. Once a listener returns true, it says to stop."""

    def __init__(self, total: int, listeners: list[Callable[[Progress], object]]) -> None:
        self.finished, self._total, self._listeners, self._stopped = 0, total, listeners, False

    @property
    def idle(self) -> bool:
        """Whether no one is listening."""
        return not self._listeners

    def withdraw(self, count: int) -> bool:
        """Count so many data sets as unsolved again, unless a listener has said to stop."""
        self.finished -= count * (not self._stopped)
        return not self._stopped

    def __call__(self, path: GrowingPath) -> bool:
        """Report this path, and say whether to stop."""
        if self._listeners and not self._stopped:
            residual = math.sqrt(path.residual[0, -1]) * float(path.unit[0])
            news = Progress(self.finished, self._total, int(path.steps[-1]), residual)
            answers = [listener(news) for listener in self._listeners]
            self._stopped = any(answers)
        return self._stopped


@contextmanager
def bar(count: int | None) -> Iterator[Callable[[Progress], None]]:
    """A listener that draws a bar on standard error: towards `count` steps, if that is known."""
    import rich.console
    import rich.progress

    columns = (*rich.progress.Progress.get_default_columns()[:2], rich.progress.TimeElapsedColumn())
    with rich.progress.Progress(*columns, console=rich.console.Console(stderr=True)) as display:
        task = display.add_task("starting", total=None)

        def show(news: Progress) -> None:
            # The work grows as the root of k.
            part = min(news.iterations / count, 1) ** 0.5 if count else 0
            which = f"{news.finished} of {news.total} solved, " * (news.total > 1)
            display.update(
                task,
                description=f"{which}step {news.iterations:,.8g}, residual {news.residual:.3g}",
                completed=news.finished + part,
                total=news.total if count or news.total > 1 else None,
            )

        yield show
        display.update(task, total=1, completed=1)
