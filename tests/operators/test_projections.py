import pickle
from functools import partial

import numpy as np
import pytest

from wellposed.backend import threads
from wellposed.operators.parallel import ParallelBeam
from wellposed.operators.rays import FanBeam, ParallelRays, Rays

ANGLES = np.r_[np.arange(8) * np.pi / 4, np.random.default_rng(0).uniform(-7, 7, 15)]
BEAMS = [ParallelBeam, ParallelRays, partial(FanBeam, source=60, detector=25)]


@pytest.mark.parametrize("beam", BEAMS)
@pytest.mark.parametrize(("cells", "size", "pixel"), [(30, 21, 1.3), (17, 40, 0.3), (3, 2, 1.0)])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_adjoint(beam, cells, size, pixel, dtype):
    A, rng = beam(ANGLES, cells, center=1.7, size=size, pixel=pixel), np.random.default_rng(1)
    phase = 1 + 2j if dtype == "complex128" else 1
    x, y = ((phase * rng.standard_normal((2, *s))).astype(dtype) for s in (A.domain, A.codomain))
    image, back = A.forward(x), A.adjoint(y)
    assert image.dtype == back.dtype == dtype
    slack = 10 * np.finfo(dtype).eps * np.linalg.norm(image) * np.linalg.norm(y)
    assert abs(np.vdot(image, y) - np.vdot(x, back)) < slack


@pytest.mark.parametrize("beam", BEAMS)
@pytest.mark.parametrize(("size", "pixel"), [(96, 0.4), (127, 0.25)])
def test_a_gaussian_projects_to_its_closed_form(beam, size, pixel):
    A = beam(ANGLES, 120, center=63.3, spacing=0.4, size=size, pixel=pixel)
    t = (np.arange(size) - (size - 1) / 2) * pixel
    image = np.exp(-((t - 4) ** 2 + (-t[:, None] - 2) ** 2) / 18)
    cos, sin = np.cos(ANGLES)[:, None], np.sin(ANGLES)[:, None]
    u, v, cell = 4 * cos + 2 * sin, 2 * cos - 4 * sin, 0.4 * (np.arange(120) - 63.3)
    miss = (u * 85 - cell * (60 + v)) / np.hypot(85, cell) if isinstance(A, FanBeam) else u - cell
    assert A @ image == pytest.approx(np.sqrt(18 * np.pi) * np.exp(-(miss**2) / 18), abs=0.03)


def test_segments_measure_their_own_length_and_nothing_outside():
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 200, 2)) * [3.5, 2]
    A = Rays(a, b, (8, 14), 0.5)
    assert A @ np.ones((8, 14)) == pytest.approx(np.linalg.norm(a - b, axis=1))
    assert A.matrix(np.ones(1)).min() > -1e-6
    starts, ends = [[-9, 0], [-9, 5], [1, 1], [-9, 2]], [[9, 0], [9, 5], [1, 1], [9, 2]]
    assert Rays(starts, ends, (8, 14), 0.5) @ np.ones((8, 14)) == pytest.approx([7, 0, 0, 7])


@pytest.mark.parametrize("beam", BEAMS)
def test_threads_and_pickling_change_nothing(beam):
    A = beam(np.linspace(0, 6, 300), 200, spacing=0.2)
    x, results = np.random.default_rng(0).standard_normal((1, 200, 200)), []
    for count in (1, 3):
        token = threads.limit.set(count)
        results.append(A.adjoint(A.forward(x)))
        threads.limit.reset(token)
        A = pickle.loads(pickle.dumps(A))
    np.testing.assert_allclose(*results, atol=1e-9)
