"""Find gross errors by the fit's residual, and solve again without them."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from ..backend import Array, Host, epsilon, to_host
from ..evidence import tuned
from ..model import Model
from ..path import GrowingPath
from ..path.growing import silent
from .driver import Run, Solution
from .progress import Reporter

_ROUNDS, _SAMPLE, _MOST = 4, 4096, 0.25
ADJ = 0.7
_MEDIAN = 0.6745  # Of a standard Gaussian's size.


def _stiff(x: Array, run: Run[GrowingPath]) -> tuple[Array, Host, Host]:
    """Answers that cannot have absorbed a wild value, their freedom, and which are not `x`.

    A fit that follows most of the data is replaced by an earlier iterate. Only an operator that
    smooths has one to offer: under any other, all data are possible.
    """
    path, n = run.path, run.path.observations
    dof = np.broadcast_to(run.at_stop(path.dof), path.members)
    loose = dof > max(0.6 * n, 30)
    if loose.any() and path.spectral:
        lam, counts = path.spectral.spectrum.values, path.spectral.spectrum.counts
        if counts @ (lam > 0.1 * lam[0]) < n / 2:
            steps = np.where(loose, path.steps[np.abs(path.dof - n / 4).argmin(axis=1)], run.steps)
            x = path.refined(steps, silent)[0].iterate(steps)
            path.release()
            return x, np.where(loose, n / 4, dof), loose
    return x, dof, np.zeros_like(loose)


def _neighbours(values: Host, places: tuple[Host, ...], count: int) -> Host:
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


def _least_scale(model: Model, observed: Host) -> Host:
    """What the noise cannot be under: a stated level, the data's last digit, or next to nothing."""
    if not model.term.quadratic:
        return np.ones(1)
    values = np.sort(observed.real, axis=1)
    gaps = np.diff(values, axis=1)
    digit = np.where(gaps > 0, gaps, gaps.max(axis=1, keepdims=True)).min(axis=1)
    spread = values[:, -1 - len(values.T) // 20] - values[:, len(values.T) // 20]
    rounding = 30 * epsilon(model.data) * np.abs(values).max(axis=1)
    stated = 0 if model.term.level is None else model.term.level
    return np.asarray(np.maximum(np.maximum(digit / 2, 1e-5 * spread + rounding), stated))


def gross(model: Model, x: Array, run: Run[GrowingPath], cleared: Host) -> Host:
    """Where to leave observations out next, given a fit that left out `run.outliers`.

    A fit is drawn towards a wild value, so one that stands out at all is left out on trial. It
    stays out if it is then far from the fit, while its neighbours are not. Those of a star or an
    edge are. Those that are `cleared` have had their trial.
    """
    n, term, weights = model.term.observations, model.term, model.term.weights
    found = np.zeros(model.data.shape, bool)
    if n < 10:
        return found
    x, dof, loose = _stiff(x, run)
    r = to_host(term.deviations(model.data, model.fitted(x)))
    flat, spare = np.abs(r).reshape(len(r), -1), n - dof - run.path.form.free
    kept = np.arange(n) if weights is None else np.flatnonzero(weights[0])
    sample = kept if n <= _SAMPLE else kept[np.random.default_rng(0).integers(0, n, _SAMPLE)]
    some = flat if len(sample) == flat.shape[1] == n else flat[:, sample]
    scale = np.partition(some, len(sample) // 2, axis=1)[:, len(sample) // 2] / _MEDIAN
    # One data set in a thousand passes this by chance. A median is worth 0.37 of its sample.
    bar = -scipy.special.stdtrit(0.37 * np.maximum(spare, 4), 5e-4 / n)
    trial = np.minimum(bar, tuned.GROSS) * scale
    if n < 40:  # One value may move the whole fit, but it then holds most of the residual.
        share = np.maximum(1 - 2 * dof / n, 0.6)
        trial = np.minimum(trial, np.sqrt(share) * np.hypot.reduce(flat, axis=1))
    trial[spare < 7.5] = np.inf
    if run.outliers is None and (flat.max(axis=1) <= trial).all():
        return found

    observed = to_host(term.whitened(model.data, model.data)).reshape(flat.shape)[:, sample]
    least = _least_scale(model, observed)
    wild = flat > np.maximum(trial, tuned.GROSS * least)[:, None]
    tried = np.broadcast_to(False if run.outliers is None else run.outliers, found.shape)
    places = (wild.reshape(found.shape) & ~cleared | tried).nonzero()
    r = r if weights is None else np.where(weights > 0, r, np.nan)
    size, member, close = np.abs(r[places]), places[0], _neighbours(r, places, 6)
    near, wide = (_median(np.abs(rows)) / _MEDIAN for rows in (close, _neighbours(r, places, 32)))
    along = _median((close * np.sign(r[places]).conj()[:, None]).real)
    local = np.maximum(np.maximum(near, wide), np.maximum(scale, least)[member])
    # Where the fit can follow any detail, not one neighbour may be far from the stiff one.
    others = np.where(tried, np.nan, np.abs(r))
    adjacent, furthest = (
        np.fmax.reduce(_neighbours(others, places, count), axis=1, initial=0) for count in (2, 6)
    )
    local = np.maximum(local, np.where(loose[member], 1.5 * furthest, adjacent * ADJ))
    confirmed = size > np.maximum(bar, tuned.GROSS)[member] * local
    suspect = (size > np.maximum(1.5 * near, 6 * along)) & (
        size * scale[member] >= trial[member] * wide
    )
    found[places] = np.where(tried[places], confirmed, suspect)
    found[found.reshape(flat.shape).sum(axis=1) > _MOST * n] = False
    return found


def _alike(masks: Host) -> Iterator[slice]:
    """The stretches of members whose masks are the same."""
    flat = masks.reshape(len(masks), -1)
    changes = np.flatnonzero((flat[1:] != flat[:-1]).any(axis=1)) + 1
    return itertools.starmap(slice, itertools.pairwise([0, *changes.tolist(), len(masks)]))


@dataclass(frozen=True)
class Screening:
    """Solves, and solves again wherever the fit calls for another mask, until that settles."""

    solve: Callable[[Model], list[Solution]]
    report: Reporter

    def __call__(self, model: Model, masks: tuple[Host, ...] = ()) -> list[Solution]:
        """The answers, given the masks that these data sets have had so far. The last applies."""
        mask = masks[-1] if masks and masks[-1].any() else None
        found, first = [], 0
        for x, run in self.solve(model if mask is None else model.without(mask)):
            own = model.members(slice(first, first := first + len(run.steps)))
            found += self._judged(own, (x, run._replace(outliers=mask)), masks)
        return found

    def _judged(self, model: Model, fit: Solution, masks: tuple[Host, ...]) -> list[Solution]:
        count, mask = len(fit[1].steps), fit[1].outliers
        wanted = gross(model, *fit, np.any(masks, axis=0) | (len(masks) >= _ROUNDS))
        settled = not wanted.any() if mask is None else (wanted == mask).all()
        if settled or not self.report.withdraw(count):
            return [fit]
        found = []
        for which in _alike(wanted):
            found += self(model.members(which), (*masks, wanted[which][:1]))
        acquitted = mask is None and all(run.outliers is None for _, run in found)
        return [fit] if acquitted else found
