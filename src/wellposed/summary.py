"""A fit in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from .driver import Status

if TYPE_CHECKING:
    from .fit import Fit


def _spread(values: Any, form: str) -> str:
    low, middle, high = np.quantile(np.asarray(values, float), [0, 0.5, 1], method="lower")
    return (
        f"{low:{form}}" if low == high else f"{low:{form}} to {high:{form}}, median {middle:{form}}"
    )


def warnings(fit: Fit) -> Iterator[str]:
    """What deserves a second look, each with its remedy."""
    if np.any(np.asarray(fit.status) == Status.OUT_OF_BUDGET):
        yield "The run ended before its rule was content. Raise max_steps."


def describe(fit: Fit) -> str:
    """Where it stopped and why, the noise, the fit and any warning."""
    kinds, counts = np.unique(np.asarray(fit.status, str), return_counts=True)
    batch = np.size(fit.status)
    endings = ", ".join(
        f"{n} {kind}" if batch > 1 else kind for kind, n in zip(kinds, counts, strict=True)
    )
    source = "estimated" if fit._problem.noise is None else "stated"
    lines = [
        f"Fit by {fit.method}, x of shape {tuple(fit.x.shape)}",
        f"  steps     {_spread(fit.iterations, ',.0f')} ({endings}; stop: {fit.rule})",
        f"  noise     {_spread(fit.noise, '.3g')} ({source})",
        f"  residual  {_spread(fit.misfit, '.3g')} (root mean square)",
        *(f"  warning   {warning}" for warning in fit.warnings),
    ]
    return "\n".join(lines)
