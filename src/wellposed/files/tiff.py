"""TIFF pictures and stacks."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

DEPTHS = ("uint8", "int8", "uint16", "int16")
FLOATS = True


def read(path: Path) -> NDArray[Any]:
    """Return the first series of pages, with colour on the last axis."""
    with tifffile.TiffFile(path) as file:
        series = file.series[0]
        pixels = series.asarray()
        return np.moveaxis(pixels, series.axes.index("S"), -1) if "S" in series.axes else pixels


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the pixels. A last axis of 3 or 4 beyond a plane's two is colour."""
    if array.ndim < 2:
        raise ValueError("the answer is a vector and no picture; write a .npy or .txt file")
    colour = array.ndim > 2 and array.shape[-1] in (3, 4)
    tifffile.imwrite(path, array, photometric="rgb" if colour else "minisblack")
