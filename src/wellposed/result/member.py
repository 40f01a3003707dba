"""One data set of a fit, as arrays that can be drawn: curves, pictures, or colour pictures."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING

import numpy as np

from ..backend import Array, Host, cached_property, to_host
from ..model.terms import Counts
from .uncertainty import Uncertainty

if TYPE_CHECKING:
    from .fit import Fit

_SMALL_ANSWER, _SMALL_DATA = 2048, 20_000


class Member:
    """A data set of a batch, by default the middle one. Of a volume, it shows one plane.

    It reads the fit's runs, so it is for use while those are `opened`.
    """

    def __init__(self, fit: Fit, index: int | None = None, *, band: bool | None = None) -> None:
        count = fit._model.layout.members
        self.index = (count - 1) // 2 if index is None else operator.index(index)
        if not 0 <= self.index < count:
            raise ValueError(f"member must count a data set, from 0 to {count - 1}, not {index}.")
        self.fit, self.labels, self.plan = fit, fit.labels, fit._solved.plan
        own, parts = slice(self.index, self.index + 1), fit._solved.parts
        with fit._solved.opened() as runs:
            pairs = zip(runs, parts, strict=True)
        members = [(run, x, place) for run, x in pairs for place in range(len(run.steps))]
        self.run, x, self.place = members[self.index]
        self.model = fit._model.members(own)
        self.solution = x[self.place : self.place + 1, ...]
        self.stop = float(self.run.steps[self.place])
        rows, size = self.model.operator.shape
        self.small = size <= _SMALL_ANSWER and rows <= _SMALL_DATA
        self.counts = isinstance(self.model.term, Counts)
        self.banded = self.small if band is None else band

        sources, factors = fit._uncertainty.sources
        mine = (sources // size == self.index) & (factors != 0)
        axes = set(range(mine.ndim))
        box = np.ix_(*(np.ravel(mine.any(axis=tuple(axes - {axis}))) for axis in sorted(axes)))
        self._sources, self._factors = (
            self._arranged(part[box], self.labels.colours) for part in (sources % size, factors)
        )
        whole = self._whole(self.solution)
        self.coloured = self.labels.colours is not None and whole.shape[-1] == 3 <= whole.ndim
        self._depth = whole.shape[: max(whole.ndim - 2 - self.coloured, 0)]
        planes = whole.reshape(math.prod(self._depth), -1)
        busiest = (planes / (np.abs(planes).max() or 1)).std(axis=1).argmax()
        self._plane = tuple(map(int, np.unravel_index(busiest, self._depth)))
        self.answer = whole[self._plane]

    def _arranged(self, values: Host, colours: int | None) -> Host:
        """Without axes of one entry. Three colours of a picture come last, and others first."""
        if colours is not None:
            picture = values.shape[colours] == 3 and values.squeeze().ndim > 2
            values = np.moveaxis(values, colours, -1 if picture else 0)
        return np.atleast_1d(values.squeeze())

    def _whole(self, solution: Array) -> Host:
        return np.asarray(to_host(solution).ravel()[self._sources] * self._factors)

    def shown(self, solution: Array) -> Host:
        """One of the solver's answers, as `answer` is."""
        return np.asarray(self._whole(solution)[self._plane])

    def _observed(self, values: Array) -> Host:
        """One of the solver's data sets, with NaN where an observation was ignored."""
        seen, weights = to_host(values), self.model.term.weights
        seen = seen if weights is None else np.where(weights > 0, seen, np.nan)
        colours = None if self.labels.colours is None else 0
        seen = self._arranged(seen.reshape(self.model.layout.data), colours)
        depth = seen.shape[: max(seen.ndim - 2 - self.coloured, 0)]
        return np.asarray(
            seen[self._plane if depth == self._depth else tuple(n // 2 for n in depth)]
        )

    @cached_property
    def data(self) -> Host:
        """The observations."""
        return self._observed(self.model.data)

    @cached_property
    def fitted(self) -> Host:
        """What the answer predicts of them."""
        return self._observed(self.model.fitted(self.solution))

    @cached_property
    def noise(self) -> float:
        """This data set's `fit.noise`."""
        return float(np.ravel(self.fit.noise)[self.index])

    @cached_property
    def residual(self) -> tuple[Host, bool]:
        """The residual, and whether it is in standard deviations of the noise."""
        model = self.run.path.form.model.members(slice(self.place, self.place + 1))
        white = to_host(model.residuals(self.solution))
        if self.noise > 0 and white.shape == tuple(self.model.data.shape):
            deviation = self.noise * self.model.term.reference[0]
            return self._observed(white / deviation), True
        return self.data - self.fitted, False

    @cached_property
    def band(self) -> tuple[Host, Host] | None:
        """The 95% interval, unless it was left out. It has gaps where it is unbounded."""
        if not self.banded:
            return None
        own = slice(self.index, self.index + 1)
        low, high = Uncertainty(self.fit._solved, lambda x: x, own).interval(self.solution, 0.95)
        low, high = (np.where(np.isinf(end), np.nan, end) for end in map(to_host, (low, high)))
        return self.shown(low), self.shown(high)

    @property
    def selection(self) -> str:
        """Which part of the whole is shown; empty if all of it is."""
        batch, parts = self.model.layout.batch, []
        if math.prod(batch) > 1:
            parts.append(f"data set {self.index} of {math.prod(batch)}")
        if self._depth:
            place, depth = ", ".join(map(str, self._plane)), " by ".join(map(str, self._depth))
            parts.append(f"plane {place} of {depth}, which has the most contrast")
        return f"The figures show {' and '.join(parts)} (counting from 0)." if parts else ""
