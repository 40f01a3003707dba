"""The options that every command has, named as in Python. The library checks their values."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option


def option(metavar: str, text: str) -> Any:
    """An option that is named after its parameter."""
    return Option(metavar=metavar, help=text)


Output = Annotated[
    Path,
    Option("--output", "-o", metavar="OUT", help="The file to write; its suffix picks the format."),
]


@dataclass(frozen=True)
class Writing:
    """Where the results go."""

    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="The file to write, whose suffix picks the format; for many inputs, a folder.",
        ),
    ]
    suffix: Annotated[
        str | None, option("SUFFIX", "The format of the answers in a folder, such as tif.")
    ] = None
    interval: Annotated[
        float | None, option("LEVEL", "Also write the interval at this level, such as 0.95.")
    ] = None
    report: Annotated[
        Path | None, option("PAGE", "Also write an HTML report; for many inputs, a folder.")
    ] = None
    json: Annotated[
        bool, Option("--json", help="Print a line of JSON for each input, not a summary.")
    ] = False
    workers: Annotated[
        int | None, option("N", "Solve a stack in N processes, into a .zarr output that resumes.")
    ] = None
    scheduler: Annotated[
        str | None, option("ADDRESS", "Likewise, on the workers of a running Dask scheduler.")
    ] = None

    @property
    def streamed(self) -> bool:
        """Whether the work goes to Dask, and the answer to Zarr."""
        return self.workers is not None or bool(self.scheduler) or self.output.suffix == ".zarr"


@dataclass(frozen=True)
class Solving:
    """`wellposed.Options`, as text. A FILE may be FILE:NAME, or :NAME for a part of the input."""

    prior: Annotated[
        str | None,
        option("NAME", "What the answer is like: auto, plain, smooth, edges, sparse or texture."),
    ] = None
    method: Annotated[
        str | None, option("NAME", "The iteration, such as landweber (the default) or cgls.")
    ] = None
    stop: Annotated[
        str | None,
        option("RULE|STEPS", "auto (the default), converged, a rule's name, or a number of steps."),
    ] = None
    noise: Annotated[
        str | None,
        option(
            "SD|FILE|:COLUMN|poisson",
            "The standard deviation, one for each value, or poisson for counts. "
            "Estimated if left out.",
        ),
    ] = None
    covariance: Annotated[
        str | None, option("FILE", "The noise's covariance. That of --noise is added to it.")
    ] = None
    background: Annotated[
        str | None, option("COUNT|FILE", "The data are counts, with this mean background.")
    ] = None
    ignore: Annotated[
        str | None,
        option("FILE|nan", "Leave out values where FILE is not zero, or an array's NaNs."),
    ] = None
    outliers: Annotated[
        bool | None,
        Option(
            "--outliers/--no-outliers",
            help="Whether to find gross errors and leave them out, as the default stop does.",
            show_default=False,
        ),
    ] = None
    bounds: Annotated[
        str | None, option("LOW,HIGH", "Limits on the answer. Either may be none, as in 0,none.")
    ] = None
    smooth: Annotated[
        str | None, option("ORDER|auto|FILE", "Penalise differences of this order, or a matrix.")
    ] = None
    start: Annotated[str | None, option("NUMBER|FILE", "The first iterate.")] = None
    basis: Annotated[
        str | None,
        option("NAME|FILE", "Project the data on cosine, polynomial, bspline or histogram."),
    ] = None
    max_steps: Annotated[int | None, option("STEPS", "The most steps to consider.")] = None
