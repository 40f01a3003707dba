"""The hot paths, beside work that they cannot avoid."""

import numpy as np
import scipy
from timing import duration, timed

import wellposed as wp


def beside(A, name, floor):
    """Cells: one product with A, the floor's name and time, and their ratio."""
    x = np.random.default_rng(0).random(A.domain)
    A @ x
    ours = timed(lambda: A @ x)[0]
    with scipy.fft.set_workers(-1):
        least = timed(floor)[0]
    return [duration(ours), name, duration(least), f"{ours / least:.1f}"]


def blur(n=1000):
    """A blur that does not separate."""
    psf, picture = np.random.default_rng(0).random((25, 25)), np.ones((n + 24, n + 24))
    A = wp.operators.Convolution(psf, (n, n))
    return beside(A, "an FFT and its inverse", lambda: scipy.fft.irfft2(scipy.fft.rfft2(picture)))


def projection(n=512):
    """Parallel rays, by the Fourier slice theorem."""
    A = wp.operators.ParallelBeam(np.linspace(0, np.pi, 360, endpoint=False), n)
    picture = np.ones((2 * n, 2 * n))
    return beside(A, "an FFT at twice the side", lambda: scipy.fft.rfft2(picture))


def product(n=3000):
    """A dense matrix that is too large for the cache."""
    entries = np.random.default_rng(0).random((n, n))
    row = entries.ravel()
    return beside(wp.operators.Matrix(entries), "reading the entries", lambda: row @ row)


FLOORS = {"blur, 1000": blur, "projection, 512": projection, "dense product, 3000": product}
