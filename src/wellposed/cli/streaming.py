"""Run one job on Dask workers, into a Zarr store."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wellposed import files
from wellposed.chunked import is_dask
from wellposed.cli.job import Job
from wellposed.cli.options import Writing


def _stamp(names: Iterable[str]) -> dict[str, list[int]]:
    """Each input's size and time of change; for a folder, over all its files."""
    stamps = {}
    for path in map(files.path_of, names):
        found = [own.stat() for own in (path, *path.rglob("*")) if own.is_file()]
        stamps[str(path)] = [sum(s.st_size for s in found), max(s.st_mtime_ns for s in found)]
    return stamps


def stream(
    job: Job, shared: dict[str, Any], writing: Writing, words: list[str], inputs: list[str]
) -> tuple[str, dict[str, Any]]:
    """Solve what the store lacks. Return a summary, and a record for scripts."""
    import dask.array as da
    import zarr
    from distributed import Client, KilledWorker

    from wellposed.chunked import reading, store
    from wellposed.chunked.cluster import local_cluster

    if not is_dask(job.data):
        axis = job.keywords.get("batch_axis")
        if axis is None:
            data = reading.chunked(job.data, int(job.task.__name__ == "tomography"))
        else:
            data = da.from_array(job.data, -1).rechunk({axis: -(-job.data.shape[axis] // 16)})
        job = replace(job, arguments=tuple(data if a is job.data else a for a in job.arguments))
    fit: Any = job.call(**shared)
    origin = {"options": words, "inputs": _stamp(inputs)}
    if writing.scheduler:
        client = Client(writing.scheduler)
    else:
        count = writing.workers or 1
        client = local_cluster(count)
    with client:
        try:
            solved = store.write(fit, writing.output, origin)
        except KilledWorker as error:
            raise MemoryError("A chunk ended every worker that tried it.") from error
    codes = np.unique(zarr.open_array(Path(writing.output, "status"), mode="r")[...])
    kept = len(fit.blocks) - solved
    record = {"outputs": [str(writing.output)], "shape": fit.shape, "solved": solved, "kept": kept}
    text = f"wrote {writing.output}: {solved} chunks solved, {kept} already there"
    return text, record | {"status": [store.STATUSES[code] for code in codes]}
