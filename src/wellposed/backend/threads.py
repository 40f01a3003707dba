"""The one thread budget, shared by every kernel that runs outside BLAS."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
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

    return threadpoolctl.ThreadpoolController().select(user_api="blas")


@contextmanager
def plain_blas(*, when: bool) -> Iterator[None]:
    """Hold BLAS to one thread where its own would only get in the way."""
    # The setting is the whole process's, so only one caller at a time may change and restore it.
    if not (when and count() > 1 and _blas_lock.acquire(blocking=False)):
        yield
        return
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _blas_lock.release()


def for_lapack(entries: int) -> AbstractContextManager[None]:
    """The setting in which to factorise a matrix. Threads wake for a middling one, to no gain."""
    return plain_blas(when=True) if 128**2 < entries <= 300**2 else nullcontext()


@contextmanager
def alone() -> Iterator[None]:
    """Hold this thread's budget to one."""
    token = limit.set(1)
    try:
        yield
    finally:
        limit.reset(token)


def spread(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` on each item, side by side. Inside `work`, the budget is one thread."""
    if len(items) <= 1 or (size := count()) == 1:
        return [work(item) for item in items]

    if len(items) > size:
        return list(_pool(size, os.getpid()).map(work, items))
    # The caller takes one, since waking a thread can cost as much as a small item.
    others = _pool(size - 1, os.getpid()).map(work, items[1:])
    with alone():
        return [work(items[0]), *others]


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
