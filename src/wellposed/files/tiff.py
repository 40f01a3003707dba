"""TIFF pictures and stacks."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from wellposed.files.formats import Part

DEPTHS = ("uint8", "int8", "uint16", "int16")
FLOATS = True


def read(path: Path) -> Any:
    """Return the picture or stack, or the file's series if they differ in shape."""
    with tifffile.TiffFile(path) as file:
        shapes = [series.shape for series in file.series]
        if len(set(shapes)) > 1:
            return {
                f"series{number}": Part(shape, partial(_pixels, path, number - 1))
                for number, shape in enumerate(shapes, 1)
            }
        # A stack that was saved a slice at a time has a series for each slice.
        slices = [_colour_last(series) for series in file.series]
    return slices[0] if len(slices) == 1 else np.stack(slices)


def _pixels(path: Path, position: int) -> NDArray[Any]:
    with tifffile.TiffFile(path) as file:
        return _colour_last(file.series[position])


def _colour_last(series: tifffile.TiffPageSeries) -> NDArray[Any]:
    pixels = series.asarray()
    return np.moveaxis(pixels, series.axes.index("S"), -1) if "S" in series.axes else pixels


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the pixels. A last axis of 3 or 4 beyond a plane's two is colour."""
    if array.ndim < 2:
        raise ValueError("the answer is a vector and no picture; write a .npy or .txt file")
    colour = array.ndim > 2 and array.shape[-1] in (3, 4)
    tifffile.imwrite(path, array, photometric="rgb" if colour else "minisblack")
