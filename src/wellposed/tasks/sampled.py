"""Answers that sample a function, and are a selection of the solver's unknowns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backend import Array, Host, Shape, checks, like, namespace, to_host
from ..backend.batches import flat
from ..methods import SIRT, Cimmino, Proximal, as_method
from ..model import Layout
from ..result import Fit
from .inputs import is_counts, rearranged


def smoothed(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with a default `smooth`, wherever the others allow one."""
    method = as_method(options["method"]) if "method" in options else None
    own = options.get("prior", "auto") != "auto" or (is_counts(options) and "prior" not in options)
    if own or isinstance(method, SIRT | Cimmino | Proximal):
        return dict(options)
    return {"smooth": 2 if method is not None and "bounds" in options else "auto", **options}


@dataclass(frozen=True)
class Selection:
    """The answer as `scale` times the entries `index` along the last axis of the unknowns."""

    layout: Layout
    unknowns: Shape
    index: Host
    scale: Any = 1.0

    @property
    def shape(self) -> Shape:
        """The shape of one answer."""
        return (*self.unknowns[:-1], len(self.index))

    def __call__(self, x: Array) -> Array:
        """The caller's answers, from the solver's."""
        xp, layout = namespace(x), self.layout
        x = xp.reshape(
            flat(layout.gather(x, layout.answer, layout.answer, "x")), (-1, *self.unknowns)
        )
        x = xp.take(x, xp.asarray(self.index, device=x.device), axis=-1)
        return layout.scatter(x * like(np.asarray(self.scale), x), self.shape)

    def carried(self, options: Mapping[str, Any], nearest: Host) -> dict[str, Any]:
        """`start` and `bounds` as (members, *unknowns), each unknown from its `nearest` entry."""

        def inward(value: Any) -> Any:
            if value is None:
                return None
            name = "start or a bound"
            own = self.layout.gather(
                to_host(checks.numbers(value, name)), self.shape, self.shape, name
            )
            own = (own / self.scale)[..., nearest]
            return np.broadcast_to(own, (self.layout.members, *self.unknowns))

        return rearranged({k: options[k] for k in ("start", "bounds") if k in options}, inward)

    def posed(self, carried: Mapping[str, Any]) -> dict[str, Any]:
        """Those options in the arrangement that `solve` takes."""
        return rearranged(
            carried, lambda v: None if v is None else self.layout.scatter(v, self.layout.answer)
        )


@dataclass(frozen=True, eq=False, repr=False)
class FunctionFit(Fit):
    """A fit that is also a function: `fit(points)` is the answer at any points of its domain.

    Attributes:
        domain: (low, high), between which the answer is known.
    """

    domain: tuple[float, float] = (-np.inf, np.inf)

    def __call__(self, points: Any) -> Array:
        """The broken line through `grid` and `x`, at these points.

        Args:
            points: A number or an array, within `domain`.

        Returns:
            The answer there, in the shape of `points`, with a batch's axes as in `x`.

        Example:
            The derivative of t^2 is 2t.

            >>> t = np.linspace(0, 2, 100)
            >>> y = t**2 + 0.001 * np.random.default_rng(0).standard_normal(100)
            >>> wp.differentiate(t, y)([0.5, 1.25]).round(1)
            array([1. , 2.5])
        """
        at, (low, high) = to_host(checks.finite(points, "points")), self.domain
        if (outside := abs(at - (low + high) / 2) > (high - low) * (0.5 + 1e-6)).any():
            raise ValueError(
                f"points has {checks.place(outside, 'value')}, outside ({low:g}, {high:g}), "
                "where the answer is known."
            )
        layout, shape = self._model.layout, self.grid.shape
        rows = layout.gather(to_host(self.x), shape, shape, "x")
        values = np.stack([np.interp(at, self.grid, row) for row in rows])
        result = like(layout.scatter(values, at.shape), self.x)
        return result if result.ndim else result[()]
