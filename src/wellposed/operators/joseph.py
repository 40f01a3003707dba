"""Joseph's ray kernel: step a pixel at a time along a ray, and interpolate across it.

A ray is (row, column) of both ends, in pixels from the image's corner. `planes` holds the image
and its transpose, so that the two pixels of a step are neighbours in memory. Each is continued
by `MARGIN` pixels. Importing this module loads Numba.
"""

import math

import numpy as np

from ..backend import Host
from ..backend.compiler import compiled

MARGIN = 2
_ONE = 2**32  # Positions are in fixed point, which spares each step a conversion.


@compiled
def _walk(
    ray: Host, rows: int, columns: int, width: int
) -> tuple[int, int, int, float, float, float]:
    """The part of a ray within the image.

    That is its first position in the flat planes, its stride, the number of steps, a step's
    length, and how much of the first and of the last step lies beyond its ends.
    """
    a, b, end_a, end_b = ray[0], ray[1], ray[2], ray[3]
    along, across, plane = rows, columns, 0
    if abs(end_b - b) > abs(end_a - a):
        a, b, end_a, end_b, along, across, plane = b, a, end_b, end_a, columns, rows, width
    slope = (end_b - b) / (end_a - a) if end_a != a else 0.0
    low, high = max(min(a, end_a), 0.0), min(max(a, end_a), along)
    if abs(slope) > 1e-12:
        enter, leave = a - b / slope, a + (across - b) / slope
        low, high = max(low, min(enter, leave)), min(high, max(enter, leave))
    elif not 0 <= b <= across:
        high = low
    if not low < high:
        return 0, 0, 0, 0.0, 0.0, 0.0
    first, last = math.floor(low), math.ceil(high)
    side = b + slope * (first + 0.5 - a) - 0.5 + MARGIN
    position = (plane + first + MARGIN) * width * _ONE + int(side * _ONE)
    stride = width * _ONE + int(slope * _ONE)
    return position, stride, last - first, math.hypot(1, slope), low - first, last - high


@compiled
def _split(position: int) -> tuple[np.uint64, np.uint64, np.float32]:
    """The two pixels around a position, and the second one's share."""
    index = np.uint64(position >> 32)
    return index, index + np.uint64(1), np.float32(position & (_ONE - 1)) * np.float32(1 / _ONE)


@compiled
def _read(pixels: Host, position: int) -> float:
    left, right, share = _split(position)
    return pixels[left] + share * (pixels[right] - pixels[left])  # type: ignore[no-any-return]


@compiled
def _add(pixels: Host, position: int, value: float) -> None:
    left, right, share = _split(position)
    part = share * value
    pixels[left] += value - part
    pixels[right] += part


@compiled
def project(planes: Host, rays: Host, rows: int, columns: int, sums: Host) -> None:
    """Write each ray's integral to `sums`."""
    pixels = planes.ravel()
    for i in range(len(rays)):
        position, stride, steps, length, before, after = _walk(
            rays[i], rows, columns, len(planes[0])
        )
        total = pixels.dtype.type(0)
        for step in range(steps):
            total += _read(pixels, position + step * stride)
        last = position + (steps - 1) * stride
        excess = before * _read(pixels, position) + after * _read(pixels, last)
        sums[i] = length * (total - excess)


@compiled
def smear(planes: Host, rays: Host, rows: int, columns: int, values: Host) -> None:
    """Add each ray's value along it: the adjoint of `project`."""
    pixels = planes.ravel()
    for i in range(len(rays)):
        position, stride, steps, length, before, after = _walk(
            rays[i], rows, columns, len(planes[0])
        )
        value = pixels.dtype.type(length * values[i])
        for step in range(steps):
            _add(pixels, position + step * stride, value)
        _add(pixels, position, -before * value)
        _add(pixels, position + (steps - 1) * stride, -after * value)
