"""A fit in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..engine.combinations import is_weighted
from .wording import count, spread

if TYPE_CHECKING:
    from .fit import Fit


def _digits(number: int) -> Callable[[float], str]:
    return lambda value: f"{value:.{number}g}"


def _detail(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_detail, value))
    return (
        spread(value, _digits(6))
        if np.asarray(value).dtype.kind in "iuf" and np.size(value)
        else str(value)
    )


def _prior(fit: Fit) -> str:
    """What was chosen and what came second; for a batch, how often each won."""
    with fit._solved.opened() as runs:
        rankings = [run.priors or (str(np.ravel(fit.prior)[0]),) for run in runs]
    if len(rankings) > 1:
        wins = Counter(ranking[0] for ranking in rankings).most_common()
        return ", ".join(f"{name} ({times})" for name, times in wins)
    first, *rest = rankings[0]
    if fit._solved.plan.prior != "auto":
        return first
    return f"{first} (chosen; {f'second: {rest[0]}' if rest else 'no other was plausible'})"


def facts(fit: Fit) -> list[tuple[str, str]]:
    """Where it stopped and why, the noise and the fit, each with its name."""
    kinds, counts = np.unique(np.asarray(fit.status, str), return_counts=True)
    endings = [f"{n} {kind}" for kind, n in zip(kinds, counts, strict=True)]
    ending = ", ".join(endings) if counts.sum() > 1 else kinds[0]
    noise = fit._model.term
    source = "estimated" if noise.level is None else "stated"
    source += f"; times the {noise.relative_to}" * bool(noise.relative_to)
    rows = [("steps", f"{spread(fit.iterations, count)} ({ending}; stop: {fit.rule})")]
    if is_weighted(fit._solved.plan.prior):
        rows.insert(0, ("prior", _prior(fit)))
    if fit.parameter is not None:
        rows.append(("parameter", spread(fit.parameter, _digits(4))))
    if fit.dimension is not None:
        rows.append(("dimension", spread(fit.dimension, count)))
    if fit._model.smooth == "auto" and np.isin(fit.prior, ["plain", "smooth"]).any():
        rows.append(("smooth", f"{spread(fit.smooth, count)} (order, chosen)"))
    rows.append(("noise", f"{spread(fit.noise, _digits(3))} ({source})"))
    rows.append(("residual", f"{spread(fit.misfit, _digits(3))} (root mean square)"))
    if (wild := fit.outliers).any():
        first = ", ".join(map(str, np.argwhere(wild)[0]))
        rows.append(("outliers", f"{wild.sum():,} of {wild.size:,} left out (first: y[{first}])"))
    rows += [(name, _detail(value)) for name, value in fit.details.items()]
    return rows


def describe(fit: Fit) -> str:
    """The facts and any warning, a line each."""
    rows = facts(fit) + [("warning", warning) for warning in fit.warnings]
    title = f"Fit by {fit.method}, x of shape {tuple(fit.x.shape)}"
    return "\n".join([title, *(f"  {name:<9} {text}" for name, text in rows)])
