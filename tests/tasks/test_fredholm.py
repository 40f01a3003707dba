import math

import numpy as np
import pytest

import wellposed as wp

S = np.random.default_rng(0).uniform(0, 1, 60)
NOISE = np.random.default_rng(1).standard_normal(60)
Y = np.sin(np.pi * S) / np.pi**2 + 1e-4 * NOISE


def green(s, t):
    return np.minimum(s, t) * (1 - np.maximum(s, t))


def test_answer_is_a_function(off):
    fit, t = wp.fredholm(green, S, Y, (0, 1)), np.linspace(0, 1, 12).reshape(3, 4)
    assert off(fit(t), np.sin(np.pi * t)) < 0.05
    assert off(fit(fit.grid), fit.x) < 1e-12
    assert fit(0.5) == pytest.approx(1, abs=0.02)
    with pytest.raises(ValueError, match="outside"):
        fit(1.5)


def test_kernel_need_not_take_arrays(off):
    kernels = green, lambda s, t: min(s, t) * (1 - max(s, t))
    assert off(*(wp.fredholm(k, S, Y, (0, 1), size=40).x for k in kernels)) < 1e-9


@pytest.mark.parametrize("size", [50, 400])
def test_a_step_is_the_papers_whatever_the_grid(size, off):
    fit = wp.fredholm(green, S, Y, (0, 1), size=size, smooth=0, method=wp.Landweber(0.1), stop=1)
    assert off(fit.x, 0.1 * Y @ green(S[:, None], fit.grid)) < 5e-3


@pytest.mark.parametrize(
    ("kernel", "clean"),
    [
        (lambda s, t: np.exp(t - s), S),
        (lambda s, t: 1 / math.sqrt(s - t), 2 * S**0.5 + 4 / 3 * S**1.5),
    ],
)
def test_volterra(kernel, clean):
    fit = wp.fredholm(kernel, S, clean + 1e-4 * NOISE, (0, 1), volterra=True)
    assert abs(fit.x - 1 - fit.grid).max() < 0.02


def test_points_in_the_plane(off):
    points = np.stack([S, 1 + NOISE**2], axis=1)
    y = points[:, 1] * np.sin(np.pi * S) / np.pi**2 + 1e-5 * NOISE[::-1]
    fit = wp.fredholm(lambda s, t: s[1] * green(s[0], t), points, y, (0, 1))
    assert off(fit.x, np.sin(np.pi * fit.grid)) < 0.05


@pytest.mark.parametrize("smooth", [0, None])
def test_batch_bounds_and_interval_are_in_the_answers_units(smooth):
    fit = wp.fredholm(green, S, [Y, Y / 2], (0, 1), size=64, bounds=(0, 0.9), smooth=smooth)
    assert fit.x.max(axis=1) == pytest.approx([0.9, 0.5], abs=0.02)
    low, high = (end[1] for end in fit.interval())
    truth = np.sin(np.pi * fit.grid) / 2
    assert np.mean((low <= truth) & (truth <= high)) > 0.85


@pytest.mark.parametrize(
    ("kernel", "points", "domain", "match"),
    [
        (green, S[1:], (0, 1), "59"),
        (green, S, (1, 0), "domain"),
        (lambda s, t: np.where(t < s, 1, np.nan), S, (0, 1), "volterra"),
    ],
)
def test_bad_input(kernel, points, domain, match):
    with pytest.raises(ValueError, match=match):
        wp.fredholm(kernel, points, Y, domain)
