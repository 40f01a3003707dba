"""Solve, and solve again without the gross errors that the fit shows."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..backend import Array, Host, threads
from ..evidence.outliers import Residuals
from ..model import Model
from ..path import GrowingPath
from ..path.growing import silent
from .driver import Run, Solution
from .progress import Reporter

_ROUNDS = 4
"""After so many, no new observation is put on trial."""


def _stiff(x: Array, run: Run[GrowingPath]) -> tuple[Array, Host, Host]:
    """Answers that cannot have absorbed a wild value, their freedom, and which are not `x`.

    A fit that follows most of the data is replaced by an earlier iterate. Only an operator that
    smooths has one to offer: under any other, all data are possible.
    """
    path, n = run.path, run.path.observations
    dof = run.at_stop(path.dof) + np.zeros(path.members)
    loose = dof > max(0.9 * n, 30)
    if loose.any() and path.spectral:
        lam, counts = path.spectral.spectrum.values, path.spectral.spectrum.counts
        if counts @ (lam > 0.1 * lam[0]) < n / 2:
            steps = np.where(loose, path.steps[np.abs(path.dof - n / 4).argmin(axis=1)], run.steps)
            x = path.refined(steps, silent)[0].iterate(steps)
            path.release()
            return x, np.where(loose, n / 4, dof), loose
    return x, dof, np.zeros_like(loose)


def _alike(masks: Host) -> Iterator[slice]:
    """The stretches of members whose masks are the same."""
    flat = masks.reshape(len(masks), -1)
    changes = np.flatnonzero((flat[1:] != flat[:-1]).any(axis=1)) + 1
    return itertools.starmap(slice, itertools.pairwise([0, *changes.tolist(), len(masks)]))


def _wanted(model: Model, fit: Solution, masks: tuple[Host, ...]) -> Host | None:
    """Each member's next mask, after these masks; None if the fit can stand."""
    path, mask = fit[1].path, fit[1].outliers
    if path.observations < 10:
        return None
    x, dof, stiff = _stiff(*fit)
    r = None if masks or stiff.any() else path.residuals(fit[1].steps)
    r = model.term.deviations(model.data, model.fitted(x)) if r is None else r
    fine = (dof > path.observations / 8) & (not path.form.regression)
    cleared = np.any(masks, axis=0) | (len(masks) >= _ROUNDS) if masks else np.array(False)
    wanted = Residuals(model, r, dof + path.form.free, stiff, fine).gross(mask, cleared)
    return wanted if (wanted.any() if mask is None else (wanted != mask).any()) else None


@dataclass(frozen=True)
class Screening:
    """Solves, and solves again wherever the fit calls for another mask, until that settles."""

    solve: Callable[[Model], list[Solution]]
    report: Reporter

    def __call__(self, model: Model) -> list[Solution]:
        """Every data set's answer, without its gross errors."""
        found = []
        for own, fit, wanted in self._judged(model, ()):
            parts = [] if wanted is None else list(self._tried(own, (), wanted))
            clean = [part for part in parts if isinstance(part, Model)]
            if len(clean) == len(parts):
                found.append(fit)
                self.report.finished += sum(part.data.shape[0] for part in clean)
                continue
            for part in parts:  # Those that had no gross errors are solved again on their own.
                found += self.solve(part) if isinstance(part, Model) else [part]
        return found

    def _tried(
        self, model: Model, masks: tuple[Host, ...], wanted: Host
    ) -> Iterator[Solution | Model]:
        """In order, the settled fits that leave something out, and the models that need no mask."""
        for which in _alike(wanted):
            group, history = model.members(which), (*masks, wanted[which][:1])
            if not history[-1].any():
                yield group
                continue
            for own, fit, next_ in self._judged(group, history):
                yield from [fit] if next_ is None else self._tried(own, history, next_)

    def _judged(
        self, model: Model, masks: tuple[Host, ...]
    ) -> Iterator[tuple[Model, Solution, Host | None]]:
        """Solve under the last of the masks so far: each group, its fit, and its next masks."""
        mask, fits, first = masks[-1] if masks else None, [], 0
        for x, run in self.solve(model if mask is None else model.without(mask)):
            own = model.members(slice(first, first := first + len(run.steps)))
            fits.append((own, (x, run._replace(outliers=mask))))
        light = len(fits) > 1 and all(fit[1].path.light for _, fit in fits)
        with threads.plain_blas(when=light):
            wishes = list(
                (threads.spread if light else map)(lambda f: _wanted(f[0], f[1], masks), fits)
            )
        for (own, fit), wanted in zip(fits, wishes, strict=True):
            yield (
                own,
                fit,
                wanted if wanted is not None and self.report.withdraw(len(wanted)) else None,
            )
