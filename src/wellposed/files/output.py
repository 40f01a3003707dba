"""Write an answer: whole or not at all, at its input's depth, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wellposed.files.formats import format_of


def check_target(path: Path, inputs: Iterable[Path], depth: DTypeLike) -> None:
    """Refuse, before any work is spent, a path that cannot take the answer to `depth` data."""
    file_format, name = format_of(path), np.dtype(depth).name
    if not file_format.FLOATS and name not in file_format.DEPTHS:
        raise ValueError(
            f"cannot write {path}: the format holds {' or '.join(file_format.DEPTHS)} "
            f"and the data are {name}; write a .tif or .npy file"
        )
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise ValueError(f"cannot write {path}: it is an input; choose another output")
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder; name a file")
    if not os.access(path.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: the folder {path.parent} is missing or read-only")


def write(path: Path, array: NDArray[Any], depth: DTypeLike) -> str:
    """Write the answer to data of type `depth`, and return a line that says what was done."""
    file_format, note = format_of(path), ""
    if np.dtype(depth).name in file_format.DEPTHS:
        array, note = _quantize(array, np.dtype(depth))
    with replacing(path) as draft:
        file_format.write(draft, array)
    return f"wrote {path} ({array.dtype.name}{note})"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft of the same name, which takes the path's place once it is complete."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".wellposed-") as folder:
            draft = Path(folder, path.name)
            yield draft
            draft.replace(path)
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
