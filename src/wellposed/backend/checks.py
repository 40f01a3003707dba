"""Turn what a caller passes into numbers, or say what is wrong with it."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from .arrays import Array, Host, cast, dtype_of, is_foreign, namespace, to_host

T = TypeVar("T")


def numbers(value: Any, name: str) -> Array:
    """`value` as a non-empty floating-point array, in its own library. It may share memory."""
    if not is_foreign(value):
        try:
            value = np.asarray(value)
            if value.dtype.kind == "O":
                value = value.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
        if value.dtype.kind not in "biufc":
            raise ValueError(f"{name} must hold numbers, but its type is {value.dtype}.")
    if 0 in value.shape:
        raise ValueError(f"{name} is empty: its shape is {tuple(value.shape)}.")
    return cast(value, dtype_of(value), value)


def place(bad: Host, noun: str) -> str:
    """Count the true entries of `bad` and locate the first, in words."""
    count, first = int(bad.sum()), tuple(map(int, np.unravel_index(bad.argmax(), bad.shape)))
    where = f", the first at index {first[0] if len(first) == 1 else first}" if first else ""
    return f"{count} {noun}{'s' * (count > 1)}{where}"


def finite(value: Any, name: str, remedy: str = "Replace or remove them.") -> Array:
    """`value` as numbers, none of them NaN or infinite."""
    if type(value) is not np.ndarray and np.ma.is_masked(value):
        raise ValueError(f"{name} has {place(value.mask, 'masked value')}. {remedy}")
    array = numbers(value, name)
    xp = namespace(array)
    if not xp.all(xp.isfinite(array)):
        bad = ~to_host(xp.isfinite(array))
        raise ValueError(f"{name} has {place(bad, 'NaN or infinite value')}. {remedy}")
    return array


def real_vector(value: Any, name: str) -> Host:
    """`value` as a one-dimensional NumPy array of finite doubles."""
    array = to_host(finite(value, name))
    if array.dtype.kind == "c" or sum(size > 1 for size in array.shape) > 1:
        raise ValueError(
            f"{name} must be one row of real numbers, not {array.dtype} of shape {array.shape}."
        )
    return array.astype(float).ravel()


def positive(value: Any, name: str) -> float:
    """`value` as a finite number above zero."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above zero, not {value!r:.60}.")
    return float(value)


def whole(value: Any, name: str, least: int = 1) -> int:
    """`value` as an integer of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r:.60}.")
    return int(value)


def named(value: Any, table: Mapping[str, T], name: str) -> T:
    """The entry of `table` that `value` names."""
    if not isinstance(value, str) or value not in table:
        raise ValueError(f"Unknown {name} {value!r}. Choose from: {', '.join(table)}.")
    return table[value]
