"""Our gridding beside FINUFFT and ducc0, each at its best settings for the same accuracy."""

import timeit

import ducc0
import finufft
import numpy as np

from wellposed.operators.gridding import Gridding

ACCURACY = 2e-3


def milliseconds(forward, adjoint, image):
    """The least time for a product and its adjoint."""
    return 1e3 * min(timeit.repeat(lambda: adjoint(forward(image)), number=1, repeat=15))


def with_ducc(nodes, image, threads):
    """The time with ducc0."""
    plan = ducc0.nufft.plan(
        nu2u=False, coord=nodes, grid_shape=image.shape, epsilon=ACCURACY, nthreads=threads
    )
    return milliseconds(
        lambda x: plan.u2nu(forward=True, grid=x + 0j),
        lambda f: plan.nu2u(forward=False, points=f).real.copy(),
        image,
    )


def with_finufft(nodes, image, threads, finer):
    """The time with FINUFFT."""
    dtype = np.result_type(image, "c8")
    plan = finufft.Plan(
        2, image.shape, eps=ACCURACY, dtype=dtype, nthreads=threads, upsampfac=finer
    )
    plan.setpts(*nodes.T.copy())
    return milliseconds(
        lambda x: plan.execute(x + 0j), lambda f: plan.execute_adjoint(f).real.copy(), image
    )


for side, views in ((128, 90), (512, 180), (1024, 720)):
    angles, waves = np.linspace(-np.pi / 2, np.pi / 2, views), np.fft.rfftfreq(side * 5 // 4)
    down, right = np.outer(np.sin(angles), waves), np.outer(np.cos(angles), waves)
    for kind in map(np.dtype, ("float32", "float64")):
        picture = np.random.default_rng(0).standard_normal((side, side)).astype(kind)
        ours, places = Gridding(side, down, right, kind), 2 * np.pi * np.c_[down.flat, right.flat]
        given = places.astype(kind), picture
        print(
            f"{side} {kind}: ours {milliseconds(ours.forward, ours.adjoint, picture):.1f} ms,",
            f"ducc0 {min(with_ducc(*given, n) for n in (1, 2)):.1f},",
            f"FINUFFT {min(with_finufft(*given, n, f) for n in (1, 2) for f in (1.25, 2)):.1f}",
        )
