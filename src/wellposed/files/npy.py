"""NumPy's own format."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEPTHS = ()
FLOATS = True


def read(path: Path) -> NDArray[Any]:
    """Return the array. Pickled objects are refused, since loading them can run code."""
    with path.open("rb") as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the array."""
    with path.open("wb") as file:
        np.save(file, array, allow_pickle=False)
