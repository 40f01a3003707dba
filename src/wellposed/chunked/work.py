"""What a worker does with one chunk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ..backend import Host, threads
from ..tasks.task import Keywords, Pooling, Sums, Task
from .splits import Region


class Chunk(NamedTuple):
    """A task's call on a part of the data."""

    task: Task[..., Any]
    keywords: Keywords
    place: str
    """Which part, for an error's message."""
    adapt: Callable[[Keywords], Keywords] = dict
    """What the keywords go through once they are read."""

    @contextmanager
    def posed(self, **changed: Any) -> Iterator[Any]:
        """A `Fit` or a `Pooling`, on one thread, since the workers share the cores."""
        try:
            with threads.plain_blas(when=True), threads.alone():
                yield self.task.pose(**self.adapt(self.keywords) | changed)
        except ValueError as error:
            raise ValueError(f"In {self.place}: {error}") from error


def check(chunk: Chunk) -> None:
    """Raise now what NaNs in the data would make a solve raise."""
    if not np.isfinite(np.asarray(chunk.keywords[chunk.task.data])).all():
        with chunk.posed(stop=0):
            pass


def sums(chunk: Chunk) -> Sums:
    """The chunk's part of what the task pools."""
    with chunk.posed() as pooling:
        return tuple(pooling.sums)


def added(*parts: Sums) -> Sums:
    """The sums of several chunks together."""
    return tuple(sum(terms[1:], terms[0]) for terms in zip(*parts, strict=True))


def solved(chunk: Chunk, totals: Sums | None, kept: Region, noise: bool) -> dict[str, Host]:
    """The `kept` part of the chunk's answer, and its facts. The noise can cost a second solve."""
    with chunk.posed() as posed:
        fit = posed.finish(totals or posed.sums) if isinstance(posed, Pooling) else posed
        found = {"x": fit.x[kept], "iterations": fit.iterations, "status": fit.status}
        found |= {"prior": fit.prior} | ({"noise": fit.noise} if noise else {})
    return {name: np.asarray(value) for name, value in found.items()}


def shared(chunk: Chunk) -> Keywords:
    """The facts of a picture's patches, and the "settings" that take its tiles to the same stop."""
    with chunk.posed() as fit:
        names = "iterations", "noise", "status", "prior"
        return {name: np.asarray(getattr(fit, name)) for name in names} | {"settings": fit.settings}
