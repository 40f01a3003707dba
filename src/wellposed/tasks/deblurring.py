"""Deblurring of signals, pictures and volumes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np

from .. import checks
from ..arrays import Array, Host, Shape, is_foreign, like, namespace, to_host
from ..fit import Fit, View
from ..operators.convolution import Boundary, Convolution
from ..operators.padding import Padding
from ..options import Options, given
from ..solver import solve

_COLOURS = (3, 4)


def _point_spread(psf: Any, image: Shape, channel_axis: int | Literal["auto"] | None) -> Host:
    """The PSF with sum 1, as grey if it was only saved in colour."""
    psf = to_host(checks.finite(psf, "The PSF"))
    if psf.ndim == 3 and psf.shape[-1] in _COLOURS and channel_axis is not None:
        grey = bool(np.all(psf[..., :3] == psf[..., :1]))
        flat = len(image) == 2 or (len(image) == 3 and channel_axis != "auto")
        if flat or image[-1] in _COLOURS:
            if not grey:
                raise ValueError(
                    f"The PSF, of shape {psf.shape}, differs between its colours. Deblur each "
                    "channel with its own PSF or, for a volume, pass channel_axis=None."
                )
            psf = psf[..., 0]
        elif grey and max(psf.shape) > 8 and channel_axis == "auto":
            raise ValueError(
                f"A PSF of shape {psf.shape} could be a volume, or a grey picture saved in colour. "
                "Pass channel_axis=None for the first, or psf[..., 0] for the second."
            )
    total = psf.sum(dtype=np.result_type(psf, float))
    if abs(total) <= 1e-6 * np.abs(psf).sum() or (psf.dtype.kind != "c" and total < 0):
        raise ValueError(
            f"The PSF sums to {total:.3g}, but the image of a point has a positive sum."
        )
    return np.asarray(psf / total, psf.dtype)


@dataclass(frozen=True)
class _Channels:
    """Between the caller's picture and the solver's, whose channels precede its spatial axes."""

    shape: Shape
    ndim: int
    axis: int | None
    alpha: bool

    def inward(self, value: Any) -> Any:
        """Rearrange an array of the picture's shape. Any other, such as one plane, broadcasts."""
        if self.axis is None or tuple(getattr(value, "shape", ())) != self.shape:
            return value
        value = value[..., :3] if self.alpha else value
        return namespace(value).moveaxis(value, self.axis, -self.ndim - 1)

    def outward(self, x: Array) -> Array:
        """The inverse of `inward`, with zero for alpha."""
        if self.axis is None:
            return x
        xp = namespace(x)
        x = xp.moveaxis(x, -self.ndim - 1, self.axis)
        return xp.concat([x, xp.zeros_like(x[..., :1])], axis=-1) if self.alpha else x


@dataclass(frozen=True)
class _Crop:
    frame: tuple[Any, ...]
    channels: _Channels

    def __call__(self, x: Array) -> Array:
        return self.channels.outward(x[self.frame])


def _channels(shape: Shape, ndim: int, axis: int | Literal["auto"] | None) -> _Channels:
    if axis == "auto":
        colour = len(shape) > ndim and shape[-1] in _COLOURS
        return _Channels(shape, ndim, -1 if colour else None, colour and shape[-1] == 4)
    if axis is not None and not (len(shape) > ndim and -len(shape) <= axis < len(shape)):
        raise ValueError(
            f"channel_axis={axis} is not a spare axis of a picture of shape {shape} "
            f"with a {ndim}-dimensional PSF."
        )
    return _Channels(shape, ndim, axis, alpha=False)


def _picture(image: Any) -> Array:
    """The picture as numbers. Single precision holds integers of up to 16 bits exactly."""
    narrow = not is_foreign(image) and getattr(image, "itemsize", 8) <= 2
    return checks.finite(image.astype("float32") if narrow else image, "The picture")


def deblur(
    image: Any,
    psf: Any,
    boundary: Boundary = "open",
    *,
    channel_axis: int | Literal["auto"] | None = "auto",
    **options: Unpack[Options],
) -> Fit:
    """Undo a known blur. The answer has the picture's shape and units, and is never clipped.

    Args:
        image: A signal, picture or volume. Axes before the PSF's are separate pictures.
        psf: The image of a point, with its origin at index size // 2. It is scaled to sum to 1.
        boundary: What lies beyond the frame: "open" (more of the scene, unknown), "zero",
            "reflect" or "periodic".
        channel_axis: The axis of colours, which share one stop. By default it is a last axis of
            3 or 4 beyond the PSF's, and a fourth channel is alpha and passes through. None
            means that there are no colours.
        **options: See `Options`. `start` defaults to the picture, continued by its edges.
    """
    stated, picture = given(options), _picture(image)
    if "batch_axis" in stated:
        raise ValueError("deblur takes no batch_axis: put separate pictures on the leading axes.")
    shape = tuple(picture.shape)
    psf = _point_spread(psf, shape, channel_axis)
    channels = _channels(shape, psf.ndim, channel_axis)
    data = channels.inward(picture)
    member = tuple(data.shape[-psf.ndim - (channels.axis is not None) :])
    if psf.ndim < len(shape) and channels.axis is None and shape[-1] < psf.shape[-1]:
        raise ValueError(
            f"A PSF of shape {psf.shape} does not fit the last axes of a picture of shape {shape}. "
            "If the last axis holds channels, pass channel_axis=-1."
        )
    blur = Convolution(psf, member, boundary)
    stated = {name: channels.inward(value) for name, value in stated.items()}
    start = checks.finite(stated["start"], "start") if "start" in stated else data
    if boundary == "open" and tuple(start.shape[-psf.ndim :]) == member[-psf.ndim :]:
        start = Padding(member, blur.margins, "edge").forward(start)
    fit = solve(blur, data, **{**stated, "start": start})
    alpha = picture * like(np.array([0.0, 0, 0, 1]), picture) if channels.alpha else None
    return fit.viewed(View(_Crop(blur.frame, channels), alpha))
