"""Random linear problems of every ordinary kind, with known answers.

A family is a way to draw an operator, truths and noise. Seeds under 100 are for tuning, and the
published figures use others.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import fft, linalg, ndimage, signal, special

MEMBERS = 12


class Problem(NamedTuple):
    """One matrix, and a truth and a data set in each row."""

    name: str
    A: np.ndarray
    truth: np.ndarray
    y: np.ndarray
    proper: "Problem | None" = None
    """The system as it should have been set up, if this is not it."""


def spread(rng, low, high, size=None):
    """Evenly in the logarithm."""
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def pick(rng, table):
    """A name, and its entry."""
    name = list(table)[rng.integers(len(table))]
    return name, table[name]


def midpoints(n):
    """Of n cells of (0, 1)."""
    return (np.arange(n) + 0.5) / n


def kernel(rng, rows, columns):
    """An integral equation's matrix, from mildly to severely ill-posed."""
    s, t = midpoints(rows)[:, None], midpoints(columns)
    width, order = spread(rng, max(0.01, 1 / columns), max(0.3, 2 / columns)), spread(rng, 0.4, 2.5)
    lag, edges, rate = (s - t) / width, np.arange(columns + 1) / columns, rng.uniform(1, 6)
    since = np.maximum(s + 0.5 / rows - edges, 0)
    kernels = {
        "bell": lambda: np.exp(-(lag**2) / 2),
        "lorentzian": lambda: (1 + lag**2) ** -order,
        "cusp": lambda: np.exp(-abs(lag)),
        "window": lambda: np.maximum(1 - (lag / 2) ** 2, 0) ** np.ceil(order),
        "lag": lambda: -np.diff(special.gammainc(rate / 1.5, since / width)),
        "diffusion": lambda: -np.diff(special.erfc(order / 3 / np.sqrt(since + 1e-12))),
        "fractional": lambda: -np.diff(since**order),
        "chords": lambda: np.diff(np.maximum(edges**2 - (s - 0.5 / rows) ** 2, 0) ** (order / 2)),
        "string": lambda: np.sinh(rate * np.minimum(s, t)) * np.sinh(rate * (1 - np.maximum(s, t))),
        "decays": lambda: np.exp(-s * np.exp((3 + rate) * t)),
        "growth": lambda: np.exp(rate * s * np.cos(order * t)),
        "distance": lambda: (s**2 + t**2 + width**2 / 9) ** (order / 3),
        "aperture": lambda: np.sinc(lag / 3) ** 2 * (1 + s * t),
        "stieltjes": lambda: 1 / (s + t + width),
    }
    name, make = pick(rng, kernels)
    return name, make()


def graded(rng, rows, columns):
    """Prescribed singular values, with a condition from 1 to 1e16, and cosines for the unknowns."""
    size, condition = min(rows, columns), 10 ** (16 * rng.random() ** 1.5)
    place = np.arange(size) / max(size - 1, 1)
    fall = place if rng.random() < 0.5 else np.log1p(place * size) / np.log1p(size)
    U = np.linalg.qr(rng.standard_normal((rows, size)))[0]
    return f"condition {condition:.0e}", U * condition**-fall @ fft.dct(
        np.eye(columns), axis=0, norm="ortho"
    )[:size]


def textbook(rng, rows, columns):
    """A system that anyone would simply solve."""
    eye, dense = np.eye(rows, columns), rng.standard_normal((rows, columns))
    stencil = np.r_[2 + spread(rng, 1e-4, 2), -1, np.zeros(rows)]
    matrices = {
        "normal": lambda: dense,
        "integers": lambda: np.rint(4 * dense) + eye / 2,
        "positive": lambda: abs(dense) + rng.uniform(0, 3) * eye,
        "sparse": lambda: dense * (rng.random(dense.shape) < 3 / columns) + 2 * eye,
        "running sums": lambda: (
            np.tri(rows, columns)
            * rng.uniform(0.9, 1) ** abs(np.arange(rows)[:, None] - np.arange(columns))
        ),
        "stiffness": lambda: linalg.toeplitz(stencil[:rows], stencil[:columns]),
        "differences": lambda: eye - np.eye(rows, columns, -1),
    }
    name, make = pick(rng, matrices)
    return name, make()


def features(rng, rows, columns):
    """A regression: an intercept, and correlated measurements in units of their own."""
    rows = round(rows * spread(rng, 2, 40))
    values = rng.standard_normal((rows, columns)) + rng.uniform(0, 2) * rng.standard_normal(
        (rows, 1)
    )
    values = np.exp(values / 2) if rng.random() < 0.3 else values
    values += rng.choice([0, 3, 30]) * rng.random(columns)
    values[:, 0] = 1
    return "features", values * spread(rng, 1e-4, 1e4, columns) ** rng.integers(2)


def curve(rng, size):
    """A function with bumps, jumps, kinks or waves."""
    t, count = midpoints(size), rng.integers(1, 5)
    heights, places = rng.uniform(0.3, 1, count), rng.uniform(0.1, 0.9, (count, 1))
    curves = {
        "hills": lambda: (
            heights @ np.exp(-(((t - places) / spread(rng, 0.1, 0.4, (count, 1))) ** 2))
        ),
        "peaks": lambda: (
            heights @ np.exp(-(((t - places) / spread(rng, 0.03, 0.12, (count, 1))) ** 2))
        ),
        "boxes": lambda: (
            heights @ (abs(t - places) < rng.uniform(0.04, 0.25, (count, 1)) + 1 / size)
        ),
        "kinks": lambda: np.interp(t, np.linspace(0, 1, count + 2), rng.random(count + 2)),
        "wave": lambda: rng.random() + np.sin(rng.uniform(2, 20) * t + rng.uniform(0, 6)),
        "burst": lambda: (
            np.cos(rng.uniform(8, 35) * (t - places[0])) * np.exp(-12 * (t - 0.5) ** 2)
        ),
        "trend": lambda: np.polyval(rng.standard_normal(count + 1), t),
        "walk": lambda: np.cumsum(rng.standard_normal(size)),
    }
    return pick(rng, curves)[1]()


def rough(rng, size):
    """Entries with no relation to their neighbours: all of them, or a few spikes."""
    x, kept = rng.standard_normal(size), rng.random(size) < rng.choice([0.05, 0.15, 1, 1])
    kept[rng.integers(size)] = True
    return (abs(x) if rng.random() < 0.3 else x) * kept


def either(rng, size):
    """A curve or a rough truth."""
    return (curve if rng.random() < 0.5 else rough)(rng, size)


def white(rng, clean, sd):
    """Gaussian noise."""
    return clean + sd * rng.standard_normal(len(clean))


def unequal(rng, clean, sd):
    """Heavy tails, or noise that grows with the signal."""
    if rng.random() < 0.4:
        return clean + sd * rng.standard_t(4, len(clean)) / 2**0.5
    size = abs(clean) ** rng.choice([0.5, 1])
    return white(rng, clean, sd * size / np.sqrt(np.mean(size**2)))


def rounded(_, clean, sd):
    """Whole counts of an instrument with no other noise."""
    return np.rint(clean / (12**0.5 * sd)) * 12**0.5 * sd


def correlated(rng, clean, sd):
    """Noise that has been smoothed, has a memory, or was interpolated from fewer samples."""
    e, rows, every = rng.standard_normal(len(clean)), np.arange(len(clean)), rng.integers(2, 6)
    laws = {
        "smoothed": lambda: ndimage.gaussian_filter1d(e, rng.uniform(0.5, 2)),
        "memory": lambda: signal.lfilter([1], [1, -rng.uniform(0.2, 0.8)], e),
        "averaged": lambda: ndimage.uniform_filter1d(e, every),
        "interpolated": lambda: np.interp(rows, rows[::every], e[::every]),
    }
    noise = pick(rng, laws)[1]()
    return clean + sd * noise / np.sqrt(np.mean(noise**2))


def miscalibrated(rng, clean, sd):
    """A gain that drifts along the record, by more than the noise."""
    drift = np.sin(spread(rng, 5, 40) * midpoints(len(clean)) + rng.uniform(0, 6))
    return white(rng, clean * (1 + spread(rng, 0.002, 0.02) * drift), sd)


def problems(rng, operator, truth, law, levels, sizes=(40, 320), exact=0.0) -> Iterator[Problem]:
    """Endless problems. Noise is a share in `levels` of the data or, with chance `exact`, none."""
    while True:
        columns = round(spread(rng, *sizes))
        ratio = rng.choice([1, 1, 1, 1.5, 3] + [0.5] * (operator is not textbook))
        name, A = operator(rng, max(round(ratio * columns), 2), columns)
        X = np.array([truth(rng, columns) for _ in range(MEMBERS)])
        shares = spread(rng, *levels, MEMBERS) * (rng.random(MEMBERS) >= exact)
        clean = X @ A.T
        sds = shares * np.sqrt(np.mean(clean**2, axis=1))
        y = np.array([law(rng, own, sd) for own, sd in zip(clean, sds, strict=True)])
        yield Problem(f"{name} {A.shape[0]} x {columns}", A, X, y)


def repeats(rng) -> Iterator[Problem]:
    """Equations with some or all observations listed twice, or with empty rows."""
    for own in problems(rng, kernel, curve, white, (1e-3, 0.05)):
        n = len(own.A)
        extra = rng.choice(n + 1, rng.integers(1, 6)) if rng.random() < 0.7 else np.arange(n)
        rows = np.r_[:n, extra, [n] * rng.integers(3)].astype(int)
        A, y = np.pad(own.A, ((0, 1), (0, 0)))[rows], np.pad(own.y, ((0, 0), (0, 1)))[:, rows]
        yield own._replace(A=A, y=y, proper=own)


def spoilt(rng) -> Iterator[Problem]:
    """Equations with up to 4% of gross errors, from a third of the data's size to 1,000 times."""
    for own in problems(rng, kernel, curve, white, (1e-3, 0.02), sizes=(80, 400)):
        y = own.y.copy()
        for row in y:
            places = rng.choice(len(row), round(spread(rng, 1, len(row) / 25)), replace=False)
            row[places] += spread(rng, 0.3, 1e3) * abs(row).max() * rng.choice([-1, 1], len(places))
        yield own._replace(y=y, proper=own)


def regressions(rng) -> Iterator[Problem]:
    """Some or all features matter, beside an intercept that may be far larger."""
    while True:
        columns = round(spread(rng, 2, 40))
        name, A = features(rng, columns + 2, columns)
        kept = rng.random((MEMBERS, columns)) < rng.choice([0.3, 1], (MEMBERS, 1))
        X = rng.standard_normal((MEMBERS, columns)) * kept
        X[:, 0] = rng.choice([1, 5, 100], MEMBERS)
        X /= np.r_[A[0, 0], A[:, 1:].std(axis=0)]
        y = np.array([white(rng, A @ x, spread(rng, 0.01, 3)) for x in X])
        yield Problem(f"{name} {len(A)} x {columns}", A, X, y)


def family(operator, truth, law, levels, **more):
    """`problems`, short of its random generator."""
    return partial(problems, operator=operator, truth=truth, law=law, levels=levels, **more)


FAMILIES = {
    "equations": family(kernel, curve, white, (5e-4, 0.2)),
    "rough truths": family(kernel, rough, white, (5e-5, 0.03)),
    "nearly exact": family(kernel, curve, white, (1e-9, 1e-4), exact=0.3),
    "very noisy": family(kernel, curve, white, (0.2, 1)),
    "any condition": family(graded, either, white, (1e-6, 0.1), exact=0.1),
    "few data": family(kernel, curve, white, (1e-3, 0.1), sizes=(8, 30)),
    "textbook": family(textbook, either, white, (1e-6, 1e-3), sizes=(2, 150), exact=0.4),
    "textbook, noisy": family(textbook, either, white, (1e-3, 0.1), sizes=(10, 150)),
    "unequal noise": family(kernel, curve, unequal, (1e-3, 0.05)),
    "rounded": family(kernel, curve, rounded, (1e-3, 0.05), sizes=(100, 400)),
    "correlated": family(kernel, curve, correlated, (1e-3, 0.05), sizes=(80, 400)),
    "operator error": family(kernel, curve, miscalibrated, (5e-4, 5e-3)),
    "repeats": repeats,
    "gross errors": spoilt,
    "regression": regressions,
}
