"""Zarr arrays and groups, which are folders. Only workers write them."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from wellposed.files.formats import Part


def opened(path: Path, name: str = "") -> Any:
    """Return the array or group, unread."""
    if not find_spec("zarr"):
        raise ValueError("Zarr needs an extra: pip install 'wellposed[dask]'")
    import zarr

    return zarr.open(store=path / name, mode="r")


def read(path: Path) -> dict[str, Part]:
    """Return a group's arrays by their paths, or a lone array under no name."""
    store = opened(path)
    members = [("", store)] if hasattr(store, "shape") else sorted(store.members(max_depth=None))
    return {
        name: Part(array.shape, partial(array.__getitem__, ...))
        for name, array in members
        if hasattr(array, "shape")
    }
