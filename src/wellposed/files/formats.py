"""The table of file formats. To add one, write a module like `npy` and name it here."""

from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from numpy.typing import NDArray

# Modules go by name, so that a run imports only the libraries that its files need.
FORMATS = {
    ".csv": "text",
    ".dat": "text",
    ".jpeg": "jpeg",
    ".jpg": "jpeg",
    ".mtx": "matrix_market",
    ".mtx.gz": "matrix_market",
    ".npy": "npy",
    ".png": "png",
    ".tif": "tiff",
    ".tiff": "tiff",
    ".txt": "text",
}


class Format(Protocol):
    """What a format's module defines."""

    DEPTHS: tuple[str, ...]
    """The integer types in which an answer goes back at its input's depth."""

    FLOATS: bool
    """Whether it holds floating-point numbers."""

    def read(self, path: Path) -> Any:
        """Return the file's array, dense or sparse, in the type that it is stored in."""

    def write(self, path: Path, array: NDArray[Any]) -> None:
        """Store the array as it is."""


def format_of(path: Path) -> Format:
    """Return the format that the path's suffix names, in either case."""
    for suffix, module in FORMATS.items():
        if path.name.lower().endswith(suffix):
            return cast(Format, import_module(f"wellposed.files.{module}"))
    raise ValueError(f"{path} has no known suffix: use one of {', '.join(FORMATS)}")


def read(path: Path, *, sparse: bool = False) -> Any:
    """Return the file's array. A sparse matrix is made dense unless `sparse` allows it."""
    file_format = format_of(path)
    if not path.is_file():
        raise ValueError(f"cannot read {path}: there is no such file")
    try:
        array = file_format.read(path)
    except Exception as error:  # Each decoder has its own exceptions for a damaged file.
        raise ValueError(f"cannot read {path}: {error}") from error
    return array.toarray() if hasattr(array, "toarray") and not sparse else array
