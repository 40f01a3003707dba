"""Find the times and the signals among a table's columns."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wellposed import files
from wellposed.backend import Host, checks
from wellposed.cli.options import option
from wellposed.cli.sources import Sources, listed

Time = Annotated[
    str | None, option("COLUMN", "The column of times, by name or number. By default the first.")
]
Signal = Annotated[
    str | None, option("COLUMNS", "The column of the signal, or several, as in 2-5 or a,b.")
]
TimeStep = Annotated[
    float | None,
    option("STEP", "The time between rows, if they have only a channel number or no time."),
]


@dataclass(frozen=True)
class Series:
    """Signals at common times: a vector, or one signal in each row."""

    times: Host
    values: Host
    labels: list[str]


def paired(values: Host) -> Host:
    """Complex numbers, from real and imaginary parts that alternate along the last axis."""
    if values.shape[-1] % 2:
        raise ValueError(f"--complex needs pairs of columns, but there are {values.shape[-1]}.")
    return np.asarray(values[..., ::2] + 1j * values[..., 1::2])


def _rises(table: files.Table, position: int) -> bool:
    column = table.column(position)
    return bool((np.diff(column) >= 0).all() and column[-1] > column[0])


def _time_column(table: files.Table, columns: list[int], signals: list[int]) -> int:
    """The first column, unless it only counts the rows and the next one rises."""
    free = [position for position in columns if position not in signals]
    spare = len(free) - (not signals)
    if table.index is not None and table.index not in signals:
        counts = table.names[table.index].lower() in ("", "#", "i", "n", "index", "no", "row")
        if spare < 1 or not _rises(table, free[0]):
            return table.index
        if counts:
            return free[0]
    elif spare >= 1 and (_rises(table, free[0]) or not any(_rises(table, p) for p in free[1:2])):
        return free[0]
    raise ValueError(
        f"Which times go with {table.path}? It has {listed(table)}. Give --time or --time-step."
    )


def _has_magnitude(table: files.Table, positions: list[int]) -> bool:
    """Whether these are a real part, an imaginary part and their magnitude."""
    if len(positions) != 3:
        return False
    real, imaginary, magnitude = map(table.column, positions)
    return bool(np.allclose(np.hypot(real, imaginary), magnitude, 1e-3, 1e-5 * magnitude.max()))


def read_series(
    data: Sources, time: str | None, signal: str | None, step: float | None, *, pairs: bool = False
) -> Series:
    """Read the input's times and signals. Where several columns could be meant, it asks."""
    table = data.table("data")
    signals = [] if signal is None else table.select(signal)
    columns, clock = data.unclaimed(table), table.index
    if time is not None or step is None:
        clock = _time_column(table, columns, signals) if time is None else table.find(time)
    if clock is None:
        times = np.arange(1.0, table.rows + 1)
    else:
        (times,) = data.columns("time", table, [clock])
    if step is not None:
        times = times * checks.positive(step, "--time-step")
        data.notes.append(f"time: from {times[0]:g}, in units of {step:g}")
    if not signals:
        signals = [position for position in columns if position != clock]
        if _has_magnitude(table, signals):
            signals, pairs = signals[:2], True
        if len(signals) != 1 + pairs:
            raise ValueError(
                f"Which is the signal in {table.path}? It has {listed(table)}. Give --signal."
            )
    values = data.columns("signal (real, imaginary)" if pairs else "signal", table, signals)
    values, signals = (paired(values.T).T, signals[::2]) if pairs else (values, signals)
    unique = all(table.names[p] and table.names.count(table.names[p]) == 1 for p in signals)
    labels = [table.names[p] if unique else str(p + 1) for p in signals]
    return Series(times, values[0] if len(values) == 1 else values, labels)
