"""Name, check and write one input's results."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from wellposed import files
from wellposed.cli.job import Job
from wellposed.cli.options import Writing
from wellposed.result import Fit
from wellposed.tasks.section import axes

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".fits", ".fit", ".fts")
_ENDS = ("low", "high")


def stem(source: str) -> str:
    """The name of an input's results in a folder: "run-signal" for "day/run.csv.gz:signal"."""
    path = files.path_of(source)
    name = Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name)).stem
    part = Path(source).as_posix().removeprefix(path.as_posix())
    return name + re.sub(r"\W+", "-", part)


def is_folder(path: Path) -> bool:
    """Whether an output names a folder: one that is there, or a name with no suffix."""
    return path.is_dir() or not path.suffix


def _check_streaming(writing: Writing) -> None:
    if not writing.streamed:
        return
    if writing.output.suffix != ".zarr":
        raise ValueError(f"Workers write to a Zarr store, so end {writing.output} in .zarr.")
    if writing.interval or writing.report or writing.suffix:
        raise ValueError("A .zarr output takes no --interval, --report or --suffix.")
    if writing.workers is not None and (writing.scheduler or writing.workers < 1):
        raise ValueError("Give either --workers, with 1 or more, or --scheduler.")
    if not all(map(find_spec, ("dask", "distributed", "zarr"))):
        raise ValueError("A .zarr output needs an extra: pip install 'wellposed[dask]'.")


def prepare(sources: list[str], writing: Writing) -> None:
    """Refuse what would go wrong for every input, and make the folders."""
    if writing.interval is not None and not 0 < writing.interval < 1:
        raise ValueError(f"--interval takes a level such as 0.95, not {writing.interval:g}.")
    if writing.suffix and not is_folder(writing.output):
        raise ValueError(f"--suffix goes with a folder, but {writing.output} names a file.")
    _check_streaming(writing)
    places = [path for path in (writing.output, writing.report) if path is not None]
    for path in places:
        if len(sources) > 1 and (writing.streamed or not is_folder(path)):
            raise ValueError(f"{len(sources)} inputs need a folder, but {path} names a file.")
    taken: dict[str, str] = {}
    for source in sources:
        for end in ("", *(f"-{end}" for end in _ENDS if writing.interval)):
            if (name := (stem(source) + end).casefold()) in taken:
                raise ValueError(
                    f"{taken[name]} and {source} would both be written as {stem(source)}{end}. "
                    "Rename one, or run them into separate folders."
                )
            taken[name] = source
    for path in filter(is_folder, places):
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ValueError(f"Cannot make the folder {path}: {error.strerror}.") from error


@dataclass(frozen=True)
class Outputs:
    """Where one job's results go."""

    answer: Path
    report: Path | None
    level: float | None
    tabular: bool
    """Whether the grid, the answer and its interval are columns of one file."""

    @classmethod
    def checked(cls, source: str, job: Job, writing: Writing, inputs: list[str]) -> "Outputs":
        """Name the files, and refuse any that cannot be written or is among `inputs`."""
        answer, report = writing.output, writing.report
        if is_folder(answer):
            own = files.path_of(source).suffix.lower()
            kept = own in _PICTURES[3:] or (own in _PICTURES and job.depth is not float)
            suffix = writing.suffix or ("csv" if job.axes else own if kept else "npy")
            answer /= f"{stem(source)}.{suffix.lstrip('.')}"
        if report is not None and is_folder(report):
            report /= f"{stem(source)}.html"
        plain = len(job.axes) > 1 and answer.suffix.lower() in (*_PICTURES, ".npy", ".mtx")
        outputs = cls(answer, report, writing.interval, bool(job.axes) and not plain)
        for path in outputs.arrays:
            files.check_target(path, inputs, job.depth, columns=outputs.tabular)
        if report is not None:
            if report.suffix.lower() not in (".html", ".htm"):
                raise ValueError(f"--report writes a web page, so end {report} in .html.")
            files.check_writable(report, inputs)
        return outputs

    @property
    def arrays(self) -> list[Path]:
        """The answer's file, and the interval's where they are separate."""
        ends = _ENDS if self.level and not self.tabular else ()
        return [self.answer, *(self.answer.with_stem(f"{self.answer.stem}-{e}") for e in ends)]

    def write(self, job: Job, fit: Fit) -> list[str]:
        """Write the answer and its interval, and say what was written."""
        values = [fit.x, *(fit.interval(self.level) if self.level else ())]
        if not self.tabular:
            pairs = zip(self.arrays, values, strict=True)
            return [files.write(path, value, job.depth) for path, value in pairs]
        points = [axis.ravel() for axis in np.meshgrid(*axes(fit.grid), indexing="ij")]
        columns = dict(zip(job.axes, points, strict=True))
        for index, name in enumerate(job.names):
            for end, value in zip(("", *_ENDS), values, strict=False):
                columns[f"{name}_{end}" if end else name] = value.reshape(len(job.names), -1)[index]
        return [files.write_columns(self.answer, columns)]
