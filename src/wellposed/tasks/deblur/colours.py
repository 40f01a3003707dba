"""Tell a picture's colours, and a PSF's, from their axes in space."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ...backend import Array, Host, Shape, checks, namespace, to_host

_COLOURS = (3, 4)


def point_spread(psf: Any, image: Shape, channel_axis: int | Literal["auto"] | None) -> Host:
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
class Channels:
    """Between the caller's picture and the solver's, whose channels precede its spatial axes."""

    shape: Shape
    ndim: int
    axis: int | None
    alpha: bool

    def inward(self, value: Any) -> Any:
        """Rearrange an array with the picture's colours. Any other, such as a plane, broadcasts."""
        own = tuple(getattr(value, "shape", ()))
        shared = self.axis == -1 and own == self.shape[-self.ndim - 1 :]
        if self.axis is None or not (shared or own == self.shape):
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


def channels_of(shape: Shape, ndim: int, axis: int | Literal["auto"] | None) -> Channels:
    """Where a picture's colours are, under a PSF of `ndim` axes."""
    if axis == "auto":
        colour = len(shape) > ndim and shape[-1] in _COLOURS
        return Channels(shape, ndim, -1 if colour else None, colour and shape[-1] == 4)
    if axis is not None and not (len(shape) > ndim and -len(shape) <= axis < len(shape)):
        raise ValueError(
            f"channel_axis={axis} is not a spare axis of a picture of shape {shape} "
            f"with a {ndim}-dimensional PSF."
        )
    return Channels(shape, ndim, axis, alpha=False)
