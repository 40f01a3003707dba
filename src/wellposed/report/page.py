"""The panels and the summary as HTML that needs no other file."""

import base64
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..files import replacing
from ..result.history import History
from ..result.member import Member
from ..result.summary import facts
from ..result.wording import count
from . import panels

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("wellposed.report", "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)


def _canvas() -> FigureCanvasAgg:
    return FigureCanvasAgg(Figure(figsize=(5.2, 4), dpi=170, layout="constrained"))


def _encoded(canvas: FigureCanvasAgg) -> str:
    """The figure as a data address. Its layout then stays as it is."""
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    canvas.figure.set_layout_engine("none")
    buffer = io.BytesIO()
    Image.frombytes("RGBA", size, pixels).convert("RGB").save(buffer, "webp", quality=88, method=1)
    return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _drawn(some: list[panels.Panel]) -> list[tuple[panels.Panel, str]]:
    drawn = []
    for panel in some:
        canvas = _canvas()
        panel.draw(canvas.figure.add_subplot())
        drawn.append((panel, _encoded(canvas)))
    return drawn


def _frames(history: History) -> list[dict[str, Any]]:
    """The answer's figure at several steps, all on the answer's scale."""
    canvas, stop, frames = _canvas(), history.member.stop, []
    show = panels.answer(canvas.figure.add_subplot(), history.member)
    for k, iterate in history.iterates():
        show(iterate)
        place = "the answer" if k == stop else "before the stop" if k < stop else "past the stop"
        label = f"Step {count(k)}: {place}"
        frames.append({"label": label, "source": _encoded(canvas), "chosen": k == stop})
    return frames


def write(
    member: Member,
    path: str | os.PathLike[str],
    title: str | None,
    call: str | None,
    notes: Iterable[str],
) -> None:
    """Write the whole report, or nothing."""
    fit, history = member.fit, History(member)
    with replacing(Path(path)) as draft, matplotlib.style.context("default"):
        first, *rest = panels.results(member)
        figures, checks = _drawn(rest), _drawn(panels.diagnostics(history))
        page = _TEMPLATES.get_template("page.html").render(
            title=title or member.labels.title,
            subtitle=member.labels.title if title else "",
            selection=member.selection,
            warnings=fit.warnings,
            facts=_facts(member),
            answer=first,
            frames=_frames(history),
            figures=figures,
            checks=checks,
            picard=history.picard is not None,
            call=call or f"import wellposed as wp\n\nfit = {fit.call}",
            notes=[notes] if isinstance(notes, str) else list(notes),
        )
        # A file's name may hold bytes that are no text.
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")


def _facts(member: Member) -> list[tuple[str, str]]:
    fit = member.fit
    shape = " \N{MULTIPLICATION SIGN} ".join(map(str, fit.x.shape))
    return [("method", fit.method), *facts(fit), ("shape", shape)]


def cell(member: Member) -> str:
    """A notebook's view: the summary, the answer, the data and the residual."""
    with matplotlib.style.context("default"):
        figures = _drawn(panels.results(member))
    return _TEMPLATES.get_template("cell.html").render(
        summary=repr(member.fit), selection=member.selection, figures=figures
    )
