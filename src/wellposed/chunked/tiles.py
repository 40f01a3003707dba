"""What lets one picture be deblurred in tiles."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import fourier
from ..arrays import Host, Shape
from ..fit import Fit
from ..methods import Landweber
from ..tasks.colours import channels_of
from ..tasks.deblurring import deblur
from ..tasks.inputs import ignored, is_plain
from .splits import Region

_PATCH, _CANDIDATES = 2**16, 256
_SEAM, _LARGEST_KERNEL = 1e-3, 2**22


def check(stated: dict[str, Any]) -> None:
    """Refuse options under which a pixel's answer depends on the far side of the picture."""
    noise = stated.get("noise", 1.0)
    local = {
        "method": stated.get("method", "landweber") == "landweber",
        "boundary": stated.get("boundary") != "periodic",
        "bounds": "bounds" not in stated,
        "basis": "basis" not in stated,
        "noise": np.isscalar(noise) and not isinstance(noise, str),
        "smooth": is_plain(stated),
    }
    if refused := [name for name, allowed in local.items() if not allowed]:
        raise ValueError(
            f"Tiles would show seams with the option {refused[0]}. Leave it out, "
            "or solve the picture whole: as one chunk, or in memory."
        )


def overlaps(psf: Host, steps: int) -> list[int]:
    """How far along each axis so many steps carry the effect of a tile's edge."""
    # Each step blurs twice, so at worst the effect diffuses, and its variance grows by two PSFs'.
    weights = np.abs(psf) / np.abs(psf).sum()
    variances = [np.sum(weights * (i - np.sum(weights * i)) ** 2) for i in np.indices(psf.shape)]
    reaches = [int(np.sqrt(8 * steps * v)) for v in variances]
    most = int(_LARGEST_KERNEL ** (1 / psf.ndim))
    size = tuple(
        fourier.fast_length(max(min(4 * reach, most), 2 * n))
        for n, reach in zip(psf.shape, reaches, strict=True)
    )
    # It ends sooner where the filter of these steps has died away.
    gains = np.abs(np.fft.fftn(psf.astype(complex), size, range(psf.ndim)))
    Q = Landweber().filter(gains.ravel() ** 2, steps).reshape(size)
    energy = np.abs(np.fft.ifftn(Q * gains)) ** 2
    for axis, n in enumerate(size):
        along = energy.sum(axis=tuple(set(range(psf.ndim)) - {axis}))
        reach = int(np.sum(np.cumsum(along[n // 2 : 0 : -1]) > _SEAM**2))
        reaches[axis] = min(reaches[axis], reach) if reach < 0.4 * n else reaches[axis]
    return [n + reach for n, reach in zip(psf.shape, reaches, strict=True)]


def candidates(shape: Shape, widths: Shape) -> list[Region]:
    """Patches of one size that cover a picture or, if they would be many, fall evenly on it."""
    sides = [
        min(n, max(round(_PATCH ** (1 / len(shape))), 6 * w))
        for n, w in zip(shape, widths, strict=True)
    ]
    counts = [math.ceil(n / side) for n, side in zip(shape, sides, strict=True)]
    total = math.prod(counts)
    picked = np.random.default_rng(0).choice(total, min(total, _CANDIDATES), replace=False)
    firsts = [
        index * (n - side) // max(count - 1, 1)
        for index, n, side, count in zip(
            np.unravel_index(np.sort(picked), counts), shape, sides, counts, strict=True
        )
    ]
    return [
        tuple(slice(int(i), int(i) + side) for i, side in zip(corner, sides, strict=True))
        for corner in zip(*firsts, strict=True)
    ]


def _holes(keywords: dict[str, Any]) -> Host:
    image = keywords["image"]
    return np.asarray(np.ma.getmaskarray(image) | ignored(keywords, image.shape))


def planes(keywords: dict[str, Any], ndim: int) -> Host:
    """A patch as a stack of its colours, masked where it is ignored."""
    image = keywords["image"]
    channels = channels_of(image.shape, ndim, keywords.get("channel_axis", "auto"))
    values, holes = (channels.inward(part) for part in (np.asarray(image), _holes(keywords)))
    return np.ma.array(values, mask=holes).reshape(-1, *values.shape[-ndim:])


def contrast(patch: Host) -> float:
    """A patch's variance; NaN if none of it is known."""
    known = np.ma.masked_invalid(patch)
    return float(known.var(axis=tuple(range(1, patch.ndim))).mean()) if known.count() else math.nan


def chosen(contrasts: Host, tile: int) -> Host:
    """Patches to stand for a picture, which need little more memory than a tile of this size.

    Half go by contrast, so that blank parts cannot decide.
    """
    count = min(max(tile // _PATCH, 6), 16)
    known = np.flatnonzero(np.isfinite(contrasts))
    if len(known) <= count:
        return known if known.size else np.zeros(1, int)
    order = known[np.argsort(contrasts[known])]
    mass = np.cumsum(1 + contrasts[order] / (contrasts[order].mean() or 1))
    return np.unique(order[mass.searchsorted((np.arange(count) + 0.5) / count * mass[-1])])


def tile(**keywords: Any) -> Fit:
    """`deblur`, but a tile of which nothing is known is zero and no error."""
    image = keywords["image"]
    if _holes(keywords).all():
        keywords |= {"image": np.zeros(image.shape, image.dtype), "ignore": None, "stop": 0}
    return deblur(**keywords)


def together(patches: list[Host], **keywords: Any) -> Fit:
    """The patches deblurred as the colours of one picture, and so with one stop."""
    joined = np.ma.concatenate(patches)  # type: ignore[no-untyped-call]
    return deblur(joined, channel_axis=0, **keywords)
