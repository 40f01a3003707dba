"""The one thread budget, shared by every kernel that runs outside BLAS."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

limit: ContextVar[int | None] = ContextVar("threads", default=None)
"""Overrides the budget in the current thread."""


def count() -> int:
    """How many threads to use: `OMP_NUM_THREADS` if it is set, or else every core we may use."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return limit.get() or (int(stated) if stated.isdigit() else cores) or 1


@cache
def _pool(size: int, _process: int) -> ThreadPoolExecutor:
    # Threads do not survive a fork, so each process has its own pool.
    return ThreadPoolExecutor(size, "wellposed", initializer=limit.set, initargs=(1,))


def spread(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` on each item, side by side. Inside `work`, the budget is one thread."""
    size = count()
    lanes = min(size, len(items))
    if lanes <= 1:
        return [work(item) for item in items]

    def lane(first: int) -> list[R]:
        return [work(item) for item in items[first::lanes]]

    # The caller takes a share, since waking a thread can cost as much as a small item.
    others = [_pool(size - 1, os.getpid()).submit(lane, first) for first in range(1, lanes)]
    token = limit.set(1)
    try:
        shares = [lane(0)]
    finally:
        limit.reset(token)
    shares += [other.result() for other in others]
    return [shares[index % lanes][index // lanes] for index in range(len(items))]
