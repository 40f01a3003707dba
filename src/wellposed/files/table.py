"""Columns of numbers, picked by name or number."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Table:
    """A file's columns. Positions count from 0; the numbers that people give count from 1."""

    path: Path
    values: NDArray[Any]
    names: tuple[str, ...]
    header: tuple[str, ...] = ()
    """The lines above the numbers."""
    faults: Mapping[int, str] = field(default_factory=dict)
    """Why a column cannot be used, by position."""
    words: frozenset[int] = frozenset()
    """The positions of the columns that hold labels or remarks."""
    remarks: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def note(self) -> str:
        """What was read, for a summary."""
        return ", ".join([f"{self.path}: {self.rows:,} rows", *self.remarks])

    @property
    def index(self) -> int | None:
        """0 if the first of several columns counts the rows, from 0 or 1."""
        first = self.values[:, 0]
        counts = first[0] in (0, 1) and self.rows > 1 and (np.diff(first) == 1).all()
        return 0 if counts and self.width > 1 else None

    @property
    def data_columns(self) -> list[int]:
        """The positions of the columns that are neither words nor the index."""
        others = {self.index, *self.words}
        return [position for position in range(self.width) if position not in others]

    def label(self, position: int) -> str:
        """The column's number and name."""
        name = self.names[position]
        return f"column {position + 1}" + (f" ({name})" if name else "")

    def column(self, position: int) -> NDArray[Any]:
        """Return a column, unless it has a gap or text."""
        if position in self.faults:
            raise ValueError(f"{self.path}, {self.label(position)}: {self.faults[position]}")
        return self.values[:, position].astype(np.result_type(self.values, float))

    def find(self, key: str | int) -> int:
        """Return the position of a column. A name may omit its unit and differ in case."""
        key = str(key).strip()
        if key.isdecimal() and 1 <= int(key) <= self.width:
            return int(key) - 1
        matches = self._named(key)
        if len(matches) == 1:
            return matches[0]
        listed = ", ".join(map(self.label, range(min(self.width, 20))))
        raise ValueError(
            f"{self.path} has {'several columns' if matches else 'no column'} {key!r}: "
            f"give the name or number of one of its {self.width}: {listed}"
        )

    def select(self, keys: str) -> list[int]:
        """Return the positions of columns given as "time,signal", "1,3" or "2-7"."""
        positions: list[int] = []
        for key in [keys] if keys in self.names else keys.split(","):
            if span := re.fullmatch(r"\s*(\d+)-(\d+)\s*", key):
                first, last = map(self.find, span.groups())
                step = 1 if first <= last else -1
                positions += range(first, last + step, step)
            else:
                positions.append(self.find(key))
        return positions

    def _named(self, key: str) -> list[int]:
        loose = re.compile(rf"{re.escape(key)}(\s*[(\[/].*)?", re.IGNORECASE)
        exact = [position for position, name in enumerate(self.names) if name == key]
        return exact or [place for place, name in enumerate(self.names) if loose.fullmatch(name)]


def as_rows(array: NDArray[Any]) -> NDArray[Any]:
    """Return a matrix as it is, and a vector as one column."""
    if array.ndim not in (1, 2):
        raise ValueError(f"a table has 2 axes and this has {array.ndim}; use a .npy file")
    return array.reshape(len(array), -1)
