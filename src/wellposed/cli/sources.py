"""The files of one run, and a note of what was taken from each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wellposed import files
from wellposed.backend import Host
from wellposed.files.sources import contents, load_from, split


def numbers(text: str) -> list[float]:
    """The numbers in a list with commas; empty if it is anything else."""
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        return []


@dataclass(frozen=True)
class Sources:
    """One input, and whatever the options name beside it."""

    source: str
    asides: tuple[str | None, ...] = ()
    """Options, such as --noise, that may take a column of the input, which is then no signal."""
    streamed: bool = False
    """Whether a stack stays on disk, as a Dask array."""
    notes: list[str] = field(default_factory=list)

    def locate(self, text: str) -> str:
        """The source that an option means: ":NAME", or a bare word, is a part of the input."""
        bare = text.isidentifier() and not files.path_of(text).exists()
        if bare or text.startswith(":"):
            path = files.path_of(self.source)
            whole = self.source if path.suffix.lower() == ".xlsx" else path  # Keep the sheet.
            return f"{whole}:{text.removeprefix(':')}"
        return text

    def unclaimed(self, table: files.Table) -> list[int]:
        """The input's columns of numbers, less an index and those that other options take."""
        keys = {text.removeprefix(":") for text in self.asides if text and not numbers(text)}
        return [p for p in table.data_columns if not keys & {str(p + 1), table.names[p]}]

    def reader(self, axis: int) -> Callable[[Path], Any]:
        """What opens the input, whose data sets lie along `axis`."""
        if not self.streamed:
            return contents
        from wellposed.chunked import reading

        return partial(reading.contents, axis=axis)

    def load(self, role: str, text: str | None = None, *, sparse: bool = False) -> Any:
        """The array that `text` names, or else the input's."""
        path, name = split(self.source if text is None else self.locate(text))
        content = self.reader(axis=0)(path) if text is None else contents(path)
        loaded = load_from(path, content, name, sparse=sparse)
        self.notes.append(f"{role}: {loaded.note}")
        return loaded.array

    def table(self, role: str, text: str | None = None) -> files.Table:
        """Likewise, as a table."""
        table = files.read_table(self.source if text is None else self.locate(text))
        self.notes.append(f"{role}: {table.note}")
        return table

    def columns(self, role: str, table: files.Table, positions: list[int]) -> Host:
        """Some of a table's columns, one in each row."""
        self.notes.append(f"{role}: {', '.join(map(table.label, positions))}")
        return np.stack([table.column(position) for position in positions])

    def value(self, role: str, text: str | None) -> Any:
        """A number, or an array from a file; None for an option that was left out."""
        if text is None:
            return None
        found = numbers(text)
        if len(found) > 1:
            raise ValueError(f"--{role} takes one number, with a decimal point, not {text!r}.")
        return found[0] if found else self.load(role, text)

    def axis(self, role: str, text: str | None, count: int) -> Any:
        """Positions: a list, a file, or `count` of them as linear:FIRST,LAST or log:FIRST,LAST."""
        if text is None:
            return None
        kind, _, rest = text.partition(":")
        if kind not in ("linear", "log"):
            return np.array(numbers(text)) if numbers(text) else self.load(role, text)
        ends = numbers(rest)
        if len(ends) != 2 or not np.isfinite(ends).all() or (kind == "log" and min(ends) <= 0):
            raise ValueError(f"--{role} {text} needs a first and a last value, as in {kind}:1,90.")
        self.notes.append(f"{role}: {count} values, {kind} from {ends[0]:g} to {ends[1]:g}")
        return (np.geomspace if kind == "log" else np.linspace)(ends[0], ends[1], count)


def listed(table: files.Table) -> str:
    """A table's columns, for a message."""
    labels = [table.label(position) for position in range(min(table.width, 12))]
    return ", ".join(labels) + f" and {table.width - 12} more" * (table.width > 12)
