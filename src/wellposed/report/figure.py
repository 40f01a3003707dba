"""All the panels in one figure of pyplot's."""

import math

from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from ..result.history import History
from ..result.member import Member
from .panels import diagnostics, results


def overview(member: Member) -> Figure:
    """The answer, the data, the residual and the diagnostics, in two rows."""
    panels = results(member) + diagnostics(History(member))
    columns = math.ceil(len(panels) / 2)
    figure = plt.figure(figsize=(4.6 * columns, 7.6), layout="constrained")
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(2, columns, place)
        panel.draw(axes)
        axes.set_title(panel.title, loc="left", fontweight="bold")
    omitted = "" if member.banded else "The error band is left out; band=True adds it."
    remarks = f"{member.selection} {omitted}".strip()
    figure.suptitle(f"{member.labels.title}\n{remarks}".strip())
    member.run.path.release()
    return figure
