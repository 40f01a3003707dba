"""Score each prior, and the automatic choice, against the linear default.

python benchmarks/priors.py [--write]
"""

import argparse
import time
from functools import partial
from itertools import islice

import families
import generator
import numpy as np
from default import SEED
from pages import rewrite, table
from scipy import ndimage, signal

import wellposed as wp

PRIORS = "edges", "sparse", "texture", "auto"


def pictures(rng, *, correlation=0.0, wrong=0.0):
    """Scenes of 128 x 128 under a Gaussian, a disk and a streak, each with two noise levels."""
    v, u = np.mgrid[-6:7, -6:7]
    streak = np.maximum(1 - abs(v - 0.4 * u), 0)
    for psf in 2 * [np.exp(-(u**2 + v**2) / 6), np.clip(4.5 - np.hypot(u, v), 0, 1), streak]:
        scene, true = families.scene(rng, 140), psf * (1 + wrong * rng.standard_normal(psf.shape))
        noise = ndimage.gaussian_filter(rng.standard_normal((128, 128)), correlation)
        y = signal.fftconvolve(scene, true / true.sum(), "valid")
        y += generator.spread(rng, 0.003, 0.03) * noise / noise.std()
        yield partial(wp.deblur, y, psf), scene[6:-6, 6:-6], {"prior": "plain"}


def scans(rng):
    """Few views, a limited angle and a low dose, from a scene twice as fine as the answer."""
    place = np.linspace(-1, 1, 192)
    for stop, step, share in 2 * [(180, 9, 0.005), (120, 2, 0.005), (180, 2, 0.04)]:
        degrees = np.arange(0, stop, step)
        fine = families.scene(rng, 192) * (np.hypot(place, place[:, None]) < 0.9)
        y = wp.operators.ParallelRays(np.deg2rad(degrees), 192) @ fine
        y = (y[:, ::2] + y[:, 1::2]) / 4
        y += share * y.mean() * rng.standard_normal(y.shape)
        truth = fine.reshape(96, 2, 96, 2).mean(axis=(1, 3))
        yield partial(wp.tomography, y, degrees=degrees, center=47.5), truth, {"prior": "plain"}


def spikes(rng, size):
    """Five of either sign."""
    return np.bincount(rng.integers(size, size=5), rng.standard_normal(5), size)


def curves(rng, truth):
    """The generator's kernels, of which many leave too little for any prior to gain."""
    found = generator.problems(
        rng, generator.kernel, truth, generator.white, (1e-3, 0.05), (80, 250)
    )
    for one in islice(found, 40):
        yield partial(wp.solve, one.A, one.y[0]), one.truth[0], {"smooth": "auto"}


FAMILIES = {
    "pictures": pictures,
    "pictures, correlated noise": partial(pictures, correlation=0.6),
    "pictures, PSF 10% off": partial(pictures, wrong=0.1),
    "scans": scans,
    "curves, steps": partial(curves, truth=lambda rng, size: spikes(rng, size).cumsum()),
    "curves, spikes": partial(curves, truth=spikes),
    "curves, any": partial(curves, truth=generator.curve),
}


def row(cases):
    """For each prior its ratios of errors, and then the median time of the last over the linear."""
    errors, times = [], []
    for solve, truth, linear in cases:
        for options in (linear, *({"prior": prior} for prior in PRIORS)):
            begun = time.perf_counter()
            errors.append(np.linalg.norm(solve(**options).x - truth))
            times.append(time.perf_counter() - begun)
    errors, times = (np.reshape(own, (-1, 1 + len(PRIORS))).T for own in (errors, times))
    cells = (
        f"{np.exp(np.log(own).mean()):.2f} / {own.max():.3g}" for own in errors[1:] / errors[0]
    )
    return [str(len(times[0])), *cells, f"{np.median(times[-1] / times[0]):.0f}"]


def main():
    """Measure, and print the table or write it into the docs."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--write", action="store_true", help="rewrite the table in docs/priors.md")
    write = parser.parse_args().write
    rows = [[name, *row(draw(np.random.default_rng(SEED)))] for name, draw in FAMILIES.items()]
    print(text := table(["Family", "Cases", *PRIORS, "Times as long"], rows))
    if write:
        rewrite("priors.md", "priors", {"errors": text})


if __name__ == "__main__":
    main()
