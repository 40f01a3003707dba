"""PNG pictures, through libpng: Pillow would cut 16-bit colour to 8 bits."""

from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

DEPTHS = ("uint8", "uint16")
FLOATS = False


def read(path: Path) -> NDArray[Any]:
    """Return the pixels, with a palette's colours looked up."""
    return imagecodecs.png_decode(path.read_bytes())


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the pixels."""
    path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(array)))
