import numpy as np
import pytest
from scipy import optimize, signal
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp
from wellposed.methods.iterations.quadratic import nearest_by_steps, nearest_exactly
from wellposed.rules import RULES


def decays(n=200):
    t, T = np.linspace(0.002, 3, n), np.geomspace(0.003, 3, 80)
    truth = np.exp(-(np.log(T / 0.05) ** 2) * 4) + np.exp(-(np.log(T / 0.6) ** 2) * 6)
    A = np.exp(-t[:, None] / T)
    return A, truth, A @ truth + 0.003 * np.random.default_rng(0).standard_normal((12, n))


@pytest.mark.parametrize("method", ["landweber", "nesterov", "sirt"])
def test_explicit_steps_are_the_projected_recurrence(case, off, method):
    A, x, before = case.A, np.full(80, 0.2), np.full(80, 0.2)
    for k in range(30):
        v = x + (max(k - 1, 0) / (k + 2) if method == "nesterov" else 0) * (x - before)
        r = case.y - A @ v
        move = {"landweber": case.step, "nesterov": 1.98 * case.step}.get(method, 0) * A.T @ r
        move += (method == "sirt") * A.T @ (r / A.sum(axis=1)) / A.sum(axis=0)
        x, before = np.clip(v + move, 0.2, 0.9), x
    assert off(wp.solve(A, case.y, bounds=(0.2, 0.9), method=method, stop=30).x, x) < 1e-9


@pytest.mark.parametrize("options", [{}, {"method": "nesterov"}, {"smooth": 1}])
def test_the_limit_is_bounded_least_squares(off, options):
    rng = np.random.default_rng(0)
    A, y, high = rng.standard_normal((60, 30)), rng.standard_normal(60), rng.random(30) / 5
    fit = wp.solve(A, y, bounds=(-0.1, high), stop="converged", **options)
    assert fit.status == "converged"
    assert off(fit.x, optimize.lsq_linear(A, y, (-0.1, high), "bvls").x) < 1e-3


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
@pytest.mark.parametrize("smooth", [None, 2])
def test_bounds_help_on_exponential_decays_in_few_steps(off, form, smooth):
    A, truth, Y = decays()
    fit, free = wp.solve(form(A), Y, bounds=(0, None), smooth=smooth), wp.solve(A, Y, smooth=smooth)
    assert fit.x.min() >= 0
    assert smooth or fit.iterations.max() < 80
    assert np.linalg.norm(fit.x - truth) < 0.85 * np.linalg.norm(free.x - truth)
    assert off(wp.solve(form(A), Y[3], bounds=(0, None), smooth=smooth).x, fit.x[3]) < 1e-4
    assert not fit.warnings


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("options", [{}, {"method": "nesterov", "max_steps": 300}])
def test_every_rule_ends_within_bounds(case, rule, options):
    fit = wp.solve(case.A, [case.y, 0 * case.y, -case.y], bounds=(0, None), stop=rule, **options)
    assert fit.x.min() == 0 == fit.x[1].max()
    assert np.array_equal(fit.at(fit.iterations), fit.x)
    assert fit.path.residual.shape == fit.path.dof.shape


@pytest.mark.parametrize("scale", [1e-150, 1e150])
@pytest.mark.parametrize("smooth", [None, 1])
def test_units_cancel(case, off, scale, smooth):
    plain = wp.solve(case.A, case.y, bounds=(0.1, 1), smooth=smooth)
    fit = wp.solve(case.A / scale, case.y, bounds=(0.1 * scale, scale), smooth=smooth)
    assert off(fit.x / scale, plain.x) < 1e-5


@pytest.mark.parametrize("smooth", [None, 1])
@pytest.mark.parametrize("stop", [None, "auto"])
def test_bounds_help_on_a_picture(off, smooth, stop):
    scene, psf = np.zeros((64, 64)), np.outer(*2 * [np.hanning(9)]) / 16
    scene[10:14, 10:50] = scene[30:50, 20:24] = scene[40:43, 40:43] = 1
    y = signal.convolve(scene, psf, "same") + 0.01 * np.random.default_rng(0).standard_normal(
        (64, 64)
    )
    fit = wp.deblur(y, psf, bounds=(0, 1), smooth=smooth, stop=stop)
    assert 0 <= fit.x.min() < fit.x.max() <= 1
    assert off(fit.x, scene) < 0.85 * off(wp.deblur(y, psf, smooth=smooth, stop=stop).x, scene)


def test_both_quadratic_solvers_find_the_nearest_point(off):
    rng = np.random.default_rng(0)
    B, target = rng.standard_normal((50, 40)), rng.standard_normal(40)
    low, high = np.full(40, -0.5), np.full(40, 0.8)
    want = optimize.lsq_linear(B, B @ target, (low, high), "bvls").x
    assert off(nearest_exactly(B.T @ B, target, low, high), want) < 1e-9
    assert off(nearest_by_steps((B.T @ B).dot, target, low, high), want) < 0.02
