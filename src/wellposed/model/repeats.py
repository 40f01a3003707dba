"""Observations that say nothing new, and that would pass for proof of data without noise."""

import numpy as np

from ..backend import Host, epsilon, like, to_host
from .model import Model


def redundant(model: Model) -> Host | None:
    """A mask of the empty rows that observe zero, and of the copies of other observations.

    Where two like rows differ in their data, such rows are real replicates, and all are kept.
    """
    A, weights = model.operator, model.term.weights
    if len(A.codomain) > 1:
        return None
    first = np.sort(to_host(model.data[0, ...]))
    if first.all() and (first[1:] != first[:-1]).all():
        return None
    # Rows are told apart by their products with random vectors, so A need not be a matrix.
    probes = np.random.default_rng(0).uniform(0.01, 1, (2, *A.domain))
    keys, y = to_host(A.forward(like(probes, model.data))), to_host(model.data)
    used = np.ones(len(first), bool) if weights is None else (weights > 0).all(axis=0)
    empty, order = np.abs(keys).max(axis=0) == 0, np.argsort(keys[0])
    order = order[(used & ~empty)[order]]
    sizes, rounding = np.abs(keys[:, order[1:]]).max(axis=0), 2**8 * epsilon(model.data) ** 1.1
    alike = (np.abs(np.diff(keys[:, order])) <= rounding * sizes).all(axis=0)
    copies, originals = order[1:][alike], order[:-1][alike]
    mask = used & empty & ~y.any(axis=0)
    mask[copies] = np.array_equal(y[:, copies], y[:, originals])
    return mask[None] if 0 < mask.sum() < used.sum() else None
