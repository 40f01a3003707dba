"""HDF5 files."""

from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from wellposed.files.formats import Part

DEPTHS = ()
FLOATS = True


def read(path: Path) -> dict[str, Part]:
    """Return the numeric datasets, by their paths."""
    parts: dict[str, Part] = {}

    def visit(name: str, _: Any) -> None:
        item = file.get(name)
        if isinstance(item, h5py.Dataset) and item.dtype.kind in "biufc" and item.size:
            parts[name] = Part(item.shape, partial(_dataset, path, name))

    with h5py.File(path) as file:
        file.visititems_links(visit)
    return parts


def unit(path: Path, name: str) -> str:
    """Return the unit that a dataset states, if any."""
    with h5py.File(path) as file:
        return "".join(np.ravel(file[name].attrs.get("units", "")).astype(str))


def _dataset(path: Path, name: str) -> NDArray[Any]:
    with h5py.File(path) as file:
        return np.asarray(file[name])


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the array as "x"."""
    write_columns(path, {"x": array})


def write_columns(path: Path, columns: dict[str, NDArray[Any]]) -> None:
    """Store each array under its name."""
    with h5py.File(path, "w", track_order=True) as file:
        for name, column in columns.items():
            file[name.replace("/", "_")] = column
