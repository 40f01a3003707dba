"""The one search among candidate models."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import scipy

from ..backend import Host

T = TypeVar("T")


class Scored(NamedTuple, Generic[T]):
    """A candidate and its score, of which less is better."""

    candidate: T
    score: float


def select(candidates: Iterable[T], score: Callable[[T], float]) -> list[Scored[T]]:
    """The candidates from best to worst. Of equals, the earlier wins: so list simple ones first."""
    return sorted((Scored(one, score(one)) for one in candidates), key=lambda one: one.score)


def select_between(trials: Host, score: Callable[[float], float], accuracy: float) -> float:
    """`select` among rising values of a parameter, refined between the best one's neighbours."""
    best = select(range(len(trials)), lambda index: score(trials[index]))[0].candidate
    ends = trials[np.clip([best - 1, best + 1], 0, len(trials) - 1)]
    return float(scipy.optimize.minimize_scalar(score, bounds=ends, options={"xatol": accuracy}).x)
