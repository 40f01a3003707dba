"""What deserves a second look in a fit: each diagnosis says what is seen, and what to do."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..backend import Host
from ..backend.batches import each, flat, joined, magnitudes, squared_norms
from ..engine.driver import Run, Status, search
from ..model.units import in_one_unit
from ..model.whiteness import roughness
from ..operators.foreign import adjoint_factor
from ..path import GrowingPath, SpectralPath
from ..path.regret import against_least_squares, doubt, regret
from ..rules import Discrepancy, auto
from .wording import count, where

if TYPE_CHECKING:
    from .fit import Fit

_REGRET = 3.5
"""So many times the least error deserve a warning."""


def _first(values: Host, affected: Host) -> float:
    return float(np.ravel(values)[affected.argmax()])


def _of_the_operator(fit: Fit) -> Iterator[str]:
    model = fit._model
    if not model.operator.dense and (factor := adjoint_factor(model.operator, model.data)):
        yield (
            f"The operator's adjoint is {factor:.4g} times what it should be, so the answer may be "
            "wrong. Divide what it returns by that."
        )
    unseen = fit._uncertainty.unseen
    if unseen.any():
        first = ", ".join(map(str, np.argwhere(unseen)[0]))
        yield (
            f"No observation sees {unseen.sum():,} of the unknowns (first: x[{first}]). They keep "
            "their start, and their intervals are unbounded. Remove them, or use smooth to fill "
            "them in from their neighbours."
        )


def _of_the_stated_noise(fit: Fit, judged: Host) -> Iterator[str]:
    solved, excess = fit._solved, np.ravel(fit.misfit) / np.ravel(fit.noise)
    margin = solved.gathered(lambda run: 1.3 + 2 / run.path.observations**0.5)
    if isinstance(solved.plan.stop, Discrepancy):
        low = excess > solved.plan.stop.factor * (1 + 1e-4)
    elif (low := excess > margin).any():
        low &= (
            solved.gathered(lambda run: run.path.estimate_noise() / run.path.noise[:, 0]) > margin
        )
    if (low := low & judged).any():
        yield (
            f"The stated noise level cannot be reached{where(low)} without fitting what looks like "
            f"noise: the residual is {_first(excess, low):.3g} times as large. Leave noise out to "
            "have it estimated, or check the operator."
        )
    if fit._model.term.quadratic and fit.rule != "fixed" and (high := excess * margin < 0.4).any():
        spare = solved.gathered(lambda run: 1 - run.at_stop(run.path.dof) / run.path.observations)
        if (high := high & judged & (spare > 0.5)).any():
            yield (
                f"The residual is only {_first(excess, high):.2g} of the stated noise level"
                f"{where(high)}, so the data may hold more detail than was fitted. Check that "
                "noise is one standard deviation in the data's units, or leave it out."
            )


def _passed(run: Run[GrowingPath], on: SpectralPath) -> Host:
    """Each member's filter factors where it stopped, at the eigenvalues of some path."""
    assert isinstance(run.path, SpectralPath)
    lam = on.spectrum.values
    return np.asarray(lam * run.path.filter_at(run.steps, lam, on.spectrum.energy).Q)


def _regrets(run: Run[GrowingPath]) -> Host:
    """Rows of the expected error over the least, and the clock and residual over the default's."""
    path = run.path
    if not isinstance(path, SpectralPath) or not path.spectrum.values.size:
        return np.ones((3, len(run.steps)))
    if path.form.model.own_units and in_one_unit(path.form, to_limit=False).regression:
        times = against_least_squares(path, _passed(run, path))
        return np.stack([times, np.zeros_like(times), times])
    default = search(path.spectral, auto, math.inf)
    times = regret(default.path, _passed(run, default.path))
    default.path.release()
    own = path.clock_at(run.steps), run.at_stop(path.residual)
    usual = (default.at_stop(curve) for curve in (default.path.clock, default.path.residual))
    return np.stack([times, *(a / (b + 1e-300) for a, b in zip(own, usual, strict=True))])


def _of_the_default(fit: Fit, judged: Host) -> Iterator[str]:
    def doubts(run: Run[GrowingPath]) -> Host | float:
        if not isinstance(run.path, SpectralPath) or not run.path.spectrum.values.size:
            return 1
        return doubt(run.path, np.searchsorted(run.path.steps[:-1], run.steps))

    times = fit._solved.gathered(doubts)
    if (unsure := judged & (times > _REGRET)).any():
        yield (
            f"The data leave the stop in doubt{where(unsure)}: signal and noise look alike, and "
            'another step may be far better. State noise if you know it, or stop="converged" if '
            "the data are exact; or else compare some steps with fit.at(k)."
        )


def _of_the_stop(fit: Fit, judged: Host) -> Iterator[str]:
    """Marks what it finds as no longer to be `judged`."""
    with fit._solved.opened() as runs:
        times, clock, residual = np.hstack([_regrets(run) for run in runs])
    remedy = "Leave stop out to let the data choose."
    for wrong, fault in (
        (clock > 1, "late: it amplifies noise"),
        (clock <= 1, "early: it misses signal"),
    ):
        if (wrong := wrong & judged & (times > _REGRET)).any():
            judged &= ~wrong
            yield (
                f"The stop is too {fault}{where(wrong)}, with about {count(_first(times, wrong))} "
                f"times the error of the best step. {remedy}"
            )
    if fit._model.term.level is None:  # Else a residual that holds signal belies the stated noise.
        judged &= residual < 2  # What a harmless early stop leaves is no fault of the operator.


def _of_the_residual(fit: Fit, judged: Host) -> Iterator[str]:
    model, r, misfit = fit._model, fit._residuals, np.ravel(fit.misfit)
    with fit._solved.opened() as runs:
        own = [run.path.form.model for run in runs]
    y = joined([one.term.whitened(one.data, one.data) for one in own])
    unit = each(magnitudes(y), y)
    share = np.sqrt(squared_norms(r / unit) / (squared_norms(y / unit) + 1e-30))
    if not (judged := judged & (share > 3e-3)).any():
        return
    scaled = flat(r / each(magnitudes(r), r))
    jitter = np.sqrt(roughness(scaled) * model.operator.shape[0] / (squared_norms(scaled) + 1e-30))
    noise = fit._solved.gathered(lambda run: run.path.estimate_noise() * run.path.unit)
    stated = np.ravel(fit.noise)
    times = np.maximum(
        misfit / np.maximum(np.maximum(noise, stated), 1e-6 * misfit + 1e-300),
        (share > 0.05) / (2 * np.maximum(jitter, 1e-6)),
    )
    if (far := judged & (times > 3)).any():
        causes = "that the bounds allow the truth, and " * (model.prior is not None)
        yield (
            f"The residual is far above the noise{where(far)}: {_first(share, far):.1%} of the "
            f"data are left. Plot it. Check {causes}that the operator describes the measurement, "
            "with any offset or background."
        )


def warnings(fit: Fit) -> Iterator[str]:
    """Each diagnosis that applies. A data set that was cut short is judged no further."""
    spent = np.ravel(fit.status) == Status.OUT_OF_BUDGET
    if spent.any():
        yield (
            f"The run was cut short{where(spent)}, so this is only the best iterate so far. "
            "Allow more with max_steps; landweber, the default method, goes furthest."
        )
    yield from _of_the_operator(fit)
    judged = ~spent
    if fit._model.term.level is not None:
        yield from _of_the_stated_noise(fit, judged)
    if judged.any():
        yield from (_of_the_default if fit._solved.plan.stop is auto else _of_the_stop)(fit, judged)
    if fit.rule != "fixed":
        yield from _of_the_residual(fit, judged)
