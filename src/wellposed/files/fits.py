"""FITS images, through the optional Astropy."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellposed.files.formats import Part

try:
    from astropy.io import fits
except ImportError as error:
    raise ValueError("FITS files need Astropy: pip install 'wellposed[fits]'") from error

DEPTHS = ()
FLOATS = True


def read(path: Path) -> dict[str, Part]:
    """Return the images, by the names of their header-data units."""
    parts = {}
    with path.open("rb") as file, fits.open(file) as units:
        for position, unit in enumerate(units):
            if unit.is_image and unit.shape:
                name = unit.name if unit.name and unit.name not in parts else f"HDU{position}"
                parts[name] = Part(unit.shape, partial(fits.getdata, path, position, memmap=False))
    return parts


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the array as the primary image."""
    if np.iscomplexobj(array):
        raise ValueError("a FITS image holds no complex numbers; write a .npy file")
    fits.writeto(path, array)
