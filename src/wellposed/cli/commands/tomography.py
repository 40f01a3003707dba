"""`wellposed tomography`."""

from typing import Annotated

from typer import Argument

from wellposed import files
from wellposed.cli.job import Job
from wellposed.cli.options import option
from wellposed.cli.sources import Sources
from wellposed.tasks.tomography import TASK

_ANGLES = "FILE|linear:FIRST,LAST"


def tomography(
    data: Annotated[
        Sources, Argument(metavar="SCAN", help="(angles, cells) or (angles, slices, cells).")
    ],
    degrees: Annotated[str | None, option(_ANGLES, "Each view's angle.")] = None,
    radians: Annotated[str | None, option(_ANGLES, "The same, in radians.")] = None,
    flat: Annotated[str | None, option("COUNT|FILE", "The counts with no object.")] = None,
    dark: Annotated[str | None, option("COUNT|FILE", "The counts with no beam.")] = None,
    center: Annotated[
        float | None, option("INDEX", "The axis, as a cell from 0. Estimated if left out.")
    ] = None,
    spacing: Annotated[
        float | None, option("LENGTH", "Between cells. All lengths share its unit.")
    ] = None,
    size: Annotated[int | None, option("PIXELS", "The image's side. By default the cells.")] = None,
    pixel: Annotated[float | None, option("LENGTH", "A pixel's side.")] = None,
    source: Annotated[float | None, option("LENGTH", "Fan beam: from axis to source.")] = None,
    detector: Annotated[float | None, option("LENGTH", "Fan beam: from axis to detector.")] = None,
) -> Job:
    """Reconstruct slices from a CT scan.

    Angles, flats, darks and geometry are the file's own, unless an option gives them.

    Example: wellposed tomography sinogram.tif --degrees linear:0,179 -o slice.tif
    """
    scan = files.read_scan(data.source, data.reader(axis=1))
    data.notes.append(f"data: {scan.note}")
    y = scan.data
    if y.ndim not in (2, 3):
        raise ValueError(f"A scan is (angles, cells) or (angles, slices, cells), not {y.shape}.")
    held = {
        "degrees": scan.angles if radians is None else None,
        "flat": scan.flats,
        "dark": scan.darks,
        "spacing": scan.geometry.get("detector_spacing"),
        "source": scan.geometry.get("source_distance"),
        "detector": scan.geometry.get("detector_distance"),
    }
    stated = {
        "degrees": data.axis("degrees", degrees, len(y)),
        "radians": data.axis("radians", radians, len(y)),
        "flat": data.value("flat", flat),
        "dark": data.value("dark", dark),
        "center": center,
        "spacing": spacing,
        "size": size,
        "pixel": pixel,
        "source": source,
        "detector": detector,
    }
    taken = {name: v for name, v in held.items() if v is not None and stated[name] is None}
    if "degrees" not in taken and degrees is None and radians is None:
        raise ValueError(
            f"{scan.path} holds no angles for its {len(y)} views. Give them as --degrees FILE, "
            f"or by the first and the last, as in --degrees linear:0,{180 - 180 / len(y):g}."
        )
    if taken:
        words = (f"{name} {v:g}" if isinstance(v, float) else name for name, v in taken.items())
        data.notes.append(f"from the file: {', '.join(words)}")
    slices = y.shape[1] if y.ndim == 3 else 1
    return Job(TASK, (y,), stated | taken, y, slices * max(size or y.shape[-1], 0) ** 2)
