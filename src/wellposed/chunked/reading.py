"""HDF5, TIFF and Zarr arrays as Dask arrays, which read only what a chunk needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dask.array as da
import h5py
import numpy as np
import tifffile
import zarr

from ..arrays import Host, Shape
from ..files import sources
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


def chunked(array: Any, axis: int) -> Any:
    """A stack in chunks along `axis`; a single picture whole or, if it is large, in tiles."""
    shape, size = array.shape, int(np.prod(array.shape))
    chunks = [-1] * len(shape)
    if len(shape) - (shape[-1] in (3, 4)) > 2:
        chunks[axis] = max(1, min(_CHUNK * shape[axis] // size, shape[axis] // _FEWEST))
    elif size > _WHOLE:
        chunks = [_TILE] * len(shape)
    meta = np.empty((0,) * len(shape), array.dtype)
    return da.from_array(array, tuple(chunks), name=False, meta=meta)


def _opened(path: Path, name: str, axis: int) -> Any:
    with h5py.File(path) as file:
        shape, dtype = file[name].shape, file[name].dtype.newbyteorder("=")
    return chunked(_Stored(partial(_dataset, path, name), shape, dtype), axis)


def contents(path: Path, axis: int) -> Any:
    """What `files` finds at `path`, with the stacks left on disk."""
    path, suffix = path.absolute(), path.suffix.lower()
    if path.is_dir():
        return chunked(zarr.open_array(path, mode="r"), axis)
    if suffix in (".tif", ".tiff") and path.is_file():
        with tifffile.TiffFile(path) as file:
            page, count = file.pages.first, len(file.pages)
            shape = (count, *page.shape)
            plain = {series.shape for series in file.series} in ({shape}, {page.shape})
            if count > 1 and plain and page.axes in ("YX", "YXS"):
                return chunked(_Stored(partial(_pages, path), shape, page.dtype), axis)
    found = sources.contents(path)
    if suffix == ".mat" or not h5py.is_hdf5(path):
        return found
    return {
        name: part._replace(read=partial(_opened, path, name, axis))
        if len(part.shape) > 2
        else part
        for name, part in found.items()
    }
