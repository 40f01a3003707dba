"""The data terms, and what `noise=` accepts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...backend import Host, Shape, checks
from ..layout import Layout
from .base import DataTerm
from .counts import Counts, Poisson
from .gaussian import Correlated, Covariance, Relative, independent

TERMS: dict[type, Callable[[Any, DataTerm, Layout], DataTerm]] = {
    Covariance: Correlated.checked,
    Poisson: Counts.checked,
}
"""For each class of object that `noise=` takes, what makes its term from that of white noise."""


def as_term(noise: Any, ignored: Host | None, layout: Layout, shape: Shape) -> DataTerm:
    """The term for the option `noise`. `ignored` is true where an observation is left out."""
    white = DataTerm(shape, np.ones(1), weights=None if ignored is None else 1.0 * ~ignored)
    if isinstance(noise, str):
        noise = checks.named(noise, {"poisson": Poisson()}, "noise")
    return white if noise is None else TERMS.get(type(noise), independent)(noise, white, layout)
