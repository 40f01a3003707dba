"""The keyword options that `solve` and every task share."""

import difflib
from collections.abc import Callable, Mapping
from numbers import Number
from typing import Any, TypedDict

from ..backend import checks
from ..methods import Method
from ..model.priors import DENOISERS
from ..rules import RULES, Rule
from .progress import Progress

PRIORS = "auto", "plain", "smooth", *DENOISERS


class Options(TypedDict, total=False):
    """The keyword options that `solve` and every task take.

    Pass them as keywords, or gather them in this dictionary and unpack it. None, or leaving one
    out, gives the default. A task's own help says where its defaults differ.

    Args:
        prior: What the answer is like: "plain", "smooth", "edges", "sparse", "texture", "auto" to
            let the data choose, or your own denoiser or proximal map, as `function(x, level)`.
            `solve` and `laplace` default to "plain", and the other tasks to "auto". A call that
            names `method`, `stop`, `smooth` or `basis` and no prior gets just what it names.
        method: A name, or an object such as `Landweber(step=...)`. The default is "landweber",
            unless bounds or counts call for another. The other names are "cgls",
            "steepest-descent", "nu", "chebyshev", "nesterov", "sirt", "cimmino", "tikhonov",
            "iterated-tikhonov", "cutoff", "showalter" and "richardson-lucy".
        stop: "auto" by default; a number of steps; "converged"; or another rule, by name, as an
            object or as a function of a `Path`. The names are "discrepancy", "gcv", "robust-gcv",
            "upre", "l-curve", "quasi-optimality", "ncp", "penalty" and "lepski".
        noise: By default it is estimated. Or one standard deviation; one for each observation;
            `Relative(sd)`; `Covariance(C)`; "poisson" or `Poisson(background)`.
        ignore: True where an observation is left out. A masked array does the same.
        outliers: Whether to find gross errors and leave them out. By default they are, unless
            the call names `method`, `stop`, `smooth` or `basis` and no prior. See `fit.outliers`.
        bounds: (low, high) for the answer, each None, a number or an array.
        smooth: Penalise roughness: an order of differences, "auto", `Differences`, or a matrix.
        start: The first iterate: a number or an array. Zero by default.
        basis: What to project the data on first: an n x d matrix, a family's name, or a `Basis`.
        max_steps: The largest k to consider.
        callback: Called with a `Progress` as the run goes on. Return true to stop with the best
            iterate so far.
        progress: True draws a progress bar on standard error.
        batch_axis: The axis of the data along which separate data sets lie.
        check_adjoint: False skips the dot test of a SciPy or PyLops operator.

    Example:
        >>> example = wp.problems.phillips(100)
        >>> options = wp.Options(noise=example.noise, bounds=(0, None))
        >>> fit = wp.solve(example.A, example.y, **options)
        >>> bool(fit.x.min() >= 0)
        True
    """

    prior: str | Callable[[Any, float], Any] | None
    method: str | Method | None
    stop: str | int | Rule | None
    noise: Any
    ignore: Any
    outliers: bool | None
    bounds: tuple[Any, Any] | None
    smooth: Any
    start: Any
    basis: Any
    max_steps: int | None
    callback: Callable[[Progress], object] | None
    progress: bool | None
    batch_axis: int | None
    check_adjoint: bool | None


def is_manual(stated: Mapping[str, Any]) -> bool:
    """Whether a call says how to solve, and so gets just that."""
    return "prior" not in stated and bool(stated.keys() & {"method", "stop", "smooth", "basis"})


def given(options: Mapping[str, Any], prior: str | None = None) -> dict[str, Any]:
    """The options that are set, with a task's default `prior`. Unknown names are refused."""
    for name in options.keys() - Options.__annotations__.keys():
        close = difflib.get_close_matches(name, Options.__annotations__, n=1)
        known = ", ".join(Options.__annotations__)
        hint = f"Did you mean {close[0]!r}?" if close else f"The options are: {known}."
        raise TypeError(f"Unknown option {name!r}. {hint}")
    stated = {name: value for name, value in options.items() if value is not None}
    if is_manual(stated):
        return {"outliers": False} | stated
    stated = ({"prior": prior} if prior else {}) | stated
    if "prior" in stated and not (callable(asked := stated["prior"]) or isinstance(asked, tuple)):
        stated["prior"] = checks.named(asked, {name: name for name in PRIORS}, "prior")
    return ({"smooth": "auto"} if stated.get("prior") == "smooth" else {}) | stated


def check_count(count: Any, method: Method, name: str) -> int:
    """`count` as a number of steps that `method` can take."""
    steps = checks.whole(count, name, least=0)
    if steps > method.length:
        raise ValueError(f"{name}={steps}, but the method has only {method.length} steps.")
    return steps


def as_stop(stop: Any, method: Method) -> Rule | int:
    """The rule or the count that a caller names or gives."""
    if isinstance(stop, Number):
        return check_count(stop, method, "stop")
    if isinstance(stop, type):
        raise ValueError(f"stop must be an object, not a class: write {stop.__name__}().")
    rule: Rule = stop if callable(stop) else checks.named(stop, RULES, "stop")
    check_count(max(getattr(rule, "candidates", None) or [0]), method, "A candidate")
    return rule
