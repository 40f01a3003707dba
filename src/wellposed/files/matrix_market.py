"""Matrix Market files, plain or compressed."""

import gzip
from pathlib import Path
from typing import Any

import scipy.io
from numpy.typing import NDArray

from wellposed.files.table import as_rows

DEPTHS = ()
FLOATS = True


def read(path: Path) -> Any:
    """Return the matrix, sparse if it is stored by coordinates."""
    return scipy.io.mmread(path, spmatrix=False)


def write(path: Path, array: NDArray[Any]) -> None:
    """Store a matrix, or a vector as one column."""
    with gzip.open(path, "wb") if path.suffix.lower() == ".gz" else path.open("wb") as file:
        scipy.io.mmwrite(file, as_rows(array), symmetry="general")
