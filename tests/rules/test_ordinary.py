"""The default on systems that are not smooth integral equations under white noise."""

import numpy as np
import pytest
from scipy import linalg, ndimage, sparse, stats
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp

SEEDS = range(8)


def equation(rng):
    name = rng.choice(["gravity", "deriv2", "phillips", "heat"])
    case = wp.problems.PROBLEMS[name](int(rng.integers(40, 120)), level=10 ** rng.uniform(-3, -1.5))
    return case.A, case.clean + case.noise * rng.standard_normal(len(case.A))


def regression(rng, columns=5, rows=80):
    A = np.c_[np.ones(rows), rng.standard_normal((rows, columns)) + rng.uniform(0, 15, columns)]
    clean = A @ rng.standard_normal(columns + 1)
    return A, clean + 0.3 * rng.standard_normal(rows), clean


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
def test_order_repeats_and_empty_rows_change_nothing(seed, form, off):
    rng = np.random.default_rng(seed)
    A, y = equation(rng)
    n, plain = len(y), wp.solve(A, y)
    A, y = np.r_[A, 0 * A[:1]], np.r_[y, 0]
    for rows in (rng.permutation(n), np.r_[:n, :n], np.r_[:n, 3, 3, 17], np.r_[n, :n, n, n]):
        fit = wp.solve(form(A[rows]), y[rows])
        assert off(fit.x, plain.x) < 0.01
        assert fit.noise == pytest.approx(plain.noise, rel=0.02)
        assert not fit.outliers.any()


def test_replicates_that_differ_all_count():
    A, y = np.repeat(np.eye(2), 4, axis=0), np.array([10, 10, 10, 14, 30, 30, 31, 33.0])
    assert wp.solve(A, y).x == pytest.approx([11, 31], rel=0.01)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("options", [{}, {"bounds": (0, None)}, {"stop": "converged"}])
def test_a_column_s_unit_changes_only_its_coefficient(seed, options):
    rng = np.random.default_rng(seed)
    A, y, _ = regression(rng, columns=int(rng.choice([2, 6, 20])))
    units = 10 ** rng.uniform(-5, 5, A.shape[1])
    plain, other = wp.solve(A, y, **options).x, wp.solve(A * units, y, **options).x
    assert other * units == pytest.approx(plain, abs=1e-4 * abs(plain).max())


@pytest.mark.parametrize("columns", [1, 8, 30])
def test_a_regression_predicts_as_least_squares_does(columns):
    ratios = []
    for seed in SEEDS:
        A, y, clean = regression(np.random.default_rng(seed), columns)
        fitted = wp.solve(A, y).fitted, A @ np.linalg.lstsq(A, y)[0]
        ratios.append(np.divide(*(np.linalg.norm(own - clean) for own in fitted)))
    assert stats.gmean(ratios) < 1.15


def test_one_column_in_its_own_unit_beside_a_kernel():
    t, rng = np.linspace(0, 1, 150), np.random.default_rng(0)
    kernel = np.exp(-t[:, None] / np.geomspace(0.02, 0.5, 30))
    for unit in (1e-7, 1e7):
        A = np.c_[kernel, unit * np.sin(40 * t)]
        y = kernel[:, 12] + 0.2 * np.sin(40 * t) + 0.003 * rng.standard_normal(150)
        for options in ({}, {"bounds": (0, None)}):
            fit = wp.solve(A, y, **options)
            assert fit.x[-1] * unit == pytest.approx(0.2, rel=0.02)
            assert fit.misfit < 0.004


@pytest.mark.parametrize("unit", [1e-5, 1, 1e4])
@pytest.mark.parametrize("bounds", [None, (0, None)])
def test_columns_beside_a_kernel_are_fitted_in_any_unit(unit, bounds):
    omega, logs = np.logspace(4, -1, 50), np.linspace(-6, 2, 70)
    spectrum = np.exp(-(((logs + 2) / 0.5) ** 2))
    A = np.c_[1 / (1 + 1j * np.outer(omega, 10**logs)), unit * omega**0, 1j * omega]
    A, truth = np.r_[A.real, A.imag], np.r_[spectrum, 4 / unit, 2e-4]
    y = A @ truth + 0.01 * np.random.default_rng(0).standard_normal(100)
    assert wp.solve(A, y, bounds=bounds).x[-2:] == pytest.approx(truth[-2:], rel=0.1)


def test_directions_far_under_the_noise_do_not_move_the_stop():
    case = wp.problems.foxgood(256, level=0.1)
    U, s, Vt = np.linalg.svd(case.A)
    cut = U * np.where(s > 1e-8 * s[0], s, 0) @ Vt
    whole, less = (wp.solve(A, case.draws(40)).x - case.truth for A in (case.A, cut))
    assert np.max(np.linalg.norm(whole, axis=1) / np.linalg.norm(less, axis=1)) < 2


@pytest.mark.parametrize("A", [np.vander([1.0, 2, 3, 4]), linalg.pascal(5), linalg.hilbert(3)])
def test_a_handful_of_equations_are_solved_without_ado(A, off):
    for y in np.random.default_rng(0).integers(1, 10, (6, len(A))):
        fit = wp.solve(A, y)
        assert off(fit.x, np.linalg.solve(A, y)) < 1e-9
        assert not fit.warnings


@pytest.mark.parametrize(("size", "axes"), [(200, 1), (36, 2)])
def test_a_differential_equation_is_solved_for_any_load(size, axes, off):
    L = sparse.diags_array([-1.0, 2, -1], offsets=[-1, 0, 1], shape=(size, size))
    L = sparse.kronsum(L, L) if axes == 2 else L
    n = L.shape[0]
    for load in np.eye(n)[n // 3], np.random.default_rng(0).standard_normal(n):
        assert off(wp.solve(L, load).x, np.linalg.solve(L.toarray(), load)) < 1e-6


def test_a_column_of_rounding_is_not_scaled_up():
    n = np.arange(24)
    A = np.c_[n**0, np.cos(np.pi * n / 4), np.sin(np.pi * n)]
    y = A @ [3, 1, 0] + 0.01 * np.random.default_rng(0).standard_normal(24)
    assert wp.solve(A, y).x == pytest.approx([3, 1, 0], abs=0.02)


@pytest.mark.parametrize("size", [2, 3, 7, 40, 130])
def test_exact_textbook_systems_are_solved(size, off):
    rng = np.random.default_rng(size)
    stiffness = linalg.toeplitz(np.r_[2, -1, np.zeros(size - 2)])
    for A in (rng.standard_normal((size, size)), np.tri(size), stiffness, 3 * np.eye(size)):
        for truth in (rng.standard_normal(size), 2 + np.cos(np.linspace(0, 5, size))):
            assert off(wp.solve(A, A @ truth).x, truth) < 2e-3


@pytest.mark.parametrize("rows", [9, 3000])
def test_converged_is_the_textbook_s_least_squares(rows):
    year = np.linspace(1950, 2020, rows)
    A = np.c_[year**0, year, year**2]
    y = 1e-3 * (year - 1980) ** 2 + 0.1 * np.random.default_rng(0).standard_normal(rows)
    Q, R = np.linalg.qr(A)
    x = np.linalg.solve(R, Q.T @ y)
    noise = np.linalg.norm(y - A @ x) / np.sqrt(rows - 3)
    errors = noise * np.linalg.norm(np.linalg.inv(R), axis=1)
    fit = wp.solve(A, y, stop="converged")
    assert fit.x == pytest.approx(x, rel=1e-7)
    assert fit.noise == pytest.approx(noise, rel=1e-6)
    assert fit.noise_only_std == pytest.approx(errors, rel=1e-4)
    assert fit.interval(0.9)[1] - x == pytest.approx(stats.t.ppf(0.95, rows - 3) * errors, rel=1e-3)
    assert not fit.warnings


def test_converged_keeps_the_digits_of_a_polynomial(off):
    A, truth = np.vander(np.linspace(10, 60, 50), 8), 30.0 ** np.arange(-7, 1)
    assert wp.solve(A, A @ truth, stop="converged").x == pytest.approx(truth, rel=1e-7)
    wide = np.array([[1.0, 1e3, 5.0]])
    assert off(wp.solve(wide, [2.0], stop="converged").x, 2 * np.linalg.pinv(wide)[:, 0]) < 1e-9


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
def test_a_stated_level_is_not_fitted_far_below(form):
    case, rng = wp.problems.deriv2(600), np.random.default_rng(0)
    hidden = ndimage.gaussian_filter1d(rng.standard_normal(600), 4)
    y = case.clean + case.noise * hidden / hidden.std()
    assert wp.solve(form(case.A), y, noise=case.noise).misfit > 0.65 * case.noise


@pytest.mark.parametrize("cycles", [10, 120])
def test_a_steady_oscillation_on_an_offset_is_signal(cycles, off):
    t = np.linspace(0, 2 * np.pi, 900)
    fit = wp.differentiate(t, 50 + np.sin(cycles * t))
    assert off(fit.x, cycles * np.cos(cycles * fit.grid)) < 0.15


def test_whole_counts_give_a_smooth_derivative(off):
    t = np.linspace(0, 4, 800)
    fit = wp.differentiate(t, np.round(12 * t + 3 * np.cos(t)))
    assert off(fit.x, 12 - 3 * np.sin(fit.grid)) < 0.1


def test_an_abel_image_may_be_mirrored_or_lopsided(off):
    v, u = np.mgrid[-40:41, -40:41]
    truth = np.exp(-(u**2 + v**2) / 200)
    image = np.sqrt(200 * np.pi) * truth + 0.3 * np.random.default_rng(0).standard_normal(u.shape)
    plain = off(wp.abel(image, 40).x, truth)
    assert off(wp.abel((image + image[:, ::-1]) / 2, 40).x, truth) < 1.3 * plain
    for center in (40, 40.05):
        assert off(wp.abel(image * (1 + u / 500), center).x, truth) < 1.5 * plain


def test_the_noise_under_a_slight_blur_comes_from_flat_parts():
    rng = np.random.default_rng(0)
    scene = 100.0 * (ndimage.gaussian_filter(rng.standard_normal((128, 128)), 6) > 0)
    psf = np.outer(*2 * [[0.04, 0.92, 0.04]])
    fit = wp.deblur(ndimage.convolve(scene, psf) + 3 * rng.standard_normal(scene.shape), psf)
    assert fit.noise == pytest.approx(3, rel=0.25)
