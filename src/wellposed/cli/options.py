"""The options that commands share, named as in Python. The library checks their values."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

Output = Annotated[
    Path,
    Option("--output", "-o", metavar="OUT", help="The file to write; its suffix picks the format."),
]
Method = Annotated[
    str | None,
    Option(metavar="NAME", help="The iteration, such as landweber (the default) or cgls."),
]
Stop = Annotated[
    str | None,
    Option(
        metavar="RULE|STEPS",
        help="When to stop: auto (the default), converged, a rule's name, or a number of steps.",
    ),
]
Noise = Annotated[
    float | None,
    Option(
        metavar="SD",
        help="The noise's standard deviation, in the data's units. Estimated if left out.",
    ),
]


def keywords(stop: str | None, **others: object) -> dict[str, Any]:
    """Return the options that were given as keywords, leaving the defaults to the library."""
    rule = int(stop) if stop and stop.removeprefix("-").isdecimal() else stop
    given = {"stop": rule, **others}
    return {name: value for name, value in given.items() if value is not None}
