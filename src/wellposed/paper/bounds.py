"""The solver's bias and variance, under the bounds of Theorem 3.4 and Corollaries 5.1 and 5.4."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .. import problems, theory
from ..backend import Host
from ..methods import Landweber, Method, Multistep
from ..methods.base import geometric
from ..tasks.solve import solve
from ..theory import Risk

P, MU, LAST = 1.0, 0.5, 4096
METHODS: dict[str, Method] = {
    "Landweber": Landweber(),
    "Multistep, steps 1, 1/2, 1/4, 1, ...": Multistep(np.resize([1, 0.5, 0.25], LAST)),
}


class Comparison(NamedTuple):
    """The risk along one method's path, four ways."""

    method: str
    steps: Host
    simulated: Risk
    exact: Risk
    source: Risk
    decay: Risk


def measure(name: str, draws: int = 200) -> Comparison:
    """Solve clean data for the bias, and noisy data for the variance."""
    model = problems.diagonal(10**6, unknowns=500, p=P, mu=MU, sigma=1)
    path = theory.exact_path(model.A, geometric(LAST, 1), METHODS[name])
    fit = solve(model.A, np.vstack([model.clean, model.draws(draws)]), method=METHODS[name], stop=1)
    x = np.array([fit.at(k) for k in path.steps])
    simulated = Risk(
        np.sum((x[:, 0] - model.truth) ** 2, axis=1),
        np.sum((x[:, 1:] - x[:, :1]) ** 2, axis=(1, 2)) / draws,
    )
    return Comparison(
        name,
        path.steps,
        simulated,
        theory.exact_risk(path, model.truth, model.noise),
        theory.source_bound(path, MU, model.noise),
        theory.decay_bound(path, P, MU, model.noise),
    )


def table(comparisons: list[Comparison]) -> str:
    """How near the risk comes to its bound."""
    lines = ["Largest ratio to the bound of Corollaries 5.1 and 5.4"]
    for one in comparisons:
        bias, variance = np.max(np.divide(one.exact, one.decay), axis=1)
        lines.append(f"  squared bias {bias:.2f}, variance {variance:.2f}: {one.method}")
    return "\n".join(lines)


def draw(comparisons: list[Comparison]) -> Figure:
    """A panel for each method."""
    figure = Figure(figsize=(11, 4.8), dpi=110, layout="constrained")
    for axes, one in zip(figure.subplots(1, len(comparisons)), comparisons, strict=True):
        k = one.steps
        for part, (name, color) in enumerate([("squared bias", "C0"), ("variance", "C1")]):
            axes.loglog(k, one.exact[part], color, label=f"{name}: exact")
            axes.loglog(k, one.simulated[part], f"{color}o", markersize=4, label="from the solver")
            axes.loglog(k, one.decay[part], f"{color}--", label="Corollaries 5.1 and 5.4")
        axes.loglog(k, one.source.squared_bias, "kx", markersize=4, label="bias by Theorem 3.4")
        axes.set(title=one.method, xlabel="steps k", ylabel="mean squared error")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(rf"Bias and variance under their bounds: $p$ = {P:g}, $\mu$ = {MU:g}")
    return figure
