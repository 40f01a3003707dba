"""Every method on every kind of operator, against its textbook definition."""

import numpy as np
import pylops
import pytest
from scipy import linalg, sparse
from scipy.sparse.linalg import aslinearoperator, lsqr
from scipy.special import eval_jacobi

import wellposed as wp
from wellposed.methods import METHODS

K, N = 6, 150
PSF = np.exp(-np.abs(np.arange(-12, 13)) / 3) / 3
BLUR = wp.operators.Convolution(PSF, (N,), "zero")
RING = wp.operators.Convolution(PSF, (N,), "periodic")
A = BLUR.matrix(PSF) * np.linspace(1, 2, N)
OPERATORS = {
    "dense": (A, A),
    "sparse": (sparse.csr_array(A), A),
    "scipy": (aslinearoperator(A), A),
    "pylops": (pylops.MatrixMult(A), A),
    "blur": (BLUR, BLUR.matrix(PSF)),
    "ring": (RING, RING.matrix(PSF)),
}
ALL = {
    **{name: method for name, method in METHODS.items() if name != "richardson-lucy"},
    "multistep": wp.Multistep(0.02 + 0.03 * np.random.default_rng(0).random(5000)),
    "variable-step": wp.VariableStep(lambda k: 0.05 * k / (k + 1)),
    "filter": wp.Filter(lambda lam, k: lam / (lam**2 + 100 / k**2)),
}
TRUTH = np.exp(-((np.linspace(-3, 4, N)) ** 2)) + (np.arange(N) // 20 == 5)


def literal(name, A, y, fit):
    """K steps of the method, or its filter at the fit's parameter, with plain matrices."""
    H, b, eye, top = A.T @ A, A.T @ y, np.eye(N), np.linalg.norm(A, 2) ** 2
    if name == "cgls":
        return lsqr(A, y, iter_lim=K, atol=0, btol=0)[0]
    if name == "cutoff":
        return np.linalg.lstsq(A, y, np.sqrt(fit.parameter / top))[0]
    if name == "showalter":
        return linalg.solve(H, b - linalg.expm(-fit.parameter * H) @ b)
    if name == "filter":
        return linalg.solve(H @ H + 100 / K**2 * eye, H @ b)
    if name in ("nu", "chebyshev"):
        lam, V = linalg.eigh(H)
        a, u = 2 * ALL[name].nu - 0.5, 1 - 2 * 0.99 * lam / top
        return V @ ((1 - eval_jacobi(K, a, -0.5, u) / eval_jacobi(K, a, -0.5, 1)) / lam * (V.T @ b))
    x = before = np.zeros(N)
    for k in range(getattr(ALL[name], "order", K)):
        g, r, ahead = b - H @ x, y - A @ x, x + (k - 1) / (k + 2) * (x - before)
        if "tikhonov" in name:
            move = linalg.solve(H + fit.parameter * eye, g)
        else:
            move = {
                "landweber": 0.5 / top * g,
                "multistep": ALL["multistep"].steps[k] * g,
                "variable-step": 0.05 * (k + 1) / (k + 2) * g,
                "steepest-descent": g @ g / (g @ H @ g) * g,
                "nesterov": ahead - x + 0.99 / top * (b - H @ ahead),
                "sirt": A.T @ (r / A.sum(axis=1)) / A.sum(axis=0),
                "cimmino": A.T @ (r / (A**2).sum(axis=1)) / N,
            }[name]
        x, before = x + move, x
    return x


@pytest.mark.parametrize("form", OPERATORS)
@pytest.mark.parametrize("name", ALL)
def test_each_method_is_its_definition_and_stops_well(off, name, form):
    operator, matrix = OPERATORS[form]
    y = matrix @ TRUTH + 0.02 * np.random.default_rng(0).standard_normal(N)
    fit = wp.solve(operator, y, method=ALL[name], stop=K)
    assert off(fit.x, literal(name, matrix, y, fit)) < 2e-4
    fit = wp.solve(operator, y, method=ALL[name])
    assert fit.status == "chosen"
    others = np.unique(np.ceil(fit.iterations * np.geomspace(0.1, 10, 9)).clip(max=5000))
    assert off(fit.x, TRUTH) < 1.15 * min(off(fit.at(k), TRUTH) for k in others) < 0.2
    assert off(fit.at(fit.iterations), fit.x) < 1e-9


@pytest.mark.parametrize("name", [name for name in ALL if name != "cimmino"])
def test_each_method_stops_well_without_a_matrix(off, name):
    blur = wp.operators.Convolution(PSF, (20 * N,), "zero")
    truth = np.tile(TRUTH, 20)
    y = blur @ truth + 0.02 * np.random.default_rng(0).standard_normal(truth.size)
    fit = wp.solve(aslinearoperator(blur), y, method=ALL[name])
    assert fit.status == "chosen"
    assert off(fit.x, truth) < 0.18


@pytest.mark.parametrize(
    "name", ["landweber", "multistep", "variable-step", "nu", "cgls", "steepest-descent"]
)
@pytest.mark.parametrize("form", ["dense", "scipy"])
def test_the_nodes_give_the_iterate_and_the_time(descend, off, name, form):
    y = A @ TRUTH
    fit = wp.solve(OPERATORS[form][0], y, method=ALL[name], stop=K)
    assert off(fit.x, descend(A, y, 1 / fit.nodes)) < 1e-4
    assert fit.time == pytest.approx(np.sum(1 / fit.nodes))


@pytest.mark.parametrize(
    ("operator", "options", "message"),
    [
        (A - 0.01, {"method": "sirt"}, "sirt.*negative"),
        (aslinearoperator(sparse.diags([1.0, -1], [0, 1], (900, 900))), {"method": "sirt"}, "sirt"),
        (aslinearoperator(sparse.eye(900)), {"method": "cimmino"}, "cimmino"),
        (A, {"method": "sirt", "basis": "cosine"}, "sirt.*basis"),
        (A, {"method": wp.Nu(step=1.0)}, "step"),
    ],
)
def test_other_pairs_are_refused_by_name(operator, options, message):
    with pytest.raises(ValueError, match=message):
        wp.solve(operator, np.ones(operator.shape[0]), **options)
