"""Read what "FILE" or "FILE:NAME" refers to."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wellposed.files import zarr_store
from wellposed.files.formats import SUFFIXES, Part, format_of
from wellposed.files.table import Table, as_rows

_NAMED = re.compile(
    rf"(.*?(?:{'|'.join(map(re.escape, [*SUFFIXES, '.zarr']))})):(.*)", re.IGNORECASE
)
_INDEX_NAME = re.compile(r"|#|index|idx|row|no\.?|unnamed: 0", re.IGNORECASE)


@dataclass(frozen=True)
class Loaded:
    """An array, with a note of where it came from."""

    array: Any
    path: Path
    note: str

    @property
    def depth(self) -> Any:
        """The type in which the file holds the numbers."""
        return self.array.dtype


def split(source: str | Path) -> tuple[Path, str]:
    """Return the file, and the name after its colon."""
    match = _NAMED.fullmatch(str(source))
    return (Path(match[1]), match[2]) if match and not Path(source).exists() else (Path(source), "")


def path_of(source: str | Path) -> Path:
    """Return the file that a source names."""
    return split(source)[0]


def read(source: str | Path, *, sparse: bool = False) -> Any:
    """Return the array. A sparse matrix is made dense unless `sparse` allows it."""
    return load(source, sparse=sparse).array


def load(source: str | Path, *, sparse: bool = False) -> Loaded:
    """Return the array with its note. A table's single row or column is a vector."""
    path, name = split(source)
    return load_from(path, contents(path), name, sparse=sparse)


def load_from(path: Path, content: Any, name: str, *, sparse: bool = False) -> Loaded:
    """Return the named array among a file's contents."""
    array, label, keys = _choose(path, content, name)
    remarks: list[str] = []
    if keys or isinstance(array, Table):
        table = _as_table(path, array)
        positions = table.select(keys) if keys else _matrix_columns(table)
        array = np.atleast_1d(np.column_stack([table.column(p) for p in positions]).squeeze())
        remarks += table.remarks
        if len(positions) < table.width:
            remarks += map(table.label, positions) if len(positions) < 9 else ["some columns only"]
    elif hasattr(array, "toarray") and not sparse:
        with _reading(path):
            array = array.toarray()
    if array.dtype.kind not in "biufc" or 0 in array.shape:
        raise ValueError(f"cannot read {label}: it holds no plain numbers; save a numeric array")
    array = array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
    return Loaded(
        array, path, ", ".join([f"{label}: {_size(array.shape)} {array.dtype}", *remarks])
    )


def read_table(source: str | Path) -> Table:
    """Return a table, a matrix's columns, or a file's vectors if they are of one length."""
    path, name = split(source)
    content = contents(path)
    if isinstance(content, dict) and not name:
        parts = _arrays(content)
        shapes = {part.shape for part in parts.values()}
        if len(parts) > 1 and len(shapes) == 1 and len(shapes.pop()) == 1:
            with _reading(path):
                return Table(path, np.column_stack([p.read() for p in parts.values()]), (*parts,))
    chosen, label, keys = _choose(path, content, name)
    table = _as_table(path, chosen)
    if keys:
        positions = table.select(keys)
        table = Table(
            path,
            np.column_stack([table.column(position) for position in positions]),
            tuple(table.names[position] for position in positions),
            table.header,
            remarks=(*table.remarks, f"columns {keys} of the file"),
        )
    return table if label == str(path) else replace(table, remarks=(*table.remarks, f"in {label}"))


def contents(path: Path) -> Any:
    """Return the file's array or table, or its parts by name."""
    if path.suffix == ".zarr" and path.is_dir():
        with _reading(path):
            return zarr_store.read(path)
    if not path.is_file():
        problem = "it is a folder; name a file" if path.is_dir() else "there is no such file"
        raise ValueError(f"cannot read {path}: {problem}")
    file_format = format_of(path)
    with _reading(path):
        return file_format.read(path)


def named(parts: Mapping[str, Part], name: str) -> list[str]:
    """Return the parts that have this name or, failing that, end in it in either case."""
    ending = re.compile(rf"(.*[./])?{re.escape(name.lstrip('/'))}", re.IGNORECASE)
    return [name] if name in parts else [key for key in parts if ending.fullmatch(key)]


def _choose(path: Path, content: Any, name: str) -> tuple[Any, str, str]:
    """The array or table that is meant, its label, and the columns that were asked of it."""
    if not isinstance(content, dict):
        return content, str(path), name
    if "" in content:
        with _reading(path):
            return content[""].read(), str(path), name
    arrays = _arrays(content)
    if not arrays:
        raise ValueError(f"cannot read {path}: it holds no array of numbers")
    name, _, keys = name.partition(":")
    matches = named(content, name) if name else list(arrays)
    if not matches and len(arrays) == 1 and name != "1" and path.suffix.lower() == ".xlsx":
        matches, keys = list(arrays), name
    elif name.isdecimal() and name not in content:
        matches = list(arrays)[int(name) - 1 : int(name)]
    if len(matches) != 1:
        listed = [f"{n}. {key} ({_size(arrays[key].shape)})" for n, key in enumerate(arrays, 1)]
        problem = f"has no single {name!r}" if name else "holds several arrays"
        raise ValueError(
            f"{path} {problem}: write {path}:NAME with one of {', '.join(listed[:40])}"
        )
    with _reading(path):
        return content[matches[0]].read(), f"{path}:{matches[0]}", keys


def _arrays(parts: Mapping[str, Part]) -> Mapping[str, Part]:
    return {name: part for name, part in parts.items() if math.prod(part.shape) > 1} or parts


def _as_table(path: Path, content: Any) -> Table:
    if isinstance(content, Table):
        return content
    with _reading(path):
        values = as_rows(content.toarray() if hasattr(content, "toarray") else content)
        if values.dtype.kind not in "biufc":
            raise ValueError("it holds no plain numbers; save a numeric array")
    return Table(path, values, ("",) * values.shape[1])


def _matrix_columns(table: Table) -> list[int]:
    """All but labels and an index that is headed as one: a matrix's column may count too."""
    if table.index is not None and any(table.names) and _INDEX_NAME.fullmatch(table.names[0]):
        return table.data_columns or [1]
    return [position for position in range(table.width) if position not in table.words] or [0]


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) or "1"


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each decoder has its own exceptions for a damaged file.
        raise ValueError(f"cannot read {path}: {' '.join(str(error).split())}") from error
