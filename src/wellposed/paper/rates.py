"""Error against n, beside the rate of Remark 5.2."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .. import problems, theory
from ..backend import Host
from ..methods import Landweber, Method, Nu
from ..methods.base import geometric
from ..tasks.solve import solve


class Case(NamedTuple):
    """A diagonal model, and the decades of n over which it is observed."""

    p: float
    mu: float
    decades: tuple[float, float]


CASES = (
    Case(0.75, 1.0, (11, 16)),
    Case(1.0, 0.25, (7, 11)),
    Case(1.0, 0.5, (10, 15)),
    Case(1.5, 0.5, (12, 17)),
)
METHODS: dict[str, Method] = {"Landweber": Landweber(), "nu-method": Nu(2)}
OPTIMAL = "optimal k"
STOPS = (OPTIMAL, "lepski", "auto")


class Series(NamedTuple):
    """One method's mean squared errors on one case, for each way to stop."""

    case: Case
    method: str
    n: Host
    errors: dict[str, Host]

    def slope(self, stop: str) -> float:
        """The least-squares slope of log error against log n."""
        return float(np.polyfit(np.log(self.n), np.log(self.errors[stop]), 1)[0])


def measure(
    case: Case, name: str, unknowns: int = 16000, sizes: int = 6, draws: int = 16
) -> Series:
    """Solve `draws` data sets at each of `sizes` values of n."""
    (p, mu, decades), method = case, METHODS[name]
    n = np.logspace(*decades, sizes)
    # The time Q_k(0) and the decay's scale depend on the largest singular value alone.
    clock = theory.exact_path([1.0], geometric(2**40 if name == "Landweber" else 2**14, 16), method)
    errors = np.empty((len(STOPS), sizes))
    for index, count in enumerate(n):
        model = problems.diagonal(int(count), unknowns=unknowns, p=p, mu=mu, sigma=1, seed=index)
        y, optimal = model.draws(draws), theory.optimal_steps(clock, p, mu, model.noise)
        for row, stop in enumerate(STOPS):
            fit = solve(
                model.A,
                y,
                method=method,
                stop=optimal if stop == OPTIMAL else stop,
                noise=None if stop == "auto" else model.noise,
            )
            errors[row, index] = np.sum((fit.x - model.truth) ** 2) / draws
    return Series(case, name, n, dict(zip(STOPS, errors, strict=True)))


def table(series: Sequence[Series]) -> str:
    """The fitted slopes beside the paper's rate."""
    lines = [
        "Slope of log mean squared error against log n",
        f"{'p':>5}{'mu':>6}  {'method':<10}" + "".join(f"{s:>11}" for s in ("paper", *STOPS)),
    ]
    for one in series:
        p, mu, _ = one.case
        slopes = "".join(f"{s:11.3f}" for s in (theory.rate(p, mu), *map(one.slope, STOPS)))
        lines.append(f"{p:5g}{mu:6g}  {one.method:<10}{slopes}")
    return "\n".join(lines)


def draw(series: Sequence[Series]) -> Figure:
    """A row of panels for each method, and a column for each case."""
    rows = len({one.method for one in series})
    figure = Figure(figsize=(3.7 * len(series) / rows, 3.4 * rows), dpi=110, layout="constrained")
    panels = figure.subplots(rows, len(series) // rows, squeeze=False)
    for axes, one in zip(panels.flat, series, strict=True):
        p, mu, _ = one.case
        for stop, marker in zip(STOPS, "os^", strict=True):
            label = f"{stop}: {one.slope(stop):.3f}"
            axes.loglog(one.n, one.errors[stop], marker=marker, markersize=4, label=label)
        rate = theory.rate(p, mu)
        guide = 0.6 * min(e[0] for e in one.errors.values()) * (one.n / one.n[0]) ** rate
        axes.loglog(one.n, guide, "k--", label=f"paper's slope: {rate:.3f}")
        title = rf"{one.method}, $p$ = {p:g}, $\mu$ = {mu:g}"
        axes.set(title=title, xlabel="n", ylabel="mean squared error")
        axes.set_ylim(bottom=guide[-1] * (guide[-1] / guide[0]) ** 0.25)  # Room for the legend.
        axes.legend(fontsize="small", loc="lower left")
    return figure
