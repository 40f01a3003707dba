"""Point-spread functions from a model, such as "gaussian:2.5"."""

import math

import numpy as np

from wellposed.backend import Host
from wellposed.cli import memory
from wellposed.cli.sources import numbers

MODELS = {"gaussian": "gaussian:SD", "disk": "disk:RADIUS", "motion": "motion:LENGTH,ANGLE"}


def _offsets(reaches: list[float]) -> list[Host]:
    """Each axis's distances from the origin, ready to broadcast."""
    memory.require(math.prod(2 * reach + 1 for reach in reaches))
    spans = [np.arange(-math.ceil(reach), math.ceil(reach) + 1.0) for reach in reaches]
    return list(np.meshgrid(*spans, indexing="ij", sparse=True))


def _gaussian(widths: list[float]) -> Host:
    offsets = _offsets([4 * width for width in widths])
    return np.asarray(np.exp(-sum((t / w) ** 2 for t, w in zip(offsets, widths, strict=True)) / 2))


def _disk(radius: float) -> Host:
    """Each pixel's share is the mean, over lines through it, of the part within the disk."""
    down, right = _offsets([max(radius - 0.5, 0)] * 2)
    area = np.zeros((down.size, right.size))
    for line in (np.arange(65) - 32) / 65:
        half = np.sqrt(np.maximum(radius**2 - (down + line) ** 2, 0))
        area += np.maximum(np.minimum(right + 0.5, half) - np.maximum(right - 0.5, -half), 0)
    return np.asarray(area + area.T)


def _motion(length: float, degrees: float) -> Host:
    """The time that a point on a straight track spends in each pixel."""
    ends = (
        length / 2 * np.array([-math.sin(math.radians(degrees)), math.cos(math.radians(degrees))])
    )
    offsets = _offsets([max(abs(end) - 0.5, 0) for end in ends])
    first: Host = np.array(-1.0)
    last: Host = np.array(1.0)
    for offset, end in zip(offsets, ends, strict=True):
        middle, half = offset / (end or 1e-30), 0.5 / abs(end or 1e-30)
        first, last = np.maximum(first, middle - half), np.minimum(last, middle + half)
    return np.asarray(np.maximum(last - first, 0))


def model(text: str, dimensions: int) -> Host:
    """The PSF with sum 1. Lengths are in pixels, and angles in degrees anticlockwise from right.

    A Gaussian has a width for each axis, or one for all of `dimensions` axes.
    """
    name, _, rest = text.partition(":")
    values = numbers(rest)
    sizes = values[:1] if name == "motion" else values
    counts = {"gaussian": (1, 2, 3), "disk": (1,), "motion": (2,)}[name]
    if len(values) not in counts or not np.isfinite(values).all() or min(sizes) <= 0:
        raise ValueError(f"Write --psf {MODELS[name]}, with sizes above zero, not {text!r}.")
    if name == "gaussian":
        psf = _gaussian(values * dimensions if len(values) == 1 else values)
    else:
        psf = _disk(values[0]) if name == "disk" else _motion(values[0], values[1])
    return np.asarray(psf / psf.sum())
