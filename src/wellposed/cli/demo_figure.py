"""The demo's picture: data, answer, truth and stopping curve."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wellposed import Fit
from wellposed.cli.demo_scene import Picture


def draw(truth: Picture, psf: Picture, data: Picture, fit: Fit) -> Figure:
    """Return the figure. It is made without pyplot, and so needs no screen."""

    def error(picture: Picture) -> str:
        return f"error {np.linalg.norm(picture - truth) / np.linalg.norm(truth):.1%}"

    figure = Figure(figsize=(14, 3.7), dpi=110, layout="constrained")
    *frames, curve = figure.subplots(1, 4)
    pictures = {
        f"Data: {error(data)}": data,
        f"Answer, under {fit.prior}: {error(fit.x)}": fit.x,
        "Truth": truth,
    }
    for axes, (title, picture) in zip(frames, pictures.items(), strict=True):
        axes.imshow(picture.clip(0, 1))
        axes.set_title(title)
        axes.set_axis_off()
    inset = frames[0].inset_axes((0.03, 0.79, 0.18, 0.18), xticks=[], yticks=[])
    inset.imshow(psf, cmap="gray")
    inset.set_xlabel("blur", color="white", labelpad=2)
    _stopping_curve(curve, fit)
    return figure


def _stopping_curve(axes: Axes, fit: Fit) -> None:
    axes.plot(fit.path.iterations, fit.path.criteria[fit.rule], color="#4d3380", linewidth=2)
    axes.axvline(fit.iterations, color="#d9596b", label=f"stopped at {fit.iterations:,} steps")
    axes.set(title="Stopping curve", xlabel="steps", ylabel=f'criterion of the rule "{fit.rule}"')
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", framealpha=1)
