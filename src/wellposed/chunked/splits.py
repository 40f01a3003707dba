"""Where each task's data sets lie, and how its options are divided among them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Shape
from ..layout import Layout
from ..operators import Operator, Reshape, as_operator
from ..tasks.abel import member_shape
from ..tasks.colours import channels_of, point_spread
from ..tasks.inputs import for_each_colour, rearranged
from ..tasks.relaxation import is_map

Region = tuple[slice, ...]


@dataclass(frozen=True)
class Split:
    """The axes along which a task's data sets are separate."""

    data: Shape
    answer: Shape
    keywords: dict[str, Any] = field(default_factory=dict)
    """What makes a chunk of any size be read as the whole is."""
    pools: bool = False
    """Whether the task estimates something from sums over all the data sets."""
    picture: Shape = ()
    """The axes along which one data set may be cut into tiles."""


def _laid_out(shape: Shape, A: Operator, stated: dict[str, Any], *, pools: bool = False) -> Split:
    layout = Layout.of(shape, A, stated.get("batch_axis"))
    if layout.axis is not None:
        return Split(
            (layout.axis % len(shape),), (layout.axis,), {"batch_axis": layout.axis}, pools
        )
    axes = tuple(range(len(layout.batch)))
    return Split(axes, axes, {"batch_axis": 0} if len(axes) == 1 else {}, pools)


def _giving(*member: int) -> Operator:
    """An operator with data of this shape, which is all that a layout asks of it."""
    return Reshape(member, member)


def split(task: str, shape: Shape, stated: dict[str, Any]) -> Split:
    """How the task of this name divides data of this shape."""
    if task == "solve":
        return _laid_out(shape, as_operator(stated["A"]), stated)
    if task == "differentiate":
        return _laid_out(shape, _giving(np.size(stated["t"])), stated)
    if task == "laplace":
        t, kernel = stated["t"], stated.get("kernel")
        pair = is_map(t)
        pools = pair or kernel == "inversion" or stated.get("response") is not None
        return _laid_out(shape, _giving(*map(np.size, t if pair else [t])), stated, pools=pools)
    if task == "abel":
        if stated.get("center") is None:
            raise ValueError(
                "Chunks must share one axis, so give center. abel finds it from one image."
            )
        return _laid_out(shape, _giving(*member_shape(shape, stated.get("batch_axis"))), stated)
    if task == "tomography":
        return Split((1,), (0,), pools=True) if len(shape) == 3 else Split((), ())
    colours = stated.get("channel_axis", "auto")
    ndim = point_spread(stated["psf"], shape, colours).ndim
    channel = channels_of(shape, ndim, colours).axis
    axes = tuple(i for i in range(len(shape)) if channel not in (i, i - len(shape)))
    return Split(axes[:-ndim], axes[:-ndim], picture=axes[-ndim:])


def aligned(task: str, shape: Shape, stated: dict[str, Any]) -> dict[str, Any]:
    """The options, with an axis for the slices or the colours in those that skip it."""
    stated = dict(stated)
    if task == "tomography" and len(shape) == 3:

        def widened(value: Any) -> Any:
            return np.expand_dims(value, 1) if np.shape(value) == shape[::2] else value

        stated |= rearranged({k: stated[k] for k in ("ignore", "noise") if k in stated}, widened)
    elif "ignore" in stated:
        stated["ignore"] = for_each_colour(stated["ignore"], shape)
    return stated


def _cut(region: Region, shape: Shape, fewest: int, value: Any) -> Any:
    """The part of an array that broadcasts to `shape`. With too few axes, it is shared."""
    if not max(fewest, 1) <= np.ndim(value) <= len(shape):
        return value
    value = value if hasattr(value, "shape") else np.asarray(value)
    own = list(zip(value.shape, shape[-value.ndim :], region[-value.ndim :], strict=True))
    if any(part != slice(None) and n not in (1, whole) for n, whole, part in own):
        raise ValueError(f"An option has shape {value.shape}, which does not go with {shape}.")
    return value[tuple(part if n > 1 else slice(None) for n, _, part in own)]


def share(
    stated: dict[str, Any], data: tuple[Region, Shape], answer: tuple[Region, Shape]
) -> dict[str, Any]:
    """The keywords for one region of the data, and of the answer."""
    own = dict(stated)
    for names, (region, shape) in ((("ignore", "noise"), data), (("start", "bounds"), answer)):
        cut = partial(_cut, region, shape, len(shape) if "batch_axis" in stated else 1)
        own |= rearranged({name: own[name] for name in names if name in own}, cut)
    return own | {name: _cut(*data, 1, own[name]) for name in ("flat", "dark") if name in own}
