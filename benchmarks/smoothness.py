"""Measure each task's error under each choice of `smooth`, which is what set their defaults.

python benchmarks/smoothness.py [--write]
"""

import sys
from functools import partial
from itertools import product

import numpy as np
from families import signals
from pages import rewrite, table

import wellposed as wp

FINE = (np.arange(2000) + 0.5) / 2000
LEVELS = (0.05, 0.01, 0.001)


def noisy(rng, clean, level):
    """With white noise of that share of the root mean square."""
    return clean + level * np.sqrt(np.mean(clean**2)) * rng.standard_normal(clean.shape)


def derivatives(rng, order):
    """Thirty even times, and two hundred random ones."""
    for f, level, n in product(signals(rng, 2000, 6), LEVELS, (30, 200)):
        t, y = np.linspace(0, 1, n) if n == 30 else rng.random(n), f
        for _ in range(order):
            y = (y.cumsum() - y / 2) / len(y)
        y = noisy(rng, np.interp(t, FINE, y), level)
        yield partial(wp.differentiate, t, y, order), lambda grid, f=f: np.interp(grid, FINE, f)


def equations(rng):
    """A Green's function, a Gaussian and a Volterra kernel, at eighty random points."""
    kernels = (
        lambda s, t: np.minimum(s, t) * (1 - np.maximum(s, t)),
        lambda s, t: np.exp(-(((s - t) / 0.1) ** 2)),
        lambda s, t: np.exp(t - s) * (t < s),
    )
    for f, level, kernel in product(signals(rng, 2000, 6), LEVELS, kernels):
        s = rng.random(80)
        y = noisy(rng, kernel(s[:, None], FINE) @ f / len(f), level)
        yield partial(wp.fredholm, kernel, s, y, (0, 1)), lambda t, f=f: np.interp(t, FINE, f)


def spheres(rng, heights):
    """Spheres of radius 48 pixels that fade towards the rim, seen at these heights."""
    for f, level in product(signals(rng, 2000, 6), LEVELS):
        density = partial(np.interp, xp=48 * FINE, fp=f * (1 - FINE**8), right=0)
        across = np.hypot(np.arange(-50, 51), np.array(heights)[..., None])
        clean = sum(density(np.hypot(across, depth)) for depth in np.arange(-50, 50, 0.25)) / 4
        truth = density(across)
        yield partial(wp.abel, noisy(rng, clean, level), 50), lambda _, x=truth: x


def decays(rng, width):
    """Two peaks of this width in the logarithm, behind 2,000 echoes."""
    t, T = 0.001 * np.arange(1, 2001), np.geomspace(0.001, 6, 100)
    for _, level in product(range(6), LEVELS):
        peaks = np.log(T / np.exp(rng.uniform(-4.5, -0.5, (2, 1))))
        truth = rng.uniform(0.3, 1, 2) @ np.exp(-((peaks / width) ** 2))
        y = noisy(rng, np.exp(-t[:, None] / T) @ truth, level)
        yield partial(wp.laplace, t, y, grid=T), lambda _, x=truth: x


TASKS = {
    "`differentiate`": partial(derivatives, order=1),
    "`differentiate`, second order": partial(derivatives, order=2),
    "`fredholm`": equations,
    "`abel`, a profile": partial(spheres, heights=0),
    "`abel`, an image of 21 rows": partial(spheres, heights=range(-10, 11)),
    "`laplace`, narrow peaks": partial(decays, width=0.3),
    "`laplace`, broad peaks": partial(decays, width=1.0),
}
CHOICES = (0, 1, 2, "auto")


def row(name, cases):
    """The geometric mean and the worst of the relative errors, for each choice."""
    errors = []
    for solve, truth in cases(np.random.default_rng(0)):
        fits = (solve(smooth=smooth) for smooth in CHOICES)
        pairs = ((fit.x, truth(fit.grid)) for fit in fits)
        errors.append([np.linalg.norm(x - want) / np.linalg.norm(want) for x, want in pairs])
    cells = (f"{np.exp(np.log(own).mean()):.3f} / {own.max():.2f}" for own in np.transpose(errors))
    return [name, str(len(errors)), *cells]


if __name__ == "__main__":
    header = ["Task", "Cases", "`smooth=0`", "1", "2", '`"auto"`']
    print(text := table(header, [row(name, cases) for name, cases in TASKS.items()]))
    if "--write" in sys.argv:
        rewrite("knowledge.md", "smoothness", {"errors": text})
