"""A problem as the caller posed it, checked once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..backend import (
    Array,
    Host,
    cast,
    checks,
    dtype_of,
    is_complex,
    is_foreign,
    like,
    namespace,
    to_host,
)
from ..backend.batches import rows
from ..operators import Foreign, Matrix, Operator, as_operator, check_adjoint
from .bases import as_basis
from .layout import Layout
from .priors import Box, Prior
from .priors.smoothness import as_smoothness
from .terms import DataTerm, as_term

Restart = Callable[[Array, Host], Array]
"""Makes the start anew from a batch of data, less the observations that a mask marks."""


@dataclass(frozen=True)
class Model:
    """y = A x + noise, with what else is known. Arrays are (1 or members, ...) and are our own."""

    operator: Operator
    data: Array
    """Zero where an observation is ignored."""
    layout: Layout
    term: DataTerm
    start: Array = None
    basis: Any = None
    """A `Basis`, or a matrix, on which the data are projected."""
    prior: Prior | None = None
    """What the proximal iteration enforces: the bounds."""
    smooth: Any = None
    """"auto", `Differences`, or a matrix."""
    restart: Restart | None = None
    """Given if the start is a copy of the data, noise and all."""
    own_units: bool = False
    """Whether each unknown may be in a unit of its own."""

    @classmethod
    def checked(cls, A: Any, y: Any, options: Mapping[str, Any], **known: Any) -> Model:
        """Check what a caller passed, and bring it to one type and layout.

        `known` has the fields that only a task can give.
        """
        operator = as_operator(A)
        values = checks.numbers(y, "y")
        layout = Layout.of(tuple(values.shape), operator, options.get("batch_axis"))
        ignored = _ignored(y, options.get("ignore"), layout, operator)
        start = checks.finite(options["start"], "start") if "start" in options else None
        basis = as_basis(options["basis"], operator.codomain) if "basis" in options else None
        term = as_term(options.get("noise"), ignored, layout, operator.codomain)
        dtype = np.result_type(operator.dtype, dtype_of(values))
        covariance = getattr(term, "covariance", None)
        if any(hasattr(p, "dtype") and is_complex(p) for p in (start, basis, covariance)):
            dtype = np.result_type(dtype, np.complex64)
        home = operator.entries if isinstance(operator, Matrix) and not is_foreign(y) else values
        xp = namespace(home)

        data = layout.gather(cast(values, dtype, home), layout.data, operator.codomain, "y")
        if ignored is None:
            data = xp.asarray(data, copy=True)
        else:
            data = xp.where(cast(ignored, dtype, home) != 0, xp.zeros_like(data), data)
        checks.finite(layout.scatter(data, layout.data), "y", "Leave them out with ignore.")
        if start is not None:
            start = xp.asarray(cast(start, dtype, home), copy=True)
            start = layout.gather(start, layout.answer, operator.domain, "start")
        if isinstance(operator, Foreign) and options.get("check_adjoint", True):
            check_adjoint(operator, data)
        box = Box.checked(options.get("bounds"), layout, operator.domain, data)
        term.check(operator, data, {"start": start, "bounds": box and box.low})
        smooth = as_smoothness(options.get("smooth"), operator)
        return cls(operator, data, layout, term, start, basis, box, smooth, **known)

    @property
    def stepped(self) -> bool:
        """Whether its prior or its data term rules out a filter."""
        return self.prior is not None or not self.term.quadratic

    def clip(self, x: Array) -> Array:
        """The nearest answer that the prior allows."""
        return self.prior.proximal(x, 0) if self.prior else x

    def fitted(self, x: Array) -> Array:
        """The data's mean for each member's x."""
        return self.term.mean(self.operator.forward(x))

    def residuals(self, x: Array) -> Array:
        """The data less their mean, with the noise made white; the members share a whitening."""
        mean = self.fitted(x)
        return self.term.whitened(self.data - mean, mean)

    def without(self, mask: Host) -> Model:
        """The same problem, less the observations that a mask of shape (1, *codomain) marks."""
        weights = 1.0 * ~mask * (1 if self.term.weights is None else self.term.weights)
        data = self.data * like(1.0 * ~mask, self.data)
        unknown = np.broadcast_to(weights == 0, data.shape)
        start = self.restart(data, unknown) if self.restart else self.start
        return replace(self, data=data, term=replace(self.term, weights=weights), start=start)

    def members(self, which: slice) -> Model:
        """Some of the data sets."""
        if which == slice(0, self.data.shape[0]):
            return self
        own = {name: rows(getattr(self, name), which) for name in ("data", "start")}
        prior = self.prior and self.prior.members(which)
        return replace(self, term=self.term.members(which), prior=prior, **own)

    def groups(self, size: int) -> Iterator[Model]:
        """The data sets in order, in groups of at most `size` that share a whitening."""
        count, size = self.data.shape[0], size if self.term.shared else 1
        for first in range(0, count, size):
            yield self.members(slice(first, min(first + size, count)))


def _ignored(y: Any, ignore: Any, layout: Layout, operator: Operator) -> Host | None:
    """Where observations are left out, by a mask or by the option; None if nowhere."""
    masks = [np.ma.getmaskarray(y)] if np.ma.is_masked(y) else []
    if ignore is not None:
        masks.append(to_host(ignore))
        if not np.isin(masks[-1], (0, 1)).all():
            raise ValueError(
                "ignore must be true or false for each observation, not their indices."
            )
    gathered = [layout.gather(m != 0, layout.data, operator.codomain, "ignore") for m in masks]
    if not any(mask.any() for mask in gathered):
        return None
    ignored: Host = np.asarray(gathered[0] | gathered[-1])
    if (empty := np.asarray(ignored.reshape(len(ignored), -1).all(axis=1))).any():
        which = f" of data set {empty.argmax()}" if len(empty) > 1 else ""
        raise ValueError(f"Every observation{which} is ignored. True means: leave this one out.")
    return ignored[:1] if (ignored == ignored[0]).all() else ignored
