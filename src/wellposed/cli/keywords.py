"""From the shared options' text to a task's keywords."""

from typing import Any

import numpy as np

from wellposed.backend import Host, checks
from wellposed.cli.job import Job
from wellposed.cli.options import Solving
from wellposed.cli.sources import Sources
from wellposed.model.terms import Covariance, Poisson


def _count(text: str | None) -> int | str | None:
    return int(text) if text and text.removeprefix("-").isdecimal() else text


def _noise(options: Solving, sources: Sources, job: Job) -> Any:
    poisson = (options.noise or "").lower() == "poisson"
    if poisson or options.background is not None:
        if options.covariance is not None or (options.noise is not None and not poisson):
            raise ValueError(
                "Counts (--noise poisson or --background) set their own noise: "
                "leave out --covariance and any other --noise."
            )
        background = sources.value("background", options.background)
        return "poisson" if background is None else Poisson(background)
    sd = sources.value("noise", options.noise)
    if options.covariance is None:
        # Several signals are solved as rows, and their deviations come as columns.
        return sd.T if len(job.names) > 1 and np.ndim(sd) == 2 else sd
    C = np.asarray(sources.load("covariance", options.covariance))
    if sd is None:
        return Covariance(C)
    if C.ndim != 2 or len(C) != C.shape[1] or np.size(sd) not in (1, len(C)):
        raise ValueError(f"--covariance has shape {C.shape}, and --noise {np.size(sd)} values.")
    checks.positive(float(np.min(sd)), "noise")
    return Covariance(C + np.eye(len(C)) * np.ravel(sd).astype(float) ** 2)


def _bounds(text: str | None, sources: Sources) -> tuple[Any, ...] | None:
    if text is None:
        return None
    ends = [end.strip() for end in text.split(",")]
    if len(ends) != 2:
        raise ValueError(f"--bounds takes LOW,HIGH, such as 0,1 or 0,none, not {text!r}.")
    return tuple(None if e.lower() in ("", "none") else sources.value("bounds", e) for e in ends)


def _ignore(text: str | None, sources: Sources, data: Host) -> Any:
    if text is None:
        return None
    return ~np.isfinite(data) if text.lower() == "nan" else sources.load("ignore", text) != 0


def keywords(options: Solving, sources: Sources, job: Job) -> dict[str, Any]:
    """The options that were given, with their files read. Defaults are left to the task."""
    smooth, basis = _count(options.smooth), options.basis
    if isinstance(smooth, str) and not smooth.isalpha():
        smooth = sources.load("smooth", smooth, sparse=True)
    if basis is not None and not basis.isalpha():
        basis = sources.load("basis", basis)
    given = {
        "prior": options.prior,
        "method": options.method,
        "stop": _count(options.stop),
        "noise": _noise(options, sources, job),
        "ignore": _ignore(options.ignore, sources, job.data),
        "bounds": _bounds(options.bounds, sources),
        "smooth": smooth,
        "start": sources.value("start", options.start),
        "basis": basis,
        "outliers": options.outliers,
        "max_steps": options.max_steps,
    }
    return {name: value for name, value in given.items() if value is not None}
