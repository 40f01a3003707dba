import numpy as np
import pytest

import wellposed as wp


def cloud(center, columns=121, rows=None, noise=2e-3):
    """A Gaussian of width 1.5 and its projection, on columns 0.1 apart."""
    x = 0.1 * (np.arange(columns) - center)
    truth = np.exp(-((x / 1.5) ** 2))
    if rows:
        truth = truth * np.exp(-(np.linspace(-1, 1, rows)[:, None] ** 2))
    draws = np.random.default_rng(0).standard_normal(truth.shape)
    return 1.5 * np.sqrt(np.pi) * truth + noise * draws, truth


@pytest.mark.parametrize("rows", [None, 9])
@pytest.mark.parametrize("center", [0, 120, 60, 59.5, 48.3, 20.8])
def test_axis_is_found_for_halves_and_wholes(center, rows, off):
    y, truth = cloud(center, rows=rows)
    fit = wp.abel(y, spacing=0.1)
    assert fit.details["center"] == pytest.approx(center, abs=0.05)
    assert off(fit.x, truth) < 0.02
    assert fit.grid == pytest.approx(0.1 * (np.arange(121) - center), abs=0.005)


def test_half_profile_of_a_shell_is_not_mirrored_about_its_peak():
    x = np.arange(100.0)
    shell = np.sqrt(np.maximum(62**2 - x**2, 0)) - np.sqrt(np.maximum(58**2 - x**2, 0))
    fit = wp.abel(2 * shell)
    assert fit.details["center"] == 0
    assert fit.x[60] == pytest.approx(1, abs=0.15)


def test_stacks_and_batches(off):
    y, truth = cloud(48.3, rows=9)
    assert off(wp.abel(np.stack([y, 2 * y]), spacing=0.1).x, [truth, 2 * truth]) < 0.02
    fit = wp.abel(y.T, spacing=0.1, batch_axis=1)
    assert fit.iterations.shape == (9,)
    assert off(fit.x, truth.T) < 0.02


@pytest.mark.parametrize("rows", [None, 5])
def test_options_are_in_the_answers_shape_and_units(rows, off):
    y, truth = cloud(60, rows=rows)
    y[..., 40] = np.nan
    fit = wp.abel(np.ma.masked_invalid(y), spacing=0.1, bounds=(0, 1.05 * truth))
    assert off(fit.x, truth) < 0.02
    assert (fit.x >= 0).all()
    assert (fit.x <= 1.0501 * truth).all()
    start = wp.abel(cloud(60, rows=rows)[0], 60, start=truth, stop=0, smooth=0).x
    assert off(start, truth) < 1e-12


def test_interval_holds_the_truth():
    y, truth = cloud(48.3, rows=5, noise=0.02)
    low, high = wp.abel(y, 48.3, 0.1).interval()
    assert np.mean((low <= truth) & (truth <= high)) > 0.85


def test_counts(off):
    y, truth = cloud(60, noise=0)
    counts = np.random.default_rng(0).poisson(1e4 * y)
    assert off(wp.abel(counts, spacing=0.1, noise="poisson").x, 1e4 * truth) < 0.1


def test_axis_outside_the_frame_is_refused():
    with pytest.raises(ValueError, match="center"):
        wp.abel(cloud(60)[0], 200)
