"""Write an answer: whole or not at all, at its input's depth, and never over an input."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wellposed.files.formats import format_of
from wellposed.files.sources import path_of


def check_target(
    path: Path, inputs: Iterable[str | Path], depth: DTypeLike = float, *, columns: bool = False
) -> None:
    """Refuse, before any work is spent, a path that cannot take the answer to `depth` data."""
    file_format, name = format_of(path), np.dtype(depth).name
    if columns and not file_format.FLOATS:
        raise ValueError(f"cannot write {path}: the answer is a table; write a .csv or .xlsx file")
    if not file_format.FLOATS and name not in file_format.DEPTHS:
        raise ValueError(
            f"cannot write {path}: the format holds {' or '.join(file_format.DEPTHS)} "
            f"and the data are {name}; write a .tif or .npy file"
        )
    check_writable(path, inputs)


def check_writable(path: Path, inputs: Iterable[str | Path]) -> None:
    """Refuse a path that is an input or a folder, or where no file can be made."""
    with _writing(path):
        sources = [source for source in map(path_of, inputs) if source.exists()]
        if path.exists() and any(path.samefile(source) for source in sources):
            raise ValueError("it is an input; choose another output")
        if path.is_dir():
            raise ValueError("it is a folder; name a file")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise ValueError("it is read-only or no ordinary file; choose another output")
        if not os.access(path.parent, os.W_OK):
            raise ValueError(f"the folder {path.parent} is missing or read-only")
        TemporaryFile(dir=path.parent).close()  # Permissions do not tell the whole story.


def write(path: Path, array: NDArray[Any], depth: DTypeLike = float) -> str:
    """Write the answer to data of type `depth`, and return a line that says what was done."""
    file_format, note = format_of(path), ""
    if np.dtype(depth).name in file_format.DEPTHS:
        array, note = _quantize(array, np.dtype(depth))
    elif not file_format.FLOATS:
        check_target(path, [], depth)
    with replacing(path) as draft:
        file_format.write(draft, array)
    return f"wrote {path} ({array.dtype.name}{note})"


def write_columns(path: Path, columns: Mapping[str, Any]) -> str:
    """Write vectors of one length, under their names where the format holds names."""
    check_target(path, [], columns=True)
    file_format = format_of(path)
    vectors = {name: np.asarray(column) for name, column in columns.items()}
    with replacing(path) as draft:
        if hasattr(file_format, "write_columns"):
            file_format.write_columns(draft, vectors)
        else:
            file_format.write(draft, np.column_stack(list(vectors.values())))
    return f"wrote {path} (columns: {', '.join(vectors)})"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft of the same name, which takes the path's place once it is complete."""
    with _writing(path), TemporaryDirectory(dir=path.parent, prefix=".wellposed-") as folder:
        draft = Path(folder, path.name)
        yield draft
        draft.replace(path)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror or error}") from error
    except ValueError as error:
        raise ValueError(f"cannot write {path}: {error}") from error


def _quantize(array: NDArray[Any], depth: np.dtype[Any]) -> tuple[NDArray[Any], str]:
    limits = np.iinfo(depth)
    rounded = np.rint(array)
    below, above = np.count_nonzero(rounded < limits.min), np.count_nonzero(rounded > limits.max)
    note = (
        f"; of {array.size:,} values, clipped {below:,} below {limits.min} "
        f"and {above:,} above {limits.max}"
    )
    return rounded.clip(limits.min, limits.max).astype(depth), note if below or above else ""
