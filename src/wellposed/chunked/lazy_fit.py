"""The lazy result of a task on a Dask array."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph

from ..backend import Host, Shape
from ..engine.options import as_stop, given
from ..methods import as_method
from ..tasks.inputs import for_each_colour
from ..tasks.task import Keywords, Task, Tiling
from . import patches, splits, work
from .splits import Region

FACTS = {"iterations": "int64", "noise": "float64", "status": "U13", "prior": "U7"}


@dataclass(frozen=True)
class Result:
    """A computed `LazyFit`."""

    x: Host
    iterations: Host
    noise: Host
    status: Host
    grid: Any
    prior: Host


class Block(NamedTuple):
    """One chunk: its index among the answer's chunks, and what it covers."""

    position: Shape
    data: Region
    answer: Region


def _region(ndim: int, axes: Shape, parts: Iterable[slice]) -> Region:
    placed = {axis % ndim: part for axis, part in zip(axes, parts, strict=True)}
    return tuple(placed.get(axis, slice(None)) for axis in range(ndim))


def fact(found: dict[str, Host], name: str, dtype: Any) -> Host:
    """One of a chunk's results, in the type that all chunks share."""
    if name == "iterations":  # A filter's count can outgrow a machine integer.
        return np.asarray(np.minimum(found[name], 2**62), dtype)
    return np.asarray(found[name], dtype)


class LazyFit:
    """`x`, `iterations`, `noise`, `status` and `prior` as Dask arrays, and `compute()` for all."""

    def __init__(self, task: Task[..., Any], keywords: Keywords) -> None:
        # None is an option's default, but may mean more to one of the task's own arguments.
        stated = {k: v for k, v in keywords.items() if v is not None or k in task.parameters}
        data = stated.pop(task.data)
        if np.isnan(data.size) or not data.size:
            raise ValueError(f"{task.data} has shape {data.shape}, not a known size above zero.")
        if stated.get("callback") or stated.pop("progress", None):
            raise ValueError("A Dask array takes no callback or progress. Use Dask's progress bar.")
        shared = given({k: v for k, v in stated.items() if k not in task.parameters})
        as_stop(shared.get("stop", "auto"), as_method(shared.get("method", "landweber")))
        data = data.rechunk(tuple(tuple(filter(None, own)) for own in data.chunks))
        assert task.split
        self._task, self._split = task, (split := task.split(data.shape, stated))
        if "ignore" in stated:
            stated["ignore"] = for_each_colour(stated["ignore"], data.shape)
        self._stated = stated | split.keywords
        self.tiled = not split.data and any(data.numblocks[i] > 1 for i in self._split.picture)
        if self.tiled:
            self._tiling.check()
        self._axes = self._split.picture if self.tiled else split.data
        self._data = data.rechunk({i: -1 for i in range(data.ndim) if i not in self._axes})
        self._probe()

    @property
    def _tiling(self) -> Tiling:
        assert self._split.tiling
        return self._split.tiling

    def _probe(self) -> None:
        """Learn the answer's shape, type and grid from one made-up data set, with no steps."""
        data, split, task = self._data, self._split, self._task
        small = [1 if i in split.data else n for i, n in enumerate(data.shape)]
        for axis in self._split.picture:
            small[axis] = min(small[axis], max(self._tiling.widths) + 5)
        shaping = {*task.parameters, "batch_axis", "check_adjoint"} - {*split.cut}
        own = {name: value for name, value in self._stated.items() if name in shaping}
        fit = task(**own, **{task.data: np.zeros(small, data.dtype)}, stop=0)
        self._answer_axes = self._axes if self.tiled else [a % fit.x.ndim for a in split.answer]
        chunks = [(n,) for n in (data.shape if self._split.picture else fit.x.shape)]
        for source, target in zip(self._axes, self._answer_axes, strict=True):
            chunks[target] = data.chunks[source]
        self.chunks, self.dtype, self.grid = tuple(chunks), fit.x.dtype, fit.grid
        self.shape = tuple(map(sum, chunks))
        batch = [] if self.tiled else [data.chunks[i] for i in self._axes]
        self.batch_chunks = (*batch, *((n,) for n in np.shape(fit.iterations)[len(batch) :]))

    @cached_property
    def blocks(self) -> list[Block]:
        """The chunks, in row-major order."""
        ends = [np.cumsum([0, *self._data.chunks[i]]).tolist() for i in self._axes]
        spans = [list(enumerate(itertools.starmap(slice, itertools.pairwise(e)))) for e in ends]
        blocks = []
        for chosen in itertools.product(*spans):
            parts, axes = [part for _, part in chosen], tuple(self._answer_axes)
            data = _region(self._data.ndim, self._axes, parts)
            position = tuple(i for i, _ in chosen)
            blocks.append(Block(position, data, _region(len(self.shape), axes, parts)))
        return blocks

    def members(self, block: Block) -> Region:
        """Where a block's data sets lie in the batch."""
        return () if self.tiled else tuple(block.data[i] for i in self._axes)

    @cached_property
    def _shared(self) -> dict[str, Any]:
        """The keywords, with the operator put in the graph once and not once for each chunk."""
        required = {name for name, needed in self._task.parameters.items() if needed}
        once = {*required, "smooth", "basis"} & self._stated.keys()
        return self._stated | {k: dask.delayed(self._stated[k], traverse=False) for k in once}

    def _keywords(self, data: Region, answer: Region) -> dict[str, Any]:
        own = splits.share(
            self._shared, (data, self._data.shape), (answer, self.shape), self._split.cut
        )
        return own | {self._task.data: self._data[data]}

    def _chunk(self, data: Region, answer: Region, **changed: Any) -> work.Chunk:
        parts = ", ".join(":" if s.stop is None else f"{s.start}:{s.stop}" for s in data)
        place = f"{self._task.data}[{parts}], with indices and shapes as they are in that part"
        adapt = self._tiling.tile if self.tiled else dict
        return work.Chunk(self._task, self._keywords(data, answer) | changed, place, adapt)

    def check(self) -> None:
        """Read the data once, and raise now what their NaNs would make a solve raise."""
        if self._data.dtype.kind in "fc" and not self._split.pools:
            chunks = (self._chunk(block.data, block.answer) for block in self.blocks)
            dask.compute(*map(dask.delayed(work.check), chunks))

    @cached_property
    def _totals(self) -> Any:
        if not self._split.pools:
            return None
        summed = dask.delayed(work.sums)
        parts = [summed(self._chunk(b.data, b.answer)) for b in self.blocks]
        while len(parts) > 1:
            parts = [dask.delayed(work.added)(*parts[i : i + 4]) for i in range(0, len(parts), 4)]
        return parts[0]

    @cached_property
    def common(self) -> Keywords:
        """The facts that tiles share: those of some patches of the picture, solved together."""
        tiling, planes = self._tiling, []
        for parts in patches.candidates(tuple(self.shape[i] for i in self._axes), tiling.widths):
            region = _region(len(self.shape), self._axes, parts)
            planes.append(dask.delayed(tiling.planes)(self._keywords(region, region)))
        contrasts = dask.compute(*map(dask.delayed(patches.contrast), planes))
        size = math.prod(self.chunks[i][0] for i in self._axes)
        chosen = {"patches": [planes[i] for i in patches.chosen(np.array(contrasts), size)]}
        chunk = work.Chunk(self._task, chosen, "a sample of the picture", tiling.together)
        return dict(dask.delayed(work.shared)(chunk).compute())

    @cached_property
    def _settings(self) -> Keywords:
        stop = self._stated.get("stop")
        known = isinstance(stop, int | np.integer) and self._stated.get("prior", "plain") == "plain"
        return {"stop": stop} if known else dict(self.common["settings"])

    @cached_property
    def _overlaps(self) -> list[int]:
        return self._tiling.overlaps(self._settings)

    def solved(self, block: Block, *, noise: bool) -> Any:
        """A block's answer and facts by name, delayed. A tile's overlap is cut off again."""
        solve = dask.delayed(work.solved)
        if not self.tiled:
            return solve(self._chunk(block.data, block.answer), self._totals, (), noise)
        wide, kept = list(block.data), list(block.data)
        for axis, overlap in zip(self._axes, self._overlaps, strict=True):
            part = block.data[axis]
            first = max(part.start - overlap, 0)
            wide[axis] = slice(first, min(part.stop + overlap, self.shape[axis]))
            kept[axis] = slice(part.start - first, part.stop - first)
        chunk = self._chunk(tuple(wide), tuple(wide), **self._settings)
        tile = solve(chunk, None, tuple(kept), False)
        if not noise:
            return tile
        return dask.delayed(dict)({name: self.common[name] for name in FACTS}, x=tile["x"])

    def _array(self, name: str, parts: list[Any]) -> Any:
        chunks, dtype = (
            (self.batch_chunks, FACTS[name]) if name in FACTS else (self.chunks, self.dtype)
        )
        if self.tiled and name in FACTS:
            return da.from_array(fact(self.common, name, dtype))
        label, layer = f"{name}-{parts[0].key}", {}
        axes = range(len(self._axes)) if name in FACTS else self._answer_axes
        for block, part in zip(self.blocks, parts, strict=True):
            placed = dict(zip(axes, block.position, strict=True))
            key = (label, *(placed.get(axis, 0) for axis in range(len(chunks))))
            layer[key] = (fact, part.key, name, np.dtype(dtype))
        graph = HighLevelGraph.from_collections(label, layer, dependencies=parts)
        return da.Array(graph, label, chunks, dtype=dtype)

    @cached_property
    def _plain(self) -> list[Any]:
        return [self.solved(block, noise=False) for block in self.blocks]

    @cached_property
    def _full(self) -> list[Any]:
        return [self.solved(block, noise=True) for block in self.blocks]

    @cached_property
    def x(self) -> Any:
        """The answer."""
        return self._array("x", self._plain)

    @cached_property
    def iterations(self) -> Any:
        """The step k at which each data set stopped."""
        return self._array("iterations", self._plain)

    @cached_property
    def status(self) -> Any:
        """How each ended."""
        return self._array("status", self._plain)

    @cached_property
    def prior(self) -> Any:
        """Each one's prior."""
        return self._array("prior", self._plain)

    @cached_property
    def noise(self) -> Any:
        """Each one's noise level. It has solves of its own: `compute()` shares them with `x`."""
        return self._array("noise", self._full)

    def compute(self, **settings: Any) -> Result:
        """Solve each chunk once, and gather everything. `settings` go to `dask.compute`."""
        arrays = [self._array(name, self._full) for name in ("x", *FACTS)]
        x, iterations, noise, status, prior = dask.compute(*arrays, **settings)
        return Result(x, iterations, noise, status, self.grid, prior)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"A lazy fit has no {name!r}, only x, iterations, noise, status, prior and grid. "
            "For more, solve one data set in memory."
        )

    def __repr__(self) -> str:
        parts = f"{len(self.blocks)} {'tiles' if self.tiled else 'chunks'}"
        return f"Lazy {self._task.name}: x of shape {self.shape}, {self.dtype}, in {parts}."
