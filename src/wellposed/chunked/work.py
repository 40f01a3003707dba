"""What a worker does with one chunk."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import copy_context
from typing import Any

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


def _alone(work: Callable[[], Any], pooling: Callable[[Sums], Sums]) -> Any:
    """Do `work` on one thread, since the workers share the cores between them."""

    def run() -> Any:
        with threads.plain_blas(when=True):
            threads.limit.set(1)
            pool.set(pooling)
            return work()

    return copy_context().run(run)


def sums(task: Task, keywords: dict[str, Any]) -> Sums:
    """The chunk's part of what the task pools."""

    def stop(own: Sums) -> Sums:
        raise _Summed(*own)

    try:
        _alone(lambda: task(**keywords), stop)
    except _Summed as found:
        return found.args
    raise RuntimeError(f"{task.__name__} pooled nothing.")


def added(*parts: Sums) -> Sums:
    """The sums of several chunks together."""
    return tuple(sum(terms[1:], terms[0]) for terms in zip(*parts, strict=True))


def solved(
    task: Task, keywords: dict[str, Any], totals: Sums | None, kept: Region, noise: bool
) -> dict[str, Host]:
    """The `kept` part of the chunk's answer, and its facts. The noise can cost a second solve."""

    def work() -> dict[str, Host]:
        fit = task(**keywords)
        found = {"x": fit.x[kept], "iterations": fit.iterations, "status": fit.status}
        found |= {"noise": fit.noise} if noise else {}
        return {name: np.asarray(value) for name, value in found.items()}

    return dict(_alone(work, lambda own: totals or own))
