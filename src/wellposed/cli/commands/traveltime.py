"""`wellposed traveltime`."""

from typing import Annotated

import numpy as np
from typer import Argument

from wellposed.cli.job import Job
from wellposed.cli.options import option
from wellposed.cli.sources import Sources, listed
from wellposed.tasks.traveltime import TASK


def traveltime(
    data: Annotated[
        Sources,
        Argument(metavar="SURVEY", help="Columns: source x and y, receiver x and y, and time."),
    ],
    columns: Annotated[
        str | None, option("LIST", "Those five, by name or number. By default the first five.")
    ] = None,
    sources: Annotated[
        str | None, option("FILE", "The sources' (x, y), if SURVEY holds only the times.")
    ] = None,
    receivers: Annotated[str | None, option("FILE", "The receivers', likewise.")] = None,
    pixel: Annotated[float | None, option("LENGTH", "A pixel's side.")] = None,
) -> Job:
    """Map the slowness between sources and receivers.

    A table gets a row for each pixel. In a picture, the top row has the greatest y.

    Example: wellposed traveltime survey.csv --noise :6 -o slowness.csv
    """
    if sources is not None and receivers is not None and columns is None:
        starts, ends = data.load("sources", sources), data.load("receivers", receivers)
        times = data.load("times")
    elif sources is None and receivers is None:
        table = data.table("data")
        chosen = data.unclaimed(table) if columns is None else table.select(columns)
        if columns is None and len(chosen) == 6:
            # A sixth column is a time's deviation only if it is well below the time.
            fifth, sixth = (np.median(abs(table.column(position))) for position in chosen[4:])
            chosen = chosen[:5] if sixth < fifth / 2 else chosen
        if len(chosen) != 5:
            raise ValueError(
                "Pick source x and y, receiver x and y, and time, as in --columns 1-5. "
                f"{table.path} has {listed(table)}."
            )
        starts = data.columns("sources", table, chosen[:2]).T
        ends = data.columns("receivers", table, chosen[2:4]).T
        (times,) = data.columns("times", table, chosen[4:])
    else:
        raise ValueError("Give both --sources and --receivers, or else --columns.")
    unknowns = 0.0
    if pixel and starts.shape[-1:] == ends.shape[-1:] == (2,):
        corners = np.vstack([starts.reshape(-1, 2), ends.reshape(-1, 2)])
        unknowns = float(np.prod(np.ptp(corners, axis=0) / pixel))
    surveys = times.ndim > 1 and times.shape != (len(starts), len(ends))
    call = starts, ends, times
    return Job(TASK, call, {"pixel": pixel}, times, unknowns, 0 if surveys else 2)
