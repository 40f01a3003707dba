"""Text tables. The last rows show the separator, and all above the first such row is header."""

import bz2
import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellposed.files import rows
from wellposed.files.table import Table, as_rows

DEPTHS = ()
FLOATS = True

_OPENERS: dict[str, Any] = {".bz2": bz2.open, ".gz": gzip.open}
# Blank lines, rules and comments. A spreadsheet's #N/A or #DIV/0! is a cell and no comment.
_NO_ROW = re.compile(
    r"""(?!""$)(?:[\s,;|"\x1a]|[-=_*+]{3,}+)*$|[\s"]*(#(?!N/A|[A-Z/0]+[!?])|%|!|//)"""
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read(path: Path) -> Table:
    """Return the table. Bytes that are no UTF-8 can spoil a name, but never pass for a number."""
    with _open(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        lines = file.read().split("\n")
    if any("\0" in line for line in lines[:3]):
        raise ValueError("it is binary or UTF-16; save it as text in UTF-8")
    last = _last_lines(lines)
    separator = _separator([line for _, line in last])
    pattern = rows.pattern_of([(number, _cells(line, separator)) for number, line in last])
    head = []
    for number, line in _content(lines):
        head.append((number, _cells(line, separator)))
        if len(head) > 1 and rows.is_data(head[-2][1], pattern):
            break
    start = head[rows.first_data(head, pattern)][0] - 1
    header = tuple(line for line in lines[:start] if re.search(r"\w", line))
    above = [_heading(line, separator) for line in header]
    while above and _NO_ROW.match(header[len(above) - 1]) and any(map(rows.is_number, above[-1])):
        above.pop()  # A remark such as "# gain 5" names no columns.
    names = rows.names_from(above, len(pattern))
    body, remarks = lines[start:], [f"from line {start + 1}"] if start else []
    if separator == "," and not any(names) and _one_column(body, start):
        separator, names = ";", rows.names_from(above, 1)
    if separator != "," and _decimal_commas(body, start, separator):
        body, remarks = [line.replace(",", ".") for line in body], [*remarks, "decimal commas"]
    table = _parse(path, body, start, separator, names)
    _refuse_thousands_points(table, body, start, separator)
    if (skipped := last[-1][0] - start - table.rows) > 0:
        remarks.append(f"blank or comment lines among the rows: {skipped:,}")
    return replace(table, header=header, remarks=(*remarks, *table.remarks))


def _parse(
    path: Path, body: list[str], start: int, separator: str | None, names: tuple[str, ...]
) -> Table:
    with suppress(ValueError):  # Only a table with something other than numbers goes cell by cell.
        values = np.loadtxt(body, delimiter=separator, comments=None, quotechar='"', ndmin=2)
        if np.isfinite(values).all() and values.shape[1] == len(names):
            return Table(path, values, names)
    cells = [(number, _cells(line, separator)) for number, line in _content(body, start)]
    if separator == "," and '"' in "".join(body) and _decimal_commas(body, start, separator):
        cells = [(number, [cell.replace(",", ".") for cell in row]) for number, row in cells]
    return rows.parse(path, cells, names)


def _content(lines: list[str], start: int = 0) -> Iterator[tuple[int, str]]:
    return (pair for pair in enumerate(lines, start + 1) if not _NO_ROW.match(pair[1]))


def _last_lines(lines: list[str]) -> list[tuple[int, str]]:
    """The last few lines that start with a number or, in a table with labels, hold one."""
    backwards = ((len(lines) + 1 - number, line) for number, line in _content(lines[::-1]))
    last = list(islice((pair for pair in backwards if re.search(r"\d", pair[1])), 7))
    leading = [pair for pair in last if rows.NUMERAL.match(pair[1].lstrip(' \t",;|'))]
    return (leading if leading[:1] == last[:1] or len(leading) > 1 else last)[::-1]


def _separator(lines: list[str]) -> str | None:
    def of(line: str) -> str | None:
        bare = re.sub(r'"[^"]*"|\s#.*', "0", line).strip()
        bare = re.sub(r",\s+", ",,", bare)  # A comma before a space is no decimal comma.
        if "\t" in bare and re.search(r"\d \d{3}\b", bare):  # Spaces may mark thousands.
            return "\t"
        if ",," not in bare and " " in bare and all(map(rows.is_number, bare.split())):
            return None
        marks = ";|,\t" if ",," in bare else ";|\t,"
        return next((mark for mark in marks if mark in bare), None)

    return Counter(map(of, reversed(lines))).most_common(1)[0][0] if lines else None


def _cells(line: str, separator: str | None) -> list[str]:
    line = line.partition(" # ")[0]
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    line = line if separator else " ".join(line.split())
    cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _heading(line: str, separator: str | None) -> list[str]:
    line = re.sub(r"^\s*([#%!]+|//) *(?![,;\t])", "", line)
    cells = _cells(line, separator)
    if separator is None and '"' not in line:  # In "time (s)", the unit stays with its name.
        return re.findall(r"[^\s(\[]\S*(?: [(\[][^)\]]*[)\]])?|\S+", line)
    return cells


def _one_column(body: list[str], start: int) -> bool:
    """Whether lines such as "12,5" are single numbers. Two columns start with an even count."""
    pairs: list[tuple[Any, ...]] = []
    for number, line in _content(body, start):
        if not (match := re.fullmatch(r"\s*(-?\d+)(?:,(\d+)([eE][-+]?\d+)?)?\s*", line)):
            return False
        pairs.append((number, line, *match.groups("")))
    if any(re.match(r"0\d", fraction) for *_, fraction, _ in pairs):
        return True
    steps = set(np.diff([int(pair[2]) for pair in pairs]))
    if len(steps) > 1 or 0 in steps:
        raise ValueError(
            f"line {pairs[0][0]} has {pairs[0][1]!r}, which may be one number or two; "
            "use decimal points, or name both columns in a first line such as 'x,y'"
        )
    return False


def _decimal_commas(body: list[str], start: int, separator: str | None) -> bool:
    """Whether the numbers have decimal commas. Commas that may mark thousands are refused."""
    if "," not in "".join(body):
        return False

    if not (comma := next(_marked(",", body, start, separator), None)):
        return False
    if point := next(_marked(".", body, start, separator), None):
        raise ValueError(
            f"line {comma[0]} has {comma[1]!r} and line {point[0]} has {point[1]!r}; "
            "use one decimal mark throughout, and no thousands marks"
        )
    if all(_THOUSANDS.fullmatch(cell) for _, cell in _marked(",", body, start, separator)):
        raise ValueError(
            f"line {comma[0]} has {comma[1]!r}, where the comma may mark decimals or thousands; "
            "save the table with decimal points and no thousands marks"
        )
    return True


def _refuse_thousands_points(
    table: Table, body: list[str], start: int, separator: str | None
) -> None:
    """Refuse a column such as 1.833, 1.213, 787, where no other point shows decimals."""
    point = next(_marked(".", body, start, separator), None)
    if not point or not all(
        _THOUSANDS.fullmatch(cell) for _, cell in _marked(".", body, start, separator)
    ):
        return
    for column in np.abs(table.values.T):
        whole = column == np.rint(column)
        if not whole.all() and column[~whole].max() < 100 <= column[whole].max(initial=0) < 1000:
            raise ValueError(
                f"line {point[0]} has {point[1]!r}, where the point may mark decimals or "
                "thousands; drop the thousands marks, or give every number its decimals"
            )


def _marked(
    mark: str, body: list[str], start: int, separator: str | None
) -> Iterator[tuple[int, str]]:
    """The numbers that hold this mark, with their lines."""
    for number, line in enumerate(body, start + 1):
        if mark in line and not _NO_ROW.match(line):
            cells = _cells(line, separator)
            yield from ((number, cell) for cell in cells if mark in cell and rows.is_number(cell))


def write(path: Path, array: NDArray[Any], names: tuple[str, ...] = ()) -> None:
    """Store the numbers with every digit that they have."""
    if np.iscomplexobj(array):
        raise ValueError("a text table holds no complex numbers; write a .npy or .mat file")
    separator = "," if ".csv" in path.name.lower()[-7:] else "\t"
    with _open(path, "wt", encoding="utf-8", newline="") as file:
        if names:
            csv.writer(file, delimiter=separator, lineterminator="\n").writerow(map(_inert, names))
        np.savetxt(file, as_rows(array), fmt="%s", delimiter=separator)


def write_columns(path: Path, columns: dict[str, NDArray[Any]]) -> None:
    """Store the columns under a line of names."""
    write(path, np.column_stack(list(columns.values())), tuple(columns))


def _inert(name: str) -> str:
    """A name on one line, which no spreadsheet takes for a formula, nor a reader for a number."""
    name = re.sub(r"(^|[,;])( ?\"?[-=+@])", r"\1'\2", " ".join(name.split()))
    return f"'{name}" if rows.is_number(name) else name


def _open(path: Path, mode: str, **options: str) -> Any:
    return _OPENERS.get(path.suffix.lower(), open)(path, mode, **options)
