"""The paths of weighted priors for one data set: on trial, and on the whole problem."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array, Host, cached_property, like
from ..backend.batches import squared_norms
from ..evidence.risk import EMPHASIS, Risk
from ..methods.iterations.splitting import Pushes, Schedule, Splitting
from ..model import Box, Standard
from ..model.priors import Denoiser
from ..model.priors.custom import Custom
from ..operators import Diagonal, Operator, Product
from ..operators.filtering import Filtering
from ..path.denoised import DenoisedPath, TrialPath
from ..path.growing import Report, silent
from ..path.trajectory import Trajectory
from ..rules import auto
from ..spectrum.resolvents import resolvent
from .driver import Run, search
from .patches import Patches
from .scales import LARGE, LEAD, Scales

_NUDGE = 0.3
"""A probe's size over the noise's."""


class Candidate(NamedTuple):
    """A prior to try."""

    name: str
    kind: type[Denoiser] = Custom
    positive: bool = False
    function: Callable[[Any, float], Any] | None = None
    """The caller's own, for `Custom`."""
    schedule: Schedule | None = None
    """In the caller's units, if it is not to follow from the pilot."""

    def __str__(self) -> str:
        return self.name + " and non-negative" * self.positive


class Arena(NamedTuple):
    """Where priors are run: the whole problem or its patches, in the units of the whole."""

    form: Standard
    start: Array
    pushes: Callable[[], Pushes]


class Contest:
    """Gives each candidate's path, and scores the pilot as their trials are scored."""

    def __init__(self, scales: Scales, max_steps: float) -> None:
        self.scales, self._max_steps = scales, max_steps

    @cached_property
    def _whole(self) -> Arena:
        own = self.scales
        return Arena(own.form, own.start, resolvent(own.form, own.bare, own.top))

    @cached_property
    def _patches(self) -> Patches | None:
        return Patches.of(self.scales.form)

    @cached_property
    def _trial(self) -> Arena:
        if (patches := self._patches) is None:
            return self._whole
        form, start = patches.form(self.scales.form), patches.answer(self._whole.start)
        return Arena(form, start, resolvent(form, patches.operator, self.scales.top))

    @property
    def costly(self) -> bool:
        """Whether each trial is a run on a large problem."""
        return self.scales.shown.size >= LARGE and self._patches is None

    def _emphasis(self, lam: Host) -> Host:
        """How much a direction counts in a picture's score, by its eigenvalue over the largest."""
        return np.asarray(1 / (lam + EMPHASIS / (self.scales.doubt[1] * self.scales.top)))

    @cached_property
    def _judge(self) -> tuple[Operator | None, float]:
        """What the trials' residuals are seen through, and the mean emphasis that it divides by."""
        A, patches = self._trial.form.model.operator, self._patches
        inside = Diagonal(np.broadcast_to(1.0 * patches.judged, A.codomain)) if patches else None
        if not self.scales.is_picture or not (circulant := A.circulant(self._trial.form.data)):
            return inside, 0
        emphasis = self._emphasis(circulant.gains / circulant.gains.max())
        weighted = Filtering(A.codomain, circulant.size, np.sqrt(emphasis / emphasis.mean()))
        return Product(weighted, inside) if inside else weighted, float(emphasis.mean())

    @cached_property
    def risk(self) -> Risk:
        """The score of fits on trial."""
        own, form = self.scales, self._trial.form
        weights = form.model.term.weights
        seen = np.broadcast_to(True if weights is None else weights > 0, form.data.shape)
        count = int(np.sum(seen & self._patches.judged if self._patches else seen))
        energy = own.form.energy[0] * count / own.form.observations
        return Risk(
            count, energy * (own.form.noise is None and own.axes == 1), own.noise**2, own.colour
        )

    @cached_property
    def pilot(self) -> tuple[float, float]:
        """The pilot's squared residual and degrees of freedom, as a trial would measure them."""
        own, (judge, mean) = self.scales, self._judge
        residual = self._patches.data(own.residual) if self._patches else own.residual
        dof = float(own.run.at_stop(own.run.path.dof)[0]) + own.run.path.form.free
        if own.linear.form.smooth is not None and own.form.model.prior:  # Bounds hold some fast.
            dof *= np.mean(np.diff(own.shown) != 0)
        # The score cannot see what a prior does to directions that are hardly observed, so a rival
        # must gain more than a little. A picture's emphasis shows most of those.
        dof *= 0.95 if mean else 0.75
        if mean or own.form.model.restart:
            (nodes, counts), top = own.linear.spectrum.trace, own.linear.scale.top() or 1
            left = np.exp(-nodes * own.linear.pilot.clock[0])
            emphasis = counts * (self._emphasis(nodes / top) / mean if mean else 1)
            dof *= (1 - left) @ emphasis / ((1 - left) @ counts + 1e-300)
            if own.form.model.restart:  # What the fit leaves of a start that copies the data.
                dof += left * np.sqrt(nodes / top) @ emphasis
        residual = judge.forward(residual) if judge else residual
        return float(
            squared_norms(residual)[0]
        ), dof * self.risk.observations / own.form.observations

    def scheduled(self, candidate: Candidate) -> Candidate:
        """The candidate with its schedule."""
        return candidate._replace(
            schedule=candidate.schedule or self.scales.schedule(candidate.kind)
        )

    def _iteration(self, candidate: Candidate, arena: Arena, judge: Operator | None) -> Splitting:
        form, unit, own = arena.form, self.scales.unit, self.scheduled(candidate).schedule
        assert own
        schedule = own._replace(level=own.level / unit, time=own.time * form.gain**2)
        if candidate.positive:
            zero = like(np.zeros([1] * arena.start.ndim), arena.start)
            form = replace(form, model=replace(form.model, prior=Box(zero, None)))
        kind = partial(Custom, candidate.function, unit) if candidate.function else candidate.kind
        channels = len(self.scales.shown)
        return Splitting(form, arena.start, arena.pushes, kind, schedule, channels, judge)

    def _probed(self, iteration: Splitting) -> Trajectory:
        return Trajectory(iteration, np.array([_NUDGE * self.scales.noise]))

    def tried(self, candidate: Candidate, report: Report = silent) -> Run[TrialPath]:
        """A candidate's trial, which keeps only its iterate at the stop."""
        iteration = self._iteration(candidate, self._trial, self._judge[0])
        run, budget = self._probed(iteration), self._max_steps
        least = LEAD * iteration.schedule.time / (1 + (iteration.schedule.boost > 0))
        path = TrialPath(
            iteration.form,
            iteration,
            run,
            lambda: run,
            budget,
            risk=self.risk,
            least=least,
            floor=self.scales.floor,
        )
        found = search(path, auto, budget, report)
        run.adopt(k := int(found.steps[0]), run.reached(k))
        return found

    def path(self, candidate: Candidate, trial: Run[TrialPath] | None) -> DenoisedPath:
        """A candidate's path on the whole problem, which goes a little past any trial's stop."""
        iteration = self._iteration(candidate, self._whole, None)
        run, k = Trajectory(iteration), int(trial.steps[0]) if trial else 1
        if trial and not self._patches:
            run.adopt(k, trial.path.run.reached(k))
        return DenoisedPath(
            iteration.form,
            iteration,
            run,
            cache(partial(self._probed, iteration)),
            self._max_steps,
            horizon=k + 3,
            spectral=self.scales.linear,
            trial=cache(lambda: (trial or self.tried(candidate)).path),
            level=trial.path.estimate_noise() if trial and trial.path.frugal else None,
        )
