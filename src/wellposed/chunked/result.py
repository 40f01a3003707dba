"""The lazy result of a task on a Dask array."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph

from ..arrays import Host, Shape
from ..tasks.colours import point_spread
from . import splits, tiles, work
from .splits import Region

FACTS = {"iterations": "int64", "noise": "float64", "status": "U13"}
_SHAPING = {"A", "t", "psf", "kernel", "grid", "order", "boundary", "channel_axis", "batch_axis"}
_SHAPING |= {"degrees", "radians", "center", "spacing", "size", "pixel", "source", "detector"}
_SHAPING |= {"response", "baseline", "check_adjoint"}
_SAMPLES = 5


@dataclass(frozen=True)
class Result:
    """A computed `LazyFit`."""

    x: Host
    iterations: Host
    noise: Host
    status: Host
    grid: Any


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
    """`x`, `iterations`, `noise` and `status` as Dask arrays, and `compute()` for all four."""

    def __init__(self, task: work.Task, name: str, keywords: dict[str, Any]) -> None:
        stated = {k: v for k, v in keywords.items() if v is not None or k == "channel_axis"}
        data = stated.pop(name)
        if np.isnan(data.size) or not data.size:
            raise ValueError(f"{name} has shape {data.shape}. It needs a known size above zero.")
        if stated.get("callback") or stated.pop("progress", None):
            raise ValueError("A Dask array takes no callback or progress. Use Dask's progress bar.")
        split = splits.split(task.__name__, data.shape, stated)
        self._task, self._name, self._split = task, name, split
        self._stated = splits.aligned(task.__name__, data.shape, stated) | split.keywords
        self.tiled = not split.data and any(data.numblocks[i] > 1 for i in split.picture)
        if self.tiled:
            tiles.check(stated)
        self._axes = split.picture if self.tiled else split.data
        self._data = data.rechunk({i: -1 for i in range(data.ndim) if i not in self._axes})
        self._probe()

    def _probe(self) -> None:
        """Learn the answer's shape, type and grid from one made-up data set, with no steps."""
        data, split = self._data, self._split
        small = [1 if i in split.data else n for i, n in enumerate(data.shape)]
        for axis in split.picture:
            small[axis] = min(small[axis], max(np.shape(self._stated["psf"])) + 5)
        shaping = {name: value for name, value in self._stated.items() if name in _SHAPING}
        made_up = np.zeros(small, data.dtype)
        if "t" in shaping:
            made_up += np.ones((), data.dtype)
            shaping |= {"shift": 0.0} if "response" in shaping else {}
        fit = self._task(**shaping, **{self._name: made_up}, stop=0)
        self._answer_axes = self._axes if self.tiled else [a % fit.x.ndim for a in split.answer]
        chunks = [(n,) for n in (data.shape if split.picture else fit.x.shape)]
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
        once = {"A", "psf", "smooth", "basis"} & self._stated.keys()
        return self._stated | {k: dask.delayed(self._stated[k], traverse=False) for k in once}

    def _keywords(self, data: Region, answer: Region) -> dict[str, Any]:
        own = splits.share(self._shared, (data, self._data.shape), (answer, self.shape))
        return own | {self._name: self._data[data]}

    @cached_property
    def _totals(self) -> Any:
        if not self._split.pools:
            return None
        summed = dask.delayed(work.sums)
        parts = [summed(self._task, self._keywords(b.data, b.answer)) for b in self.blocks]
        while len(parts) > 1:
            parts = [dask.delayed(work.added)(*parts[i : i + 4]) for i in range(0, len(parts), 4)]
        return parts[0]

    def _tile(self, block: Block, steps: int, *, noise: bool, **changed: Any) -> Any:
        """A block with the overlap that so many steps need, which is then cut off again."""
        colours = self._stated.get("channel_axis", "auto")
        psf = point_spread(self._stated["psf"], self.shape, colours)
        wide, kept = list(block.data), list(block.data)
        for axis, overlap in zip(self._axes, tiles.overlaps(psf, steps), strict=True):
            part = block.data[axis]
            first = max(part.start - overlap, 0)
            wide[axis] = slice(first, min(part.stop + overlap, self.shape[axis]))
            kept[axis] = slice(part.start - first, part.stop - first)
        keywords = self._keywords(tuple(wide), tuple(wide)) | changed
        return dask.delayed(work.solved)(self._task, keywords, None, tuple(kept), noise)

    @cached_property
    def _samples(self) -> list[Any]:
        """A few tiles across the picture, each with its own stop."""
        picks = np.unique(np.linspace(0, len(self.blocks) - 1, _SAMPLES).round().astype(int))
        return [self._tile(self.blocks[i], 4, noise=True) for i in picks]

    @cached_property
    def _common(self) -> dict[str, Host]:
        """The facts of the sampled tile whose stop is the median."""
        found = dask.compute(*({name: tile[name] for name in FACTS} for tile in self._samples))
        return dict(sorted(found, key=lambda facts: int(facts["iterations"]))[len(found) // 2])

    def solved(self, block: Block, *, noise: bool) -> Any:
        """A block's answer and facts by name, delayed."""
        if not self.tiled:
            keywords = self._keywords(block.data, block.answer)
            return dask.delayed(work.solved)(self._task, keywords, self._totals, (), noise)
        stop = self._stated.get("stop")
        steps = int(stop if isinstance(stop, int | np.integer) else self._common["iterations"])
        tile = self._tile(block, steps, noise=False, stop=steps)
        return dask.delayed(dict)(self._common, x=tile["x"]) if noise else tile

    def _array(self, name: str, parts: list[Any]) -> Any:
        chunks, dtype = (
            (self.batch_chunks, FACTS[name]) if name in FACTS else (self.chunks, self.dtype)
        )
        if self.tiled and name in FACTS:
            return da.from_array(fact(self._common, name, dtype))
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
    def noise(self) -> Any:
        """Each one's noise level. It has solves of its own: `compute()` shares them with `x`."""
        return self._array("noise", self._full)

    def compute(self, **settings: Any) -> Result:
        """Solve each chunk once, and gather everything. `settings` go to `dask.compute`."""
        arrays = [self._array(name, self._full) for name in ("x", *FACTS)]
        x, iterations, noise, status = dask.compute(*arrays, **settings)
        return Result(x, iterations, noise, status, self.grid)

    def __repr__(self) -> str:
        parts = f"{len(self.blocks)} {'tiles' if self.tiled else 'chunks'}"
        return f"Lazy {self._task.__name__}: x of shape {self.shape}, {self.dtype}, in {parts}."
