"""The hot paths, beside work that they cannot avoid."""

from functools import partial

import numpy as np
import scipy
from timing import duration, timed

import wellposed as wp


def applied(A):
    """One product with A."""
    return partial(A.__matmul__, np.random.default_rng(0).random(A.domain))


def beside(work, name, floor):
    """Cells: the time of our work, the floor's name and time, and their ratio."""
    ours = timed(work)[0]
    with scipy.fft.set_workers(-1):
        least = timed(floor)[0]
    return [duration(ours), name, duration(least), f"{ours / least:.1f}"]


def blur(n=1000):
    """A blur that does not separate."""
    psf, picture = np.random.default_rng(0).random((25, 25)), np.ones((n + 24, n + 24))
    A = wp.operators.Convolution(psf, (n, n))
    return beside(
        applied(A), "an FFT and its inverse", lambda: scipy.fft.irfft2(scipy.fft.rfft2(picture))
    )


def projection(n=512):
    """Parallel rays, by the Fourier slice theorem."""
    A = wp.operators.ParallelBeam(np.linspace(0, np.pi, 360, endpoint=False), n)
    picture = np.ones((2 * n, 2 * n))
    return beside(applied(A), "an FFT at twice the side", lambda: scipy.fft.rfft2(picture))


def product(n=3000):
    """A dense matrix that is too large for the cache."""
    entries = np.random.default_rng(0).random((n, n))
    row = entries.ravel()
    return beside(applied(wp.operators.Matrix(entries)), "reading the entries", lambda: row @ row)


def solve(n=120):
    """A whole small solve, where no sketch will do."""
    example = wp.problems.heat(n)
    gram = example.A @ example.A.T
    ours = partial(wp.solve, example.A, example.y)
    return beside(ours, "its eigenvectors", lambda: np.linalg.eigh(gram))


def batch(n=200, sets=4000):
    """A whole batch."""
    example = wp.problems.heat(n)
    A, y = example.A, example.draws(sets)
    return beside(partial(wp.solve, A, y), "a product with A and with A*", lambda: y @ A @ A.T)


FLOORS = {
    "blur, 1000": blur,
    "projection, 512": projection,
    "dense product, 3000": product,
    "solve, 120": solve,
    "solve, 4000 sets of 200": batch,
}
