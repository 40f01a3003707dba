import numpy as np
import pytest
import scipy

import wellposed as wp
from wellposed import laplace

T = np.arange(600) * 2e-3
CLEAN = np.exp(-T / 0.02) + 2 * np.exp(-T / 0.2)
LOG_MEAN = 0.02 ** (1 / 3) * 0.2 ** (2 / 3)


def noise(shape, sd=0.01, seed=0):
    return sd * np.random.default_rng(seed).normal(size=shape)


Y = CLEAN + noise(T.shape)


def log_mean(x, grid):
    return np.exp(x @ np.log(grid) / x.sum(axis=-1))


def assert_found(fit):
    assert fit.x.min() >= 0
    np.testing.assert_allclose(fit.x.sum(axis=-1), 3, rtol=0.02)
    np.testing.assert_allclose(log_mean(fit.x, fit.grid), LOG_MEAN, rtol=0.06)


def test_two_decays_are_told_apart():
    fit = laplace(T, Y)
    assert_found(fit)
    fast = fit.functional(fit.grid < 0.06)
    assert fast.low < 1 < fast.high
    assert fast.value == pytest.approx(1, abs=0.1)
    assert not fit.details


def test_units_and_order_cancel():
    order = np.random.default_rng(1).permutation(len(T))
    fit, other = laplace(T, Y), laplace(1e-9 * T[order], 1e12 * Y[order])
    np.testing.assert_allclose(other.grid, 1e-9 * fit.grid)
    np.testing.assert_allclose(other.x, 1e12 * fit.x, atol=1e10 * fit.x.max())
    assert_found(laplace(np.tile(T, 2), np.tile(CLEAN, 2) + noise(1200)))


def test_each_signal_gets_its_own_phase():
    angles = np.array([-2.5, 0.3, 1.6])
    y = CLEAN * np.exp(1j * angles[:, None]) + noise((3, 600)) + 1j * noise((3, 600), seed=1)
    fit = laplace(T, y)
    assert_found(fit)
    np.testing.assert_allclose(fit.details["phase"], angles, atol=0.01)
    np.testing.assert_allclose(laplace(T, y.T).x, fit.x.T, atol=1e-6)
    np.testing.assert_allclose(laplace(T, -Y).x, laplace(T, Y).x)


def test_noise_alone_is_not_negated():
    assert "phase" not in laplace(T, noise((8, 600))).details


@pytest.mark.parametrize("smooth", [None, 1, "auto", np.diff(np.eye(100), axis=0)])
def test_a_baseline_has_either_sign(smooth):
    offsets = np.array([-4.0, 0.5])
    fit = laplace(T, Y + offsets[:, None], baseline=True, smooth=smooth)
    assert_found(fit)
    np.testing.assert_allclose(fit.details["baseline"], offsets, atol=0.03)


def test_options_keep_the_answers_shape_beside_a_baseline():
    grid = np.geomspace(0.004, 1, 40)
    high, y = np.where(grid > 0.5, 0, np.inf), np.stack([Y + 1, Y - 1], axis=1)
    fit = laplace(T, y, grid=grid, baseline=True, bounds=(0, high), start=np.full((40, 2), 0.01))
    assert fit.x.shape == fit.interval()[1].shape == (40, 2)
    assert not fit.x[grid > 0.5].any()
    np.testing.assert_allclose(fit.functional(np.ones(40)).value, fit.x.sum(axis=0))
    np.testing.assert_allclose(fit.details["baseline"], [1, -1], atol=0.03)


def test_masked_values_have_no_say():
    y = np.ma.masked_invalid(np.where(np.arange(600) % 7 == 3, np.nan, -Y))
    assert_found(laplace(T, y))


@pytest.mark.parametrize(
    ("kernel", "factor", "sign"),
    [("inversion", 2, 1), ("inversion", 1.6, -1), ("saturation", 1, 1)],
)
def test_recoveries(kernel, factor, sign):
    t = np.geomspace(1e-3, 3, 30)
    y = 3 - factor * (np.exp(-t / 0.02) + 2 * np.exp(-t / 0.2)) + noise(30, 0.005)
    fit = laplace(t, sign * y, kernel)
    assert_found(fit)
    assert fit.details.get("inversion", 1) == pytest.approx(factor, abs=0.02)


@pytest.mark.parametrize("shift", [0.0, 0.12, -0.08])
def test_photon_counts_with_a_measured_response(shift):
    rng, t = np.random.default_rng(2), 0.04 * np.arange(900)
    pulse, late = (scipy.stats.norm.pdf(t, 5 + s, 0.15) * 0.04 for s in (0, shift))
    y = rng.poisson(np.convolve(8000 * np.exp(-t / 3), late)[:900] + 6)
    response = rng.poisson(1e5 * pulse + 3)
    y[:30] = y[-40:] = response[:30] = response[-40:] = 0
    fit = laplace(t, y, response=response, noise="poisson")
    assert fit.grid[fit.x.argmax()] == pytest.approx(3, rel=0.08)
    assert fit.details["shift"] == pytest.approx(shift, abs=0.015)
    assert fit.details["baseline"] == pytest.approx(6, abs=0.6)
    assert fit.details["response background"] == pytest.approx(3, abs=0.5)
    assert fit.details["dead channels"] == 70


def test_a_map_places_its_peaks():
    delays, echoes = np.geomspace(1, 3000, 16), np.arange(1.0, 301)
    y = sum(
        np.outer(1 - 1.8 * np.exp(-delays / T1), np.exp(-echoes / T2))
        for T1, T2 in [(30, 8), (400, 80)]
    )
    fit = laplace((delays, echoes), 1j * (y + noise(y.shape)), grid=32)
    T1, T2 = fit.grid
    assert fit.method == "implicit"
    assert fit.details["inversion"] == pytest.approx(1.8, abs=0.02)
    for part, expected in ((T2 < 25, [1, 30, 8]), (T2 >= 25, [1, 400, 80])):
        x = fit.x * part
        found = x.sum(), log_mean(x.sum(axis=1), T1), log_mean(x.sum(axis=0), T2)
        np.testing.assert_allclose(found, expected, rtol=0.12)


def test_bounds_can_be_lifted():
    fit = laplace(T, -Y, bounds=(None, None), method=wp.Landweber())
    assert fit.x.sum() == pytest.approx(-3, rel=0.03)


@pytest.mark.parametrize(
    ("t", "options", "words"),
    [
        (T[:-1], {}, "shape ends in"),
        (T - 0.1, {}, "negative time"),
        (0 * T, {}, "two different times"),
        (T, {"kernel": "rise"}, "Unknown kernel"),
        (T, {"grid": [0, 1]}, "not above zero"),
        (T, {"inversion": 1.8}, "needs kernel"),
        (T, {"shift": 0.1}, "there is none"),
        (T, {"baseline": 0.3}, "True or False"),
        (T**2, {"response": [1, 2, 1]}, "even steps"),
        (T, {"response": [0, 0]}, "positive pulse"),
    ],
)
def test_bad_input_is_refused(t, options, words):
    with pytest.raises(ValueError, match=words):
        laplace(t, Y, **options)
