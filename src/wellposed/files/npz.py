"""NumPy's archives of named arrays."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from wellposed.files.formats import Part

DEPTHS = ()
FLOATS = True


def read(path: Path) -> dict[str, Part]:
    """Return the arrays, or the matrix that SciPy saved. Pickled objects are refused."""
    with ZipFile(path) as archive:
        if {"format.npy", "shape.npy", "data.npy"} <= set(archive.namelist()):
            from scipy.sparse import load_npz

            return {"matrix": Part.holding(load_npz(path))}
    with np.load(path, allow_pickle=False) as arrays:
        return {
            name: Part.holding(array)
            for name, array in arrays.items()
            if array.dtype.kind in "biufc"
        }


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the array as "x"."""
    write_columns(path, {"x": array})


def write_columns(path: Path, columns: dict[str, NDArray[Any]]) -> None:
    """Store each array under its name."""
    with ZipFile(path, "w") as archive:
        for name, column in columns.items():
            with archive.open(f"{name.replace('/', '_')}.npy", "w", force_zip64=True) as file:
                np.save(file, column, allow_pickle=False)
