"""Which observations a fit shows to be gross errors.

A fit is drawn towards a wild value, so one that stands out at all is left out on trial. It stays
out if it is then far from the fit while its neighbours are not. Those of a star or an edge are.
"""

import itertools
import math

import numpy as np
import scipy

from ..backend import Array, Host, cached_property, epsilon, to_host
from ..model import Model
from . import tuned

_SAMPLE = 4096
_MEDIAN = 0.6745  # Of a standard Gaussian's size.

Places = tuple[Host, ...]


def _neighbours(values: Host, places: Places, count: int) -> Host:
    """A row of at least `count` values around each place; NaN beyond the edges."""
    shape = values.shape[1:]
    long = [n > 4 for n in shape]  # Shorter axes hold channels, not neighbours.
    reach = math.ceil(count ** (1 / max(sum(long), 1)) / 2)
    steps = itertools.product(*(range(-reach * axis, reach * axis + 1) for axis in long))
    offsets = np.array([step for step in steps if any(step)], int).reshape(-1, len(shape))
    index = np.transpose(places[1:])[:, None] + offsets
    near = values[places[0][:, None], *np.moveaxis(index % shape, -1, 0)]
    return np.where(((index >= 0) & (index < shape)).all(axis=-1), near, np.nan)


def _median(rows: Host) -> Host:
    """The lower median of each row's numbers; zero if it has none."""
    rows = np.sort(np.column_stack([rows, np.full(len(rows), np.nan)]), axis=1)
    middle = (np.sum(~np.isnan(rows), axis=1) - 1) // 2
    return np.asarray(np.nan_to_num(rows[np.arange(len(rows)), middle]))


class Residuals:
    """Those of a batch of answers with `dof` degrees of freedom, on the scale of white noise.

    `stiff` marks the answers that stand in for a fit that could follow any detail, and `fine`
    those whose fit resolves detail down to a few neighbouring observations.
    """

    def __init__(self, model: Model, r: Array, dof: Host, stiff: Host, fine: Host) -> None:
        self._model, self._dof, self._stiff, self._fine = model, dof, stiff, fine
        self._r = to_host(r)
        self._sizes, self._n = np.abs(self._r).reshape(len(self._r), -1), model.term.observations

    @cached_property
    def _scale(self) -> Host:
        """Each member's standard deviation, by the median."""
        some = self._sampled(self._sizes)
        return np.asarray(np.partition(some, middle := some.shape[1] // 2)[:, middle] / _MEDIAN)

    def _sampled(self, rows: Host) -> Host:
        """Some of the observations that are not ignored."""
        n, weights = self._n, self._model.term.weights
        rows = rows if weights is None else rows[:, weights[0].ravel() > 0]
        return rows if n <= _SAMPLE else rows[:, np.random.default_rng(0).integers(0, n, _SAMPLE)]

    @cached_property
    def _trial(self) -> Host:
        """Each member's size of residual above which an observation may be put on trial."""
        bar = (tuned.GROSS - 1) * self._scale
        if self._n < 40:  # One value may move the whole fit, but then holds most of the residual.
            share = np.maximum(1 - 2 * self._dof / self._n, 0.6)
            bar = np.minimum(bar, np.sqrt(share) * np.hypot.reduce(self._sizes, axis=1))
        return np.where(self._n - self._dof < 7.5, np.inf, bar)

    def _calm(self) -> bool:
        """Whether nothing passes the bar for a trial. A count says so sooner than a median."""
        largest = self._sizes.max(axis=1)
        if self._n < 40:
            return bool((largest <= self._trial).all())
        small = self._sampled(self._sizes) < (largest * _MEDIAN / (tuned.GROSS - 1))[:, None]
        return bool(2 * small.sum(axis=1, dtype="u2").max() <= small.shape[1])

    @cached_property
    def _least(self) -> Host:
        """The least noise: a stated level, the data's last digit, or next to nothing."""
        model, stated = self._model, self._model.term.level
        if not model.term.quadratic:
            return np.ones(len(self._r))
        y = to_host(model.term.whitened(model.data, model.data)).real
        y = np.sort(self._sampled(y.reshape(len(y), -1)), axis=1)
        gaps, tail = np.diff(y, axis=1), y.shape[1] // 20
        digit = np.where(gaps > 0, gaps, gaps.max(axis=1, keepdims=True)).min(axis=1)
        slight = 1e-5 * (y[:, -1 - tail] - y[:, tail]) + 30 * epsilon(y) * np.abs(y).max(axis=1)
        return np.asarray(
            np.maximum(np.maximum(digit / 2, slight), 0 if stated is None else stated)
        )

    def gross(self, tried: Host | None, cleared: Host) -> Host:
        """What to leave out next, if the fit left out `tried`. The `cleared` had their trial."""
        r, weights = self._r, self._model.term.weights
        found = np.zeros(r.shape, bool)
        if tried is None and self._calm():
            return found
        out = np.broadcast_to(False if tried is None else tried, r.shape)
        wild = self._sizes > np.maximum(self._trial, tuned.GROSS * self._least)[:, None]
        r = r if weights is None else np.where(weights > 0, r, np.nan)
        new, old = (wild.reshape(r.shape) & ~cleared).nonzero(), out.nonzero()
        found[new] = self._suspect(r, new) & self._isolated(new, out)
        found[old] = self._confirmed(np.abs(r), old, out) & self._isolated(old, out)
        if tried is not None:  # If none was wild, then what stands out now are their neighbours.
            found[~(found & out).reshape(len(r), -1).any(axis=1)] = False
        # More than a quarter of the data are no accidents.
        found[found.reshape(len(r), -1).mean(axis=1) > 0.25] = False
        return found

    def _isolated(self, places: Places, out: Host) -> Host:
        """Whether each value dwarfs its flanks, which a fine fit would hide from the residual."""
        fine, weights = self._fine[places[0]], self._model.term.weights
        if not fine.any():
            return ~fine
        y = to_host(self._model.data)
        kept = np.where(out | (weights is not None and weights == 0), np.nan, y)
        close = _neighbours(kept, places, 6)
        usual = _median(close.real) + 1j * _median(np.where(np.isnan(close), np.nan, close.imag))
        flanks = np.abs(_neighbours(kept, places, 2) - usual[:, None])
        highest = np.fmax.reduce(flanks, axis=1, initial=0)
        return np.asarray(~fine | (np.abs(y[places] - usual) > 3 * highest))

    def _suspect(self, r: Host, places: Places) -> Host:
        """Whether each stands out from its neighbours, which do not lean the same way."""
        size, member, turn = np.abs(r[places]), places[0], np.sign(r[places]).conj()[:, None]
        close, wide = ((_neighbours(r, places, count) * turn).real for count in (6, 32))
        alone = size > np.maximum(2 * _median(np.abs(close)), 6 * _median(close))
        around = _median(np.abs(wide - _median(wide)[:, None])) / _MEDIAN
        return np.asarray(alone & (size * self._scale[member] >= self._trial[member] * around))

    def _confirmed(self, sizes: Host, places: Places, out: Host) -> Host:
        """Whether each is far beyond the noise, as all the data and as its neighbours show it."""
        member, others = places[0], np.where(out, np.nan, sizes)
        near, wide = (_median(_neighbours(sizes, places, count)) / _MEDIAN for count in (6, 32))
        adjacent, close = (
            np.fmax.reduce(_neighbours(others, places, count), axis=1, initial=0)
            for count in (2, 6)
        )
        largest = np.where(self._stiff[member], close, adjacent / 2) / _MEDIAN
        noise = np.max([near, wide, largest, np.maximum(self._scale, self._least)[member]], axis=0)
        # A median is worth 0.37 of its sample, so few data pass the usual bar by chance.
        chance = -scipy.special.stdtrit(0.37 * np.maximum(self._n - self._dof, 4), 5e-4 / self._n)
        return np.asarray(sizes[places] > np.maximum(chance, tuned.GROSS)[member] * noise)
