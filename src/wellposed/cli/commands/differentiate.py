"""`wellposed differentiate`."""

from typing import Annotated

from typer import Argument

from wellposed.cli.job import Job
from wellposed.cli.options import option
from wellposed.cli.series import Signal, Time, TimeStep, read_series
from wellposed.cli.sources import Sources
from wellposed.tasks.differentiate import TASK


def differentiate(
    data: Annotated[Sources, Argument(metavar="SAMPLES", help="Tables of time and signal.")],
    time: Time = None,
    signal: Signal = None,
    time_step: TimeStep = None,
    order: Annotated[int, option("1|2", "Which derivative.")] = 1,
) -> Job:
    """Differentiate noisy samples.

    Example: wellposed differentiate position.csv -o speed.csv
    """
    series = read_series(data, time, signal, time_step)
    t, y = series.times, series.values
    own = {"order": order, "batch_axis": 0 if y.ndim > 1 else None}
    return Job(TASK, (t, y), own, y, y.size, 1, series.labels)
