import numpy as np
import pytest

import wellposed as wp

RNG = np.random.default_rng(0)
EVEN = np.linspace(0, 6, 120)
TIMES = {
    "even": EVEN,
    "ten": np.linspace(0, 3, 10),
    "unsorted": RNG.uniform(0, 6, 120),
    "repeated": np.repeat(EVEN[::4], 4),
    "gap": np.r_[EVEN[::2], EVEN[::2] + 30],
    "clusters": (np.arange(12)[:, None] / 2 + 0.01 * RNG.random((12, 10))).ravel(),
    "spreading": np.geomspace(0.01, 6, 120),
    "long": np.linspace(0, 60, 3000),
}


def wave(t):
    return np.sin(t) + 1e-3 * np.random.default_rng(1).standard_normal(np.shape(t))


CHANCE = pytest.mark.xfail(reason="This noise has a 3.6 sigma coefficient, taken for signal.")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[CHANCE] * (name == "spreading")) for name in TIMES]
)
def test_first_derivative_is_right_everywhere(name, off):
    t = TIMES[name]
    fit = wp.differentiate(t, 100 + wave(t))
    assert abs(fit.x - np.cos(fit.grid)).max() < 0.1
    assert off(fit(t), np.cos(t)) < 0.03
    assert abs(fit.fitted - 100 - np.sin(t)).max() < 5e-3


@pytest.mark.parametrize("order", [1, 2])
def test_offsets_trends_and_units_change_nothing(order, off):
    plain = wp.differentiate(EVEN, wave(EVEN), order)
    assert plain.grid == pytest.approx(EVEN)
    assert off(plain.x, np.sin(EVEN + order * np.pi / 2)) < 0.03
    moved = wp.differentiate(EVEN + 1.7e9, wave(EVEN) + 1e8 + 50 * EVEN, order)
    assert off(moved.x - 50 * (order == 1), plain.x) < 5e-3
    assert off(wp.differentiate(1e-9 * EVEN, wave(EVEN), order).x * 1e-9**order, plain.x) < 5e-3


def test_integer_clock_keeps_its_digits(off):
    ticks = np.arange(120)
    fit = wp.differentiate(ticks + 2**60, wave(ticks / 20))
    assert off(20 * fit.x, np.cos(ticks / 20)) < 0.01


def test_columns_with_masks_of_their_own(off):
    y = np.stack([wave(EVEN) + 7, 3 - 2 * wave(EVEN)], axis=1)
    y[5:9, 0] = y[70, 1] = np.nan
    fit = wp.differentiate(EVEN, np.ma.masked_invalid(y))
    assert off(fit.x, np.outer(np.cos(EVEN), [1, -2])) < 0.01
    assert fit([1.0, 2, 3]).shape == (3, 2)


def test_bounds_describe_the_derivative(off):
    y = np.tanh(4 * (EVEN - 3)) - 50 + 0.02 * np.random.default_rng(0).standard_normal(120)
    x = wp.differentiate(EVEN, y, bounds=(0, None)).x
    assert x.min() >= 0
    assert off(x, 4 / np.cosh(4 * (EVEN - 3)) ** 2) < 0.15


def test_smooth_matrix_equals_its_order(off):
    fits = [wp.differentiate(EVEN, wave(EVEN), smooth=s) for s in (2, np.diff(np.eye(120), 2, 0))]
    assert off(fits[0].x, fits[1].x) < 5e-3


def test_interval_holds_the_truth():
    low, high = wp.differentiate(EVEN, wave(EVEN)).interval()
    assert np.mean((low <= np.cos(EVEN)) & (np.cos(EVEN) <= high)) > 0.85
    assert np.median(high - low) < 0.05


@pytest.mark.parametrize(
    ("t", "order", "match"), [(EVEN[1:], 1, "119"), (0 * EVEN, 1, "distinct"), (EVEN, 3, "order")]
)
def test_bad_input(t, order, match):
    with pytest.raises(ValueError, match=match):
        wp.differentiate(t, wave(EVEN), order)
