"""What lets one picture be deblurred in tiles."""

from __future__ import annotations

import numpy as np

from ...backend import Host, Shape, fourier
from ...engine import Options, given
from ...methods import Landweber
from ..inputs import ignored, is_plain
from ..task import Keywords
from .colours import channels_of

_SEAM, _LARGEST_KERNEL = 1e-3, 2**22
_BLOCKS = 24
"""How much further a denoiser looks."""


def overlaps(psf: Host, steps: int) -> list[int]:
    """How far along each axis so many steps carry the effect of a tile's edge."""
    # Each step blurs twice, so at worst the effect diffuses, and its variance grows by two PSFs'.
    weights = np.abs(psf) / np.abs(psf).sum()
    variances = [np.sum(weights * (i - np.sum(weights * i)) ** 2) for i in np.indices(psf.shape)]
    reaches = [int(np.sqrt(8 * steps * v)) for v in variances]
    most = int(_LARGEST_KERNEL ** (1 / psf.ndim))
    size = tuple(
        fourier.fast_length(max(min(4 * reach, most), 2 * n))
        for n, reach in zip(psf.shape, reaches, strict=True)
    )
    # It ends sooner where the filter of these steps has died away.
    gains = np.abs(np.fft.fftn(psf.astype(complex), size, range(psf.ndim)))
    Q = Landweber().filter(gains.ravel() ** 2, steps).reshape(size)
    energy = np.abs(np.fft.ifftn(Q * gains)) ** 2
    for axis, n in enumerate(size):
        along = energy.sum(axis=tuple(set(range(psf.ndim)) - {axis}))
        reach = int(np.sum(np.cumsum(along[n // 2 : 0 : -1]) > _SEAM**2))
        reaches[axis] = min(reaches[axis], reach) if reach < 0.4 * n else reaches[axis]
    return [n + reach for n, reach in zip(psf.shape, reaches, strict=True)]


def _holes(keywords: Keywords) -> Host:
    image = keywords["image"]
    return np.asarray(np.ma.getmaskarray(image) | ignored(keywords, image.shape))


class Tiles:
    """A blurred picture's `Tiling`."""

    def __init__(self, psf: Host, axes: Shape, stated: Keywords) -> None:
        self._psf, self.axes, self.widths = psf, axes, psf.shape
        own = given({k: v for k, v in stated.items() if k in Options.__annotations__}, "auto")
        self._common = {
            k: v for k, v in own.items() if k in ("prior", "stop", "noise", "max_steps")
        }
        self._common["outliers"] = own.get("outliers", own.get("stop", "auto") == "auto")
        self._common.setdefault("prior", "plain")
        noise = stated.get("noise", 1.0)
        # Under these, a pixel's answer depends on the far side of the picture.
        distant = {
            "method": stated.get("method", "landweber") != "landweber",
            "boundary": stated.get("boundary") == "periodic",
            "bounds": "bounds" in stated,
            "basis": "basis" in stated,
            "noise": not np.isscalar(noise) or isinstance(noise, str),
            "smooth": not is_plain(own),
        }
        self._refused = [name for name, refused in distant.items() if refused]

    def check(self) -> None:
        if self._refused:
            raise ValueError(
                f"Tiles would show seams with the option {self._refused[0]}. Leave it out, "
                "or solve the picture whole: as one chunk, or in memory."
            )

    def overlaps(self, settings: Keywords) -> list[int]:
        if "prior" not in settings:
            return overlaps(self._psf, settings["stop"])
        # Landweber's steps are each half a unit of time.
        _, time, fall, *_ = settings["prior"].schedule
        return [n + _BLOCKS for n in overlaps(self._psf, int(2 * time * fall ** settings["stop"]))]

    def tile(self, keywords: Keywords) -> Keywords:
        """A tile of which nothing is known is zero, and no error."""
        image = keywords["image"]
        blank = {"image": np.zeros(image.shape, image.dtype), "ignore": None, "stop": 0}
        blank |= {"prior": None}
        own = blank if _holes(keywords).all() else {"outliers": self._common["outliers"]}
        return keywords | own

    def planes(self, keywords: Keywords) -> Host:
        image, ndim = keywords["image"], self._psf.ndim
        channels = channels_of(image.shape, ndim, keywords.get("channel_axis", "auto"))
        values, holes = (channels.inward(part) for part in (np.asarray(image), _holes(keywords)))
        return np.ma.array(values, mask=holes).reshape(-1, *values.shape[-ndim:])

    def together(self, keywords: Keywords) -> Keywords:
        """The patches become the colours of one picture, which share a stop.

        Under a prior colours share more. So there they lie side by side, with unknown gaps.
        """
        parts, beside = keywords["patches"], self._common["prior"] != "plain"
        gap = np.ma.array(
            np.zeros((*parts[0].shape[:-1], self.widths[-1]), parts[0].dtype), mask=True
        )
        parts = [one for part in parts for one in (gap, part)][1:] if beside else parts
        image = np.ma.concatenate(parts, -1 if beside else 0)  # type: ignore[no-untyped-call]
        return self._common | {"image": image, "psf": self._psf, "channel_axis": 0}
