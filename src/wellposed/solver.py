"""The one entry point."""

from __future__ import annotations

import math
from contextlib import ExitStack
from typing import Any, Unpack

from . import checks, driver, threads
from .chunked import chunkwise
from .combinations import method_for
from .fit import Fit
from .methods import as_method
from .options import Options, as_stop, given
from .preparation import paths
from .problem import Problem
from .progress import Reporter, bar
from .report.subject import Subject, spelled


@chunkwise("y")
def solve(A: Any, y: Any, **options: Unpack[Options]) -> Fit:
    """Recover x from y = A x + noise, iterating until the data say to stop.

    Args:
        A: An array, a sparse matrix, a SciPy or PyLops operator, or one of `wellposed.operators`.
        y: The data. The operator consumes its last axes, and leading axes are separate data
            sets, each with its own stop. Columns, as `lstsq` takes them, come back as columns.
        **options: See `Options`.

    Raises:
        ValueError: The input is bad; the message says where, and what to change.
    """
    stated = given(options)
    asked = as_method(stated["method"]) if "method" in stated else None
    budget = checks.whole(stated["max_steps"], "max_steps") if "max_steps" in stated else math.inf
    problem = Problem.checked(A, y, stated)
    method = method_for(problem, asked)
    stop = as_stop(stated.get("stop", 1 if method.length == 1 else "auto"), method)
    plan = driver.Plan(method, stop, budget)
    listeners = [stated["callback"]] if "callback" in stated else []
    if not all(map(callable, listeners)):
        raise ValueError("callback must be a function, which is given a Progress.")
    with ExitStack() as stack:
        # BLAS's threads gain nothing on a small matrix, and then spin on the cores that we need.
        if problem.operator.dense and 128**2 < math.prod(problem.operator.shape) <= 400**2:
            stack.enter_context(threads.plain_blas(when=True))
        if stated.get("progress"):
            listeners.append(stack.enter_context(bar(stop if isinstance(stop, int) else None)))
        report = Reporter(problem.data.shape[0], listeners)
        solved = driver.run(paths(problem, plan), plan, report)
    return Fit(problem, plan, *solved, _subject=Subject(spelled("solve", "A, y", options)))
