"""MATLAB files, with nested structs and cells. Version 7.3 is HDF5 with the axes reversed."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

from wellposed.files.formats import Part

DEPTHS = ()
FLOATS = True


def read(path: Path) -> dict[str, Part]:
    """Return the numeric variables and fields, with names such as "scan.parameters.angles"."""
    with path.open("rb") as file:
        if scipy.io.matlab.matfile_version(file)[0] < 2:
            integers = {name for name, _, kind in scipy.io.whosmat(file) if "int" in kind}
            variables = scipy.io.loadmat(file, simplify_cells=True, spmatrix=False)
            # MATLAB stores doubles that happen to be whole in the smallest integer type.
            return {
                name: Part.holding(
                    array
                    if name in integers or array.dtype.kind not in "iu"
                    else array.astype(float)
                )
                for name, array in _fields("", variables)
            }
    import h5py

    with h5py.File(path) as file:
        return dict(_members(path, file))


def _fields(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, field in value.items():
            if not key.startswith("__"):
                yield from _fields(f"{name}.{key}".lstrip("."), field)
    elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        for number, cell in enumerate(value, 1):
            yield from _fields(f"{name}.{number}", cell)
    elif scipy.sparse.issparse(value):
        yield name, value
    elif (array := np.asarray(value)).dtype.kind in "biufc":
        yield name, array


def _members(path: Path, group: Any) -> Iterator[tuple[str, Part]]:
    for key, item in group.items():
        name, attributes = item.name[1:].replace("/", "."), item.attrs
        if key.startswith("#") or {"MATLAB_empty", "MATLAB_object_decode"} & set(attributes):
            continue
        if "MATLAB_sparse" in attributes:
            shape = int(attributes["MATLAB_sparse"]), len(item["jc"]) - 1
            stored = _numbers(path, item["data"].name), item["ir"][()], item["jc"][()]
            yield name, Part.holding(scipy.sparse.csc_array(stored, shape))
        elif hasattr(item, "items"):
            yield from _members(path, item)
        elif attributes.get("MATLAB_class") not in (b"char", "char") and item.dtype.kind != "O":
            lengths = tuple(length for length in item.shape[::-1] if length != 1)
            yield name, Part(lengths, partial(_numbers, path, item.name))


def _numbers(path: Path, name: str) -> NDArray[Any]:
    import h5py

    with h5py.File(path) as file:
        array = np.atleast_1d(np.asarray(file[name]).T.squeeze())
    return array["real"] + 1j * array["imag"] if array.dtype.names else array


def write(path: Path, array: NDArray[Any]) -> None:
    """Store the array as "x"."""
    write_columns(path, {"x": array})


def write_columns(path: Path, columns: dict[str, NDArray[Any]]) -> None:
    """Store each array under the nearest name that MATLAB allows."""
    variables = {}
    for number, (name, column) in enumerate(columns.items(), 1):
        legal = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:50]
        taken = legal in variables or not legal[:1].isalpha()
        variables[f"column{number}_{legal}" if taken else legal] = column
    with path.open("wb") as file:
        scipy.io.savemat(file, variables, oned_as="column")
