"""Dask arrays: the same solves, a chunk at a time. Only the submodules import Dask."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from ..arrays import Host

P = ParamSpec("P")
R = TypeVar("R")

pool: ContextVar[Callable[[tuple[Host, ...]], tuple[Host, ...]]] = ContextVar("pool")
"""While a chunk is solved, what turns its sums into the whole stack's."""


def pooled(*sums: Host) -> tuple[Host, ...]:
    """Sums over the data sets at hand, extended to the whole stack if they are a chunk of one."""
    return pool.get(tuple)(sums)


def is_dask(value: Any) -> bool:
    """Whether `value` is a Dask collection."""
    return hasattr(value, "__dask_graph__")


def chunkwise(data: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a task return a `LazyFit` when its argument named `data` is a Dask array."""

    def decorate(task: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(task)
        position = list(signature.parameters).index(data)

        @wraps(task)
        def call(*arguments: P.args, **keywords: P.kwargs) -> Any:
            if not is_dask(
                arguments[position] if position < len(arguments) else keywords.get(data)
            ):
                return task(*arguments, **keywords)
            from .result import LazyFit

            named = signature.bind(*arguments, **keywords).arguments
            options = named.pop("options", {})
            return LazyFit(call, data, named | options)

        return call

    return decorate
