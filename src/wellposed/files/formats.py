"""The table of file formats. To add one, write a module like `npy` and name it here."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from numpy.typing import NDArray

# Modules go by name, so that a run imports only the libraries that its files need.
FORMATS = {
    "text": (
        ".asc",
        ".csv",
        ".dat",
        ".dps",
        ".eas",
        ".tsv",
        ".txt",
        ".xy",
        ".csv.gz",
        ".txt.gz",
        ".txt.bz2",
    ),
    "fits": (".fit", ".fits", ".fits.gz"),
    "hdf5": (".h5", ".hdf5", ".nxs"),
    "jpeg": (".jpeg", ".jpg"),
    "matlab": (".mat",),
    "matrix_market": (".mtx", ".mtx.gz"),
    "npy": (".npy",),
    "npz": (".npz",),
    "png": (".png",),
    "tiff": (".tif", ".tiff"),
    "xlsx": (".xlsx",),
}
SUFFIXES = {suffix: module for module, suffixes in FORMATS.items() for suffix in suffixes}


class Part(NamedTuple):
    """One of a file's several arrays or tables, read only if it is chosen."""

    shape: tuple[int, ...]
    read: Callable[[], Any]

    @classmethod
    def holding(cls, array: Any) -> "Part":
        """The part for an array that has been read already."""
        return cls(array.shape, lambda: array)


class Format(Protocol):
    """What a format's module defines. One that can name columns adds `write_columns`."""

    DEPTHS: tuple[str, ...]
    """The integer types in which an answer goes back at its input's depth."""

    FLOATS: bool
    """Whether it holds floating-point numbers."""

    def read(self, path: Path) -> Any:
        """Return an array in its stored type, a `Table`, or a dictionary of `Part` by name."""

    def write(self, path: Path, array: NDArray[Any]) -> None:
        """Store the array as it is."""


def format_of(path: Path) -> Format:
    """Return the format that the path's suffix names, in either case."""
    for suffix, module in SUFFIXES.items():
        if path.name.lower().endswith(suffix):
            return cast(Format, import_module(f"wellposed.files.{module}"))
    raise ValueError(f"{path} has no known suffix: use one of {', '.join(sorted(SUFFIXES))}")
