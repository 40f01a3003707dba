"""The noise in an iterate, against the tail bound of Lemma 4.4."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .. import theory
from ..backend import Host
from ..rules import Penalty

STEPS = (1, 32, 1024)
EXCESS = np.linspace(0, 20, 41)
"""u / S_k."""


class Tail(NamedTuple):
    """The chance of each excess, at one step."""

    steps: int
    simulated: Host
    sharp: Host
    lemma: Host


def measure(k: int, draws: int = 200_000) -> Tail:
    """Count how often Gaussian noise passes the threshold, with r = 3 and L = 0."""
    path, rule = theory.exact_path(1 / np.arange(1, 65), k), Penalty(weights=0)
    noise = np.random.default_rng(k).standard_normal((draws, 64))
    energy = noise**2 @ (path.eigenvalues * path.Q[0] ** 2)
    u = EXCESS * path.peak_variance
    thresholds = rule.penalty(path.variance, path.peak_variance) / 2 + u
    sharp, lemma = (theory.tail_bound(path, rule, u, sharp=flag)[0] for flag in (True, False))
    return Tail(k, np.mean(energy[:, None] >= thresholds, axis=0), sharp, lemma)


def table(tails: list[Tail]) -> str:
    """How near the tail comes to its bounds."""
    lemma = max(np.max(one.simulated / one.lemma) for one in tails)
    sharp = max(np.max(one.simulated / one.sharp) for one in tails)
    return f"Largest ratio of the tail to Lemma 4.4: {lemma:.2f}; to its sharp form: {sharp:.2f}"


def draw(tails: list[Tail]) -> Figure:
    """One panel: against u / S_k, the bounds are the same at every step."""
    figure = Figure(figsize=(7, 4.5), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.semilogy(EXCESS, tails[0].lemma, "k--", label="Lemma 4.4, with d = 3/8")
    axes.semilogy(EXCESS, tails[0].sharp, "k:", label="its sharp form")
    for one in tails:
        seen = one.simulated > 0
        axes.semilogy(EXCESS[seen], one.simulated[seen], ".-", label=f"simulated, k = {one.steps}")
    axes.set(
        title="The tail of Gaussian noise in Landweber's iterate: r = 3, L = 0",
        xlabel="$u / S_k$",
        ylabel=r"chance that $\|R_k e\|^2 \geq \mathrm{pen}(k) / 2 + u$",
    )
    axes.legend(loc="lower left")
    return figure
