"""Where each task's data sets lie, and how its options are divided among them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Shape
from ..layout import Layout
from ..operators import as_operator
from ..tasks.deblurring import _channels, _point_spread
from ..tasks.inputs import rearranged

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


def _laid_out(shape: Shape, member: Shape, stated: dict[str, Any], *, pools: bool = False) -> Split:
    axis = stated.get("batch_axis")
    layout = Layout.of(shape, stated.get("A") if member == () else _Shaped(member), axis)  # type: ignore[arg-type]
    if layout.axis is not None:
        return Split(
            (layout.axis % len(shape),), (layout.axis,), {"batch_axis": layout.axis}, pools
        )
    axes = tuple(range(len(layout.batch)))
    return Split(axes, axes, {"batch_axis": 0} if len(axes) == 1 else {}, pools)


class _Shaped:
    """As much of an operator as a layout reads."""

    def __init__(self, member: Shape) -> None:
        self.domain = self.codomain = member
        self.shape = (int(np.prod(member)),) * 2


def split(task: str, shape: Shape, stated: dict[str, Any]) -> Split:
    """How the task of this name divides data of this shape."""
    if task == "solve":
        return _laid_out(shape, (), stated | {"A": as_operator(stated["A"])})
    if task == "differentiate":
        return _laid_out(shape, (np.size(stated["t"]),), stated)
    if task == "laplace":
        t, kernel = stated["t"], stated.get("kernel")
        pair = isinstance(t, tuple | list) and len(t) == 2 and np.size(t[0]) > 1
        pools = pair or kernel == "inversion" or stated.get("response") is not None
        return _laid_out(shape, tuple(map(np.size, t if pair else [t])), stated, pools=pools)
    if task == "abel":
        if stated.get("center") is None:
            raise ValueError(
                "Chunks must share one axis, so give center. abel finds it from one image."
            )
        axis = stated.get("batch_axis")
        member = tuple(n for i, n in enumerate(shape) if axis not in (i, i - len(shape)))[-2:]
        return _laid_out(shape, member, stated)
    if task == "tomography":
        return Split((1,), (0,), pools=True) if len(shape) == 3 else Split((), ())
    colours = stated.get("channel_axis", "auto")
    ndim = _point_spread(stated["psf"], shape, colours).ndim
    channel = _channels(shape, ndim, colours).axis
    axes = tuple(i for i in range(len(shape)) if channel not in (i, i - len(shape)))
    return Split(axes[:-ndim], axes[:-ndim], picture=axes[-ndim:])


def aligned(task: str, shape: Shape, stated: dict[str, Any]) -> dict[str, Any]:
    """The options, with a mask that skips the slices or the colours given that axis."""
    mask = np.shape(stated.get("ignore", 0))
    if task == "tomography" and len(shape) == 3 and mask == shape[::2]:
        return stated | {"ignore": np.expand_dims(stated["ignore"], 1)}
    if mask and mask == shape[:-1] != shape[1:]:
        return stated | {"ignore": np.broadcast_to(np.expand_dims(stated["ignore"], -1), shape)}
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
