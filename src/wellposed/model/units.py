"""Columns in units of their own.

An iteration finds the unknowns with large columns first. In an integral equation the columns' sizes
are part of the physics, and change gradually. In a regression they are accidents of the units.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..backend import Host, to_host
from ..operators import Diagonal, Sparse
from .standard import Standard

_FEW, _MANY = 12, 256
_ENDS = np.array([np.arange(_FEW), -1 - np.arange(_FEW)])


def _columns(form: Standard) -> Any:
    """The weighted matrix, up to a factor; None if only products would give it, and many."""
    A, weights = form.model.operator, form.model.term.weights
    if isinstance(A, Sparse) and A.shape[1] > _FEW:
        entries = A.entries
    elif A.dense or A.shape[1] <= _FEW:
        entries = to_host(A.matrix(form.whitened))
    else:
        return None
    entries = entries if form.rescale == 1 else entries / form.rescale
    return entries if weights is None else Diagonal(weights[0]).times(entries)


def _norms(columns: Any) -> Host:
    """Each column's, but zero for one that is nothing but rounding, as sin(pi n) is."""
    if isinstance(columns, np.ndarray):
        norms = np.sqrt(np.einsum("ij,ij->j", columns.conj(), columns).real, dtype=float)
    else:
        norms = np.sqrt(np.ravel(abs(columns).astype(float).power(2).sum(axis=0)))
    second = np.sort(norms[norms > 0])[1:2].sum()
    return np.asarray(norms * (norms > 1e-14 * second))


def _is_regression(unit: Host) -> bool:
    """Whether columns of norm one are few, or neighbours are no more alike than any two are."""
    if unit.shape[1] <= _FEW:
        return True
    lags = 1, unit.shape[1] // 3
    near, far = (1 - abs(np.vecdot(unit.T, np.roll(unit.T, lag, axis=0))) for lag in lags)
    return bool(np.mean(near <= 0.7 * far + 1e-12) < 2 / 3)


def _dies_away(columns: Any, norms: Host) -> bool:
    """Whether one observation holds nearly all of a small column, as at a kernel's far end."""
    small = np.flatnonzero((norms > 0) & (norms < norms.max() / 10))
    peaks: Any = abs(columns[:, small]).max(axis=0) if small.size else small
    return bool(
        np.any((peaks.toarray() if hasattr(peaks, "tocsr") else peaks) > 0.9 * norms[small])
    )


def _by_group(logs: Host) -> Host:
    """For each column, the largest of those that no abrupt, wide gap parts from it."""
    order = np.argsort(logs)
    gaps = np.diff(logs[order])
    smaller = np.arange(len(gaps)) < (len(gaps) - 1) / 2
    # A kernel that dies away leaves ever wider gaps, and is not to be scaled up.
    below = smaller & (gaps > 2) & (np.append(gaps[1:], 0) < 0.1)
    above = ~smaller & (gaps > 1) & (np.append(0, gaps[:-1]) < gaps / 3)
    beyond = (below[::-1].cumsum()[::-1] > 0) | (above.cumsum() > 0)
    groups = np.split(logs[order], np.flatnonzero(beyond & (gaps > 1)) + 1)
    largest = np.concatenate([np.full(len(group), group[-1]) for group in groups])
    return np.asarray(largest[np.argsort(order)])


def _appended(columns: Host, norms: Host) -> Host:
    """Which few columns, as for an offset, stand before or after a kernel's and are unlike them."""
    found, ends = np.zeros(len(norms), bool), _ENDS[norms[_ENDS].all(axis=1)]
    unit = columns.T[ends] / norms[ends, None]
    alike = abs(np.vecdot(unit[:, 1:], unit[:, :-1])) ** 2 + 1e-30
    turns = 1 / alike - 1  # The squared tangents of the angles between neighbours.
    usual = turns[:, -4:].max(axis=1, keepdims=True)
    abrupt = (turns[:, :-4] > 30 * usual) & (turns[:, :-4] > 2e-3) & (usual < 3)
    for end, last in zip(*abrupt.nonzero(), strict=True):
        found[ends[end, : last + 1]] = True
    return found


def _sizes(columns: Any, norms: Host, *, wide: bool, to_limit: bool) -> Host | None:
    """The logarithms of the units of columns that are no regression; None if they share one."""
    logs, may_append = np.log10(norms[norms > 0]), len(norms) > 2 * _FEW and not to_limit
    if (
        may_append
        and isinstance(columns, np.ndarray)
        and (extra := _appended(columns, norms)).any()
    ):
        # At twice the size of the whole kernel, they are fitted before it can stand in for them.
        return np.asarray(extra[norms > 0] * (logs - np.log10(2 * np.linalg.norm(norms[~extra]))))
    if logs.max() - logs.min() < (2 if wide else 1):
        return None
    erratic = len(logs) <= _FEW or np.median(np.abs(np.diff(logs))) > 0.3
    logs = logs if erratic or to_limit else _by_group(logs)
    return logs if np.ptp(logs) and (to_limit or not _dies_away(columns, norms)) else None


def in_one_unit(form: Standard, *, to_limit: bool) -> Standard:
    """The form with its columns scaled, if they seem to be in units of their own.

    `to_limit` says that least squares is wanted, whose answer scaling only makes more accurate.
    """
    if (columns := _columns(form)) is None:
        return form
    norms = _norms(columns)
    seen = norms > 0
    wide = form.observations < seen.sum()
    if seen.sum() < 2 or (to_limit and wide):  # Of all exact fits, the shortest is expected.
        return form
    few = isinstance(columns, np.ndarray) and seen.sum() < min(form.observations, _MANY)
    if regression := few and _is_regression(columns[:, seen] / norms[seen]):
        logs = np.log10(norms[seen]) if to_limit or not _dies_away(columns, norms) else None
    else:
        logs = _sizes(columns, norms, wide=wide, to_limit=to_limit)
    if logs is None:
        return form
    scales = np.ones(len(norms))
    scales[seen] = 10 ** (logs.mean() - logs)
    return replace(
        form.lifted(Diagonal(scales.reshape(form.operator.domain))), regression=regression
    )
