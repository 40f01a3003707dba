"""Run one job on Dask workers, into a Zarr store."""

import logging
import signal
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


def _ignore_interrupts() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _chunked(job: Job, shared: dict[str, Any], stored: list[int]) -> Any:
    """The data in the chunks of a store that is being resumed, or else in ones that suit."""
    import dask.array as da

    from wellposed.chunked import reading

    data: Any = job.data if is_dask(job.data) else da.from_array(job.data, -1, name=False)
    stated = dict(zip(job.task.parameters, job.arguments, strict=False)) | job.keywords | shared
    if job.task.split is None:
        raise ValueError(f"{job.task.name} is solved in memory, and writes no .zarr.")
    split = job.task.split(data.shape, {k: v for k, v in stated.items() if v is not None})
    picture, chunks = split.picture, [-1] * data.ndim
    for axis in () if split.data else picture:
        chunks[axis] = reading.tile_side(data.shape, len(picture))
    for axis in split.data[:1]:
        chunks[axis] = reading.stack_chunk(data.shape, axis)
    for axis, own in zip(split.data or picture, split.answer or picture, strict=True):
        if own < len(stored) > 0:
            chunks[axis] = stored[own]
    return data.rechunk(tuple(chunks))


def stream(
    job: Job, shared: dict[str, Any], writing: Writing, words: list[str], inputs: list[str]
) -> tuple[str, dict[str, Any]]:
    """Solve what the store lacks. Return a summary, and a record for scripts."""
    import zarr
    from distributed import Client, KilledWorker

    from wellposed.chunked import store
    from wellposed.chunked.cluster import local_cluster

    if store.predates_priors(writing.output):
        shared = {"stop": "auto"} | shared  # A call that names its stop gets no prior.
    data = _chunked(job, shared, store.chunk_of(writing.output))
    job = replace(job, arguments=tuple(data if a is job.data else a for a in job.arguments))
    fit: Any = job.call(**shared)
    origin = {"options": words, "inputs": _stamp(inputs)}
    address, count = writing.scheduler, writing.workers or 1
    # Closing a cluster logs its lost connections and tasks. Real errors reach us as exceptions.
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    client = Client(address) if address else local_cluster(count, silence_logs=logging.CRITICAL)
    with client:
        if not address:  # Ctrl-C reaches the workers too, but it is for us to close them.
            client.run(_ignore_interrupts)
        try:
            solved = store.write(fit, writing.output, origin)
        except KilledWorker as error:
            raise MemoryError("A chunk ended every worker that tried it.") from error
    codes = np.unique(zarr.open_array(Path(writing.output, "status"), mode="r")[...])
    kept = len(fit.blocks) - solved
    record = {"outputs": [str(writing.output)], "shape": fit.shape, "solved": solved, "kept": kept}
    text = f"wrote {writing.output}: {solved} chunks solved, {kept} already there"
    return text, record | {"status": [store.STATUSES[code] for code in codes]}
