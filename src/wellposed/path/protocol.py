"""What a stopping rule may read, and what it answers."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ..backend import Host

LOOKAHEAD = 3.0
"""The default's choice stands once the clock has run this many times further."""


class Choice(NamedTuple):
    """A rule's verdict on the path that it has seen so far.

    A rule of your own may return a bare index. Return this instead to decide how far the run
    looks. A member is one data set of the batch.

    Attributes:
        best: For each member, the index of the chosen candidate in `path.steps`.
        settled: For each member, false to ask for a longer path.
        criterion: The curve behind the choice, for plots, or a function that gives it.
        until: For each member, the value of `path.clock` before which asking again is of no use.

    Example:
        Stop at the first step that has fitted ten directions of the data.

        >>> def ten_directions(path):
        ...     enough = path.dof >= 10
        ...     return wp.Choice(enough.argmax(axis=1), settled=enough.any(axis=1))
        >>> example = wp.problems.phillips(100)
        >>> fit = wp.solve(example.A, example.y, stop=ten_directions)
        >>> round(fit.path.dof[fit.path.iterations == fit.iterations].item())
        10
    """

    best: Host | int
    settled: Host | bool = True
    criterion: Host | Callable[[], Host] | None = None
    until: Host | float = 0.0


class Path(Protocol):
    """Curves over the candidate steps of one method, for a batch of data sets: a rule's argument.

    Each curve has the shape (members, candidates), or (1, candidates) where the members share it,
    and is computed when it is first read. Curves are in standard units, in which the data and the
    operator are of order one and the noise is white, so only compare them with each other.
    R_k is the map from the data to the k-th iterate, or its derivative.

    Attributes:
        members: How many data sets there are.
        observations: n, less those that are ignored or spent on a prior's null space.
        steps: The candidates k, increasing.
        noise: Each data set's noise level, stated or else estimated, as (members, 1).
        clock: The method's time Q_k(0), which doubles where Landweber's k would.
        residual: ||y - A x_k||^2.
        norm: ||x_k - x_0||^2.
        movement: ||R_k (y - A x_k)||^2, the paper's measure of fit.
        dof: The degrees of freedom, trace(A R_k).
        squared_dof: ||A R_k||^2 in the Frobenius norm.
        variance: T_k = trace(R_k* R_k), the iterate's total variance under unit noise.
        peak_variance: S_k = ||R_k||^2, its variance in the worst direction.
        colouring: How far the residual's cumulative periodogram is from that of white noise.
        advice: What the default model makes of the path.

    Example:
        >>> def cautious(path):
        ...     return np.argmin(path.residual + 4 * path.noise**2 * path.dof, axis=1)
        >>> example = wp.problems.phillips(100)
        >>> wp.solve(example.A, example.y, stop=cautious).rule
        'cautious'
    """

    members: int
    observations: float
    steps: Host
    noise: Host
    clock: Host
    residual: Host
    norm: Host
    movement: Host
    dof: Host
    squared_dof: Host
    variance: Host
    peak_variance: Host
    colouring: Host
    advice: Choice

    def distance(self, index: int) -> Host:
        """||x_k - x_i||^2 from the candidate with this index to every candidate."""


def at(curve: Host, index: Host) -> Host:
    """Each member's value of `curve` at its own index."""
    return np.asarray(curve[np.arange(len(index)) if len(curve) > 1 else 0, index])


def minimum(path: Path, criterion: Host, lookahead: Host | float = 16) -> Choice:
    """The least of a criterion, settled once the clock has run `lookahead` times further."""
    best = np.argmin(criterion, axis=1)
    needed = lookahead * at(path.clock, best)
    return Choice(best, path.clock[:, -1] >= needed, criterion, until=needed)


def first_minimum(path: Path, criterion: Host, lookahead: float, least: Host) -> Choice:
    """The first minimum that stands until the clock is `lookahead` times as far, and at `least`.

    Unlike the least so far, it does not depend on how often the rule is asked.
    """
    records = criterion == np.minimum.accumulate(criterion, axis=1)
    leaders = np.maximum.accumulate(records * np.arange(criterion.shape[1]), axis=1)
    needed = np.maximum(lookahead * path.clock[0, leaders], least[:, None])
    stands = path.clock >= needed
    seen = np.where(stands.any(axis=1), stands.argmax(axis=1), -1)
    return Choice(at(leaders, seen), stands.any(axis=1), criterion, until=at(needed, seen))
