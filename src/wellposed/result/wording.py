"""Numbers, as a summary or a warning gives them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..backend import Host


def count(value: float) -> str:
    """A whole number: 881,744, or 1.3e29."""
    return f"{value:,.0f}" if value < 1e7 else f"{value:.1e}".replace("e+0", "e").replace("+", "")


def spread(values: Any, form: Callable[[float], str]) -> str:
    """One value, or a batch's range and median."""
    low, middle, high = np.quantile(np.asarray(values, float), [0, 0.5, 1], method="lower")
    return form(low) if low == high else f"{form(low)} to {form(high)}, median {form(middle)}"


def where(affected: Host) -> str:
    """Which data sets of a batch are meant; nothing if there is only one."""
    if affected.size == 1:
        return ""
    return f" in {affected.sum()} of {affected.size} data sets (first: {affected.argmax()})"
