"""Any y = A x + noise."""

from __future__ import annotations

from typing import Any, Unpack

from ...engine import Options, given, solved
from ...engine.options import is_manual
from ...operators import as_operator
from ...result import Fit, Labels
from ...rules import converged
from ..task import Split, Task


def solve(A: Any, y: Any, **options: Unpack[Options]) -> Fit:
    """Recover x from y = A x + noise, iterating until the data say to stop.

    Args:
        A: An array, a sparse matrix, a SciPy or PyLops operator, or one of `wellposed.operators`.
        y: The data. The operator consumes its last axes, and leading axes are separate data
            sets, each with its own stop. Columns, as `lstsq` takes them, come back as columns.
        **options: See `Options`.

    Returns:
        A `Fit`, whose `x` is the answer.

    Raises:
        ValueError: The input is bad; the message says where, and what to change.

    Example:
        With 1% of noise, solving the equations outright is useless. Stopping early is not.

        >>> example = wp.problems.phillips(100)
        >>> bool(example.error(np.linalg.solve(example.A, example.y)) > 100)
        True
        >>> fit = wp.solve(example.A, example.y)
        >>> bool(example.error(fit.x) < 0.1)
        True
    """
    stated = given(options)
    # Whoever names a method or a prior gets just that, in the units that they gave.
    named = stated.keys() & {"method", "smooth", "basis"} or stated.get("prior", "plain") != "plain"
    own_units = not named and (not is_manual(stated) or stated["stop"] in ("converged", converged))
    return Fit(solved(A, y, stated, own_units=own_units))


TASK = Task(solve, "y", Labels(), lambda shape, own: Split.of(shape, as_operator(own["A"]), own))
