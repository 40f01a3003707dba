"""Excel workbooks."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
from numpy.typing import NDArray

from wellposed.files.formats import Part
from wellposed.files.rows import is_number, table_from
from wellposed.files.table import Table, as_rows

DEPTHS = ()
FLOATS = True


def read(path: Path) -> dict[str, Part]:
    """Return the sheets that hold numbers. A formula gives the value that was saved with it."""
    # The warnings concern styles and extensions, which do not touch the values.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, data_only=True)
    parts = {}
    for sheet in book.worksheets:
        rows = [["" if cell is None else str(cell).strip() for cell in row] for row in sheet.values]
        if any(is_number(cell) for row in rows for cell in row):
            parts[sheet.title] = Part((len(rows), len(rows[0])), partial(_table, path, rows))
    return parts


def _table(path: Path, rows: list[list[str]]) -> Table:
    return table_from(path, [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)])


def write(path: Path, array: NDArray[Any], names: tuple[str, ...] = ()) -> None:
    """Store a matrix, or a vector as one column."""
    rows = as_rows(array)
    if np.iscomplexobj(rows) or len(rows) >= 2**20 or rows.shape[1] > 2**14:
        raise ValueError("a sheet cannot hold an answer so large, or complex; write a .npy file")
    book = openpyxl.Workbook()
    for column, name in enumerate(names, 1):
        printable = "".join(letter if letter.isprintable() else " " for letter in name)
        book.active.cell(1, column, printable).data_type = "s"  # Never a formula.
    for line, row in enumerate(rows.astype(float).tolist(), 2 if names else 1):
        for column, value in enumerate(row, 1):
            # Given a float, openpyxl would keep only 16 of its 17 digits.
            book.active.cell(line, column, repr(value)).data_type = (
                "n" if np.isfinite(value) else "s"
            )
    book.save(path)


def write_columns(path: Path, columns: dict[str, NDArray[Any]]) -> None:
    """Store the columns under a row of names."""
    write(path, np.column_stack(list(columns.values())), tuple(columns))
