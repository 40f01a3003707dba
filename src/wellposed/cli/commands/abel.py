"""`wellposed abel`."""

from typing import Annotated

import numpy as np
from typer import Argument

from wellposed.cli.job import Job
from wellposed.cli.options import option
from wellposed.cli.sources import Sources, listed
from wellposed.tasks.abel import TASK

_NARROWEST_IMAGE = 8


def abel(
    data: Annotated[
        Sources,
        Argument(metavar="PROJECTION", help="Images, profiles, or tables of position and value."),
    ],
    center: Annotated[
        float | None, option("INDEX", "The axis, as a column from 0. Estimated if left out.")
    ] = None,
    spacing: Annotated[
        float | None, option("LENGTH", "Between columns. By default the positions' step, or 1.")
    ] = None,
) -> Job:
    """Recover a slice of an object that is symmetric about the vertical.

    Example: wellposed abel projection.tif -o slice.tif
    """
    y = data.load("data")
    if y.ndim == 3 and y.shape[-1] in (3, 4):
        if (y[..., :3] != y[..., :1]).any():
            raise ValueError(f"{data.source} is in colour. Save the intensity as a grey picture.")
        y = y[..., 0]
    if y.ndim == 2 and y.shape[1] < _NARROWEST_IMAGE:
        data.notes.clear()
        table = data.table("data")
        if table.width != 2:
            raise ValueError(
                f"Pick a position and a value, as in {table.path}:1,2. It has {listed(table)}."
            )
        positions, y = data.columns("position, value", table, [0, 1])
        step = (positions[-1] - positions[0]) / max(len(y) - 1, 1)
        if abs(positions - np.linspace(positions[0], positions[-1], len(y))).max() > 0.1 * step:
            raise ValueError(f"The positions in {table.label(0)} must rise in even steps.")
        spacing = step if spacing is None else spacing
    return Job(TASK, (y,), {"center": center, "spacing": spacing}, y, y.size, int(y.ndim == 1))
