"""Write a lazy result to Zarr a chunk at a time, so that an interrupted run can go on."""

from pathlib import Path
from typing import Any

import dask
import numpy as np
import zarr

from ..backend import Host
from ..model.priors import DENOISERS
from ..tasks.section import axes
from .lazy_fit import FACTS, LazyFit, fact
from .splits import Region

FORMAT = 1
STATUSES = ["chosen", "converged", "out of budget"]
PRIORS = ["plain", "smooth", *DENOISERS, "custom"]


def _create(path: Path, fit: LazyFit, attributes: dict[str, Any]) -> None:
    group = zarr.open_group(path, mode="w", attributes=attributes)
    layouts = {
        name: (fit.batch_chunks, dtype)
        for name, dtype in (FACTS | {"status": "i1", "prior": "i1"}).items()
    }
    for name, (chunks, dtype) in (layouts | {"x": (fit.chunks, fit.dtype)}).items():
        shape, size = tuple(map(sum, chunks)), tuple(own[0] for own in chunks)
        blank = np.nan if np.dtype(dtype).kind in "fc" else -1
        group.create_array(name, shape=shape, chunks=size, dtype=dtype, fill_value=blank)
    for axis, points in enumerate(axes(fit.grid)):
        group.create_array(f"grid_{axis}", data=points)
    group.create_array("done", shape=(len(fit.blocks),), chunks=(1,), dtype=bool)


def _save(found: dict[str, Host], path: str, number: int, answer: Region, members: Region) -> None:
    group: Any = zarr.open_group(path, mode="r+")
    group["x"][answer] = found["x"]
    group["status"][members] = np.vectorize(STATUSES.index)(found["status"])
    if "prior" in group:
        group["prior"][members] = np.vectorize(PRIORS.index)(found["prior"])
    for name in ("iterations", "noise"):
        group[name][members] = fact(found, name, FACTS[name])
    group["done"][number] = True  # Last, so that a chunk that was cut off is done again.


def _done(path: Path) -> Host:
    """For each chunk whether it is complete; empty where there is no store."""
    there = (path / "done" / "zarr.json").is_file()
    return np.asarray(zarr.open_array(path / "done", mode="r")[:] if there else [], bool)


def chunk_of(path: Path) -> list[int]:
    """The shape of a chunk of the answer, if a store holds any; or else empty."""
    held: Any = zarr.open_group(path, mode="r").attrs if _done(path).any() else {}
    return list(held.get("chunk", []))


def predates_priors(path: Path) -> bool:
    """Whether a store was begun by a release that had none, so that it must be finished without."""
    return bool(_done(path).any()) and not (path / "prior" / "zarr.json").is_file()


def _check_resumable(path: Path, attributes: dict[str, Any], *, begun: bool) -> None:
    """Refuse to touch anything but this run's store, or one of ours that holds no result."""
    if not path.exists():
        return
    held = zarr.open(store=path, mode="r").attrs if (path / "zarr.json").is_file() else {}
    changed = [name for name, value in attributes.items() if held.get(name) != value]
    ours = "wellposed_format" in held
    if changed and (held.get("wellposed_format") != FORMAT or begun):
        reason = f"was made with other {changed[0]}" if ours else "is no store of results"
        raise ValueError(f"Cannot resume {path}: it {reason}. Remove it, or name another.")


def write(fit: LazyFit, path: Path, origin: dict[str, Any]) -> int:
    """Solve the chunks that the store lacks, and count them. `origin` identifies the run."""
    if any(len(set(own[:-1])) > 1 or own[-1] > own[0] for own in fit.chunks):
        raise ValueError("A Zarr store needs chunks of one size. Rechunk the data.")
    chunk = [own[0] for own in fit.chunks]
    attributes = {"wellposed_format": FORMAT, "statuses": STATUSES} | origin | {"chunk": chunk}
    finished = set(np.flatnonzero(_done(path)))
    _check_resumable(path, attributes, begun=bool(finished))
    if not finished:
        fit.check()  # Mending the input later would cost every chunk that was solved by then.
        _create(path, fit, attributes | {"priors": PRIORS})
    elif fit.tiled:
        group: Any = zarr.open_group(path, mode="r")
        if predates_priors(path) or not group["prior"][...]:  # Any other is found again, the same.
            facts = {name: group[name][...] for name in ("iterations", "noise")}
            names = {"status": STATUSES[int(group["status"][...])], "prior": "plain"}
            fit.common = facts | names | {"settings": {"stop": int(facts["iterations"])}}
    save, place = dask.delayed(_save), str(path.resolve())
    missing = [
        save(fit.solved(block, noise=True), place, number, block.answer, fit.members(block))
        for number, block in enumerate(fit.blocks)
        if number not in finished
    ]
    dask.compute(*missing)
    return len(missing)
