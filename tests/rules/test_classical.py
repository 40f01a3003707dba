import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp


class Textbook:
    """Landweber's or Tikhonov's curves at a fit's candidates, from a plain SVD."""

    def __init__(self, case, fit):
        U, s, Vt = np.linalg.svd(case.A, full_matrices=False)
        self.k, self.n = fit.path.iterations, len(case.y)
        k, a = self.k[:, None], case.step * s**2
        g = 1 - (1 - a) ** k if fit.method == "landweber" else k * a / (1 + k * a)
        x = (g / s * (U.T @ case.y)) @ Vt
        self.r = case.y - x @ case.A.T
        self.residual, self.norm = np.sum(self.r**2, axis=1), np.sum(x**2, axis=1)
        self.dof = g.sum(axis=1)
        gcv = self.residual / (self.n - self.dof) ** 2
        self.criteria = {
            "gcv": gcv,
            "robust-gcv": gcv * (0.1 + 0.9 * np.sum(g**2, axis=1) / self.n),
            "upre": self.residual + 2 * case.sigma**2 * self.dof,
            "quasi-optimality": np.sum((g / s * (self.r @ U)) ** 2, axis=1),
        }


@pytest.fixture(scope="module")
def tall(equation):
    return equation(n=60, rows=90)


@pytest.fixture(scope="module")
def big(equation):
    return equation(n=520, width=0.1)


MINIMISERS = ["gcv", "robust-gcv", "upre", "quasi-optimality"]


@pytest.mark.parametrize("method", ["landweber", "tikhonov"])
@pytest.mark.parametrize("rule", MINIMISERS)
def test_a_rule_minimises_its_formula(tall, rule, method):
    fit = wp.solve(tall.A, tall.y, stop=rule, method=method, noise=tall.sigma)
    book = Textbook(tall, fit)
    seen = (book.k > 2) & (book.dof < (40 if rule == "quasi-optimality" else 55))
    want, got = book.criteria[rule][seen], fit.path.criteria[rule][seen]
    np.testing.assert_allclose(got / got[0], want / want[0], rtol=1e-5)
    assert fit.iterations == book.k[seen][want.argmin()]


@pytest.mark.parametrize("rule", MINIMISERS)
def test_products_alone_come_near_the_formulas_minimum(big, rule):
    fit = wp.solve(aslinearoperator(big.A), big.y, stop=rule, noise=big.sigma)
    book = Textbook(big, fit)
    want = book.criteria[rule]
    assert want[book.k == fit.iterations] <= 1.02 * want.min()
    assert fit.iterations < book.k[-1]


@pytest.mark.parametrize("factor", [1.02, 1.5])
def test_discrepancy_takes_the_first_residual_at_the_noise(tall, big, factor):
    for case, A in ((tall, tall.A), (big, aslinearoperator(big.A))):
        fit = wp.solve(A, case.y, stop=wp.Discrepancy(factor), noise=case.sigma)
        book = Textbook(case, fit)
        assert fit.iterations == book.k[book.residual <= book.n * (factor * case.sigma) ** 2][0]


def test_a_discrepancy_factor_is_positive():
    with pytest.raises(ValueError, match="factor"):
        wp.Discrepancy(0)


@pytest.mark.parametrize("wrap", [np.asarray, aslinearoperator])
def test_ncp_takes_the_first_white_residual(big, wrap):
    fit = wp.solve(wrap(big.A), big.y, stop="ncp")
    book = Textbook(big, fit)
    power = np.abs(np.fft.rfft(book.r)) ** 2
    share = np.cumsum(power, axis=1) / power.sum(axis=1, keepdims=True)
    gap = np.abs(share - np.arange(1, 262) / 261).max(axis=1)
    assert fit.iterations == book.k[gap <= 1.36 / 260**0.5][0]


@pytest.mark.parametrize("name", ["shaw", "gravity", "phillips"])
@pytest.mark.parametrize(("n", "wrap"), [(64, np.asarray), (520, aslinearoperator)])
def test_the_l_curve_stops_beside_the_greatest_curvature(name, n, wrap):
    example = wp.problems.PROBLEMS[name](n)
    U, s, _ = np.linalg.svd(example.A)
    alpha, b = np.geomspace(1e-10, 1, 1000)[:, None] * s[0] ** 2, U.T @ example.y
    x = np.log(np.linalg.norm(alpha / (s**2 + alpha) * b, axis=1))
    y = np.log(np.linalg.norm(s / (s**2 + alpha) * b, axis=1))
    dx, dy = np.gradient(x), np.gradient(y)
    curvature = (dx * np.gradient(dy) - dy * np.gradient(dx)) / np.hypot(dx, dy) ** 3
    fit = wp.solve(wrap(example.A), example.y, method="tikhonov", stop="l-curve")
    chosen, corner = np.searchsorted(alpha[:, 0], fit.parameter), curvature.argmax()
    assert np.hypot(x[chosen] - x[corner], y[chosen] - y[corner]) < 0.05


@pytest.mark.parametrize("rule", [*MINIMISERS, "discrepancy", "l-curve", "ncp"])
def test_a_choice_depends_on_neither_units_nor_the_batch(tall, rule):
    data = tall.draw(3)
    alone = [wp.solve(tall.A, y, stop=rule).iterations for y in data]
    assert list(wp.solve(1e-7 * tall.A, 1e9 * data, stop=rule).iterations) == alone
    assert list(wp.solve(tall.A, data).choose(rule)) == alone
