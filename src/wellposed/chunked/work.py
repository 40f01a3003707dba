"""What a worker does with one chunk."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import copy_context
from typing import Any, NamedTuple

import numpy as np

from .. import threads
from ..arrays import Host
from ..fit import Fit
from . import pool
from .splits import Region

Task = Callable[..., Fit]
Sums = tuple[Host, ...]


class _Summed(Exception):  # noqa: N818
    """Ends a task once it has made its sums."""


class Chunk(NamedTuple):
    """A task's call on a part of the data."""

    task: Task
    keywords: dict[str, Any]
    place: str
    """Which part, for an error's message."""


def _alone(chunk: Chunk, work: Callable[[], Any], pooling: Callable[[Sums], Sums] = tuple) -> Any:
    """Do `work` on one thread, since the workers share the cores between them."""

    def run() -> Any:
        with threads.plain_blas(when=True):
            threads.limit.set(1)
            pool.set(pooling)
            return work()

    try:
        return copy_context().run(run)
    except ValueError as error:
        raise ValueError(f"In {chunk.place}: {error}") from error


def check(chunk: Chunk, name: str) -> None:
    """Raise now what NaNs in the argument with this name would make a solve raise."""
    if not np.isfinite(np.asarray(chunk.keywords[name])).all():
        _alone(chunk, lambda: chunk.task(**chunk.keywords | {"stop": 0}))


def sums(chunk: Chunk) -> Sums:
    """The chunk's part of what the task pools."""

    def stop(own: Sums) -> Sums:
        raise _Summed(*own)

    try:
        _alone(chunk, lambda: chunk.task(**chunk.keywords), stop)
    except _Summed as found:
        return found.args
    raise RuntimeError(f"{chunk.task.__name__} pooled nothing.")


def added(*parts: Sums) -> Sums:
    """The sums of several chunks together."""
    return tuple(sum(terms[1:], terms[0]) for terms in zip(*parts, strict=True))


def solved(chunk: Chunk, totals: Sums | None, kept: Region, noise: bool) -> dict[str, Host]:
    """The `kept` part of the chunk's answer, and its facts. The noise can cost a second solve."""

    def work() -> dict[str, Host]:
        fit = chunk.task(**chunk.keywords)
        found = {"x": fit.x[kept], "iterations": fit.iterations, "status": fit.status}
        found |= {"noise": fit.noise} if noise else {}
        return {name: np.asarray(value) for name, value in found.items()}

    return dict(_alone(chunk, work, lambda own: totals or own))
