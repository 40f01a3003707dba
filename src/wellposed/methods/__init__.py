"""The methods, and the names that `method=` accepts."""

from __future__ import annotations

from .. import checks
from .base import Method
from .descent import CGLS
from .landweber import Landweber, Multistep

__all__ = ["CGLS", "METHODS", "Landweber", "Method", "Multistep", "as_method"]

METHODS: dict[str, Method] = {method.name: method for method in (Landweber(), CGLS())}


def as_method(method: str | Method) -> Method:
    """The method that a caller names or gives."""
    return method if isinstance(method, Method) else checks.named(method, METHODS, "method")
