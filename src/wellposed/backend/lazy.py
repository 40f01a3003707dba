"""A cached property without a lock."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    T = TypeVar("T")

    def cached_property(compute: Callable[[Any], T]) -> T:
        """To a type checker it is a plain attribute, which can meet a protocol's."""
else:

    class cached_property:  # noqa: N801
        """As Python 3.12's. That of 3.11 holds one lock for all instances, so threads queue."""

        def __init__(self, compute):
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self._compute.__name__] = self._compute(instance)
            return value
