import numpy as np
import pytest
from scipy import ndimage, signal
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp

PSF = np.outer(*2 * [np.hanning(7)]) / 9
OPTIONS = [
    {},
    {"method": "cgls"},
    {"method": "tikhonov"},
    {"smooth": 2},
    {"bounds": (0, None)},
    {"bounds": (0, None), "smooth": 1},
    {"basis": "cosine"},
    {"method": "sirt"},
]


@pytest.mark.parametrize("options", [{}, {"smooth": 1}, {"ignore": np.arange(80) % 7 == 0}])
def test_noise_and_resolution_follow_the_estimators_matrix(case, off, options):
    sd = case.sigma * np.linspace(1, 3, 80)
    options = {"noise": sd, "stop": 300, **options}
    R = wp.solve(
        case.A,
        np.eye(80),
        batch_axis=1,
        **{**options, **{k: v[:, None] for k, v in options.items() if np.ndim(v)}},
    ).x
    fit, weights = wp.solve(case.A, case.y, **options), np.arange(80) // 20 == 1
    assert off(fit.noise_only_std, np.linalg.norm(R * sd, axis=1)) < 1e-6
    assert off(fit.resolution(33), R @ case.A[:, 33]) < 0.01
    area = fit.functional(weights)
    assert area.value == pytest.approx(fit.x @ weights)
    assert area.noise_only_std == pytest.approx(np.linalg.norm(weights @ R * sd))


@pytest.mark.parametrize("options", OPTIONS)
def test_bands_and_intervals_hold_the_truth_and_are_not_wide(case, options):
    fit = wp.solve(case.A, case.draw(10), **options)
    (low, high), weights = fit.interval(0.95), np.arange(80) // 20 == 1
    assert np.mean((low <= case.truth) & (case.truth <= high)) > 0.92
    assert np.linalg.norm(high - low) / 2 < 7 * np.linalg.norm(fit.x - case.truth)
    area = fit.functional(weights)
    assert np.sum((area.low < case.truth @ weights) & (case.truth @ weights < area.high)) >= 8
    assert np.all(area.high - area.low < 0.1 * area.value)
    assert "bounds" not in options or low.min() >= 0


def test_samples_agree_with_the_exact_band(equation, off):
    case = equation(1100, width=0.1)
    exact = wp.solve(case.A[::2, ::2] * 2, case.y[::2], noise=case.sigma / 2**0.5, stop=200)
    sampled = wp.solve(aslinearoperator(case.A), case.y, noise=case.sigma, stop=200)
    assert off(sampled.noise_only_std[::2], exact.noise_only_std) < 0.25
    assert np.array_equal(sampled.interval()[0], sampled.interval()[0])


@pytest.mark.parametrize("options", [{}, {"noise": "poisson"}, {"bounds": (0, None)}])
def test_bands_on_a_picture(options):
    rng = np.random.default_rng(0)
    field = ndimage.gaussian_filter(rng.standard_normal((54, 54)), 2.5)
    scene = 3000 + 10_000 * field.clip(-0.2) + 2000 * (field > 0)
    fit = wp.deblur(rng.poisson(signal.convolve(scene, PSF, "valid")), PSF, **options)
    (low, high), truth = fit.interval(), scene[3:-3, 3:-3]
    assert np.mean((low <= truth) & (truth <= high)) > 0.92
    assert np.linalg.norm(high - low) / 2 < 5.5 * np.linalg.norm(fit.x - truth)
    kernel = fit.resolution((20, 30))
    assert np.unravel_index(kernel.argmax(), kernel.shape) == (20, 30)
    assert kernel.sum() == pytest.approx(1, abs=0.15)
    mean = fit.functional(np.ones((48, 48)) / 48**2)
    assert abs(mean.value - truth.mean()) < mean.high - mean.low < 30


def test_units_and_complex_data(case, off):
    plain, tiny = wp.solve(case.A, case.y), wp.solve(case.A, 1e-170 * case.y)
    assert off(tiny.interval()[1] * 1e170, plain.interval()[1]) < 1e-6
    low, high = wp.solve(case.A, case.y + 1j * case.draw()).interval()
    assert np.mean((low.imag < case.truth) & (case.truth < high.imag)) > 0.9


def test_bad_requests_are_named(case):
    fit = wp.solve(case.A, case.y)
    for call, value, word in (
        (fit.interval, 95, "level"),
        (fit.resolution, 80, "point"),
        (fit.functional, [1, 2], "weights"),
    ):
        with pytest.raises(ValueError, match=word):
            call(value)
