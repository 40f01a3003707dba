import numpy as np
import pytest
from scipy import ndimage, signal, sparse
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp
from wellposed.model.priors.smoothness import smoothness
from wellposed.operators import check_adjoint


def differences(n, order):
    return np.diff(np.eye(n), order, axis=0)


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
@pytest.mark.parametrize("order", [1, 2])
def test_tikhonov_penalises_the_differences(case, off, form, order):
    L, A = differences(80, order), case.A
    for smooth in (order, L, sparse.csr_array(L)):
        fit = wp.solve(form(A), case.y, smooth=smooth, method="tikhonov")
        assert off(fit.x, np.linalg.solve(A.T @ A + fit.parameter * L.T @ L, A.T @ case.y)) < 1e-6


def test_first_differences_on_a_grid_are_the_gradient(off):
    rng = np.random.default_rng(0)
    A, y = rng.standard_normal((25, 42)), rng.standard_normal(25)
    L = np.vstack([np.kron(differences(6, 1), np.eye(7)), np.kron(np.eye(6), differences(7, 1))])
    fit = wp.solve(A, y, smooth=wp.Differences(1, (6, 7)), method=wp.Tikhonov(3.0))
    assert off(fit.x, np.linalg.solve(A.T @ A + 3 * L.T @ L, A.T @ y)) < 1e-8


@pytest.mark.parametrize("shape", [(50,), (20, 18), (60, 50), (2, 9, 8, 10)])
def test_the_null_space_is_free(off, shape):
    ndim = min(len(shape), 3)
    plane = 1e3 + sum((i + 1) * axis for i, axis in enumerate(np.indices(shape)))
    blur = wp.operators.Convolution(np.ones((3,) * ndim), shape, "zero")
    assert off(wp.solve(blur, blur @ plane, smooth=2, stop=1).x, plane) < 1e-8


@pytest.mark.parametrize(
    ("smooth", "floor"),
    [
        (wp.Differences(2, (30,)), 0),
        (wp.Differences(1, (5, 6)), 0),
        (wp.Differences(2, (5, 6)), 0.3),
    ],
)
def test_the_lift_has_its_adjoint_and_the_penalty_spares_the_null_space(smooth, floor):
    found = smoothness(smooth, (2, *smooth.shape), floor)
    check_adjoint(found.lift, np.ones(1))
    assert abs(found.penalty(found.null)).max() < 1e-9


def test_a_large_sparse_matrix_does_as_the_order_does(off):
    t = np.linspace(0, 1, 3000)
    y = np.sin(6 * t) + 5 + 0.1 * np.random.default_rng(0).standard_normal(3000)
    L = sparse.diags([-1.0, 1], [0, 1], (2999, 3000))
    by_order, by_matrix = (wp.solve(sparse.eye(3000), y, smooth=s) for s in (1, L))
    assert off(by_order.x, np.sin(6 * t) + 5) < 0.004
    assert off(by_matrix.x, by_order.x) < 0.003


def test_the_data_choose_the_order(equation):
    case, t = equation(120), np.linspace(0, 1, 120)
    truths = np.array([3 + 2 * t + t**2, np.random.default_rng(1).standard_normal(120)])
    Y = truths @ case.A.T + 1e-4 * np.random.default_rng(0).standard_normal((2, 120))
    fit = wp.solve(case.A, Y, smooth="auto")
    assert fit.smooth[0] == 2 > fit.smooth[1]
    assert np.linalg.norm(fit.x - truths) < 1.02 * np.linalg.norm(wp.solve(case.A, Y).x - truths)


@pytest.mark.parametrize("order", [1, 2, "auto"])
@pytest.mark.parametrize(
    "prior",
    ["plain", pytest.param(None, marks=pytest.mark.xfail(reason="The default has a prior too."))],
)
def test_smoothness_helps_a_noisy_smooth_picture_in_few_products(off, order, prior):
    rng, psf = np.random.default_rng(0), np.outer(*2 * [np.hanning(7)]) / 9
    scene = 10 * ndimage.gaussian_filter(rng.standard_normal((102, 102)), 3)
    y = signal.convolve(scene, psf, "valid") + 0.2 * rng.standard_normal((96, 96))
    fit, truth = wp.deblur(y, psf, smooth=order), scene[3:-3, 3:-3]
    assert off(fit.x, truth) < 0.5 * off(wp.deblur(y, psf, prior=prior).x, truth)
    assert fit._solved._runs[0].path.spectrum.depth < 200
