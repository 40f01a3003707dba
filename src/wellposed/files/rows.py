"""From rows of cells to a table: where the header ends, what it names, and which cells are bad."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wellposed.files.table import Table

Row = tuple[int, list[str]]
"""A line's number in the file, and its cells."""

NUMERAL = re.compile(r"[-+\u2212(<>~$]?\s?[.,]?\d")
"""How a cell starts that was meant as a number, whether or not it is one."""

MISSING = re.compile(r"|-+|\?|n/?a|n\.?d\.?|null|none|#[a-z/0]+[!?]?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?total|sum|mean|average", re.IGNORECASE)
_UNIT = re.compile(r"|[(\[].*[)\]]|[mµμunpkM]?(s|m|V|A|Hz)|sec|min|a\.?u\.?|counts|%|-")


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with a decimal point or comma."""
    try:
        float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return False
    return "_" not in cell


def pattern_of(rows: Sequence[Row]) -> tuple[bool, ...]:
    """Return which cells are numbers in the typical one of a table's last rows."""
    patterns = (tuple(map(is_number, cells)) for _, cells in reversed(rows))
    found = Counter([pattern for pattern in patterns if any(pattern)][:7])
    if not found:
        example = f" (line {rows[-1][0]} has {rows[-1][1][0][:40]!r})" if rows else ""
        raise ValueError(f"it has no row of numbers{example}; save plain numbers, without units")
    return found.most_common(1)[0][0]


def is_data(cells: list[str], pattern: tuple[bool, ...]) -> bool:
    """Whether a row is surely no header: it has the table's numbers, or only numbers."""
    numbers = [is_number(cell) for cell in cells]
    if len(cells) == len(pattern) and all(map(bool.__ge__, numbers, pattern)):
        return True
    return sum(numbers) == sum(map(bool, cells)) > 1


def first_data(rows: Sequence[Row], pattern: tuple[bool, ...]) -> int:
    """Return the position of the first row of data, be it whole or damaged."""
    start = next(place for place, (_, cells) in enumerate(rows) if is_data(cells, pattern))
    while start and _is_damaged(rows[start - 1][1], len(pattern)):
        start -= 1
    cells = rows[start][1]
    numbered = len(cells) > 1 and cells == ["", *map(str, range(len(cells) - 1))]  # By pandas.
    return start + numbered


def _is_damaged(cells: list[str], width: int) -> bool:
    if set(cells) == {"-"}:  # A row of units, for columns that have none.
        return False
    if all(NUMERAL.match(cell) or MISSING.fullmatch(cell) for cell in cells):
        return len(cells) == width or is_number(cells[0])
    return any(map(is_number, cells)) and (len(cells) == width or is_number(cells[0]))


def names_from(above: Sequence[list[str]], width: int) -> tuple[str, ...]:
    """Return the names in the last row of a header, or in the last two if one holds units."""
    if not above:
        return ("",) * width
    names = above[-1]
    if len(above) > 1 and len(above[-2]) == len(names) and all(map(_UNIT.fullmatch, names)):
        units = [unit.strip("()[]") for unit in names]
        names = [f"{a} ({b})" if b else a for a, b in zip(above[-2], units, strict=True)]
    if len(names) == width + 1 and names[0].endswith(":"):
        names = names[1:]
    return tuple(names) if len(names) == width else ("",) * width


def table_from(path: Path, rows: Sequence[Row]) -> Table:
    """Return the table in rows that may start with a header."""
    start = first_data(rows, pattern_of(rows))
    above = [cells for _, cells in rows[:start]]
    header = tuple(" ".join(cells).strip() for cells in above)
    names = names_from(above, len(rows[-1][1]))
    table = parse(path, rows[start:], names)
    return replace(table, header=header, remarks=(f"from row {rows[start][0]}", *table.remarks))


def parse(path: Path, rows: Sequence[Row], names: tuple[str, ...]) -> Table:
    """Return the table of these rows of data, every one of which is kept or refused."""
    for line, cells in rows:
        if len(cells) != len(names):
            raise ValueError(
                f"line {line} ({' '.join(cells)[:40]!r}) has {len(cells)} cells and other rows "
                f"have {len(names)}; mend it, or start it with # to leave it out"
            )
    lines = [line for line, _ in rows]
    columns = list(zip(names, zip(*(cells for _, cells in rows), strict=True), strict=True))
    filled = [place for place, (name, cells) in enumerate(columns) if name or any(cells)]
    kept = columns[filled[0] : filled[-1] + 1]
    values = np.empty((len(rows), len(kept)))
    faults, words = {}, set()
    for position, (_, column) in enumerate(kept):
        values[:, position] = [_value(cell) for cell in column]
        bad = np.flatnonzero(~np.isfinite(values[:, position]))
        if not bad.size:
            continue
        faults[position] = _fault(lines[bad[0]], column[bad[0]])
        if not any(NUMERAL.match(cell) or is_number(cell) for cell in column):
            words.add(position)
        for row in bad:
            # A stray word may mark a row that is no measurement, which spoils every column.
            stray = bad.size < len(rows) and not MISSING.fullmatch(column[row])
            if _TOTAL.fullmatch(column[row]) or (stray and not is_number(column[row])):
                raise ValueError(_fault(lines[row], column[row]))
    names = tuple(name for name, _ in kept)
    remarks = tuple(f"no numbers in column {position + 1}" for position in sorted(words))
    return Table(path, values, names, (), faults, frozenset(words), remarks)


def _value(cell: str) -> float:
    try:
        return np.nan if "_" in cell else float(cell.replace("\u2212", "-"))
    except ValueError:
        return np.nan


def _fault(line: int, cell: str) -> str:
    found = repr(cell[:40]) if cell else "an empty cell"
    return (
        f"line {line} has {found} where a number belongs; write a plain number, "
        "with a decimal point and no unit or thousands mark, or delete the row"
    )
