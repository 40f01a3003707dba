"""The one thread budget, shared by every kernel that runs outside BLAS."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import numpy as np

from .arrays import Array, Host

_PIECE = 2**16

T = TypeVar("T")
R = TypeVar("R")

_blas_lock = threading.Lock()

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


@cache
def _blas() -> Any:
    import threadpoolctl

    return threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def plain_blas(*, when: bool) -> Iterator[None]:
    """Hold BLAS to one thread where its own would only get in the way."""
    # The setting is the whole process's, so only one caller at a time may change and restore it.
    if not (when and count() > 1 and _blas_lock.acquire(blocking=False)):
        yield
        return
    before = [(library, library.get_num_threads()) for library in _blas()]
    try:
        for library, _ in before:
            library.set_num_threads(1)
        yield
    finally:
        for library, size in before:
            library.set_num_threads(size)
        _blas_lock.release()


def spread(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` on each item, side by side. Inside `work`, the budget is one thread."""
    size = count() if len(items) > 1 else 1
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


def entrywise(work: Callable[..., Array], *arrays: Array) -> Array:
    """`work` on arrays of one shape; for large NumPy arrays, side by side on pieces in cache."""
    first = arrays[0]
    if (
        not all(isinstance(a, np.ndarray) and a.flags.c_contiguous for a in arrays)
        or first.size < 2 * _PIECE
    ):
        return work(*arrays)
    out = np.empty_like(first)
    target, *sources = (a.reshape(-1) for a in (out, *arrays))

    def fill(share: Host) -> None:
        for start in share:
            piece = slice(start, start + _PIECE)
            target[piece] = work(*(source[piece] for source in sources))

    spread(fill, np.array_split(np.arange(0, first.size, _PIECE), count()))
    return out
