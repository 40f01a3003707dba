"""The iteration under a prior with a weight: fit the data, denoise, and lower the weight."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ...backend import Array, Host, cached_property, is_complex, like, namespace, to_host
from ...backend.batches import squared_norms
from ...model import Standard
from ...model.priors import Denoiser
from ...operators import Operator
from .base import Iteration, Step

Pushes: TypeAlias = Generator[Array, tuple[Array, float], None]
"""The data's half of each step: it is sent the residual and rho, and answers with A* q."""


class Schedule(NamedTuple):
    """A path's scales, in standard units."""

    level: float
    """The denoiser's."""
    time: float
    """One over the weight of the first step."""
    fall: float
    """The factor by which the weight falls at each step."""
    sweeps: int
    """The primal-dual steps at each weight."""
    boost: float = 0.0
    """By this share the first step's level is higher, and its fit bolder to match. It soon fades.

    Detail that the operator barely passes then shows before the denoiser has settled without it.
    """


@dataclass(frozen=True)
class Splitting(Iteration):
    """Primal-dual steps (Chambolle and Pock), which with an exact resolvent are those of ADMM.

        q <- q + (A A* + rho)^-1 (y - A (2 x - x_before) - rho q)
        x <- denoise(x + A* q)

    If the denoiser is the proximal map of g, they approach the least ||y - A x||^2 / 2 + rho g(x).
    """

    form: Standard
    start: Array
    pushes: Callable[[], Pushes]
    denoiser: Callable[[float], Denoiser]
    schedule: Schedule
    channels: int
    judge: Operator | None = None
    """If given, the misfit and the degrees of freedom are those of the data as seen through it."""

    name = "primal-dual"
    per_octave = 0

    @property
    def longest(self) -> int:  # type: ignore[override]
        return 40 + self.schedule.sweeps**2 // 2

    @cached_property
    def data(self) -> Array:
        return self.form.data

    def _planes(self, x: Array) -> Host:
        """The part that a prior describes, as a denoiser takes it."""
        A = self.form.model.operator
        x = to_host(x)[(slice(None), *A.described)].reshape(-1, self.channels, *A.grid)
        return np.concatenate([x.real, x.imag], 1) if is_complex(x) else np.ascontiguousarray(x)

    def _denoised(self, denoise: Denoiser, noisy: Array) -> Array:
        x, described = denoise(self._planes(noisy)), self.form.model.operator.described
        x = x[:, : self.channels] + 1j * x[:, self.channels :] if is_complex(noisy) else x
        if not described:
            return like(x.reshape(noisy.shape), noisy)
        whole, part = to_host(noisy), (slice(None), *described)
        whole[part] = x.reshape(whole[part].shape)
        return like(whole, noisy)

    def steps(self, data: Array) -> Iterator[Step]:
        A, rescale, (level, time, fall, sweeps, boost) = (
            self.form.operator,
            self.form.rescale,
            self.schedule,
        )
        denoise, pushes, box = self.denoiser(level), self.pushes(), self.form.prior(data)
        denoise.originals = len(self._planes(self.start))
        next(pushes)

        def predicted(x: Array) -> Array:
            return A.forward(x) if rescale == 1 else A.forward(x) / rescale

        xp, x = namespace(data), self.start
        if self.form.model.restart and data.shape[0] > 1:  # The start is the data, blurred.
            x = x + A.adjoint(data - self.data) * rescale
        x, fitted = (xp.broadcast_to(v, (data.shape[0], *v.shape[1:])) for v in (x, predicted(x)))
        before, limit = fitted, 1e6 * (squared_norms(data) + squared_norms(fitted)).max()
        yield Step(x, fitted, 0.0)
        for k in range(self.longest):
            raised = 1 + boost * 0.6**k
            denoise.level, rho = level * raised, 1 / (time * raised**2)
            for sweep in range(sweeps):
                noisy = pushes.send((data - 2 * fitted + before, rho)) + x
                if not sweep:
                    denoise.survey(self._planes(x if k else noisy), k)
                x = self._denoised(denoise, noisy)
                x = box.proximal(x, 0) if box else x
                before, fitted = fitted, predicted(x)
            yield Step(x, fitted, time)
            if squared_norms(fitted).max() > limit:  # A caller's denoiser may run away.
                return
            time *= fall

    def misfit(self, fitted: Array) -> Host:
        residual = self.data - fitted
        return squared_norms(self.judge.forward(residual) if self.judge else residual)

    def probes(self, copies: int) -> tuple[Array, Array]:
        signs, noise = super().probes(copies)
        return self.judge.adjoint(self.judge.forward(signs)) if self.judge else signs, noise

    def member(self, index: int) -> Iteration:  # noqa: ARG002
        return self
