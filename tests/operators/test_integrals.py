import math

import numpy as np
import pytest

from wellposed.operators import Abel, Integration, Quadrature

RNG = np.random.default_rng(0)
NODES, TIMES = np.r_[0, np.sort(RNG.random(30)), 1], np.r_[RNG.random(50), 0, 1]


@pytest.mark.parametrize(
    "A",
    [
        Abel((5, 21), 8.3, 0.1),
        Abel((20,), 0, weighted=True),
        Integration(NODES, TIMES),
        Integration(NODES, TIMES, 2),
        Quadrature(lambda s, t: np.exp(1j * s * t), TIMES, (0, 2), 16),
    ],
)
def test_adjoint(A):
    rng = np.random.default_rng(1)
    x, y = (rng.standard_normal((2, *shape)) + 1j for shape in (A.domain, A.codomain))
    assert np.vdot(A.forward(x), y) == pytest.approx(np.vdot(x, A.adjoint(y)), rel=1e-11)


@pytest.mark.parametrize("center", [-0.5, 0, 60, 59.5, 47.3, 119])
def test_abel_projects_a_gaussian(center, off):
    A, x = Abel((120,), center, 0.1), 0.1 * (np.arange(120) - center)
    assert off(A @ np.exp(-(A.radii**2)), np.sqrt(np.pi) * np.exp(-(x**2))) < 3e-3
    assert A.radii[A.index] == pytest.approx(abs(x), abs=1e-6)


@pytest.mark.parametrize("center", [10, 8.3])
def test_abel_diagonalises_itself(center, off):
    A, y = Abel((4, 21), center, 2.0), np.random.default_rng(1).standard_normal((3, 4, 21))
    parts = A.diagonalise(y)
    assert off(parts.synthesise(np.tile(parts.values, 4) * parts.analyse(y)), A.adjoint(y)) < 1e-4


@pytest.mark.parametrize("order", [1, 2, 3])
def test_integration_is_exact_for_a_line(order, off):
    want = sum(TIMES**p / math.factorial(p) for p in (order, order + 1))
    assert off(Integration(NODES, TIMES, order) @ (1 + NODES), want) < 1e-13


@pytest.mark.parametrize(
    ("kernel", "volterra", "want"),
    [
        (lambda *_: 1, True, TIMES),
        (lambda s, t: 1.0 * (t < s), False, TIMES),
        (lambda s, t: 1 / math.sqrt(s - t), True, 2 * np.sqrt(TIMES)),
        (min, False, TIMES - TIMES**2 / 2),
    ],
)
def test_quadrature_across_jumps_kinks_and_singularities(kernel, volterra, want, off):
    assert off(Quadrature(kernel, TIMES, (0, 1), 7, volterra=volterra) @ np.ones(7), want) < 1e-4
