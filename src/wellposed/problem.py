"""A problem as the caller posed it, checked once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import checks
from .arrays import Array, Host, cast, dtype_of, is_complex, is_foreign, namespace
from .bases import as_basis
from .layout import Layout
from .operators import Foreign, Matrix, Operator, as_operator, check_adjoint


def rows(batch: Array, members: slice) -> Array:
    """These members of a batch, or all of an array that the members share."""
    return batch if batch is None or batch.shape[0] == 1 else batch[members, ...]


@dataclass(frozen=True)
class Problem:
    """y = A x + noise, with what else is known. Arrays are (1 or members, ...) and are our own."""

    operator: Operator
    data: Array
    layout: Layout
    start: Array = None
    noise: Host | None = None
    """The stated standard deviation."""
    basis: Any = None
    """A `Basis`, or a matrix, on which the data are projected."""

    @classmethod
    def checked(cls, A: Any, y: Any, options: Mapping[str, Any]) -> Problem:
        """Check what a caller passed, and bring it to one type and layout."""
        operator = as_operator(A)
        y = checks.finite(y, "y")
        layout = Layout.of(tuple(y.shape), operator, options.get("batch_axis"))
        start = checks.finite(options["start"], "start") if "start" in options else None
        dtype = np.result_type(operator.dtype, dtype_of(y))
        basis = as_basis(options["basis"], operator.codomain) if "basis" in options else None
        if any(hasattr(part, "dtype") and is_complex(part) for part in (start, basis)):
            dtype = np.result_type(dtype, np.complex64)
        home = operator.entries if isinstance(operator, Matrix) and not is_foreign(y) else y

        def own(value: Array) -> Array:
            return namespace(home).asarray(cast(value, dtype, home), copy=True)

        data = layout.gather(own(y), layout.data, operator.codomain, "y")
        if start is not None:
            start = layout.gather(own(start), layout.answer, operator.domain, "start")
            start = start if namespace(start).any(start != 0) else None
        if isinstance(operator, Foreign) and options.get("check_adjoint", True):
            check_adjoint(operator, data)
        noise = options.get("noise")
        return cls(
            operator,
            data,
            layout,
            start,
            None if noise is None else np.array([checks.positive(noise, "noise")]),
            basis,
        )

    def residuals(self, x: Array) -> Array:
        """Y - A x for each member."""
        return self.data - self.operator.forward(x)

    def members(self, which: slice) -> Problem:
        """Some of the data sets."""
        data, start, noise = (rows(part, which) for part in (self.data, self.start, self.noise))
        return replace(self, data=data, start=start, noise=noise)
