"""From a detector's raw counts to line integrals of attenuation."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...backend import Array, Host, Shape, checks, like, to_host
from ...model.terms import Poisson, Relative
from ..inputs import is_counts, leave_out, recorded

_DEAD = 0.02
"""A cell is dead if the open beam gives it less than this share of a bright cell's signal."""


def _frame(value: Any, name: str, shape: Shape) -> Host:
    """One frame of the detector: the mean, if there are several."""
    frames = np.where(np.ma.getmask(value), np.nan, to_host(checks.numbers(value, name)))
    frame = frames.mean(axis=0, dtype=float) if frames.ndim == len(shape) else frames
    if frame.shape not in ((), shape[1:], shape[-1:]):
        raise ValueError(
            f"{name} has shape {frames.shape}, but must be a number, a frame of shape {shape[1:]}, "
            "or such frames along a first axis."
        )
    return np.asarray(frame)


def attenuation(counts: Any, flat: Any, dark: Any, options: dict[str, Any]) -> Array:
    """-log((counts - dark) / (flat - dark)). Cells that give no such number join `ignore`."""
    given = recorded(counts, "The sinogram")
    raw = to_host(given)
    floor = _frame(0 if dark is None else dark, "dark", raw.shape)
    with np.errstate(all="ignore"):
        beam, signal = _frame(flat, "flat", raw.shape) - floor, raw - floor.astype(raw.dtype)
        integrals = np.log(beam.astype(raw.dtype) / signal)
    bright = np.quantile(np.where(np.isfinite(beam), beam, 0), 0.9)
    bad = ~np.isfinite(integrals) | (beam <= _DEAD * max(bright, 0)) | np.ma.getmask(counts)
    if bad.mean() > 0.9:
        raise ValueError(
            "Hardly any cell has both its counts and flat above dark. Are flat and dark swapped? "
            "If the sinogram is a logarithm already, leave both out."
        )
    leave_out(options, bad)
    if is_counts(options):
        if isinstance(options["noise"], Poisson):
            raise ValueError('With flat, pass noise="poisson", and give any background as dark.')
        options["noise"] = Relative(np.where(bad, 1, signal) ** -0.5)
    return like(np.where(bad, 0, integrals), given)
