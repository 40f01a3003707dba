"""Dask arrays: the same solves, a chunk at a time. Only the submodules import Dask."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from ..tasks.task import P, R, Task


def is_dask(value: Any) -> bool:
    """Whether `value` is a Dask collection."""
    return hasattr(value, "__dask_graph__")


def public(task: Task[P, R]) -> Callable[P, R]:
    """A task as users call it: in memory, or lazily where its data are a Dask array."""
    signature = inspect.signature(task.pose)

    @wraps(task.pose)
    def call(*arguments: P.args, **keywords: P.kwargs) -> Any:
        named = dict(zip(task.parameters, arguments, strict=False)) | keywords
        if task.split is None or not is_dask(named.get(task.data)):
            return task(*arguments, **keywords)
        from .lazy_fit import LazyFit

        signature.bind(*arguments, **keywords)
        return LazyFit(task, named)

    returned = signature.return_annotation.removeprefix("Pooling[").removesuffix("]")
    vars(call)["__signature__"] = signature.replace(return_annotation=returned)
    call.__module__ = "wellposed"  # Where pickle finds it.
    return call
