"""An unknown constant in a relaxation signal, as unknowns beside its amplitudes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from ...backend import Array, Host, checks, to_host
from ...backend.batches import flat
from ...model import Layout
from ...model.priors.smoothness import as_smoothness
from ...model.terms import Poisson
from ...operators import Operator
from ...operators.baseline import WithBaseline
from ..inputs import is_counts


@dataclass(frozen=True)
class Planes:
    """Between the caller's amplitudes and the solver's, which have a baseline beside them."""

    layout: Layout
    operator: WithBaseline

    @property
    def _wide(self) -> Layout:
        flattened = self.layout.answer != self.operator.operator.domain
        shape = self.operator.shape[1:] if flattened else self.operator.domain
        return replace(self.layout, answer=shape)

    def _planes(self, x: Array) -> Array:
        return self._wide.gather(x, self._wide.answer, self.operator.domain, "x")

    def __call__(self, x: Array) -> Array:
        return self.layout.scatter(self._planes(x)[:, 0, ...], self.layout.answer)

    def baseline(self, x: Array) -> Any:
        totals = to_host(flat(self._planes(x)[:, 1, ...])).sum(axis=1)
        return self.layout.per_member(self.operator.weight * totals)

    def _widened(self, value: Any, fill: float, name: str) -> Host:
        values, domain = to_host(checks.numbers(value, name)), self.operator.operator.domain
        own = self.layout.gather(values, self.layout.answer, domain, name)
        both = np.stack([own, np.full_like(own, fill)], axis=1)
        return np.asarray(
            both[0] if len(both) == 1 else self._wide.scatter(both, self._wide.answer)
        )

    def options(self, stated: dict[str, Any]) -> dict[str, Any]:
        """The options, extended to the baseline, which is free unless it is a count."""
        wide, counts = dict(stated), is_counts(stated)
        if "start" in stated:
            # Counts are corrected by factors, so a baseline of zero would stay there.
            fill = float(to_host(stated["start"]).mean()) if counts else 0
            wide["start"] = self._widened(stated["start"], fill, "start")
        if isinstance(ends := stated.get("bounds"), tuple | list | np.ndarray) and len(ends) == 2:
            wide["bounds"] = [
                None if end is None else self._widened(end, fill, "bounds")
                for end, fill in zip(ends, (0 if counts else -np.inf, np.inf), strict=True)
            ]
        smooth = as_smoothness(stated.get("smooth"), self.operator.operator)
        if isinstance(smooth, Operator):
            L = smooth.matrix(np.ones(1))
            level = np.abs(L).max() * np.diff(np.eye(L.shape[1]), axis=0)
            wide["smooth"] = scipy.linalg.block_diag(L, level)
        return wide


def has_baseline(asked: Any, stated: dict[str, Any], *, pulsed: bool) -> bool:
    """Whether to fit a baseline, as asked or by default."""
    if asked is None:
        known = isinstance(noise := stated.get("noise"), Poisson) and np.any(noise.background)
        return (pulsed or is_counts(stated)) and not known
    if not isinstance(asked, bool | np.bool):
        raise ValueError(f"baseline must be True or False. Subtract a known one, {asked}, from y.")
    return bool(asked)
