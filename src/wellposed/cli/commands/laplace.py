"""`wellposed laplace`."""

from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from wellposed.backend import Host, checks
from wellposed.cli import memory
from wellposed.cli.job import Job
from wellposed.cli.options import option
from wellposed.cli.series import Signal, Time, TimeStep, paired, read_series
from wellposed.cli.sources import Sources, listed, numbers
from wellposed.tasks.laplace import TASK


def _response(data: Sources, text: str) -> Host:
    table = data.table("response", text)
    if table.width > 2:
        raise ValueError(f"Pick the response as {text}:COLUMN. It has {listed(table)}.")
    return np.asarray(data.columns("response", table, [table.width - 1])[0])


def _grid(data: Sources, text: str | None) -> Any:
    if text is not None and text.isdecimal():
        return int(text)
    if text is not None and len(ends := numbers(text)) == 2:
        text = f"log:{ends[0]},{ends[1]}"
    return data.axis("grid", text, 100)


def laplace(
    data: Annotated[Sources, Argument(metavar="DECAY", help="Tables of time and signal.")],
    time: Time = None,
    signal: Signal = None,
    time_step: TimeStep = None,
    pairs: Annotated[
        bool, Option("--complex", help="The signal's columns alternate: real, imaginary.")
    ] = False,
    delays: Annotated[
        str | None,
        option("FILE|log:FIRST,LAST", "For a map: each row's delay. Give --time-step too."),
    ] = None,
    kernel: Annotated[
        str | None,
        option(
            "NAME", "decay (the default), inversion or saturation; for a map, two with a comma."
        ),
    ] = None,
    grid: Annotated[
        str | None, option("COUNT|FIRST,LAST|FILE", "The time constants: how many, or which.")
    ] = None,
    baseline: Annotated[bool, Option("--baseline", help="Fit an unknown constant too.")] = False,
    inversion: Annotated[
        float | None, option("A", "The a in 1 - a exp(-t/T). Estimated if left out.")
    ] = None,
    response: Annotated[
        str | None, option("FILE", "The instrument's response, sampled like the signal.")
    ] = None,
    shift: Annotated[
        float | None, option("TIME", "The signal's lag behind the response. Estimated if left out.")
    ] = None,
) -> Job:
    """Find the time constants in a decay or a recovery.

    \b
    Examples:
      wellposed laplace decay.csv -o spectrum.csv
      wellposed laplace T1T2.dat --complex --delays log:1,3000 --time-step 0.1 -o map.csv
    """  # noqa: D301
    own = {
        "kernel": tuple(kernel.split(",")) if kernel and "," in kernel else kernel,
        "grid": (constants := _grid(data, grid)),
        "baseline": baseline or None,
        "inversion": inversion,
        "response": None if response is None else _response(data, response),
        "shift": shift,
    }
    count = constants if isinstance(constants, int) else np.size(constants)
    if delays is None:
        series = read_series(data, time, signal, time_step, pairs=pairs)
        t, y = series.times, series.values
        own["batch_axis"] = 0 if y.ndim > 1 else None
        entries = count * len(t) / memory.COPIES  # The kernel is held only once.
        return Job(TASK, (t, y), own, y, entries, 1, series.labels)
    y = paired(data.load("data")) if pairs else data.load("data")
    if time_step is None or time or signal or y.ndim != 2:
        raise ValueError(
            "A map has a row for each delay and a column for each echo. "
            "Give the time between echoes as --time-step, and no --time or --signal."
        )
    echoes = checks.positive(time_step, "--time-step") * np.arange(1, y.shape[1] + 1)
    both = data.axis("delays", delays, len(y)), echoes
    return Job(TASK, (both, y), own, y, count**2, 2)
