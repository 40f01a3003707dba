"""The one way to compile a kernel. Importing this module loads Numba."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    """`function` in machine code that leaves the interpreter free for other threads."""
    return cast(
        F, numba.njit(nogil=True, cache=True, fastmath={"contract"}, error_model="numpy")(function)
    )
