"""A fit in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..backend import Host, epsilon
from ..backend.batches import magnitudes
from ..engine.driver import Status
from ..model import whiteness
from ..rules import Discrepancy

if TYPE_CHECKING:
    from .fit import Fit


def _spread(values: Any, form: str) -> str:
    low, middle, high = np.quantile(np.asarray(values, float), [0, 0.5, 1], method="lower")
    if low == high:
        return f"{low:{form}}"
    return f"{low:{form}} to {high:{form}}, median {middle:{form}}"


def _detail(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_detail, value))
    return (
        _spread(value, ".6g")
        if np.asarray(value).dtype.kind in "iuf" and np.size(value)
        else str(value)
    )


def _where(affected: Host) -> str:
    if affected.size == 1:
        return ""
    return f" in {affected.sum()} of {affected.size} data sets (first: {affected.argmax()})"


def _coloured(fit: Fit) -> Host:
    """Whether each residual is far from white, for a reason other than the fit itself."""
    residuals, n = fit._residuals, fit._solved.gathered(lambda run: run.path.observations)
    coloured = whiteness.correlation(residuals) > np.maximum(0.3, 4 / np.sqrt(n))
    if coloured.any():
        # What is left of exact data, or of data that are mostly fitted, is never white.
        model = fit._model
        size = magnitudes(model.data) / model.term.reference
        exact = epsilon(residuals) ** 0.5 * size * model.term.quadratic
        coloured &= np.ravel(fit.misfit) > exact
        coloured &= (
            fit._solved.gathered(lambda run: run.at_stop(run.path.dof) / run.path.observations)
            < 0.5
        )
    return np.asarray(coloured)


def _unreached(fit: Fit) -> Host:
    """Whether each stated noise level is below what the data allow."""
    excess = np.ravel(fit.misfit) / np.ravel(fit.noise)
    if isinstance(fit._solved.plan.stop, Discrepancy):
        return np.asarray(excess > fit._solved.plan.stop.factor * (1 + 1e-4))
    margin = fit._solved.gathered(lambda run: 1.3 + 2 / run.path.observations**0.5)
    if (excess <= margin).all():
        return np.zeros(len(excess), bool)
    seen = fit._solved.gathered(lambda run: run.path.estimate_noise() / run.path.noise[:, 0])
    return np.asarray(np.minimum(excess, seen) > margin)


def warnings(fit: Fit) -> Iterator[str]:
    """What deserves a second look, each with its remedy."""
    spent = np.ravel(fit.status) == Status.OUT_OF_BUDGET
    if spent.any():
        yield (
            f"The run was cut short{_where(spent)}, so this is only the best iterate so far. "
            "Allow more with max_steps; landweber, the default method, goes furthest."
        )
    if fit._model.term.level is not None and (low := _unreached(fit) & ~spent).any():
        yield (
            f"The stated noise level cannot be reached{_where(low)}: the residual stays above it. "
            "Leave noise out to have it estimated, or check the operator."
        )
    if fit.rule != "fixed" and (coloured := _coloured(fit) & ~spent).any():
        yield (
            f"The residual is far from white{_where(coloured)}. Check the operator and the "
            "stopping rule; if the noise is correlated, describe it with noise=Covariance(C)."
        )


def facts(fit: Fit) -> list[tuple[str, str]]:
    """Where it stopped and why, the noise and the fit, each with its name."""
    kinds, counts = np.unique(np.asarray(fit.status, str), return_counts=True)
    endings = [f"{n} {kind}" for kind, n in zip(kinds, counts, strict=True)]
    ending = ", ".join(endings) if counts.sum() > 1 else kinds[0]
    noise = fit._model.term
    source = "estimated" if noise.level is None else "stated"
    source += f"; times the {noise.relative_to}" * bool(noise.relative_to)
    rows = [("steps", f"{_spread(fit.iterations, ',.0f')} ({ending}; stop: {fit.rule})")]
    if fit.parameter is not None:
        rows.append(("parameter", _spread(fit.parameter, ".4g")))
    if fit.dimension is not None:
        rows.append(("dimension", _spread(fit.dimension, ".0f")))
    if fit._model.smooth == "auto":
        rows.append(("smooth", f"{_spread(fit.smooth, '.0f')} (order, chosen)"))
    rows.append(("noise", f"{_spread(fit.noise, '.3g')} ({source})"))
    rows.append(("residual", f"{_spread(fit.misfit, '.3g')} (root mean square)"))
    rows += [(name, _detail(value)) for name, value in fit.details.items()]
    return rows


def describe(fit: Fit) -> str:
    """The facts and any warning, a line each."""
    rows = facts(fit) + [("warning", warning) for warning in fit.warnings]
    title = f"Fit by {fit.method}, x of shape {tuple(fit.x.shape)}"
    return "\n".join([title, *(f"  {name:<9} {text}" for name, text in rows)])
