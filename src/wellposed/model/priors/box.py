"""Bounds on each entry of the answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...backend import Array, Host, Shape, checks, is_complex, like, namespace, to_host
from ...backend.batches import rows, tiled
from ..layout import Layout
from .base import Prior


@dataclass(frozen=True)
class Box(Prior):
    """Zero within the bounds and infinite beyond. An end is (1 or members, ...), or None."""

    low: Array
    high: Array

    @classmethod
    def checked(cls, bounds: Any, layout: Layout, domain: Shape, data: Array) -> Box | None:
        """The option `bounds`; None if it bounds nothing."""
        if bounds is None:
            return None
        if isinstance(bounds, str) or not hasattr(bounds, "__len__") or len(bounds) != 2:
            raise ValueError(
                "bounds must be (low, high), where each is None, a number or an array."
            )
        ends = []
        for end, absent in zip(bounds, (-np.inf, np.inf), strict=True):
            value = to_host(checks.numbers(absent if end is None else end, "bounds"))
            if value.dtype.kind == "c" or np.isnan(value).any() or (value == -absent).any():
                raise ValueError("bounds must be real numbers, or None where there is no bound.")
            lone = value.reshape([1] * (1 + len(domain))) if value.size == 1 else None
            ends.append(
                layout.gather(value, layout.answer, domain, "bounds") if lone is None else lone
            )
        if (crossed := ends[0] > ends[1]).any():
            raise ValueError(
                f"bounds has low above high: {checks.place(crossed.squeeze(), 'value')}."
            )
        low, high = (None if np.isinf(end).all() else like(end.copy(), data) for end in ends)
        if is_complex(data) and (low is not None or high is not None):
            raise ValueError("bounds need a real problem, but this one is complex.")
        return None if low is None and high is None else cls(low, high)

    def proximal(self, x: Array, step: float) -> Array:  # noqa: ARG002
        xp, members = namespace(x), x.shape[0]
        x = x if self.low is None else xp.maximum(x, tiled(self.low, members))
        return x if self.high is None else xp.minimum(x, tiled(self.high, members))

    def standardised(self, origin: Array, unit: Host, beside: Array) -> Box:
        def moved(end: Array) -> Array:
            gap = to_host(end if origin is None else end - origin).astype(float)
            return like(gap / unit if gap.any() else gap, beside)

        return Box(*(None if end is None else moved(end) for end in (self.low, self.high)))

    def members(self, which: slice) -> Box:
        return Box(rows(self.low, which), rows(self.high, which))

    def ends(self, members: int, size: int) -> tuple[Host, Host]:
        """Both ends on the host, as (members, size), and infinite where there is none."""
        low, high = (
            [[absent]] if end is None else tiled(to_host(end).reshape(end.shape[0], -1), members)
            for end, absent in ((self.low, -np.inf), (self.high, np.inf))
        )
        return np.broadcast_to(low, (members, size)), np.broadcast_to(high, (members, size))
