"""Distributions of time constants: the inverse Laplace transform."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from ...backend import Array, Host, Shape, checks, is_complex, namespace, to_host
from ...backend.batches import each
from ...engine import Options, Solved, given, solved
from ...model import Layout
from ...operators import Operator
from ...operators.baseline import WithBaseline
from ...operators.exponentials import Exponentials, Kernel
from ...operators.kronecker import Kronecker
from ...result import Axis, Fit, Labels, View
from ..inputs import bridged, ignored, is_counts, leave_out, unmasked
from ..task import Keywords, Pooling, Split, Sums, Task
from . import calibration, pulses
from .axes import TimeAxis, axes_of, is_map
from .offset import Planes, has_baseline


def _joint(factors: list[Exponentials]) -> Operator:
    return factors[0] if len(factors) == 1 else Kronecker(*factors)


def _inverted(axes: list[TimeAxis], index: int, total: Host, seen: Host) -> float:
    """The inversion factor along one axis. In a map, the other is summed where it is strong."""
    if len(axes) == 2:
        weights = axes[1 - index].operator().entries.mean(axis=1)
        total, seen = np.moveaxis(total, index, 0) @ weights, np.asarray(seen.any(axis=1 - index))
    return calibration.inversion_factor(axes[index].times[seen], total[seen], axes[index].grid)


def _layout(shape: Shape, A: Operator, batch_axis: int | None) -> Layout:
    columns = len(A.codomain) == 1 and A.shape[0] in shape
    if shape[-len(A.codomain) :] != A.codomain and not columns:
        raise ValueError(f"The times call for a y whose shape ends in {A.codomain}, not {shape}.")
    return Layout.of(shape, A, batch_axis)


def _turned(batch: Array, angles: Host) -> Array:
    """The real part of each member, once it is turned back by its angle."""
    if not is_complex(batch):
        return batch * each(np.cos(angles), batch)
    return namespace(batch).real(batch * each(np.exp(-1j * angles), batch))


def _lag(axis: TimeAxis, total: Host, seen: Host, *, counts: bool) -> float:
    """The time by which the signal lags the response."""
    assert axis.pulse is not None
    weights, grid = seen / np.sqrt(total.clip(1) if counts else 1), axis.grid / axis.step
    return axis.step * calibration.response_shift(axis.pulse, total, weights, grid, axis.kernel)


def _solved(
    A: Operator, data: Array, layout: Layout, stated: dict[str, Any], *, baseline: bool
) -> tuple[Solved, View, dict[str, Any]]:
    if not is_counts(stated):
        stated = {"bounds": (0, None)} | stated
    if not baseline:
        return solved(A, data, stated), View(), {}
    # At this weight the baseline's columns are about as large as the kernel's own.
    weight = float(np.abs(A @ np.ones(A.domain)).max()) / A.shape[1]
    planes = Planes(layout, WithBaseline(A, weight))
    found = solved(planes.operator, data, planes.options(stated))
    return found, View(planes), {"baseline": planes.baseline(Fit(found).x)}


def laplace(
    t: Any,
    y: Any,
    kernel: Kernel | tuple[Kernel, Kernel] | None = None,
    *,
    grid: Any = None,
    baseline: bool | None = None,
    inversion: float | None = None,
    response: Any = None,
    shift: float | None = None,
    **options: Unpack[Options],
) -> Pooling[Fit]:
    """Find the amplitudes `fit.x` of the exponentials with time constants `fit.grid`.

    A complex or negated signal is first turned real and positive, and `fit.fitted` is of that
    signal. `fit.details` has the phase, in radians, and whatever else was estimated.

    Args:
        t: The times, in any order and unit; or a pair, one for each axis of a map.
        y: The signal. Leading axes are separate signals, which share an inversion and a shift.
        kernel: "decay" (the default), "inversion" or "saturation"; for a map, a pair, by default
            ("inversion", "decay").
        grid: The time constants, or how many; for a map, one choice or a pair. By default they
            are evenly spaced in the logarithm, over the range that the times can show.
        baseline: Whether the signal has an unknown constant. By default only counts with no
            stated background do, and signals with a response.
        inversion: The a in 1 - a exp(-t/T). By default it is estimated.
        response: The instrument's response to an instant pulse, sampled like the signal from its
            first time on. Its own background is removed.
        shift: The time by which the signal lags the response. By default it is estimated.
        **options: See `Options`. `bounds` defaults to (0, None).

    Returns:
        A `Fit`, whose `x` has an amplitude for each time constant in `grid`.

    Example:
        One decay, with an amplitude of 3 and a time constant of 0.1.

        >>> t = np.linspace(0.002, 1, 300)
        >>> y = 3 * np.exp(-t / 0.1) + 0.01 * np.random.default_rng(0).standard_normal(300)
        >>> fit = wp.laplace(t, y)
        >>> round(float(fit.x.sum())), round(float(fit.grid[fit.x.argmax()]), 1)
        (3, 0.1)
    """
    stated, details = given(options), dict[str, Any]()
    data, counts, pulse = unmasked(y, "y", stated), is_counts(stated), None
    baseline = has_baseline(baseline, stated, pulsed=response is not None)
    if response is not None:
        pulse, details["response background"] = pulses.cleaned(response)
    elif shift is not None:
        raise ValueError("shift moves the response, but there is none. Give one, or shift t.")
    axes = axes_of(t, kernel, grid, pulse, baseline=baseline)
    inverted = [axis.kernel == "inversion" for axis in axes]
    if inversion is not None and not any(inverted):
        raise ValueError('inversion needs kernel="inversion".')
    factors, times = [axis.operator() for axis in axes], axes[-1].times
    A = _joint(factors)
    layout = _layout(tuple(data.shape), A, stated.get("batch_axis"))
    batch = layout.gather(data, layout.data, A.codomain, "y")
    if pulse is not None:
        dead = pulses.dead_ends(to_host(batch), int(np.argmax(pulse > 1e-3 * pulse.max())))
        leave_out(stated, layout.scatter(dead, layout.data))
        details["dead channels"] = layout.per_member(dead.sum(axis=1))
    holes = layout.gather(ignored(stated, tuple(data.shape)), layout.data, A.codomain, "ignore")
    signals = bridged(to_host(batch), holes, times)

    levelled = [*inverted[:-1], inverted[-1] or baseline]
    angles = calibration.phases(signals, [f.entries for f in factors], levelled, times)
    if not counts and (is_complex(data) or (angles.any() and "bounds" not in stated)):
        data, signals = (
            layout.scatter(_turned(batch, angles), layout.data),
            _turned(signals, angles),
        )
        details["phase"] = layout.per_member(angles)

    def finish(sums: Sums) -> Fit:
        """Estimate what the signals share, and solve."""
        own, factor, lag, found = list(axes), inversion, shift, dict(details)
        if pulse is not None:
            if lag is None:
                lag = found["shift"] = _lag(axes[0], *sums, counts=counts)
            samples = checks.real_vector(lag, "shift").item() / axes[0].step
            own[0] = replace(axes[0], pulse=pulses.shifted(pulse, samples, len(times)))
        if any(inverted) and factor is None:
            factor = found["inversion"] = _inverted(own, inverted.index(True), *sums)
        own = own if factor is None else [replace(axis, inversion=factor) for axis in own]
        final = A if pulse is None and factor is None else _joint([a.operator() for a in own])
        answers, view, level = _solved(final, data, layout, stated, baseline=baseline)
        constants = axes[0].grid if len(axes) == 1 else tuple(axis.grid for axis in axes)
        return Fit(answers, view, constants, found | level, _labels(axes))

    return Pooling((signals.real.sum(axis=0, dtype=float), np.asarray(~holes.all(axis=0))), finish)


def _labels(axes: list[TimeAxis]) -> Labels:
    """A map has each axis twice, told apart by the kernel."""
    labels, ends = TASK.labels, [f" ({axis.kernel})" * (len(axes) > 1) for axis in axes]
    answer, data = (
        tuple(one._replace(label=one.label + end) for end in ends)
        for (one,) in (labels.answer, labels.data)
    )
    return labels._replace(answer=answer, data=data).at(
        [a.grid for a in axes], [a.times for a in axes]
    )


def _split(shape: Shape, stated: Keywords) -> Split:
    times = stated["t"] if is_map(stated["t"]) else [stated["t"]]
    pools = (
        len(times) > 1 or stated.get("kernel") == "inversion" or stated.get("response") is not None
    )
    return replace(Split.of(shape, tuple(map(np.size, times)), stated), pools=pools)


_CONSTANTS = (Axis("time constant", log=True, heading="time_constant"),)
_LABELS = Labels(
    "Distribution of time constants", "amplitude", _CONSTANTS, "signal", (Axis("time"),)
)
TASK = Task(laplace, "y", _LABELS, _split)
