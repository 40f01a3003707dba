"""Error bars for a finished fit, computed only when they are asked for."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from ...backend import (
    Array,
    Host,
    cached_property,
    cast,
    checks,
    dtype_of,
    is_complex,
    like,
    to_host,
)
from ...backend.batches import flat, magnitudes
from ...engine import Solved
from .errors import SAMPLES, Errors

_KEPT_BYTES = 2**27


class Estimate(NamedTuple):
    """A number with its interval, from `fit.functional`. For a batch, each field is an array.

    Attributes:
        value: sum(weights * x).
        low: The interval's lower end. It allows for bias as well as for noise.
        high: Its upper end.
        noise_only_std: How much `value` would vary if the measurement were repeated. It leaves out
            bias.

    Example:
        >>> example = wp.problems.gravity(100)
        >>> mean = wp.solve(example.A, example.y).functional(np.full(100, 0.01))
        >>> bool(mean.low < mean.value < mean.high), bool(abs(mean.value - 2 / np.pi) < 0.05)
        (True, True)
    """

    value: Any
    low: Any
    high: Any
    noise_only_std: Any


def _unbounded(half_widths: Host, where: Host) -> Host:
    endless = complex(math.inf, math.inf) if half_widths.dtype.kind == "c" else math.inf
    return np.where(where, endless, half_widths)


class Uncertainty:
    """Sums each member's rows of typical errors into variances."""

    def __init__(
        self, solved: Solved, shown: Callable[[Array], Array], which: slice = slice(None)
    ) -> None:
        self._solved, self._model, self._shown = solved, solved.model.members(which), shown
        with solved.opened() as runs:
            pairs = ((Errors(run), len(run.steps)) for run in runs)
            self._members = [(errors, i) for errors, count in pairs for i in range(count)][which]
        self._shape = (len(self._members), *solved.model.operator.domain)
        self._units = np.concatenate([magnitudes(x) for x in solved.parts])[which]
        self._kept: dict[tuple[str, int], list[Host]] = {}

    def _rows(self, kind: str, member: int) -> Iterator[Host]:
        """Flat rows in the member's own unit, so that their squares cannot overflow."""
        if (kind, member) in self._kept:
            yield from self._kept[kind, member]
            return
        errors, index = self._members[member]
        keep, found = (
            8 * SAMPLES * math.prod(self._shape) < _KEPT_BYTES and len(self._members) < 8,
            [],
        )
        for batch in getattr(errors, kind)(index):
            rows = to_host(flat(batch)) / float(self._units[member])
            found += [rows] * keep
            yield rows
        if keep:
            self._kept[kind, member] = found

    def _variances(self, kind: str, weights: Host | None = None) -> Host:
        def squares(member: int) -> Iterator[Host]:
            for rows in self._rows(kind, member):
                yield np.sum(
                    np.abs(rows if weights is None else rows @ weights[member]) ** 2, axis=0
                )

        with self._solved.opened():
            return np.array([sum(squares(member)) for member in range(len(self._members))])

    @cached_property
    def _noise(self) -> Host:
        return self._variances("noise")

    @cached_property
    def _total(self) -> Host:
        return np.asarray(self._noise + self._variances("bias"))

    def _deviations(self, variances: Host) -> Host:
        return np.asarray((np.sqrt(variances).T * self._units).T)

    def _half_widths(self, variances: Host, level: float) -> Host:
        if not 0 < checks.positive(level, "level") < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
        factor = scipy.special.stdtrit([e.freedom for e, _ in self._members], (1 + level) / 2)
        if is_complex(self._model.data):
            factor = factor * (1 + 1j) / math.sqrt(2)
        return np.asarray((factor * self._deviations(variances).T).T)

    def noise_only(self) -> Array:
        """The standard deviation that the noise causes."""
        return like(self._deviations(self._noise).reshape(self._shape), self._model.data)

    def interval(self, x: Array, level: float) -> tuple[Array, Array]:
        """The band about `x`, within any bounds."""
        half = _unbounded(self._half_widths(self._total, level), self._unseen)
        half = like(half.reshape(self._shape), x)
        low, high = self._model.clip(x - half), self._model.clip(x + half)
        return self._model.term.possible(low), high

    @cached_property
    def _unseen(self) -> Host:
        """Each member's unknowns that nothing bears on, of those that the caller sees."""
        with self._solved.opened():
            unseen = np.stack([errors.unseen for errors, _ in self._members])
        if unseen.any():
            index, factor = self.sources
            unseen &= np.isin(np.arange(unseen.size), index[factor != 0]).reshape(unseen.shape)
        return unseen

    @property
    def unseen(self) -> Host:
        """The same, as a mask of the caller's x; or False if there are none."""
        if not self._unseen.any():
            return np.asarray(False)
        return np.asarray(self._shown(1.0 * self._unseen.reshape(self._shape)) != 0)

    @cached_property
    def sources(self) -> tuple[Host, Host]:
        """For each entry that the caller sees, the solver's entry and the factor between them."""
        ones = np.ones(self._shape)
        factor = self._shown(ones)
        index = self._shown(np.arange(ones.size, dtype=float).reshape(self._shape))
        return np.rint(index / np.where(factor == 0, 1, factor)).astype(int), factor

    def functional(self, x: Array, weights: Any, level: float) -> Estimate:
        """sum(weights * x) for each member."""
        index, factor = self.sources
        weights = to_host(checks.finite(weights, "weights"))
        if self._model.layout.axis == -1 and weights.ndim == index.ndim - 1:
            weights = weights[..., None]
        try:
            spread = np.broadcast_to(weights, index.shape) * factor
        except ValueError:
            raise ValueError(
                f"weights has shape {weights.shape}, but x has {index.shape}."
            ) from None
        own = np.zeros(math.prod(self._shape), spread.dtype)
        np.add.at(own, index, spread)
        own = own.reshape(len(self._members), -1)
        value, noise = np.sum(own * to_host(flat(x)), axis=1), self._variances("noise", own)
        half = self._half_widths(noise + self._variances("bias", own), level)
        half = _unbounded(half, np.asarray(np.any(self._unseen & (own != 0), axis=1)))
        parts = value, value - half, value + half, self._deviations(noise)
        return Estimate(*map(self._model.layout.per_member, parts))

    def resolution(self, point: int | tuple[int, ...]) -> Array:
        """The response to a unit spike at this index of the caller's x."""
        index, factor = self.sources
        try:
            places, factors = np.ravel(index[point]), np.ravel(factor[point])
        except IndexError:
            places = factors = np.empty(0)
        if places.size != 1 or not factors[0]:
            raise ValueError(f"point must index one entry of x, whose shape is {index.shape}.")
        member, place = divmod(int(places[0]), math.prod(self._shape[1:]))
        errors, own = self._members[member]
        spike = np.zeros((1, *self._shape[1:]))
        spike.flat[place] = 1
        kernel = np.zeros(self._shape, dtype_of(self._model.data))
        with self._solved.opened():
            kernel[member] = to_host(errors.response(own, spike))[0] / factors[0]
        return self._shown(cast(kernel, kernel.dtype, self._model.data))
