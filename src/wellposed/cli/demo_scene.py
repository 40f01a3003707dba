"""The demo's problem: a town at dusk, photographed with an unsteady hand."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve, gaussian_filter

Picture = NDArray[np.float32]

SIZE = 256  # The photograph's side, in pixels.
REACH = 10  # How far the blur reaches, and so how far the scene goes on beyond the frame.
NOISE = 0.003


def photograph() -> tuple[Picture, Picture, Picture]:
    """Return the truth, the PSF and the blurred, noisy data; the same on every call."""
    random = np.random.default_rng(3)
    scene, psf = _town(SIZE + 2 * REACH, random), _shake()
    frame = np.s_[REACH:-REACH, REACH:-REACH]
    blurred = convolve(scene, psf[..., None])[frame]
    return scene[frame], psf, blurred + NOISE * random.standard_normal(blurred.shape, np.float32)


def _town(size: int, random: np.random.Generator) -> Picture:
    row, column = np.indices((size, size)) / size
    night, violet, rose, amber = (
        (0.05, 0.08, 0.25),
        (0.3, 0.2, 0.5),
        (0.85, 0.4, 0.45),
        (1, 0.75, 0.4),
    )
    sky = np.transpose([night, violet, rose, amber])
    scene = np.stack([np.interp(row, (0, 0.3, 0.55, 0.75), channel) for channel in sky], axis=-1)
    moon, shadow = np.hypot(row - 0.22, column - 0.74), np.hypot(row - 0.195, column - 0.705)
    scene[(random.random(row.shape) < 0.012 * (0.4 - row)) & (moon > 0.1)] = 1  # Stars.
    scene[(moon < 0.1) & (shadow > 0.09)] = 1, 0.96, 0.82
    for wall, tallest in ((0.36, 0.22, 0.42), 0.55), ((0.07, 0.07, 0.17), 0.42):
        left = 0
        while left < size:
            width, height = (
                8 * random.integers(2, 5) + 4,
                int(size * tallest * random.uniform(0.5, 1)),
            )
            house = scene[-height:, left : left + width]
            house[:] = wall
            y, x = np.indices(house.shape[:2])
            lit = (random.random((size, size)) < 0.6)[y // 9, x // 8]
            house[lit & (y % 9 >= 5) & (x % 8 >= 4)] = 1, 0.83, 0.45
            left += int(width + random.integers(2, 9))
    return np.asarray(gaussian_filter(scene, (0.6, 0.6, 0)), np.float32)


def _shake() -> Picture:
    t = np.linspace(0, 1, 500) ** 1.5  # The hand gathers speed along a spiral.
    track = 0.8 * REACH * t * np.array([np.sin(5.5 * t), np.cos(5.5 * t)])
    edges = np.arange(-REACH - 0.5, REACH + 1)
    exposure = np.histogram2d(track[0], track[1], bins=(edges, edges))[0]
    return np.asarray(exposure / exposure.sum(), np.float32)
