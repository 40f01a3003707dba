"""JPEG photographs."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

DEPTHS = ("uint8",)
FLOATS = False


def read(path: Path) -> NDArray[Any]:
    """Return grey or RGB pixels, turned upright as a viewer shows them."""
    with Image.open(path, formats=["JPEG"]) as picture:
        upright = ImageOps.exif_transpose(picture)
        return np.asarray(upright.convert(Image.getmodebase(upright.mode)))


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the pixels, at a quality that keeps the recovered detail."""
    if array.ndim < 2 or array.shape[2:] not in ((), (3,)):
        raise ValueError(f"shape {array.shape} is no grey or RGB picture; write a .tif file")
    Image.fromarray(array).save(path, quality=95, subsampling=0)
