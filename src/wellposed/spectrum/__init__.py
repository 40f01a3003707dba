"""Choose the cheapest way to a problem's spectrum."""

import math
from collections.abc import Iterator
from functools import cache, partial

from ..methods.base import Units
from ..model import Standard
from .base import Spectrum
from .dense import Decomposed
from .exact import Exact as Exact
from .factors import Squared, Whole, sketched
from .krylov import Krylov, Probe, top_eigenvalue

_ALWAYS_SVD, _LARGEST_FORMED, _LARGEST_SVD, _LARGEST_SKETCH = 128, 512, 1024, 128
_LEAST_SKETCHED, _ENTRIES = 80, 2**25


def _shared(form: Standard, *, adaptive: bool, traces: bool) -> Spectrum | Whole | None:
    """One spectrum or one factorisation for the whole batch, if either is affordable."""
    A, members = form.operator, form.whitened.shape[0]
    side, entries = min(A.shape), math.prod(A.shape)
    if not adaptive and (diagonal := A.diagonalise(form.whitened)):
        return Exact(form, diagonal)
    small = A.dense and entries <= _ALWAYS_SVD**2
    if not small and not traces and members < 8:
        return None
    # Small problems need exact traces, and a large batch repays an SVD.
    limit = max(_LARGEST_SVD if A.dense else _LARGEST_FORMED, min(16 * members, 4096))
    formed = side <= limit and (A.dense or entries <= _ENTRIES)
    if A.dense and side >= _LEAST_SKETCHED and not adaptive:
        largest = min(_LARGEST_SKETCH, max(side // 4, 32))
        if sketch := sketched(form, 3e-3, largest):
            return sketch
    return (Whole if adaptive else Squared)(form) if formed else None


def spectra(
    form: Standard, *, adaptive: bool, traces: bool
) -> Iterator[tuple[Standard, Spectrum, Units]]:
    """Split a batch into the groups that share a spectrum, in order.

    `adaptive` says that the filter depends on the data, and `traces` that a rule will ask for them.
    """
    shared, members = _shared(form, adaptive=adaptive, traces=traces), form.whitened.shape[0]
    if isinstance(shared, Spectrum):
        yield form, shared, Units(form.gain, partial(max, shared.values[:1], default=0.0))
    elif shared:
        scale = Units(form.gain, partial(float, shared.factors.s[:1].sum() ** 2))
        # Groups fit the cache. Where the method adapts, each member has a filter of its own.
        size = 64 if adaptive else max(math.ceil(members / (2 * math.ceil(members / 1280))), 256)
        for first in range(0, members, size):
            group = form.members(slice(first, min(first + size, members)))
            yield group, Decomposed(group, shared), scale
    else:
        probe, scale = Probe(form), Units(form.gain, cache(partial(top_eigenvalue, form)))
        for first in range(members):
            member = form.members(slice(first, first + 1))
            yield member, Krylov(member, probe), scale
        probe.release()
