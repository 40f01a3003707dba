"""A problem as the caller posed it, checked once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import checks
from .arrays import (
    Array,
    Host,
    cast,
    dtype_of,
    is_complex,
    is_foreign,
    like,
    namespace,
    rows,
    to_host,
)
from .bases import as_basis
from .layout import Layout
from .noise import Noise
from .operators import Foreign, Matrix, Operator, as_operator, check_adjoint
from .smoothness import as_smoothness


@dataclass(frozen=True)
class Problem:
    """y = A x + noise, with what else is known. Arrays are (1 or members, ...) and are our own."""

    operator: Operator
    data: Array
    """Zero where an observation is ignored."""
    layout: Layout
    noise: Noise
    start: Array = None
    basis: Any = None
    """A `Basis`, or a matrix, on which the data are projected."""
    low: Array = None
    high: Array = None
    smooth: Any = None
    """"auto", `Differences`, or a matrix."""

    @classmethod
    def checked(cls, A: Any, y: Any, options: Mapping[str, Any]) -> Problem:
        """Check what a caller passed, and bring it to one type and layout."""
        operator = as_operator(A)
        values = checks.numbers(y, "y")
        layout = Layout.of(tuple(values.shape), operator, options.get("batch_axis"))
        ignored = _ignored(y, options.get("ignore"), layout, operator)
        start = checks.finite(options["start"], "start") if "start" in options else None
        basis = as_basis(options["basis"], operator.codomain) if "basis" in options else None
        noise = Noise.checked(options.get("noise"), ignored, layout, operator.codomain)
        dtype = np.result_type(operator.dtype, dtype_of(values))
        if any(hasattr(p, "dtype") and is_complex(p) for p in (start, basis, noise.covariance)):
            dtype = np.result_type(dtype, np.complex64)
        home = operator.entries if isinstance(operator, Matrix) and not is_foreign(y) else values
        xp = namespace(home)

        data = layout.gather(cast(values, dtype, home), layout.data, operator.codomain, "y")
        if ignored is None:
            data = xp.asarray(data, copy=True)
        else:
            data = xp.where(cast(ignored, dtype, home) != 0, xp.zeros_like(data), data)
        checks.finite(layout.scatter(data, layout.data), "y", "Leave them out with ignore.")
        if start is not None:
            start = xp.asarray(cast(start, dtype, home), copy=True)
            start = layout.gather(start, layout.answer, operator.domain, "start")
            start = start if xp.any(start != 0) or noise.background is not None else None
        if isinstance(operator, Foreign) and options.get("check_adjoint", True):
            check_adjoint(operator, data)
        low, high = _bounds(options.get("bounds"), layout, operator, data)
        smooth = as_smoothness(options.get("smooth"), operator)
        problem = cls(operator, data, layout, noise, start, basis, low, high, smooth)
        if problem.bounded and noise.background is None:
            zero = like(np.zeros((1, *operator.domain)), data)
            start = problem.clip(zero if start is None else start)
            problem = replace(problem, start=start if xp.any(start != 0) else None)
        return problem

    @property
    def bounded(self) -> bool:
        """Whether the answer has bounds."""
        return self.low is not None or self.high is not None

    def clip(self, x: Array) -> Array:
        """The nearest point within the bounds."""
        xp = namespace(x)
        x = x if self.low is None else xp.maximum(x, self.low)
        return x if self.high is None else xp.minimum(x, self.high)

    def fitted(self, x: Array) -> Array:
        """The data's mean for each member's x."""
        mean, background = self.operator.forward(x), self.noise.background
        return mean if background is None else mean + like(background, mean)

    def residuals(self, x: Array) -> Array:
        """The data less their mean, with the noise made white; the members share a whitening."""
        mean = self.fitted(x)
        r = self.data - mean
        if self.noise.background is not None:
            r = r / namespace(r).sqrt(namespace(r).clip(mean, min=0.5))
        return self.noise.whitener.forward(r) if self.noise.whitener else r

    def members(self, which: slice) -> Problem:
        """Some of the data sets."""
        own = {name: rows(getattr(self, name), which) for name in ("data", "start", "low", "high")}
        return replace(self, noise=self.noise.members(which), **own)

    def groups(self, size: int) -> Iterator[Problem]:
        """The data sets in order, in groups of at most `size` that share a whitening."""
        count, size = self.data.shape[0], size if self.noise.shared else 1
        for first in range(0, count, size):
            yield self.members(slice(first, min(first + size, count))) if size < count else self


def _ignored(y: Any, ignore: Any, layout: Layout, operator: Operator) -> Host | None:
    """Where observations are left out, by a mask or by the option; None if nowhere."""
    masks = [np.ma.getmaskarray(y)] if np.ma.is_masked(y) else []
    if ignore is not None:
        masks.append(to_host(ignore))
        if not np.isin(masks[-1], (0, 1)).all():
            raise ValueError(
                "ignore must be true or false for each observation, not their indices."
            )
    gathered = [layout.gather(m != 0, layout.data, operator.codomain, "ignore") for m in masks]
    if not any(mask.any() for mask in gathered):
        return None
    ignored: Host = np.asarray(gathered[0] | gathered[-1])
    if (empty := np.asarray(ignored.reshape(len(ignored), -1).all(axis=1))).any():
        which = f" of data set {empty.argmax()}" if len(empty) > 1 else ""
        raise ValueError(f"Every observation{which} is ignored. True means: leave this one out.")
    return ignored[:1] if (ignored == ignored[0]).all() else ignored


def _bounds(bounds: Any, layout: Layout, operator: Operator, data: Array) -> tuple[Array, Array]:
    """The lower and the upper bound, each None if it is absent or infinite throughout."""
    if bounds is None:
        return None, None
    if isinstance(bounds, str) or not hasattr(bounds, "__len__") or len(bounds) != 2:
        raise ValueError("bounds must be (low, high), where each is None, a number or an array.")
    ends = []
    for end, absent in zip(bounds, (-np.inf, np.inf), strict=True):
        value = to_host(checks.numbers(absent if end is None else end, "bounds"))
        if value.dtype.kind == "c" or np.isnan(value).any() or (value == -absent).any():
            raise ValueError("bounds must be real numbers, or None where there is no bound.")
        lone = value.reshape([1] * (1 + len(operator.domain))) if value.size == 1 else None
        ends.append(
            layout.gather(value, layout.answer, operator.domain, "bounds") if lone is None else lone
        )
    if (crossed := ends[0] > ends[1]).any():
        raise ValueError(f"bounds has low above high: {checks.place(crossed.squeeze(), 'value')}.")
    low, high = (None if np.isinf(end).all() else like(end.copy(), data) for end in ends)
    if is_complex(data) and (low is not None or high is not None):
        raise ValueError("bounds need a real problem, but this one is complex.")
    return low, high
