"""Where Theorem 4.1 fails: a truth that the first iterates barely move towards.

A = diag(1, 0.01), the truth is (0, 1), and the noise is 1e-6.
"""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .. import theory
from ..backend import Host
from ..methods.base import geometric
from ..rules import Lepski, Penalty
from ..tasks.solve import solve

VALUES, TRUTH, NOISE = np.array([1, 0.01]), np.array([0.0, 1.0]), 1e-6
STEPS = geometric(300_000, 4)


class Outcome(NamedTuple):
    """What each rule did, and what each inequality says."""

    risk: Host
    criterion: Host
    """The paper's criterion (4.2), on clean data."""
    stops: dict[str, tuple[float, float]]
    """Each rule's median step and mean squared error."""
    claims: dict[str, tuple[float, float]]
    """Each inequality's left and right sides."""


def measure(draws: int = 200) -> Outcome:
    """Stop Landweber by both rules, on the same data and candidates."""
    y = VALUES * TRUTH + NOISE * np.random.default_rng(0).standard_normal((draws, 2))
    penalty, lepski = Penalty(candidates=STEPS), Lepski(candidates=STEPS)
    fits = [solve(np.diag(VALUES), y, stop=rule, noise=NOISE) for rule in (penalty, lepski)]
    errors = [float(np.sum((fit.x - TRUTH) ** 2) / draws) for fit in fits]
    path = theory.exact_path(VALUES, STEPS)
    g, risk = path.factors, theory.exact_risk(path, TRUTH, NOISE).total
    pen = NOISE**2 * penalty.penalty(path.variance, path.peak_variance)
    weak = np.sum((g[np.searchsorted(STEPS, fits[0].iterations)] * (fits[0].x - TRUTH)) ** 2)
    # (4.3) with C = 1, which bounds Landweber's filter, and nu = 1/2.
    printed = np.min(3 * risk + 4 * pen) + theory.penalty_remainder(path, penalty, NOISE)
    return Outcome(
        risk,
        (g * (1 - g)) ** 2 @ TRUTH**2 + pen,
        {
            fit.rule: (float(np.median(fit.iterations)), error)
            for fit, error in zip(fits, errors, strict=True)
        },
        {
            "Theorem 4.1, as printed": (errors[0], printed),
            "penalty, in the weak loss": (
                weak / draws,
                theory.penalty_bound(path, penalty, TRUTH, NOISE),
            ),
            "lepski": (errors[1], theory.lepski_bound(path, lepski, TRUTH, NOISE)),
        },
    )


def table(outcome: Outcome) -> str:
    """Each inequality, and whether it held."""
    lines = [f"{'The counterexample':<28}{'loss':>10}{'bound':>10}"]
    for name, (loss, bound) in outcome.claims.items():
        lines.append(f"  {name:<26}{loss:10.1e}{bound:10.1e}  {_verdict(loss, bound)}")
    return "\n".join(lines)


def _verdict(loss: float, bound: float) -> str:
    return "holds" if loss <= bound else "fails"


def draw(outcome: Outcome) -> Figure:
    """The path with each rule's stop, and each loss beside its bound."""
    figure = Figure(figsize=(11.5, 4.4), dpi=110, layout="constrained")
    curves, bars = figure.subplots(1, 2)
    curves.loglog(STEPS, outcome.risk, "k", label="mean squared error")
    curves.loglog(STEPS, outcome.criterion, "C3", label="the paper's criterion (4.2)")
    for (name, stop), style in zip(outcome.stops.items(), ("C3o", "C2s"), strict=True):
        curves.loglog(*stop, style, label=f'"{name}" stops at k = {stop[0]:,.0f}')
    curves.set(title="The criterion is least before the iterate has moved", xlabel="steps k")
    curves.legend(loc="lower center", bbox_to_anchor=(0.58, 0))
    losses, bounds = np.transpose(list(outcome.claims.values()))
    place = np.arange(len(losses))
    bars.bar(place - 0.2, losses, 0.4, label="mean loss", log=True)
    bars.bar(place + 0.2, bounds, 0.4, label="bound", color="0.7")
    labels = [f"{name}:\n{_verdict(*pair)}" for name, pair in outcome.claims.items()]
    bars.set_xticks(place, [label.replace(", ", ",\n") for label in labels])
    bars.set(title="Three oracle inequalities", ylim=(losses.min() / 10, 10))
    bars.legend()
    return figure
