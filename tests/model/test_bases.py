import tracemalloc

import numpy as np
import pytest
from scipy.fft import dct
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp
from wellposed.model.bases import FAMILIES, paper_dimension


@pytest.mark.parametrize("family", FAMILIES)
def test_families_are_orthonormal_on_any_design(family):
    points = 1e6 + np.random.default_rng(0).beta(1, 2, 500).round(3)
    Phi = wp.Basis(family, points, dimension=9).matrix()
    assert Phi.T @ Phi / 500 == pytest.approx(np.eye(9), abs=1e-9)
    assert Phi @ Phi.mean(axis=0) == pytest.approx(np.ones(500))


def test_families_span_their_functions():
    t = np.linspace(0, 1, 60)
    spans = {
        "polynomial": t**5,
        "bspline": t**3,
        "histogram": np.arange(60) // 10 % 2,
        "cosine": dct(np.eye(60))[:, 5],
    }
    for family, f in spans.items():
        Phi = wp.Basis(family, dimension=6).matrix(60)
        assert Phi @ (Phi.T @ f) / 60 == pytest.approx(f, abs=1e-9)


def test_the_papers_dimensions(case):
    assert paper_dimension(1000, p=1) == 10
    assert paper_dimension(100_001, p=1, mu=0.5) == 11
    assert wp.solve(case.A, case.y, basis=wp.Basis("cosine", p=1)).dimension == 5


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
def test_projection_solves_the_projected_problem(case, descend, off, form):
    basis = np.vander(np.linspace(-1, 1, 80) ** 3, 7)[:, [0, 1, 1, 2, 3, 4, 5, 6]]
    P = basis @ np.linalg.pinv(basis, 1e-10)
    fit = wp.solve(form(case.A), case.y, basis=basis, stop=50)
    step = 0.5 / np.linalg.norm(P @ case.A, 2) ** 2
    assert fit.dimension == 7
    assert off(fit.x, descend(P @ case.A, P @ case.y, [step] * 50)) < 1e-9


@pytest.mark.parametrize("family", ["cosine", "polynomial", "bspline"])
def test_the_data_choose_the_dimension_alone_or_with_k(equation, off, family):
    case = equation(400, width=0.1)
    alone = wp.solve(case.A, case.y, basis=family, stop="converged")
    errors = [
        off(
            wp.solve(case.A, case.y, basis=wp.Basis(family, dimension=d), stop="converged").x,
            case.truth,
        )
        for d in range(4, 50, 2)
    ]
    assert off(alone.x, case.truth) < 1.6 * min(errors)
    together = wp.solve(case.A, case.y, basis=family)
    assert alone.dimension <= together.dimension <= 128
    assert off(together.x, case.truth) < 1.3 * off(wp.solve(case.A, case.y).x, case.truth)
    assert together.noise == pytest.approx(case.sigma, rel=0.1)


def test_many_observations_need_no_large_array(counted, off):
    n = 200_000
    A = counted((n, n), lambda x: np.cumsum(x) / n, lambda y: np.cumsum(y[::-1])[::-1] / n)
    truth = np.sin(3 * np.pi * np.linspace(0, 1, n))
    y = A @ truth + 0.01 * np.random.default_rng(0).standard_normal(n)
    tracemalloc.start()
    fit = wp.solve(A, y, basis=wp.Basis("bspline", dimension=16))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert off(fit.x, truth) < 0.02
    assert A.products < 25
    assert peak < 120 * y.nbytes
