"""Abel inversion of profiles and images."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np

from ...backend import Shape, to_host
from ...engine import Options, given, solved
from ...model import Layout
from ...operators.abel import Abel
from ...result import Axis, Fit, Labels, View
from ..inputs import ignored, is_plain, unmasked
from ..sampled import Selection, smoothed
from ..task import Keywords, Split, Task
from .symmetry import mirror_axis


def _member_shape(shape: Shape, batch_axis: int | None) -> Shape:
    """The shape of one profile or image."""
    return tuple(n for i, n in enumerate(shape) if batch_axis not in (i, i - len(shape)))[-2:]


def abel(
    image: Any,
    center: float | tuple[float, float] | None = None,
    spacing: float = 1.0,
    **options: Unpack[Options],
) -> Fit:
    """Recover a slice through an object from its projection, given symmetry about the vertical.

    The answer has the data's shape, and their units per unit of length. `fit.grid` is each
    column's signed distance from the axis, and `fit.details["center"]` is the axis.

    Args:
        image: A profile, or an image, whose rows share one stop. Further leading axes are
            separate images. For separate profiles, pass `batch_axis`.
        center: The axis as a column index, which may be fractional; of a (row, column) pair, the
            column counts. By default it is where the data mirror themselves. If they do not,
            they are a half, whose axis is the higher end.
        spacing: The distance between columns.
        **options: See `Options`. For a profile, `smooth` defaults to "auto".

    Returns:
        A `Fit`, whose `x` is the slice.

    Example:
        The density exp(-r^2) has the projection sqrt(pi) exp(-x^2).

        >>> x = np.linspace(-4, 4, 81)
        >>> profile = np.sqrt(np.pi) * np.exp(-(x**2))
        >>> profile += 0.005 * np.random.default_rng(0).standard_normal(81)
        >>> fit = wp.abel(profile, spacing=0.1)
        >>> round(fit.details["center"]), np.allclose(fit.x, np.exp(-(x**2)), atol=0.1)
        (40, True)
    """
    stated = given(options, "auto")
    data = unmasked(image, "The image", stated)
    shape, axis = tuple(data.shape), stated.get("batch_axis")
    member = _member_shape(shape, axis)
    if not member or member[-1] < 3:
        raise ValueError(f"abel needs rows of at least 3 columns, but the data have shape {shape}.")
    layout = Layout.of(shape, Abel(member, 0), axis)
    if center is None:
        parts = to_host(data), ignored(stated, shape)
        both = (layout.gather(v, layout.data, member, "ignore") for v in parts)
        center = mirror_axis(*(v.reshape(-1, member[-1]) for v in both))
    column: Any = np.ravel(center)[-1].item() if np.size(center) in (1, 2) else center
    if len(member) == 1:
        stated = smoothed(stated)
    operator = Abel(member, column, spacing, weighted=is_plain(stated))
    view = Selection(
        Layout.of(shape, operator, axis),
        operator.domain,
        operator.index,
        1 / operator.scale[operator.index],
    )
    grid = (np.arange(member[-1]) - operator.center) * spacing
    nearest = abs(operator.radii[:, None] - abs(grid)).argmin(axis=1)
    stated |= view.posed(view.carried(stated, nearest))
    details, labels = {"center": operator.center}, TASK.labels.at([grid], [grid])
    return Fit(solved(operator, data, stated), View(view), grid, details, labels)


def _split(shape: Shape, stated: Keywords) -> Split:
    if stated.get("center") is None:
        raise ValueError(
            "Chunks must share one axis, so give center. abel finds it from one image."
        )
    return Split.of(shape, _member_shape(shape, stated.get("batch_axis")), stated)


_ACROSS = (Axis("distance from the axis", heading="position"),)
TASK = Task(
    abel,
    "image",
    Labels("Abel inversion", "density", _ACROSS, "projection", _ACROSS, "value"),
    _split,
)
