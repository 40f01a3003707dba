"""How a call's options are divided among its chunks."""

from functools import partial
from typing import Any

import numpy as np

from ..backend import Shape
from ..tasks.inputs import rearranged

Region = tuple[slice, ...]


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
    stated: dict[str, Any],
    data: tuple[Region, Shape],
    answer: tuple[Region, Shape],
    also: tuple[str, ...],
) -> dict[str, Any]:
    """The keywords for one region of the data, and of the answer. `also` follow the data."""
    own = dict(stated)
    for names, (region, shape) in ((("ignore", "noise"), data), (("start", "bounds"), answer)):
        cut = partial(_cut, region, shape, len(shape) if "batch_axis" in stated else 1)
        own |= rearranged({name: own[name] for name in names if name in own}, cut)
    return own | {name: _cut(*data, 1, own[name]) for name in also if name in own}
