"""A tomographic scan with what its file says of it: Data Exchange, or a MATLAB struct."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellposed.files.formats import format_of
from wellposed.files.sources import contents, load_from, named, split


@dataclass(frozen=True)
class ScanFile:
    """Projections, and None for whatever else the file lacks."""

    data: NDArray[Any]
    path: Path
    note: str
    flats: NDArray[Any] | None = None
    darks: NDArray[Any] | None = None
    angles: NDArray[Any] | None = None
    """In degrees."""
    geometry: dict[str, float] = field(default_factory=dict)
    """Of a fan beam: "source_distance" and "detector_distance" from the axis, and
    "detector_spacing"."""


def read_scan(source: str | Path, reader: Callable[[Path], Any] = contents) -> ScanFile:
    """Return the projections, with the flats, darks, angles and geometry stored beside them."""
    path, name = split(source)
    content = reader(path)
    parts = content if isinstance(content, dict) else {}
    likely = named(parts, "exchange/data") or named(parts, "sinogram")
    name = name or (likely[0] if len(likely) == 1 else "")
    data = load_from(path, content, name)
    group = "".join(named(parts, name)[:1]).replace("/", ".").rpartition(".")[0]
    beside = {key: part for key, part in parts.items() if key.replace("/", ".").startswith(group)}
    used = []

    def find(*names: str) -> Any:
        for wanted in names:
            if keys := named(beside, wanted):
                used.append(keys[0])
                return load_from(path, beside, keys[0] if len(keys) == 1 else wanted).array
        return None

    flats, darks, angles = find("data_white"), find("data_dark"), find("theta", "angles")
    if angles is not None:
        angles = _degrees(path, used[-1], np.ravel(angles))
    lengths = {
        "source_distance": find("distanceSourceOrigin"),
        "detector_distance": find("distanceSourceDetector"),
        "detector_spacing": find("pixelSizePost", "pixelSize"),
    }
    geometry = {}
    if all(length is not None for length in lengths.values()):
        geometry = {key: float(length.item()) for key, length in lengths.items()}
        geometry["detector_distance"] -= geometry["source_distance"]
    extras = ", ".join(key.replace("/", ".").rpartition(".")[2] for key in used)
    note = f"{data.note}, with {extras}" if used else data.note
    return ScanFile(data.array, path, note, flats, darks, angles, geometry)


def _degrees(path: Path, name: str, angles: NDArray[Any]) -> NDArray[Any]:
    """With no unit stated, angles within 2 pi are radians: no scan turns by only six degrees."""
    file_format = format_of(path)
    unit = file_format.unit(path, name).lower() if hasattr(file_format, "unit") else ""
    radians = unit.startswith("rad") if unit else np.ptp(angles) < 2.01 * np.pi
    return np.degrees(angles) if radians else angles
