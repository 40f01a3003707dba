"""An array on its scales: a curve or a picture."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from ..backend import Host, to_host
from ..result import Axis

BLUE, ORANGE, GREY = "#1f62a8", "#d1571a", "#7b8490"
_PIXELS, _POINTS = 720, 20_000


def _scales(scales: tuple[Axis, ...], shape: tuple[int, ...]) -> list[Axis]:
    """A scale for each axis, with points of its length or none."""
    plain = [Axis("index")] if len(shape) == 1 else [Axis("row"), Axis("column")]
    found = [*plain, *scales][-len(shape) :]
    for axis, (scale, size) in enumerate(zip(found, shape, strict=True)):
        points = None if scale.points is None else to_host(scale.points)
        if points is None or points.shape != (size,):
            found[axis] = scale._replace(log=False) if points is None else plain[axis]
            continue
        points = points.astype(float)
        crowded = np.median(points) - points.min() < 0.1 * np.ptp(points)
        found[axis] = Axis(scale.label, points, bool(points.min() > 0 and (scale.log or crowded)))
    return found


def along(axes: Axes, scales: tuple[Axis, ...], *curves: Host) -> list[Host]:
    """Set up the axes for curves; return their points and then the curves, in rising order."""
    (scale,) = _scales(scales, curves[0].shape)
    points = np.arange(len(curves[0])) if scale.points is None else scale.points
    axes.set(xlabel=scale.label, xscale="log" if scale.log else "linear")
    axes.spines[["top", "right"]].set_visible(False)
    order = np.argsort(points)[:: math.ceil(len(points) / _POINTS)]
    return [values[order] for values in (points, *curves)]


def parts(values: Host) -> list[tuple[Any, str, str]]:
    """For each real curve in `values`: the function that takes it, a name's ending, a colour."""
    if np.iscomplexobj(values):
        return [(np.real, ", real", BLUE), (np.imag, ", imaginary", ORANGE)]
    return [(np.real, "", BLUE)]


def _real(values: Host) -> Host:
    return np.abs(values) if np.iscomplexobj(values) else values


def limits(values: Host) -> tuple[float, float]:
    """A range for a picture's colours, which a few extreme pixels cannot stretch."""
    known = _real(values[np.isfinite(values)])
    if not known.size:
        return 0, 1
    low, high = np.quantile(known, [0.001, 0.999])
    if known.size < 10_000 or low == high:
        low, high = known.min(), known.max()
    return float(low), float(high if high > low else low + (abs(low) or 1))


def _reduced(values: Host, *, average: bool) -> Host:
    """At most `_PIXELS` a side, by the means of blocks or by one pixel of each."""
    for axis in (0, 1):
        size = values.shape[axis]
        if size > _PIXELS:
            first = np.arange(0, size, math.ceil(size / _PIXELS))
            if average:
                sums = np.add.reduceat(values.swapaxes(axis, -1), first, axis=-1)
                values = (sums / np.diff(first, append=size)).swapaxes(axis, -1)
            else:
                values = values.take(first, axis)
    return values


def picture(
    axes: Axes,
    values: Host,
    scales: tuple[Axis, ...],
    label: str,
    span: tuple[float, float],
    colours: str = "gray",
) -> Callable[[Host], None]:
    """Draw a picture with its colour bar; return a function that puts another in its place."""
    down, across = _scales(scales, values.shape[:2])
    mapped = down.log or across.log
    colours = "magma" if mapped and colours == "gray" else colours
    style: dict[str, Any] = {"vmin": span[0], "vmax": span[1]}
    style["cmap"] = colormaps[colours].with_extremes(bad="#c9b458")

    def pixels(new: Host) -> Host:
        new = _reduced(_real(new), average=colours != "RdBu_r")
        return np.nan_to_num((new - span[0]) / np.ptp(span)).clip(0, 1) if new.ndim == 3 else new

    rows, columns = (
        np.arange(n) if scale.points is None else scale.points
        for scale, n in zip((down, across), values.shape, strict=False)
    )
    uneven = any(
        np.ptp(np.diff(p)) > 1e-3 * abs(p[1] - p[0]) for p in (rows, columns) if len(p) > 2
    )
    if mapped or uneven:
        i, j = (np.argsort(p)[:: math.ceil(len(p) / _PIXELS)] for p in (rows, columns))
        axes.set(xscale="log" if across.log else "linear", yscale="log" if down.log else "linear")
        mesh = axes.pcolormesh(columns[j], rows[i], _real(values)[np.ix_(i, j)], **style)
        axes.set(xlim=columns[j[[0, -1]]], ylim=rows[i[[0, -1]]])
        artist: Any = mesh

        def update(new: Host) -> None:
            mesh.set_array(_real(new)[np.ix_(i, j)])
    else:
        (top, bottom), (left, right) = _edges(rows), _edges(columns)
        square = math.isclose(abs(bottom - top) / len(rows), abs(right - left) / len(columns))
        square &= 0.1 <= len(rows) / len(columns) <= 10
        square &= all(scale.points is not None for scale in scales)  # Views are not lengths.
        artist = axes.imshow(
            pixels(values),
            extent=(left, right, bottom, top),
            aspect="equal" if square else "auto",
            **style,
        )

        def update(new: Host) -> None:
            artist.set_data(pixels(new))

    axes.set(xlabel=across.label, ylabel=down.label)
    if values.ndim == 2:
        label = f"magnitude of {label}" if np.iscomplexobj(values) else label
        under, over = (_real(values) < span[0]).any(), (_real(values) > span[1]).any()
        extend = ["neither", "min", "max", "both"][under + 2 * over]
        bar = axes.inset_axes((1.03, 0, 0.04, 1))
        axes.figure.colorbar(artist, cax=bar, label=label, extend=extend)
    return update


def _edges(points: Host) -> tuple[float, float]:
    half = (points[-1] - points[0]) / (len(points) - 1) / 2
    return points[0] - half, points[-1] + half
