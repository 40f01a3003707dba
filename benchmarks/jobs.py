"""The jobs that are timed through Python, and their generated inputs."""

from functools import cache, partial

import numpy as np
import peers
import scipy
from timing import Job

import wellposed as wp
from wellposed.operators import abel as abel_basis
from wellposed.rules import RULES

ITERATIONS = ["landweber", "cgls", "steepest-descent", "nu", "chebyshev", "nesterov"]
FILTERS = ["tikhonov", "iterated-tikhonov", "cutoff", "showalter"]
METHODS = {name: name for name in [*ITERATIONS, "sirt", "cimmino", *FILTERS]} | {
    "Multistep": wp.Multistep(np.linspace(1, 5, 400)),
    "VariableStep": wp.VariableStep(lambda k: 3 + k % 2),
    "Filter": wp.Filter(lambda lam, k: lam / (lam**2 + 1 / k**2)),
}
OPTIONS = {
    "noise level": lambda e: {"noise": e.noise},
    "unequal noise": lambda e: {"noise": e.noise * np.linspace(0.9, 1.1, e.y.size)},
    "covariance": lambda e: {"noise": wp.Covariance(e.noise**2 * np.eye(e.y.size))},
    "ignore": lambda e: {"ignore": np.arange(e.y.size) % 13 == 0},
    "bounds": lambda _: {"bounds": (0, None)},
    "smooth=2": lambda _: {"smooth": 2},
    "smooth=auto": lambda _: {"smooth": "auto"},
    "bounds and smooth": lambda _: {"bounds": (0, None), "smooth": 1},
    "start": lambda _: {"start": 0.1},
    "basis": lambda _: {"basis": "cosine"},
}


def noisy(clean, level=0.015):
    """With white noise of that share of the root mean square."""
    noise = np.random.default_rng(clean.size).standard_normal(clean.shape)
    return clean + level * np.sqrt(np.mean(clean**2)) * noise


@cache
def equation(n, sets=1, kernel="heat"):
    """An integral equation, its data, and the peer that all its automatic solves share."""
    example = wp.problems.PROBLEMS[kernel](n, level=0.015, seed=n)
    y = example.y if sets == 1 else example.draws(sets)
    return example, y, ("RidgeCV", partial(peers.ridge, example.A, y))


def dense(n, sets=1, known=lambda _: {}, kernel="heat", **options):
    """An automatic solve with a matrix."""
    example, y, peer = equation(n, sets, kernel)
    options |= known(example)
    if "bounds" in options:
        peer = "nnls", partial(peers.nnls, example.A, y, 0.01)
    return Job(partial(wp.solve, example.A, y, **options), example.truth, peer)


def interval(n):
    """A solve and its error bars."""
    return Job(lambda: dense(n).ours().interval())


def sparse(n):
    """Thirty steps with a banded matrix."""
    A = scipy.sparse.diags_array([1 / 9] * 9, offsets=range(-4, 5), shape=(n, n)).tocsr()
    truth = np.sin(np.arange(n) / 7) ** 2
    y = noisy(A @ truth)
    ours = partial(wp.solve, A, y, method="cgls", stop=30)
    return Job(ours, truth, ("lsqr", partial(peers.lsqr, A, y, 30)))


def discs(n):
    """Overlapping discs on a dark ground."""
    u, v = np.meshgrid(*[np.linspace(-1, 1, n)] * 2)
    places = np.random.default_rng(5).uniform(-0.4, 0.4, (24, 3))
    return sum(np.hypot(u - a, v - b) < 0.16 + r / 3 for a, b, r in places) / 6


def photograph(n):
    """Data, point spread function and truth."""
    bell = scipy.signal.windows.gaussian(15, 2.2)
    psf, truth = np.outer(bell, bell) / bell.sum() ** 2, discs(n) + 0.1
    return noisy(scipy.signal.fftconvolve(np.pad(truth, 7, "edge"), psf, "valid")), psf, truth


def deblur(n, **options):
    """Automatic deblurring."""
    y, psf, truth = photograph(n)
    peer = "unsupervised_wiener", partial(peers.wiener, y, psf)
    if "bounds" in options:
        peer = "richardson_lucy", partial(peers.richardson_lucy, y, psf)
    return Job(partial(wp.deblur, y, psf, **options), truth, peer)


def counts(n):
    """Deblurring of photon counts."""
    y, psf, truth = photograph(n)
    y = np.random.default_rng(n).poisson(300 * y.clip(0)).astype(float)
    peer = "richardson_lucy", partial(peers.richardson_lucy, y, psf)
    return Job(partial(wp.deblur, y, psf, noise="poisson", prior="plain"), 300 * truth, peer)


def steps(n, method, count):
    """A fixed count of steps on a blur."""
    y, psf, truth = photograph(n)
    chosen = wp.Landweber(step=1.0) if method == "landweber" else method
    ours = partial(wp.deblur, y, psf, "zero", start=0, method=chosen, stop=count)
    return Job(ours, truth, ("PyLops", partial(peers.pylops_steps, y, psf, method, count)))


def tomography(n, fan=False):
    """Automatic CT from 120 views, with data made on a grid twice as fine."""
    radians = np.linspace(0, 2 * np.pi if fan else np.pi, 120, endpoint=False)
    geometry = {"source": 3 * n, "detector": n / 4} if fan else {}
    beam = wp.operators.FanBeam if fan else wp.operators.ParallelRays
    fine = discs(2 * n)
    y = noisy(beam(radians, n, size=2 * n, pixel=0.5, **geometry) @ fine).astype("float32")
    ours = partial(wp.tomography, y, radians=radians, size=n, pixel=1, **geometry)
    peer = "ASTRA CGLS", partial(peers.astra_cgls, y, radians, **geometry)
    return Job(ours, fine.reshape(n, 2, n, 2).mean((1, 3)), peer)


def traveltime(n):
    """Rays between n sources and n receivers in two boreholes, through a sloping slowness."""
    depth = np.linspace(0, 1, n)
    sources, receivers = np.c_[0 * depth, depth], np.c_[0 * depth + 1, depth]
    times = np.hypot(1, depth - depth[:, None]) * (1 + (depth + depth[:, None]) / 4)
    return Job(partial(wp.traveltime, sources, receivers, noisy(times, 0.005)))


def laplace(sets):
    """Decays with two peaks in their spectrum."""
    t, grid = np.linspace(0.002, 3, 400), np.geomspace(0.003, 3, 80)
    truth = sum(np.exp(-4 * np.log(grid / peak) ** 2) for peak in (0.04, 0.5))
    A = np.exp(-t[:, None] / grid)
    y = noisy(np.tile(A @ truth, (sets, 1))).squeeze()
    peer = "nnls loop", partial(peers.nnls, A, y, 0.1)
    return Job(partial(wp.laplace, t, y, grid=grid), truth, peer)


def abel(n):
    """Two Gaussian clouds on one axis, whose projection is known exactly."""
    u, v = np.meshgrid(*[np.arange(n) - n // 2] * 2)
    clouds = {s: np.exp(-(u**2 + (v - s) ** 2) / s**2) for s in (n / 6, n / 25)}
    y = noisy(sum(np.sqrt(np.pi) * s * cloud for s, cloud in clouds.items()))
    peer = "PyAbel daun", partial(peers.pyabel, y)

    def ours(*arguments):  # Like the peer, it keeps no basis from the call before.
        abel_basis._projection.cache_clear()
        abel_basis._factors.cache_clear()
        return wp.abel(*arguments)

    return Job(partial(ours, y, n // 2), sum(clouds.values()), peer)


def differentiate(n):
    """A chirp's slope."""
    t = np.linspace(0, 4, n)
    y = noisy(np.sin(t**2))
    peer = "smoothing spline", partial(peers.spline, t, y)
    return Job(partial(wp.differentiate, t, y), 2 * t * np.cos(t**2), peer)


def fredholm(n):
    """The kernel exp(-|s - t|), and a truth of one."""
    s = np.linspace(0, 1, n)
    y = noisy(2 - np.exp(-s) - np.exp(s - 1))
    ours = partial(wp.fredholm, lambda s, t: np.exp(-abs(s - t)), s, y, (0, 1))
    return Job(ours, np.ones(np.clip(n, 256, 1024)))


def sized(makers, sizes):
    """Each job at each size; its name gains the size."""
    return {f"{name}, {n}": partial(make, n) for name, make in makers.items() for n in sizes}


SIDES, UNKNOWNS = (96, 400), (120, 1200)
PICTURES = {
    "deblur": deblur,
    "deblur, plain": partial(deblur, prior="plain"),
    "deblur, bounds": partial(deblur, bounds=(0, None)),
    "deblur, counts by richardson-lucy": counts,
    "deblur, 200 landweber steps": partial(steps, method="landweber", count=200),
    "deblur, 20 cgls steps": partial(steps, method="cgls", count=20),
}
TABLES = {
    "tasks": sized(
        {"solve, heat": dense, "solve, shaw": partial(dense, kernel="shaw")}, (120, 2400)
    )
    | sized({"solve, batch of size 200": partial(dense, 200)}, (30, 4000))
    | sized({"solve, sparse, 30 cgls steps": sparse}, (1000, 300_000))
    | sized(PICTURES, SIDES)
    | sized({"deblur, smooth": partial(deblur, smooth=1)}, (48, 128))
    | sized({"tomography": tomography, "tomography, fan": partial(tomography, fan=True)}, (64, 256))
    | sized({"traveltime": traveltime}, (12, 50))
    | sized({"laplace": laplace}, (1, 500))
    | sized({"abel": abel}, (101, 801))
    | sized({"differentiate": differentiate, "fredholm": fredholm}, (200, 4000)),
    "methods": sized({k: partial(dense, method=v) for k, v in METHODS.items()}, UNKNOWNS),
    "rules": sized({k: partial(dense, stop=k) for k in RULES}, UNKNOWNS),
    "options": sized({k: partial(dense, known=v) for k, v in OPTIONS.items()}, UNKNOWNS)
    | sized({"interval": interval}, UNKNOWNS),
}
# The second size has ten times the numbers of the first: in the matrix, the picture or the data.
GROWTH = {
    "solve": (dense, 759, 2400),
    "solve, batch": (partial(dense, 200), 1000, 10_000),
    "deblur": (deblur, 300, 949),
    "tomography": (tomography, 128, 405),
    "laplace": (laplace, 50, 500),
    "abel": (abel, 253, 801),
    "differentiate": (differentiate, 1000, 10_000),
}
