"""What a task tells the report about itself."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np


class Scale(NamedTuple):
    """One axis of an answer or of the data. Without points, its entries are counted."""

    label: str
    points: Any = None
    log: bool = False


class Subject(NamedTuple):
    """A task's call and vocabulary. Scales describe the last axes of one data set."""

    call: str = "wp.solve(A, y, ...)"
    title: str = "Solution of y = A x + noise"
    quantity: str = "x"
    answer: tuple[Scale, ...] = ()
    measured: str = "y"
    data: tuple[Scale, ...] = ()
    colours: int | None = None
    """The answer's axis of colours."""


def _literal(name: str, value: Any) -> str:
    """A short value as Python, and any other by its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple) and len(value) == 2:
        return f"({_literal(f'{name}[0]', value[0])}, {_literal(f'{name}[1]', value[1])})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    return repr(value) if value is None or isinstance(value, str | int | float) else name


def spelled(task: str, arrays: str, options: Mapping[str, Any], **own: Any) -> str:
    """The call of a task, less the arguments that are None or do not bear on the answer."""
    stated = [
        f"{name}={_literal(name, value)}"
        for name, value in (own | dict(options)).items()
        if (value is not None or name == "channel_axis") and name not in ("progress", "callback")
    ]
    return f"wp.{task}({', '.join([arrays, *stated])})"
