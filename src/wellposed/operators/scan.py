"""The geometry of a tomographic scan."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backend import Host, Shape, checks


@dataclass(frozen=True, eq=False)
class Scan:
    """Views of a square image. A parallel beam is a fan whose `source` is infinitely far."""

    radians: Host
    cells: int
    center: float
    spacing: float
    """The cells' spacing as seen at the axis, that is, over the magnification."""
    size: int
    pixel: float
    source: float

    @classmethod
    def checked(
        cls,
        radians: Any,
        cells: int,
        center: float | None,
        spacing: float,
        size: int | None,
        pixel: float | None,
        source: float | None = None,
        detector: float | None = None,
    ) -> Scan:
        """Check what a caller passed, and fill in the defaults."""
        cells, spacing = checks.whole(cells, "cells"), checks.positive(spacing, "spacing")
        if (source is None) != (detector is None):
            raise ValueError("A fan beam needs both source and detector: distances from the axis.")
        distance = math.inf if source is None else checks.positive(source, "source")
        spacing /= 1 + (checks.positive(detector, "detector") if detector else 0) / distance
        axis = checks.real_vector((cells - 1) / 2 if center is None else center, "center")
        if len(axis) > 1 or not -0.5 <= axis[0] <= cells - 0.5:
            raise ValueError(
                f"center must be one cell index from 0 to {cells - 1}, not {center!r:.60}. "
                f"The detector's middle is {(cells - 1) / 2}."
            )
        size = cells if size is None else checks.whole(size, "size")
        pixel = spacing if pixel is None else checks.positive(pixel, "pixel")
        if distance <= size * pixel / 2:
            raise ValueError(
                f"source={source} lies inside the image, which is {size * pixel:.4g} wide. "
                "Give source, detector, spacing and pixel in one unit."
            )
        angles = checks.real_vector(radians, "radians")
        return cls(angles, cells, float(axis[0]), spacing, size, pixel, distance)

    @property
    def image(self) -> Shape:
        """The image's shape."""
        return self.size, self.size

    @property
    def offsets(self) -> Host:
        """Each cell's distance from the central ray, as seen at the axis."""
        return (np.arange(self.cells) - self.center) * self.spacing

    def lines(self) -> tuple[Host, Host]:
        """Each ray as x cos(angle) + y sin(angle) = distance: (views, cells) and (cells,)."""
        tilt = np.arctan(self.offsets / self.source)
        return self.radians[:, None] - tilt, self.offsets * np.cos(tilt)

    def ends(self) -> tuple[Host, Host]:
        """Two points (x, y) on each ray, on either side of the image."""
        angle, distance = self.lines()
        cos, sin, reach = np.cos(angle), np.sin(angle), self.size * self.pixel
        nearest = np.stack([cos, sin], axis=-1) * distance[:, None]
        along = np.stack([-sin, cos], axis=-1)
        back = np.minimum(reach, self.source / np.hypot(1, self.offsets / self.source))
        return nearest - back[:, None] * along, nearest + reach * along
