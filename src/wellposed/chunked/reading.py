"""HDF5, TIFF and Zarr arrays as Dask arrays, which read only what a chunk needs."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dask.array as da
import h5py
import numpy as np
import tifffile

from ..backend import Host, Shape
from ..files import sources, zarr_store
from .splits import Region

_CHUNK, _FEWEST, _WHOLE, _TILE = 2**20, 16, 2**24, 2048


@dataclass(frozen=True)
class _Stored:
    """An array in a file that is opened for each read, since open files do not pickle."""

    read: Callable[[Region], Host]
    shape: Shape
    dtype: Any

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, region: Region) -> Host:
        return np.asarray(self.read(region), self.dtype)


def _dataset(path: Path, name: str, region: Region) -> Host:
    with h5py.File(path) as file:
        return np.asarray(file[name][region])


def _pages(path: Path, region: Region) -> Host:
    with tifffile.TiffFile(path) as file:
        numbers = range(len(file.pages))[region[0]]
        return np.stack([file.pages[n].asarray()[region[1:]].copy() for n in numbers])


def _series(path: Path, region: Region) -> Host:
    with tifffile.TiffFile(path) as file:
        contiguous = file.series[0].dataoffset is not None
    if contiguous:
        return np.array(tifffile.memmap(path, mode="r")[region])
    return np.asarray(tifffile.imread(path, selection=region))


def stack_chunk(shape: Shape, axis: int) -> int:
    """How many entries along a stack's axis make a chunk."""
    return max(1, min(_CHUNK * shape[axis] // math.prod(shape), shape[axis] // _FEWEST))


def tile_side(shape: Shape, ndim: int) -> int:
    """The side of a tile of one picture with `ndim` axes in space; -1 to leave it whole."""
    return round(_TILE ** (2 / ndim)) if math.prod(shape) > _WHOLE else -1


def _is_large(shape: Shape) -> bool:
    return len(shape) > 2 or math.prod(shape) > _WHOLE


def _lazy(array: Any, axis: int) -> Any:
    """In pieces that suit a stack along `axis` or, with too few axes for that, one picture."""
    shape = array.shape
    stack = len(shape) - (shape[-1] in (3, 4)) > 2
    chunks = {axis: stack_chunk(shape, axis)} if stack else {}
    side = -1 if stack else tile_side(shape, min(len(shape), 2))
    meta = np.empty((0,) * len(shape), array.dtype)
    sizes = tuple(chunks.get(i, side) for i in range(len(shape)))
    return da.from_array(array, sizes, name=False, meta=meta)


def _opened(path: Path, name: str, axis: int) -> Any:
    if path.is_dir():
        return _lazy(zarr_store.opened(path, name), axis)
    with h5py.File(path) as file:
        shape, dtype = file[name].shape, file[name].dtype.newbyteorder("=")
    return _lazy(_Stored(partial(_dataset, path, name), shape, dtype), axis)


def _tiff(path: Path) -> _Stored | None:
    with tifffile.TiffFile(path) as file:
        page, count, (first, *others) = file.pages.first, len(file.pages), file.series
        shape = (count, *page.shape)
        plain = {series.shape for series in file.series} in ({shape}, {page.shape})
        if count > 1 and plain and page.axes in ("YX", "YXS"):
            return _Stored(partial(_pages, path), shape, page.dtype)
        if not others and "S" not in first.axes[:-1] and _is_large(first.shape):
            return _Stored(partial(_series, path), first.shape, page.dtype)
    return None


def contents(path: Path, axis: int) -> Any:
    """What `files` finds at `path`, with stacks and large pictures left on disk."""
    path, suffix = path.absolute(), path.suffix.lower()
    if suffix in (".tif", ".tiff") and path.is_file():
        with suppress(tifffile.TiffFileError):  # Reading it whole will say what is wrong.
            if stored := _tiff(path):
                return _lazy(stored, axis)
    found = zarr_store.read(path) if path.is_dir() else sources.contents(path)
    if suffix == ".mat" or not (path.is_dir() or h5py.is_hdf5(path)):
        return found
    return {
        name: part._replace(read=partial(_opened, path, name, axis))
        if _is_large(part.shape)
        else part
        for name, part in found.items()
    }
