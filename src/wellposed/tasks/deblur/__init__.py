"""Deblurring of signals, pictures and volumes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Unpack

import numpy as np
import scipy

from ...backend import Array, Host, Shape, checks, like, to_host
from ...engine import Options, given, solved
from ...model.terms import Relative
from ...operators.convolution import Boundary, Convolution
from ...operators.padding import Padding
from ...result import Fit, Labels, View
from ..inputs import is_plain, rearranged, unmasked
from ..task import Keywords, Split, Task
from .colours import Channels, channels_of, point_spread
from .tiles import Tiles


@dataclass(frozen=True)
class _Crop:
    frame: tuple[Any, ...]
    channels: Channels

    def __call__(self, x: Array) -> Array:
        return self.channels.outward(x[self.frame])


def _filled(picture: Array, unknown: Host, ndim: int) -> Array:
    """The picture with each unknown pixel taken from the nearest known one."""
    if not unknown.any():
        return picture
    planes = to_host(picture).reshape(-1, *picture.shape[-ndim:]).copy()
    for plane, holes in zip(planes, unknown.reshape(planes.shape), strict=True):
        nearest = scipy.ndimage.distance_transform_edt(holes, None, False, True)
        plane[...] = 0 if holes.all() else plane[tuple(nearest)]
    return like(planes.reshape(picture.shape), picture)


def _restart(ndim: int, padding: Padding | None, pictures: Array, unknown: Host) -> Array:
    filled = _filled(pictures, unknown, ndim)
    return padding.forward(filled) if padding else filled


def _first_guess(picture: Array, ndim: int, options: dict[str, Any]) -> Array:
    """The picture, less the pixels that are ignored or are far noisier than their neighbours."""
    noise, ignore = options.get("noise"), options.get("ignore")
    sd: Any = noise.sd if isinstance(noise, Relative) else noise
    if ignore is None and np.ndim(sd) < ndim:
        return picture
    try:
        unknown = np.broadcast_to(False if ignore is None else to_host(ignore) != 0, picture.shape)
        if np.ndim(sd) >= ndim:
            sd = np.where(unknown, np.inf, to_host(sd))
            unknown = unknown | (sd > 5 * scipy.ndimage.minimum_filter(sd, 5, axes=range(-ndim, 0)))
    except ValueError:  # The shapes disagree, which `solve` will say.
        return None
    return _filled(picture, unknown, ndim)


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

    Returns:
        A `Fit`, whose `x` is the sharpened picture.

    Example:
        >>> from scipy.ndimage import convolve
        >>> scene = np.zeros((48, 48))
        >>> scene[12:36, 16:20] = scene[12:36, 26:30] = 1
        >>> psf = np.ones((5, 5)) / 25
        >>> image = convolve(scene, psf) + np.random.default_rng(0).normal(0, 0.002, scene.shape)
        >>> fit = wp.deblur(image, psf)
        >>> bool(np.linalg.norm(fit.x - scene) < np.linalg.norm(image - scene) / 2)
        True
    """
    stated = given(options, "auto")
    picture = unmasked(image, "The picture", stated)
    if "batch_axis" in stated:
        raise ValueError("deblur takes no batch_axis: put separate pictures on the leading axes.")
    shape = tuple(picture.shape)
    psf = point_spread(psf, shape, channel_axis)
    channels = channels_of(shape, psf.ndim, channel_axis)
    data = channels.inward(picture)
    member = tuple(data.shape[-psf.ndim - (channels.axis is not None) :])
    if psf.ndim < len(shape) and channels.axis is None and shape[-1] < psf.shape[-1]:
        raise ValueError(
            f"A PSF of shape {psf.shape} does not fit the last axes of a picture of shape {shape}. "
            "If the last axis holds channels, pass channel_axis=-1."
        )
    blur = Convolution(psf, member, boundary)
    stated = rearranged(stated, channels.inward)

    padding, restart = Padding(member, blur.margins, "edge") if boundary == "open" else None, None

    def extended(value: Any) -> Any:
        """An array of the picture's size, continued over the scene around it."""
        if not padding or tuple(np.shape(value)[-psf.ndim :]) != member[-psf.ndim :]:
            return value
        return padding.forward(checks.numbers(value, "An option"))

    # A smooth answer must not inherit the picture's noise, nor counts its zeros.
    if "start" not in stated and is_plain(stated):
        stated["start"] = _first_guess(data, psf.ndim, stated)
        restart = partial(_restart, psf.ndim, padding)
    stated |= rearranged(
        {name: stated[name] for name in ("start", "bounds") if name in stated}, extended
    )
    alpha = picture * like(np.array([0.0, 0, 0, 1]), picture) if channels.alpha else None
    view, labels = (
        View(_Crop(blur.frame, channels), alpha),
        TASK.labels._replace(colours=channels.axis),
    )
    return Fit(solved(blur, data, stated, restart=restart), view, labels=labels)


def _split(shape: Shape, stated: Keywords) -> Split:
    colours = stated.get("channel_axis", "auto")
    psf = point_spread(stated["psf"], shape, colours)
    channel = channels_of(shape, psf.ndim, colours).axis
    axes = tuple(i for i in range(len(shape)) if channel not in (i, i - len(shape)))
    stack = axes[: -psf.ndim]
    return Split(stack, stack, tiling=Tiles(psf, axes[-psf.ndim :], stated))


TASK = Task(deblur, "image", Labels("Deconvolution", "intensity", measured="intensity"), _split)
