"""What lets one picture be deblurred in tiles."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import Host
from ..tasks.inputs import is_plain


def check(stated: dict[str, Any]) -> None:
    """Refuse options under which a pixel's answer depends on the far side of the picture."""
    noise = stated.get("noise", 1.0)
    local = {
        "method": stated.get("method", "landweber") == "landweber",
        "boundary": stated.get("boundary") != "periodic",
        "bounds": "bounds" not in stated,
        "basis": "basis" not in stated,
        "noise": np.isscalar(noise) and not isinstance(noise, str),
        "smooth": is_plain(stated),
    }
    if refused := [name for name, allowed in local.items() if not allowed]:
        raise ValueError(
            f"Tiles would show seams with this {refused[0]}. Leave it out, "
            "or make the picture one chunk with image.rechunk(-1)."
        )


def overlaps(psf: Host, steps: int) -> list[int]:
    """How far along each axis so many steps carry the effect of a tile's edge.

    Each step blurs twice, so the effect diffuses: its variance grows by twice the PSF's.
    """
    weights = np.abs(psf) / np.abs(psf).sum()
    variances = [np.sum(weights * (i - np.sum(weights * i)) ** 2) for i in np.indices(psf.shape)]
    return [n + int(np.sqrt(8 * steps * v)) for n, v in zip(psf.shape, variances, strict=True)]
