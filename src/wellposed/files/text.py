"""Plain numbers, a row a line: between commas in a .csv file, and white space in the others."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEPTHS = ()
FLOATS = True


def read(path: Path) -> NDArray[Any]:
    """Return the numbers, a single row or column as a vector. A `#` starts a comment."""
    with warnings.catch_warnings(action="error"):  # NumPy only warns of an empty file.
        return np.loadtxt(path, delimiter=_delimiter(path), encoding="utf-8-sig", ndmin=1)


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the numbers with every digit that they have."""
    np.savetxt(path, array, fmt="%s", delimiter=_delimiter(path) or " ")


def _delimiter(path: Path) -> str | None:
    return "," if path.suffix.lower() == ".csv" else None
