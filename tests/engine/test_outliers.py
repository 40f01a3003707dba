import pickle

import dask.array as da
import numpy as np
import pytest
from scipy import ndimage, signal

import wellposed as wp


def bell(width):
    profile = np.exp(-0.5 * (np.arange(-5, 6) / width) ** 2)
    return np.outer(profile, profile) / profile.sum() ** 2


def spoilt(y, places, height):
    y = y.copy()
    y[places] += height * abs(y).max()
    return y


@pytest.fixture(scope="module")
def picture():
    rng = np.random.default_rng(0)
    scene = 50 + 100.0 * (ndimage.gaussian_filter(rng.standard_normal((106, 106)), 4) > 0)
    return signal.fftconvolve(scene, bell(1.5), "valid") + rng.standard_normal((96, 96))


@pytest.mark.parametrize("name", ["shaw", "deriv2", "heat"])
@pytest.mark.parametrize("height", [0.3, -1e4])
@pytest.mark.parametrize("options", [{}, {"bounds": (0, None)}, {"method": "cgls"}, {"smooth": 1}])
def test_the_answer_is_that_without_the_gross_errors(name, height, options, off):
    case, places = wp.problems.PROBLEMS[name](150), [20, 71, 72, 130]
    y = spoilt(case.y, places, height)
    fit = wp.solve(case.A, y, outliers=True, **options)
    assert list(np.flatnonzero(fit.outliers)) == places
    assert off(fit.x, wp.solve(case.A, y, ignore=fit.outliers, **options).x) < 1e-6
    assert fit.misfit == pytest.approx(case.noise, rel=0.2)
    assert fit.residual[places] == pytest.approx(y[places] - case.y[places], rel=0.2)
    assert "4 of 150 left out (first: y[20])" in str(fit)


def test_a_fit_that_could_absorb_the_error_still_finds_it():
    A, rng = np.tri(200), np.random.default_rng(0)
    y = A @ np.sin(np.linspace(0, 3, 200)) + 0.3 * rng.standard_normal(200)
    assert list(np.flatnonzero(wp.solve(A, spoilt(y, [90], 50)).outliers)) == [90]


@pytest.mark.parametrize(("rows", "place"), [(12, 5), (15, 14), (300, 0)])
def test_a_misplaced_decimal_point_in_a_regression(rows, place):
    t = np.linspace(1, 5, rows)
    y = 2 + 3 * t + 0.05 * np.random.default_rng(0).standard_normal(rows)
    y[place] *= 10
    fit = wp.solve(np.c_[t**0, t], y)
    assert list(np.flatnonzero(fit.outliers)) == [place]
    assert fit.x == pytest.approx([2, 3], abs=0.15)


def test_each_member_has_its_own_and_keeps_them_when_pickled(off):
    case, news = wp.problems.gravity(100), []
    y = case.draws(6).T.copy()
    y[[10, 10, 50], [1, 2, 4]] = 1e3
    fit = wp.solve(case.A, y, callback=news.append)
    assert (fit.outliers == (y == 1e3)).all()
    assert news[-1].finished == 6
    for own, x in zip(y.T, fit.x.T, strict=True):
        assert off(x, wp.solve(case.A, own).x) < 1e-3
    assert (pickle.loads(pickle.dumps(wp.solve(case.A, y))).outliers == fit.outliers).all()


@pytest.mark.parametrize("name", wp.problems.PROBLEMS)
def test_clean_data_have_none(name):
    case = wp.problems.PROBLEMS[name](80)
    assert not wp.solve(case.A, case.draws(200)).outliers.any()
    assert not wp.solve(case.A, case.clean).outliers.any()


@pytest.mark.parametrize("noise", [None, "poisson"])
def test_hot_pixels(picture, noise, off):
    rng = np.random.default_rng(1)
    clean, hot = rng.poisson(picture) if noise else picture, rng.random(picture.shape) < 0.003
    fit = wp.deblur(np.where(hot, 4095, clean), bell(1.5), noise=noise)
    assert (fit.outliers == hot).all()
    spared = wp.deblur(np.where(hot, 4095, clean), bell(1.5), noise=noise, prior="plain")
    assert off(spared.x, wp.deblur(clean, bell(1.5), noise=noise, prior="plain").x) < 0.02
    assert off(fit.x, wp.deblur(clean, bell(1.5), noise=noise, ignore=hot).x) < 0.02


def test_tiles_leave_hot_pixels_out(picture, off):
    hot = np.random.default_rng(1).random(picture.shape) < 0.003
    lazy = wp.deblur(da.from_array(np.where(hot, 4095, picture), 48), bell(1.5))
    assert off(lazy.x.compute(scheduler="synchronous"), wp.deblur(picture, bell(1.5)).x) < 0.03


@pytest.mark.parametrize("width", [0.7, 1.5])
def test_stars_are_kept(width):
    rng, sky = np.random.default_rng(0), np.zeros((80, 80))
    sky[tuple(rng.integers(0, 80, (2, 12)))] = 10 ** rng.uniform(2, 5, 12)
    y = ndimage.convolve(sky, bell(width)) + rng.standard_normal(sky.shape)
    assert not wp.deblur(y, bell(width)).outliers.any()


def test_steps_and_stray_counts_are_kept():
    t, rng = np.linspace(0, 1, 300), np.random.default_rng(0)
    assert not wp.differentiate(t, (t > 0.4) + 0.002 * rng.standard_normal(300)).outliers.any()
    case = wp.problems.phillips(300)
    counts = np.round(5 * case.clean + 0.2 * rng.standard_normal(300))
    assert not wp.solve(case.A, counts).outliers.any()


def test_only_the_default_seeks_them_unasked():
    case = wp.problems.shaw(100)
    y = spoilt(case.y, [40], 5)
    for options in (
        {"stop": "gcv"},
        {"stop": 50},
        {"method": "cgls"},
        {"smooth": 1},
        {"outliers": False},
    ):
        assert not wp.solve(case.A, y, **options).outliers.any()
    for stop in ("gcv", 5000):
        assert wp.solve(case.A, y, stop=stop, outliers=True).outliers[40]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outliers": [3]}, "True or False"),
        ({"outliers": True, "basis": "cosine"}, "single observations"),
        ({"outliers": True, "noise": wp.Covariance(np.eye(20))}, "single observations"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        wp.solve(np.eye(20), np.ones(20), **options)


def test_a_few_hot_pixels_do_not_send_the_first_fit_searching():
    rng, psf = np.random.default_rng(0), np.outer(*2 * [np.hanning(9)]) / 16
    scene = ndimage.gaussian_filter(rng.standard_normal((200, 200)), 6)
    y = ndimage.convolve(scene, psf) + 1e-3 * rng.standard_normal(scene.shape)
    y[7, 100] = y[60, 150] = y[99, 30] = 5
    news = []
    assert wp.deblur(y, psf, callback=news.append).outliers.sum() == 3
    assert max(one.iterations for one in news) < 10**4


@pytest.mark.parametrize(
    "noise", [None, pytest.param("poisson", marks=pytest.mark.xfail(reason="It moves by 0.037."))]
)
def test_hot_pixels_leave_the_default_answer_as_it_was(picture, noise, off):
    rng = np.random.default_rng(1)
    clean, hot = rng.poisson(picture) if noise else picture, rng.random(picture.shape) < 0.003
    fit = wp.deblur(np.where(hot, 4095, clean), bell(1.5), noise=noise)
    assert off(fit.x, wp.deblur(clean, bell(1.5), noise=noise).x) < 0.02
