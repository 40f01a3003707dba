"""A problem reduced to eigenvalues and the data's energy at each."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..backend import Array, Host

Gains: TypeAlias = Callable[[Host, Host], Host]
"""Q for each member at the given eigenvalues; the second argument is the energy at each."""


class Trace(NamedTuple):
    """A quadrature rule: the trace of f(A A*) is `f(nodes) @ weights` for any f with f(0) = 0."""

    nodes: Host
    weights: Host


class Spectrum(ABC):
    """The eigenvalues of A*A as one batch of data sees them. It never changes once made."""

    values: Host
    """The eigenvalues, positive and decreasing."""
    energy: Host
    """The data's squared coefficient at each eigenvalue: (members, values)."""
    outside: Host
    """Each member's energy that no eigenvalue explains."""
    reach: float = math.inf
    """The largest clock at which curves drawn from it can be trusted."""
    depth: int = 0
    """The Golub-Kahan steps behind it."""

    @property
    @abstractmethod
    def trace(self) -> Trace:
        """The quadrature rule for traces."""

    @property
    def counts(self) -> Host:
        """How many singular directions each eigenvalue stands for."""
        return self.trace.weights

    @property
    def beyond(self) -> float:
        """A typical eigenvalue for the energy outside; zero if no signal can be there."""
        return 0.0

    @abstractmethod
    def synthesise(self, Q: Gains) -> Array:
        """Q(A*A) A* y for each member."""

    def grown(self, least: float = 0, most: float = math.inf) -> Spectrum | None:  # noqa: ARG002
        """A finer spectrum, with its depth in this range; None if there can be no finer."""
        return None

    def resolves(self, Q: Gains, degree: float, tolerance: float) -> bool:  # noqa: ARG002
        """Whether `synthesise` is right to `tolerance` for a filter of this polynomial degree."""
        return True

    def release(self) -> None:  # noqa: B027
        """Free the large arrays that can be computed again."""


def change(fine: Host, coarse: Host) -> float:
    """The largest relative distance from a row of `fine` to the shorter row of `coarse`."""
    difference = fine.copy()
    difference[:, : coarse.shape[1]] -= coarse
    size = np.maximum(np.linalg.norm(fine, axis=1), 1e-300)
    return float(np.max(np.linalg.norm(difference, axis=1) / size))


def binned(values: Host, counts: Host, *energies: Host) -> tuple[Host, ...]:
    """Eigenvalues, decreasing, with their counts and energies; if many, in 16 bins an octave."""
    if len(values) <= 512:
        order = np.argsort(-values)[counts[np.argsort(-values)] > 0]
        return values[order], counts[order], *(energy[order] for energy in energies)
    # The leading bits of a float are its logarithm.
    keys = np.ascontiguousarray(values, dtype=float).view(np.int64) >> 48
    bins = keys.max() - keys
    total = np.bincount(bins, counts)
    used = total > 0
    sums = (np.bincount(bins, energy)[used] for energy in energies)
    return np.bincount(bins, counts * values)[used] / total[used], total[used], *sums
