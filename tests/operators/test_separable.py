import functools

import numpy as np
import pytest

import wellposed as wp
from wellposed.operators.baseline import WithBaseline
from wellposed.operators.exponentials import Exponentials
from wellposed.operators.kronecker import Kronecker


def drawn(shapes, dtype=float):
    rng = np.random.default_rng(0)
    return [rng.normal(size=(*shape, 2)) @ [1, 1j if dtype is complex else 0] for shape in shapes]


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("shapes", [[(5, 3)], [(5, 3), (4, 6)], [(2, 3), (5, 4), (3, 3)]])
def test_kronecker_is_its_matrix_and_solves_like_it(shapes, dtype):
    factors = drawn(shapes, dtype)
    A, dense = Kronecker(*factors), functools.reduce(np.kron, factors)
    x, y = drawn([A.domain, A.codomain], dtype)
    np.testing.assert_allclose(A.matvec(x), dense @ x.ravel())
    np.testing.assert_allclose(A.rmatvec(y), dense.conj().T @ y.ravel())
    found = wp.solve(A, y, stop="converged").x.ravel()
    np.testing.assert_allclose(found, np.linalg.pinv(dense) @ y.ravel(), atol=1e-8)


def test_baseline_adds_a_constant_and_has_its_adjoint():
    inner = Kronecker(*drawn([(5, 3), (4, 6)]))
    A = WithBaseline(inner, 0.3)
    x, y = drawn([A.domain, A.codomain])
    np.testing.assert_allclose(A @ x, inner @ x[0] + 0.3 * x[1].sum())
    assert A.matvec(x) @ y.ravel() == pytest.approx(x.ravel() @ A.rmatvec(y))


@pytest.mark.parametrize(
    ("kernel", "values"),
    [("decay", [1, 0.5, 0.25]), ("saturation", [0, 0.5, 0.75]), ("inversion", [-0.8, 0.1, 0.55])],
)
def test_exponentials_halve_each_half_life(kernel, values):
    A = Exponentials([0, 1, 2], [1 / np.log(2)], kernel, inversion=1.8)
    np.testing.assert_allclose(A @ np.ones(1), values, atol=1e-12)


def test_a_response_is_causal_and_has_unit_sum():
    t, response = np.arange(50.0), [0, 0, 2, 6, 2]
    expected = np.convolve(np.exp(-t / 20), np.divide(response, 10))[:50]
    np.testing.assert_allclose(
        Exponentials(t, [20], response=response) @ [1.0], expected, atol=1e-12
    )
