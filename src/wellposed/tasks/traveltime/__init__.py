"""Travel-time tomography along straight rays."""

from __future__ import annotations

import math
from typing import Any, Unpack

import numpy as np

from ...backend import checks, to_host
from ...engine import Options, given, solved
from ...methods import SIRT, Cimmino, as_method
from ...operators.rays import Rays, points
from ...result import Axis, Fit, Labels
from ..inputs import ignored, is_counts, unmasked
from ..section import PLANE, Section
from ..task import Task

_PIXELS_PER_RAY, _FEWEST_PIXELS, _MOST_PIXELS = 2, 256, 2**16


def traveltime(
    sources: Any,
    receivers: Any,
    times: Any,
    *,
    pixel: float | None = None,
    **options: Unpack[Options],
) -> Fit:
    """Recover the slowness, time per unit of length, in the rectangle that the rays span.

    `fit.x[i, j]` is the slowness at (`fit.grid.x[j]`, `fit.grid.y[i]`), and 1 / `fit.x` the speed.

    Args:
        sources: One (x, y) in each row. The second coordinate may be a height or a depth.
        receivers: Likewise.
        times: One for each pair of rows, or a table (sources, receivers) of every combination.
            Axes before those are separate surveys.
        pixel: A pixel's side. By default there are about two pixels for each ray.
        **options: See `Options`. `smooth` defaults to 1, and `start` to the uniform slowness
            that the times suggest.

    Returns:
        A `Fit`, whose `x` is the slowness, with rows along y and columns along x.

    Example:
        Two boreholes, 10 m apart, in rock with a speed of 2,000 m/s.

        >>> sources = np.column_stack([np.zeros(8), np.arange(8.0)])
        >>> receivers = sources + [10, 0]
        >>> times = np.linalg.norm(sources[:, None] - receivers, axis=-1) / 2000
        >>> times += 1e-6 * np.random.default_rng(0).standard_normal((8, 8))
        >>> fit = wp.traveltime(sources, receivers, times)
        >>> np.allclose(1 / fit.x, 2000, rtol=0.02)
        True
    """
    stated = given(options, "auto")
    data = unmasked(times, "times", stated)
    starts = np.atleast_2d(points(sources, "sources"))
    ends = np.atleast_2d(points(receivers, "receivers"))
    shape = tuple(data.shape)
    if "batch_axis" in stated:
        raise ValueError("traveltime takes no batch_axis: put separate surveys on leading axes.")
    if starts.ndim == ends.ndim == 2 and shape[-2:] == (len(starts), len(ends)):
        starts = starts[:, None]
    elif starts.ndim > 2 or starts.shape != ends.shape or shape[-1:] != (len(ends),):
        raise ValueError(
            f"times has shape {shape}, sources {starts.shape} and receivers {ends.shape}. Give a "
            "source and a receiver for each time, or times of shape (sources, receivers)."
        )
    if (negative := to_host(data).real < 0).any() and "start" not in stated:
        raise ValueError(
            f"times has {checks.place(negative, 'negative value')}. Leave them out with ignore "
            "or, if the times are delays against a model, pass start=0."
        )
    corners = np.vstack([starts.reshape(-1, 2), ends])
    middle, extent = (corners.min(axis=0) + corners.max(axis=0)) / 2, np.ptp(corners, axis=0)
    lengths = np.linalg.norm(ends - starts, axis=-1)
    if not lengths.any():
        raise ValueError("Each source is at its own receiver, so no ray crosses anything.")
    if pixel is None:
        count = np.clip(_PIXELS_PER_RAY * lengths.size, _FEWEST_PIXELS, _MOST_PIXELS)
        pixel = float(max(math.sqrt(extent.prod() / count), extent.max() / 512))
    pixel = checks.positive(pixel, "pixel")
    grid = tuple(max(1, math.ceil(side / pixel + 1e-6)) for side in extent[::-1])
    rays = Rays(starts - middle, ends - middle, grid, pixel)
    if "start" not in stated and not is_counts(stated):
        used = ~ignored(stated, shape)
        axes = tuple(range(-lengths.ndim, 0))
        travelled = np.maximum(np.sum(lengths * used, axes), np.finfo(float).tiny)
        uniform = np.asarray(to_host(data).sum(axes) / travelled)
        stated["start"] = uniform[..., None, None]
    scaled = isinstance(as_method(stated.get("method", "landweber")), SIRT | Cimmino)
    free = not scaled and not is_counts(stated) and stated.get("prior", "auto") == "auto"
    if free and max(grid) > 1:
        stated.setdefault("smooth", 1)
    section = Section.around(middle, grid, pixel)
    labels = TASK.labels.at([section.y, section.x])
    if lengths.ndim > 1:
        labels = labels._replace(data=(Axis("source"), Axis("receiver")))
    return Fit(solved(rays, data, stated), grid=section, labels=labels)


_LABELS = Labels("Travel-time tomography", "slowness", PLANE, "travel time", (Axis("ray"),))
TASK = Task(traveltime, "times", _LABELS)
