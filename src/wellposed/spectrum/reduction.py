"""An operator of low numerical rank, as a few explicit rows."""

import math

import numpy as np

from ..backend import like, to_host
from ..backend.batches import flat
from ..methods.iterations.implicit import LowRank
from ..model import Standard
from .factors import Factors, Whole, sketched

_LARGEST_RANK = 256
_MOST_UNKNOWNS = 2**14
_NEGLIGIBLE = 1e-7


def _factors(form: Standard) -> Factors | None:
    A = form.operator
    side, entries = min(A.shape), math.prod(A.shape)
    large = side > _LARGEST_RANK or (side > 64 and entries > 2**17)
    source = sketched(form, _NEGLIGIBLE, _LARGEST_RANK) if large else None
    if source is None and side > _LARGEST_RANK:
        return None
    return (source or Whole(form)).factors


def low_rank(form: Standard) -> LowRank | None:
    """The operator's leading part, if that is small and the rest is negligible."""
    A, y = form.operator, form.data
    if A.shape[1] > _MOST_UNKNOWNS:
        return None
    diagonal = A.diagonalise(y)
    if diagonal is not None and diagonal.multiplicity is None:
        s = to_host(diagonal.values).astype(float) / form.rescale
        s = np.resize(s, diagonal.analyse(y[:1, ...]).shape[1])
        kept = np.argsort(-np.abs(s))[: np.sum(np.abs(s) > _NEGLIGIBLE * np.abs(s).max())]
        if not 0 < len(kept) <= 2 * _LARGEST_RANK:
            return None
        units = np.zeros((len(kept), len(s)))
        units[np.arange(len(kept)), kept] = s[kept]
        rows = to_host(flat(diagonal.synthesise(like(units, y)))).astype(float)
        return LowRank(
            s[kept] ** 2, rows, lambda v: to_host(diagonal.analyse(v))[:, kept].astype(float)
        )
    factors = _factors(form) if form.density is None or min(A.shape) <= _LARGEST_RANK else None
    if factors is None or not factors.s.size:
        return None
    U, s, Vt, _ = factors
    rank = int(np.sum(s > _NEGLIGIBLE * s[0]))
    rows = s[:rank, None] * Vt[:rank]
    return LowRank(s[:rank] ** 2, rows, lambda v: to_host(flat(v) @ U[:, :rank]).astype(float))
