"""What one data set's fit without a weighted prior, its pilot, says of the noise and the detail."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend import Array, Host, cached_property, epsilon, is_complex, like, to_host
from ..backend.batches import squared_norms
from ..evidence import tuned
from ..evidence.rings import noise_in_rings
from ..methods import Landweber
from ..methods.iterations.splitting import Schedule
from ..model import Model, Standard
from ..model.priors import Denoiser
from ..model.whiteness import evenness, persistence
from ..operators import Convolution, Diagonal, Product
from ..path.spectral import filtered
from .driver import Solution, Status

LEAD = 6.0
"""A large problem's path begins at this many times the weight that is likely to be the best."""

_SWEEPS = {"curve": (5000, 16), "picture": (2**15, 2), "other": (2**16, 5)}
"""A step takes as many sweeps as cover so many unknowns, up to a limit."""

_FALL, _QUICK_FALL, LARGE = 1.25, 1.45, 2**17
"""The weight's fall at each step, and that on a grid of so many points or more."""

_FOLDED, _SCAN_STRENGTH = 0.65, 2.5
"""In a scan: the share of the pilot's residual that is error if data are few; a level's factor."""


class Scales:
    """In the units of `form`, whose unknown is the answer itself, with no start taken off."""

    def __init__(self, pilot: Solution, gaussian: Model | None = None) -> None:
        """A pilot on counts comes with the `gaussian` problem that stands for its own."""
        (self.x, self.run), self._counts = pilot, gaussian is not None
        self._model = model = gaussian or self.run.path.form.model
        form = Standard.of(replace(model, start=None, prior=None))
        self.form, self.bare = replace(form, model=replace(model, start=None)), model.operator
        factors: Any = 1.0
        if unweighted := model.operator.unweighted():
            (self.bare, factors), W = unweighted, model.term.whitener
            form = self.form.lifted(Diagonal(factors))
            self.form = replace(form, operator=Product(W, self.bare) if W else self.bare)
        self.unit = float(form.magnitude[0] / form.rescale)
        self._units = like(np.asarray(self.unit * factors), self.x)
        self.linear = self.run.path.spectral or next(filtered(Standard.of(model), Landweber()))
        if self.run.status[0] == Status.OUT_OF_BUDGET:  # Then it must look no further either.
            most = max(float(self.run.steps[0]), 64)
            self.linear = replace(self.linear, first=None, max_steps=most)
        self.axes = len(self.bare.grid)
        self.is_picture = (
            isinstance(self.bare, Convolution) and self.axes > 1 and not is_complex(self.x)
        )

    @cached_property
    def shown(self) -> Host:
        """The pilot's answer: (channels, *grid)."""
        x: Host = to_host(self.x / self._units)[(0, *self.bare.described)]
        return x.reshape(-1, *self.bare.grid)

    @property
    def start(self) -> Array:
        """Where a path begins."""
        model = self._model
        start = 0 * self.x if model.start is None else model.start + 0 * self.x
        if model.restart:  # A plain copy of the data would bring noise that no step removes.
            start = model.restart(model.operator.forward(start), np.zeros(model.data.shape, bool))
        return start / self._units

    @property
    def residual(self) -> Array:
        """The pilot's."""
        return self.form.model.residuals(self.x) / float(self.form.magnitude[0])

    @cached_property
    def top(self) -> float:
        """About the largest eigenvalue."""
        guess = self.form.operator.leading_direction(self.form.data)
        seen = self.form.operator.forward(guess) / self.form.rescale
        return float(squared_norms(seen)[0] / squared_norms(guess)[0]) or 1.0

    @cached_property
    def noise(self) -> float:
        """Its standard deviation."""
        stated = 0 if self.form.noise is None else float(self.form.noise[0])
        if self._counts:
            return stated
        shown = self.linear.pilot.level[0] * self.linear.form.magnitude[0] / self.form.magnitude[0]
        return max(float(shown), stated, 30 * epsilon(self.x))

    @property
    def floor(self) -> float:
        """The least variance that a fit may leave. Counts have none: darkness has no noise."""
        stated = self.form.noise
        return 0 if stated is None or self._counts else float(tuned.STATED * stated[0]) ** 2

    def _by_rings(self) -> list[float]:
        A, term, y = self.bare, self.form.model.term, to_host(self.form.data)
        if not isinstance(A, Convolution) or not self.is_picture:
            return []
        if term.whitener:
            if term.weights is None or not np.isin(term.weights, (0, 1)).all():
                return []
            y = np.where(term.weights > 0, y, to_host(A.forward(self.x)) / self.form.magnitude[0])
        return noise_in_rings(y, A.psf)

    @cached_property
    def colour(self) -> float:
        """How many times its variance the noise has where fits fade out, with the model's error."""
        if self._counts:
            return 1
        pilot = self.linear.pilot
        if self.bare.aliased:  # Detail that has folded in from beyond the grid is error too.
            share = _FOLDED if self.form.observations < self.shown.size else 1
            return max(share * float(pilot.variance[0] / (pilot.level[0] ** 2 + 1e-300)), 1)
        residual, rings = self.residual, np.divide(self._by_rings(), self.noise**2)
        share = evenness(residual) if self.is_picture else 1
        # Far less than the mean shows only that the noise is strongest in rings that hide it.
        if rings.size and rings.mean() > 0.7:
            # A PSF's error gathers at edges, and goes on growing towards the rings that hide it.
            found = rings.mean() if share > 0.94 else rings.max()
            return max(float(found), float(pilot.colour[0]), 1)
        if 0.6 < share < 0.9:  # Noise is spread evenly, so the pilot has taken texture for it.
            return share
        telling = pilot.dof[0] < self.form.observations / 3
        # That is along one axis, and less what the fit took. Even noise has as much along each.
        slow = min(persistence(residual) ** (3 if self.is_picture and share > 0.94 else 1), 6)
        usual = max(float(pilot.colour[0]), slow, 1) if telling else 1
        # What gathers still more is the noise of bright parts, where the freedom is spent.
        return usual if share > 0.6 else max(usual, 1 / max(share, 0.1))

    @cached_property
    def doubt(self) -> tuple[float, float]:
        """The size of the detail that is in doubt, and the time at which that would be fitted."""
        x, noise, linear = self.shown, self.noise * self.colour**0.5, self.linear
        steps = [np.mean(abs(np.diff(x, axis=a)) ** 2) for a in range(1, x.ndim) if x.shape[a] > 1]
        detail = max(math.sqrt(np.mean(steps or 0)), 1e-6 * float(abs(x).max())) or 1.0
        if self.axes == 1 or linear.form.smooth is not None:
            return detail, (detail / noise) ** 2
        # The pilot's error is about the noise that its last directions let through.
        (lam, counts), clock = linear.spectrum.trace, float(linear.pilot.clock[0])
        if counts.sum() > 0.9 * linear.observations:
            clock = float(-np.expm1(-lam * clock) / (lam + 1e-300) @ counts / counts.sum())
        clock = clock * (self.form.gain / linear.gain) ** 2 or 1 / self.top
        doubtful = min(noise * clock**0.5, detail)
        detail = (
            doubtful if self.is_picture else math.sqrt(detail * doubtful)
        )  # Some is never seen.
        return detail, min((detail / noise) ** 2, clock)

    def schedule(self, kind: type[Denoiser]) -> Schedule:
        """A path's scales, in the caller's units. The cheaper it is, the earlier it begins."""
        (detail, time), size, scan = self.doubt, self.shown.size, self.bare.aliased
        strength = kind.strengths[self.axes > 1]
        work, most = _SWEEPS[
            "curve" if self.axes == 1 else "picture" if self.is_picture else "other"
        ]
        cheap = min(max(work // size, 1), most)
        time /= LEAD * cheap ** (1 + (self.axes == 1))
        if self.axes == 1 and cheap == most:  # The pilot may be far out about the noise.
            time = min(time, 3 / self.top)
        time = max(strength * time, 1e-3 / self.top) / self.form.gain**2
        # What no observation sees is filled in by the prior alone, a little at each sweep.
        unseen = min(size // self.form.operator.shape[0] // 2, 4)
        sweeps = cheap if self.is_picture else max(cheap, unseen)
        quick = math.prod(self.bare.grid) >= LARGE and (scan or bool(self.bare.reach))
        level = strength * detail * self.unit * (_SCAN_STRENGTH if scan else 1)
        plain = Schedule(level, time, _QUICK_FALL if quick else _FALL, sweeps)
        if not (kind.boost and self.is_picture and self.colour < 1.5):
            return plain
        unfitted = max(1 - float(self.linear.pilot.dof[0]) / self.form.observations, 0)
        return plain._replace(time=2.2 * time, fall=plain.fall**0.8, boost=kind.boost * unfitted)
