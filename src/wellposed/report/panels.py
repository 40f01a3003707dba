"""The report's figures, each drawn on the axes that it is given."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ..backend import Host
from ..result.history import History
from ..result.member import Member
from .drawing import BLUE, GREY, ORANGE, along, limits, parts, picture


class Panel(NamedTuple):
    """A figure, and how to read it."""

    title: str
    draw: Callable[[Axes], object]
    caption: str


def answer(axes: Axes, member: Member) -> Callable[[Host], None]:
    """Draw the answer; return a function that shows an iterate in its place."""
    x, labels = member.answer, member.labels
    if x.ndim > 1:
        return picture(axes, x, labels.answer, labels.quantity, limits(x))
    points, values, order = along(axes, labels.answer, x, np.arange(len(x)))
    lines = []
    for part, ending, colour in parts(x):
        marker = "o" if len(x) < 25 else ""
        (line,) = axes.plot(points, part(values), c=colour, marker=marker, label=f"answer{ending}")
        lines.append((line, part))
        if member.band:
            low, high = (part(end[order]) for end in member.band)
            axes.fill_between(points, low, high, color=colour, alpha=0.18, lw=0, label="95% band")
    axes.set(ylabel=labels.quantity, ylim=axes.get_ylim())
    legend = axes.legend(frameon=False)

    def show(iterate: Host) -> None:
        for text in legend.get_texts():
            old, new = ("iterate", "answer") if iterate is x else ("answer", "iterate")
            text.set_text(text.get_text().replace(old, new))
        for line, part in lines:
            line.set_ydata(part(iterate[order]))

    return show


def _width(axes: Axes, member: Member) -> None:
    assert member.band
    half = np.abs(member.band[1] - member.band[0]) / 2
    half = half.mean(axis=-1) if member.coloured else half
    picture(axes, half, member.labels.answer, "half-width", (0, limits(half)[1]), "viridis")


def _observed(axes: Axes, member: Member, values: Host) -> None:
    labels = member.labels
    # Colour pictures have no bar to read a scale from, so they all take the answer's.
    shared = member.answer if member.coloured else member.data
    picture(axes, values, labels.data, labels.measured, limits(shared))


def _size(points: Host) -> float:
    return float(np.clip(60 / np.sqrt(len(points)), 1.5, 7))


def _against(axes: Axes, member: Member) -> None:
    points, data, fitted = along(axes, member.labels.data, member.data, member.fitted)
    for part, ending, colour in parts(data):
        dots = colour if ending else GREY
        axes.plot(points, part(data), ".", ms=_size(points), c=dots, label=f"data{ending}")
        axes.plot(points, part(fitted), c=colour, lw=1.3, label=f"fit{ending}")
    if member.counts and np.nanmax(data) > 300:
        axes.set_yscale("symlog", linthresh=1)
        axes.set_ylim(bottom=0)
    axes.set_ylabel(member.labels.measured)
    axes.legend(frameon=False, markerscale=2)


def _residual(axes: Axes, member: Member) -> None:
    values, standard = member.residual
    label = "residual / noise" if standard else "residual"
    if values.ndim > 1:
        values = values.real.sum(axis=-1) / np.sqrt(3) if member.coloured else values.real
        reach = 4 if standard else max(map(abs, limits(values)))
        picture(axes, values, member.labels.data, label, (-reach, reach), "RdBu_r")
        return
    points, values = along(axes, member.labels.data, values)
    if standard:
        axes.axhspan(-2, 2, color=GREY, alpha=0.15, lw=0)
    for part, _, colour in parts(values):
        axes.plot(points, part(values), ".", ms=_size(points), c=colour)
        far = standard & (np.abs(part(values)) > 4.5)
        axes.plot(points[far], part(values)[far], ".", ms=7, c=colour)
    axes.axhline(0, c="black", lw=0.7)
    axes.set_ylabel(label)


def _stopping(axes: Axes, history: History) -> None:
    """The residual over k and, under it on the same scale, a row for each rule."""
    member, votes = history.member, history.votes
    axes.set_axis_off()
    share = min(0.055 * len(votes) + 0.03, 0.55)
    below = axes.inset_axes((0, 0, 1, share))
    above = axes.inset_axes((0, share + 0.03, 1, 0.97 - share), sharex=below)
    below.set_xscale("log")
    # A logarithmic axis has no place for step zero, which stands just before the first.
    above.plot(
        history.steps.clip(0.5), history.misfit, c=BLUE, marker="." * (history.steps.size < 9)
    )
    if history.misfit.min() > 0 and history.misfit.max() > 20 * history.misfit.min():
        above.set_yscale("log")
        above.tick_params(which="minor", labelleft=False)
    if member.noise > 0:
        above.axhline(member.noise, c=GREY, ls="--", lw=1, label="noise")
    above.axvline(max(member.stop, 0.5), c=ORANGE, lw=1, label="stop")
    below.axvline(max(member.stop, 0.5), c=ORANGE, lw=1)
    above.set_ylabel("residual")
    above.tick_params(which="both", labelbottom=False)
    above.legend(frameon=False, ncols=2)
    for row, vote in enumerate(votes):
        colour = BLUE if row else ORANGE
        face = colour if vote.settled else "white"
        below.plot(max(vote.step, 0.5), row, "o", ms=5.5, c=colour, mfc=face)
    below.set_yticks(range(len(votes)), [v.rule for v in votes], parse_math=False, fontsize=8.5)
    below.set(xlabel="step k", ylim=(len(votes) - 0.3, -0.7))
    below.grid(axis="y", alpha=0.3)
    for part in (above, below):
        part.spines[["top", "right"]].set_visible(False)


def _picard(axes: Axes, history: History) -> None:
    assert history.picard
    ranks, singular, coefficients, _ = history.picard
    axes.loglog(ranks, coefficients, "o", ms=4, c=BLUE, label="data")
    if (noise := history.member.noise) > 0:
        axes.axhline(noise, c=GREY, ls="--", lw=1, label="noise")
    axes.set_ylim(axes.get_ylim()[0] / 10, axes.get_ylim()[1])
    scaled = singular / singular[0] * coefficients.max()
    axes.plot(ranks, scaled, c="black", lw=1, label="singular values, scaled")
    if history.freedom >= 1:
        axes.axvline(history.freedom, c=ORANGE, lw=1, label="directions fitted")
    axes.set(xlabel="singular direction", ylabel="size of coefficient")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=9)


def results(member: Member) -> list[Panel]:
    """The answer, the data and the residual."""
    flat = member.answer.ndim == 1
    caption = (
        "The 95% band allows for noise, and for detail that the data could not give. "
        "It holds on average, and least often on an edge or a narrow peak."
    )
    if not member.banded:
        caption = (
            "The error band is left out, since it costs some sixty solves. "
            "In Python, band=True adds it."
        )
    own = caption if flat or not member.banded else ""
    panels = [Panel("Answer", lambda axes: answer(axes, member), own)]
    if member.banded and not flat:
        panels.append(Panel("Half-width of the band", lambda axes: _width(axes, member), caption))
    if member.data.ndim == 1:
        caption = "The line is what the answer predicts. It should run through the scatter."
        panels.append(Panel("Data and fit", lambda axes: _against(axes, member), caption))
    else:
        gaps = np.isnan(member.data).any()
        caption = f"Ignored values are {'black' if member.coloured else 'yellow'}." if gaps else ""
        panels.append(Panel("Data", lambda axes: _observed(axes, member, member.data), caption))
        caption = "What the answer predicts. It should look like the data, less their noise."
        panels.append(Panel("Fit", lambda axes: _observed(axes, member, member.fitted), caption))
    caption = "Data less fit. It should look like noise: a pattern is something left unexplained."
    return [*panels, Panel("Residual", lambda axes: _residual(axes, member), caption)]


def diagnostics(history: History) -> list[Panel]:
    """The stopping curve and, where there is a spectrum, the Picard plot."""
    caption = (
        "The residual falls until only noise is left. Dots mark each rule's choice among the "
        "steps that this run saw; a hollow one would look further before it decides."
    )
    panels = [Panel("Where it stopped", lambda axes: _stopping(axes, history), caption)]
    if history.picard:
        caption = (
            "The data in bands of singular directions, from coarse detail to fine. "
            "Where they sink to the noise, nothing more can be recovered."
        ) + " The bands' sizes are estimates." * history.picard.estimated
        panels.append(Panel("Picard plot", lambda axes: _picard(axes, history), caption))
    return panels
