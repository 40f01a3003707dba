"""Take each input through three steps: read it, call the task, and write the results."""

import json
import shlex
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import typer

from wellposed import files
from wellposed.cli.errors import EXPECTED, Code, explained
from wellposed.cli.job import Job
from wellposed.cli.keywords import keywords
from wellposed.cli.options import Solving, Writing
from wellposed.cli.outputs import Outputs, prepare
from wellposed.cli.sources import Sources, numbers
from wellposed.cli.streaming import stream
from wellposed.engine.driver import Status
from wellposed.result import Fit
from wellposed.tasks.section import axes


@dataclass(frozen=True)
class Request:
    """One input, not yet read."""

    reader: Callable[..., Job]
    sources: Sources
    solving: Solving
    words: list[str]
    """Its command line, less the outputs."""

    def read(self) -> tuple[Job, dict[str, Any]]:
        """The job, and the shared keywords to solve it with."""
        job = self.reader(data=self.sources)
        return job, keywords(self.solving, self.sources, job)


@dataclass(frozen=True)
class Outcome:
    """What became of one input, for a person and for a script."""

    code: Code
    text: str
    record: dict[str, Any]


def _plain(value: Any) -> Any:
    """`value` in the types of JSON, which has no NaN."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, complex):
        return _plain([value.real, value.imag])
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _facts(fit: Fit) -> dict[str, Any]:
    names = ("status", "prior", "method", "rule", "iterations", "noise", "misfit", "warnings")
    facts = {name: getattr(fit, name) for name in names}
    facts["outliers"] = int(fit.outliers.sum())
    return facts | {"shape": fit.x.shape, "grid": axes(fit.grid), "details": dict(fit.details)}


def _process(request: Request, writing: Writing, inputs: list[str]) -> Outcome:
    source, notes = request.sources.source, request.sources.notes
    job, shared = request.read()
    if writing.streamed:
        text, stored = stream(job, shared, writing, request.words, [source, *inputs])
        code = Code.CUT_SHORT if Status.OUT_OF_BUDGET in stored["status"] else Code.DONE
        return Outcome(code, "\n".join([*notes, text]), stored | {"notes": notes})
    outputs = Outputs.checked(source, job, writing, inputs)
    fit = job.solve(**shared, progress=sys.stderr.isatty())
    written = outputs.write(job, fit)
    report = outputs.report and str(outputs.report)
    if report:
        call = shlex.join([*request.words, "-o", str(outputs.answer), "--report", report])
        fit.report(report, title=f"{request.words[1]}: {source}", call=call, notes=notes + written)
        written.append(f"wrote {report}")
    record = {"outputs": list(map(str, outputs.arrays)), "report": report, "notes": notes + written}
    short = np.any(np.ravel(fit.status) == Status.OUT_OF_BUDGET)
    text = "\n".join([*notes, str(fit), *written])
    return Outcome(Code.CUT_SHORT if short else Code.DONE, text, record | _facts(fit))


def attempt(request: Request, writing: Writing, inputs: list[str]) -> Outcome:
    """Do one input's work. It neither prints nor raises, so that the other inputs go on."""
    try:
        return _process(request, writing, inputs)
    except EXPECTED as error:
        text, code = explained(error)
    except Exception:  # noqa: BLE001
        text, code = traceback.format_exc(), Code.BAD_INPUT
    return Outcome(code, text, {"status": "failed", "error": text})


def run(requests: list[Request], writing: Writing, named: list[str]) -> Code:
    """Do and print each input's work. No file that the command line `named` is overwritten."""
    prepare([request.sources.source for request in requests], writing)
    parts = {part for text in named for part in (text, *text.split(",")) if part}
    inputs = [part for part in parts if not numbers(part) and files.path_of(part).is_file()]
    codes, failures = [], []
    for request in requests:
        source, outcome = request.sources.source, attempt(request, writing, inputs)
        codes.append(outcome.code)
        if "error" in outcome.record:
            failures.append(outcome.code)
            where = f"{source}: " * (len(requests) > 1 and source not in outcome.text)
            typer.echo(f"Error: {where}{outcome.text}", err=True)
        elif not writing.json:
            typer.echo(outcome.text + "\n" * (len(requests) > 1))
        if writing.json:
            typer.echo(json.dumps(_plain({"input": source} | outcome.record)))
    if not failures:
        return max(codes)
    return min(failures) if len(failures) == len(codes) else Code.SOME_FAILED
