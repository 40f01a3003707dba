"""Write a lazy result to Zarr a chunk at a time, so that an interrupted run can go on."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import dask
import numpy as np
import zarr

from ..arrays import Host
from .result import FACTS, LazyFit, fact
from .splits import Region

FORMAT = 1
STATUSES = ["chosen", "converged", "out of budget"]


def _create(path: Path, fit: LazyFit, attributes: dict[str, Any]) -> None:
    group = zarr.open_group(path, mode="w", attributes=attributes)
    layouts = {
        name: (fit.batch_chunks, dtype) for name, dtype in (FACTS | {"status": "i1"}).items()
    }
    for name, (chunks, dtype) in (layouts | {"x": (fit.chunks, fit.dtype)}).items():
        shape, size = tuple(map(sum, chunks)), tuple(own[0] for own in chunks)
        blank = np.nan if np.dtype(dtype).kind in "fc" else -1
        group.create_array(name, shape=shape, chunks=size, dtype=dtype, fill_value=blank)
    group.create_array("done", shape=(len(fit.blocks),), chunks=(1,), dtype=bool)


def _save(found: dict[str, Host], path: str, number: int, answer: Region, members: Region) -> None:
    group: Any = zarr.open_group(path, mode="r+")
    group["x"][answer] = found["x"]
    group["status"][members] = np.vectorize(STATUSES.index)(found["status"])
    for name in ("iterations", "noise"):
        group[name][members] = fact(found, name, FACTS[name])
    group["done"][number] = True  # Last, so that a chunk that was cut off is done again.


def write(fit: LazyFit, path: Path, origin: dict[str, Any]) -> int:
    """Solve the chunks that the store lacks, and count them. `origin` identifies the run."""
    if any(len(set(own[:-1])) > 1 or own[-1] > own[0] for own in fit.chunks):
        raise ValueError("A Zarr store needs chunks of one size. Rechunk the data.")
    chunk = [own[0] for own in fit.chunks]
    attributes = {"wellposed_format": FORMAT, "statuses": STATUSES, "chunk": chunk} | origin
    if path.exists():
        held = zarr.open_group(path, mode="r").attrs if (path / "zarr.json").is_file() else {}
        if changed := [name for name, value in attributes.items() if held.get(name) != value]:
            ours = "wellposed_format" in held
            reason = f"was made with other {changed[0]}" if ours else "is no store of results"
            raise ValueError(f"Cannot resume {path}: it {reason}. Remove it, or name another.")
    if not (path / "done" / "zarr.json").is_file():
        _create(path, fit, attributes)
    done = zarr.open_array(path / "done", mode="r")[:]
    save, place = dask.delayed(_save), str(path.resolve())
    missing = [
        save(fit.solved(block, noise=True), place, number, block.answer, fit.members(block))
        for number, block in enumerate(fit.blocks)
        if not np.asarray(done)[number]
    ]
    dask.compute(*missing)
    return len(missing)
