"""Where the entries of an answer lie."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..backend import Host, Shape
from ..result import Axis

PLANE = Axis("y"), Axis("x")


class Section(NamedTuple):
    """The pixel in row i and column j is centred on (x[j], y[i]). Row 0 has the greatest y."""

    x: Host
    y: Host

    @classmethod
    def around(cls, middle: Any, shape: Shape, pixel: float) -> Section:
        """The grid of `shape` whose middle is at the point (x, y)."""
        down, right = (pixel * (np.arange(n) - (n - 1) / 2) for n in shape)
        return cls(middle[0] + right, middle[1] - down)


def axes(grid: Any) -> list[Host]:
    """A fit's grid, as the coordinates along each of the answer's last axes."""
    if isinstance(grid, Section):
        return [grid.y, grid.x]
    return [] if grid is None else [*grid] if isinstance(grid, tuple) else [grid]
