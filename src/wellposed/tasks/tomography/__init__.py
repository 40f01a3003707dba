"""Computed tomography, in parallel and fan beams."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from ...backend import Array, Host, Shape, checks, namespace, to_host
from ...engine import Options, given, solved
from ...methods import SIRT, as_method
from ...operators import Operator
from ...operators.parallel import ParallelBeam
from ...operators.rays import Rays
from ...operators.scan import Scan
from ...result import Axis, Fit, Labels, View
from ..inputs import ignored, is_counts, is_plain, rearranged, unmasked
from ..section import PLANE, Section
from ..task import Keywords, Pooling, Split, Sums, Task
from .axis import find_axis
from .shadow import Shadow
from .transmission import attenuation


def _radians(degrees: Any, radians: Any, shape: Shape) -> Host:
    if (degrees is None) == (radians is None):
        raise ValueError("Give the views' angles as either degrees= or radians=.")
    name = "radians" if degrees is None else "degrees"
    angles = checks.real_vector(radians if degrees is None else degrees, name)
    if len(angles) != shape[0]:
        hint = " Should it be transposed?" if len(angles) in shape[1:] else ""
        raise ValueError(
            f"There are {len(angles)} angles, but the sinogram has shape {shape}, "
            f"and its first axis counts the angles.{hint}"
        )
    span, steps = np.ptp(angles), np.diff(np.unique(angles))
    if degrees is not None:
        if 1.5 < span <= 2 * math.pi + 1e-3 and np.median(steps) < 0.25:
            raise ValueError(f"degrees spans only {span:.3g}. If these are radians, pass radians=.")
        return np.deg2rad(angles)
    # A golden-angle scan makes many turns too, but not in steps of a round number of radians.
    whole = np.allclose(steps, steps.round(2), rtol=0, atol=1e-4)
    golden = np.abs(steps[:, None] / math.pi - [0.618, 0.382, 0.764, 1.236]).min(axis=1) < 1e-3
    if span > 4 * math.pi + 1e-3 and (whole or not golden.all()):
        raise ValueError(
            f"radians spans {span:.4g}, or {span / (2 * math.pi):.0f} turns. If these are degrees, "
            "pass degrees=. If not, pass radians % (2 * pi)."
        )
    return angles


def _beam(scan: Scan, options: dict[str, Any]) -> Operator:
    """The quickest projector that suits the method."""
    sirt = "method" in options and isinstance(as_method(options["method"]), SIRT)
    if math.isfinite(scan.source) or sirt or is_counts(options):
        rays = Rays(*scan.ends(), scan.image, scan.pixel)
        rays.attenuates = True
        return rays
    return ParallelBeam(
        scan.radians,
        scan.cells,
        center=scan.center,
        spacing=scan.spacing,
        size=scan.size,
        pixel=scan.pixel,
    )


def _starts(views: Host, holes: Host, scan: Scan) -> Host:
    """A start for each slice. From zero, what lies beyond the detector would gather in a rim."""
    starts = np.zeros((scan.size, views.shape[1], scan.size), views.real.dtype)
    for index in range(views.shape[1]):
        if (used := ~holes[:, index].all(axis=1)).any():
            shadow = Shadow.of(*Shadow.sums(views[used, index, None], holes[used, index, None]))
            starts[:, index] = shadow.unseen(replace(scan, radians=scan.radians[used]))
    return starts


@dataclass(frozen=True)
class _Frame:
    """Between the caller's images and the solver's, which are wider and stacked along axis 1."""

    size: int
    margin: int

    def inward(self, value: Any) -> Any:
        if np.ndim(value) == 0:
            return value
        image = to_host(checks.numbers(value, "start or bounds"))
        if image.ndim not in (2, 3) or not set(image.shape[-2:]) <= {1, self.size}:
            raise ValueError(
                f"start and bounds must be numbers or have the answer's shape, with slices of "
                f"{self.size} x {self.size}, not {image.shape}."
            )
        image = np.broadcast_to(image, (*image.shape[:-2], self.size, self.size))
        image = np.pad(image, [(0, 0)] * (image.ndim - 2) + [(self.margin,) * 2] * 2, "edge")
        return np.moveaxis(image, 0, -2) if image.ndim == 3 else image

    def __call__(self, x: Array) -> Array:
        inside = slice(self.margin, self.margin + self.size)
        return namespace(x).moveaxis(x, 0, -2)[..., inside, inside]


def tomography(
    sinogram: Any,
    *,
    degrees: Any = None,
    radians: Any = None,
    center: float | None = None,
    spacing: float = 1.0,
    size: int | None = None,
    pixel: float | None = None,
    source: float | None = None,
    detector: float | None = None,
    flat: Any = None,
    dark: Any = None,
    **options: Unpack[Options],
) -> Pooling[Fit]:
    """Reconstruct a slice, or a stack (slices, rows, columns), per unit of length.

    Row 0 is the top, and (x, y) runs right and up from the axis; `fit.grid` holds both. In a
    parallel beam a point falls at x cos a + y sin a. `fit.details` has the "center" that was used
    and the number of readings that were "ignored".

    Args:
        sinogram: Line integrals, or raw counts with `flat`: (angles, cells) or
            (angles, slices, cells).
        degrees: Each view's angle, in any order.
        radians: The same, instead of `degrees`.
        center: The cell index of the axis. Left out, it is estimated where the scan determines
            it, and is otherwise the middle, (cells - 1) / 2.
        spacing: The distance between cells. All lengths share its unit.
        size: The image's side in pixels, by default the number of cells.
        pixel: A pixel's side, by default `spacing` over the magnification.
        source: For a fan beam, the distance from the axis to the source.
        detector: For a fan beam, the distance from the axis to the flat detector.
        flat: The counts with no object: a number, a frame, or frames along a first axis.
        dark: The counts with no beam, likewise.
        **options: See `Options`. With `flat`, noise="poisson" weighs each ray by its counts.

    Returns:
        A `Fit`, whose `x` is the slice, or the stack of slices.

    Example:
        A disc of radius 10 and attenuation 1. From every side, its line integrals are its chords.

        >>> chords = 2 * np.sqrt(np.maximum(10**2 - (np.arange(32) - 15.5) ** 2, 0))
        >>> sinogram = chords + 0.1 * np.random.default_rng(0).standard_normal((45, 32))
        >>> fit = wp.tomography(sinogram, degrees=np.arange(0, 180, 4))
        >>> fit.x.shape, bool(abs(fit.x[12:20, 12:20].mean() - 1) < 0.1)
        ((32, 32), True)
    """
    stated = given(options, "auto")
    shape = tuple(checks.numbers(sinogram, "The sinogram").shape)
    if len(shape) not in (2, 3) or "batch_axis" in stated:
        raise ValueError(
            "The sinogram must be (angles, cells) or (angles, slices, cells), with no batch_axis. "
            f"Its shape is {shape}."
        )
    angles = _radians(degrees, radians, shape)
    scan = Scan.checked(angles, shape[-1], center, spacing, size, pixel, source, detector)
    if len(shape) == 3:
        stated["batch_axis"] = 1
        if np.shape(stated.get("ignore", 0)) == shape[::2]:
            stated["ignore"] = to_host(stated["ignore"])[:, None]
    if flat is not None:
        sinogram = attenuation(sinogram, flat, dark, stated)
    elif dark is not None:
        raise ValueError("dark needs flat, the counts with no object in the beam.")
    data = unmasked(sinogram, "The sinogram", stated)

    stack = (shape[0], -1, shape[-1])
    views, holes = to_host(data).reshape(stack), ignored(stated, shape).reshape(stack)

    def finish(sums: Sums) -> Fit:
        total, known = sums
        used = known.any(axis=1) | ~known.any()
        shadow, seen = Shadow.of(total[used], known[used]), replace(scan, radians=angles[used])
        found = find_axis(shadow.views, seen, whole=shadow.whole) if center is None else None
        seen = seen if found is None else replace(seen, center=found)
        details: dict[str, Any] = {"center": seen.center, "ignored": int(holes.sum())}
        details |= {"center estimated": found is not None} if center is None else {}

        # What lies outside the image would pile up at its rim, so the solver's image holds it all.
        frame = _Frame(scan.size, shadow.margin(seen))
        images: Keywords = {name: stated[name] for name in ("start", "bounds") if name in stated}
        own = stated | rearranged(images, frame.inward)
        wide = replace(seen, radians=angles, size=scan.size + 2 * frame.margin)
        if shadow.cut(seen).any() and "start" not in own and is_plain(own):
            start = _starts(views, holes, wide)
            own["start"] = start if len(shape) == 3 else start[:, 0]
        grid = Section.around((0, 0), scan.image, scan.pixel)
        labels = TASK.labels.at([grid.y, grid.x])
        return Fit(solved(_beam(wide, own), data, own), View(frame), grid, details, labels)

    return Pooling(Shadow.sums(views, holes), finish)


def _split(shape: Shape, stated: Keywords) -> Split:
    if len(shape) != 3:
        return Split()

    def widened(value: Any) -> Any:
        return np.expand_dims(value, 1) if np.shape(value) == shape[::2] else value

    sliced = rearranged({k: stated[k] for k in ("ignore", "noise") if k in stated}, widened)
    return Split((1,), (0,), sliced, pools=True, cut=("flat", "dark"))


_RAYS = Axis("view"), Axis("detector cell")
_LABELS = Labels("Tomographic slice", "attenuation", PLANE, "line integral", _RAYS)
TASK = Task(tomography, "sinogram", _LABELS, _split)
