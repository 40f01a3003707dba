"""The scoreboard's problems: seeded families with known answers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import fft, ndimage, signal
from scipy.sparse.linalg import LinearOperator

import wellposed as wp

LEVELS = (0.1, 0.01, 0.001)
EQUATIONS = ("shaw", "baart", "phillips", "gravity", "heat", "deriv2", "foxgood", "inverse_laplace")


class Case(NamedTuple):
    """A batch of data sets that share an operator, each scaled so that its noise level is one."""

    name: str
    solve: Callable[..., wp.Fit]
    """Takes the options of `wp.solve`."""
    truth: np.ndarray
    dense: bool = True


def signals(rng, size, count):
    """Bumps, steps, waves, tents, random walks and peaks, in turn."""
    t = (np.arange(size) + 0.5) / size

    def bumps(low, high):
        centres, widths = rng.uniform(0.1, 0.9, (3, 1)), rng.uniform(low, high, (3, 1))
        return rng.uniform(0.3, 1, 3) @ np.exp(-(((t - centres) / widths) ** 2))

    kinds = (
        lambda: bumps(0.06, 0.25),
        lambda: rng.uniform(0, 1, 5)[np.searchsorted(np.sort(rng.uniform(0, 1, 4)), t)],
        lambda: rng.uniform(0, 1) + np.sin(rng.uniform(2, 16) * t + rng.uniform(0, 6)),
        lambda: np.interp(t, np.linspace(0, 1, 5), rng.uniform(0, 1, 5)),
        lambda: np.cumsum(rng.standard_normal(size)) / size**0.5,
        lambda: bumps(0.02, 0.05),
    )
    return np.array([kinds[i % len(kinds)]() for i in range(count)])


def white(rng, shape):
    """Gaussian noise."""
    return rng.standard_normal(shape)


def heavy(rng, shape):
    """Student's t with three degrees of freedom, scaled to unit variance."""
    return rng.standard_t(3, shape) / 3**0.5


def correlated(rng, shape):
    """Noise of unit variance whose neighbours have the correlation 0.5."""
    return signal.lfilter([0.75**0.5], [1, -0.5], white(rng, (shape[0], shape[1] + 20)))[:, 20:]


def observed(rng, truth, clean, levels, draw=white):
    """The truths and their noisy data, both in units of the noise."""
    rows = clean.reshape(len(clean), -1)
    noise = levels * np.sqrt(np.mean(rows**2, axis=1))
    y = rows / noise[:, None] + draw(rng, rows.shape)
    return (truth.T / noise).T, y.reshape(clean.shape)


def equations(rng, shapes, draw=white, *, uneven=False, error=0.0) -> Iterator[Case]:
    """Each kernel at each shape, with four signals of each kind at each noise level."""
    for rows, columns in shapes:
        for name in EQUATIONS:
            A = wp.problems.PROBLEMS[name](8 * rows if uneven else rows, unknowns=columns).A
            if uneven:
                density = np.linspace(0.2, 1, len(A)) ** 3
                A = A[np.sort(rng.choice(len(A), rows, replace=False, p=density / density.sum()))]
            truth = signals(rng, columns, 72)
            drift = 1 + error * np.sin(np.linspace(0, 9, rows) + rng.uniform(0, 6))
            truth, y = observed(rng, truth, truth @ A.T * drift, np.repeat(LEVELS, 24), draw)
            solve = partial(wp.solve, A, y, batch_axis=0)
            yield Case(f"{name} {rows}x{columns}", solve, truth)


def transform(gains):
    """A symmetric operator with these singular values, known by its products alone."""

    def product(x):
        return fft.idct(gains * fft.dct(x.ravel(), norm="ortho"), norm="ortho")

    return LinearOperator((len(gains),) * 2, product, product, dtype=float)


def large(rng) -> Iterator[Case]:
    """Smoothing operators with up to 100,000 observations."""
    for size, count in ((2000, 3), (10_000, 2), (100_000, 1)):
        j = np.arange(size)
        spectra = {"gauss": np.exp(-((j / 30) ** 2)), "power": 1 / (1 + (j / 20) ** 2)}
        for name, gains in spectra.items():
            A, truth = transform(gains), rng.permutation(signals(rng, size, 6))[:count]
            truth, y = observed(rng, truth, np.array([A @ x for x in truth]), np.array(0.1))
            yield Case(f"{name} {size}", partial(wp.solve, A, y), truth, dense=False)


def scene(rng, size):
    """Overlapping ellipses of many sizes, under a faint texture."""
    v, u = np.mgrid[:size, :size] / size
    picture = np.full((size, size), 0.5)
    for radius in 0.4 / np.arange(1, 80) ** 0.7:
        x, y, squeeze, shade = rng.uniform(0, 1, 4)
        picture[np.hypot((u - x) * (0.5 + squeeze), v - y) < radius] = shade
    return picture + 0.1 * ndimage.gaussian_filter(white(rng, picture.shape), 1)


def pictures(rng) -> Iterator[Case]:
    """Crops of 64 x 64 from larger scenes, under Gaussian, defocus and motion blur."""
    v, u = np.mgrid[-5:6, -5:6]
    blurs = {
        "gaussian": np.exp(-(u**2 + v**2) / 5),
        "defocus": 1.0 * (np.hypot(u, v) <= 3.2),
        "motion": np.maximum(1 - np.abs(v - 0.4 * u), 0) * (np.abs(u) <= 4),
    }
    for name, psf in blurs.items():
        scenes = np.array([scene(rng, 74) for _ in range(3)])
        clean = signal.fftconvolve(scenes, psf[None] / psf.sum(), "valid", axes=(1, 2))
        truth, y = observed(rng, scenes[:, 5:-5, 5:-5], clean, np.array([0.05, 0.02, 0.005]))
        solve = partial(wp.deblur, y, psf, prior="plain")
        yield Case(name, solve, truth, dense=False)


def twins(rng) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Matrices too large to be formed from an operator, each with one truth and its data."""
    for name in EQUATIONS:
        A, truths = wp.problems.PROBLEMS[name](600).A, signals(rng, 600, 6)
        truths, data = observed(rng, truths, truths @ A.T, rng.permutation(np.repeat(LEVELS, 2)))
        yield from ((A, truth, y) for truth, y in zip(truths, data, strict=True))


FAMILIES: dict[str, Callable[[Any], Iterator[Case]]] = {
    "square": partial(equations, shapes=[(64, 64), (256, 256)]),
    "tall": partial(equations, shapes=[(300, 40)]),
    "wide": partial(equations, shapes=[(40, 150)]),
    "uneven": partial(equations, shapes=[(100, 80)], uneven=True),
    "heavy tails": partial(equations, shapes=[(100, 100)], draw=heavy),
    "correlated": partial(equations, shapes=[(100, 100)], draw=correlated),
    "wrong operator": partial(equations, shapes=[(100, 100)], error=0.01),
    "tiny": partial(equations, shapes=[(10, 10), (20, 20)]),
    "large": large,
    "pictures": pictures,
}
