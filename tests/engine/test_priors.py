import pickle

import array_api_strict
import numpy as np
import pytest
from scipy import ndimage, signal, sparse

import wellposed as wp
from wellposed.engine import patches
from wellposed.evidence.rings import noise_in_rings

PSF = np.clip(3 - np.hypot(*np.mgrid[-3:4, -3:4]), 0, 1)
PSF /= PSF.sum()
LAG = np.arange(120)[:, None] - np.arange(120)
BLUR = np.exp(-(LAG**2) / 8)
SPIKES = np.bincount([15, 40, 47, 90], [1, -0.7, 1.3, 0.8], 120)
CURVES = {"sparse": SPIKES, "edges": SPIKES.cumsum(), "smooth": 2 + np.sin(np.arange(120) / 15)}


def noise(shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def shapes(side=64):
    v, u = np.mgrid[: side + 6, : side + 6] % 70
    return 0.2 + (np.hypot(u - 25, v - 30) < 14) + 0.6 * ((u > 45) & (abs(v - 35) < 20))


SCENE = shapes()
TRUTH, CLEAN = SCENE[3:-3, 3:-3], signal.convolve(SCENE, PSF, "valid")
PICTURE = CLEAN + 0.02 * noise(CLEAN.shape)


@pytest.fixture(scope="module")
def default():
    return wp.deblur(PICTURE, PSF)


@pytest.fixture(scope="module")
def plain(off):
    return off(wp.deblur(PICTURE, PSF, prior="plain").x, TRUTH)


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("named", [True, False])
def test_each_curve_gets_its_prior_and_gains_by_it(name, named, off):
    y = BLUR @ CURVES[name] + 0.02 * noise(120)
    fit = wp.solve(BLUR, y, prior=name if named else "auto")
    assert fit.prior == name
    assert off(fit.x, CURVES[name]) < 0.6 * off(wp.solve(BLUR, y).x, CURVES[name])
    assert fit.noise == pytest.approx(0.02, rel=0.2)


def test_a_ramp_does_not_turn_into_stairs():
    truth = np.arange(120) / 60 + (np.arange(120) >= 70)
    x = wp.solve(BLUR, BLUR @ truth + 0.1 * noise(120), prior="edges").x
    assert np.mean(abs(60 * np.diff(x)[15:60] - 1) < 0.4) > 0.9
    assert x[72] - x[67] > 0.9


def test_the_default_beats_the_plain_answer_and_keeps_the_flux(default, plain, off):
    assert off(default.x, TRUTH) < 0.6 * plain
    assert default.x.sum() == pytest.approx(TRUTH.sum(), rel=3e-3)
    assert f"prior     {default.prior} (chosen; second: " in str(default)
    assert not default.warnings


@pytest.mark.parametrize("unit", [1e-30, 3e7])
def test_units_do_not_matter(default, unit, off):
    assert off(wp.deblur(unit * PICTURE, PSF).x / unit, default.x) < 1e-5


def test_a_fit_under_a_prior_is_a_fit(default, tmp_path, off):
    assert off(default.at(default.iterations), default.x) < 1e-9
    assert off(default.at(1), TRUTH) > off(default.x, TRUTH)
    assert default.choose("auto") == default.iterations
    assert 1 < default.choose("gcv") < 60
    assert default.path.residual[0] > default.path.residual[-1]
    assert off(wp.deblur(PICTURE, PSF, **default.settings).x, default.x) < 1e-9
    assert pickle.loads(pickle.dumps(default)).prior == default.prior
    default.report(tmp_path / "page.html")
    assert "second: " in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("options", [{"method": "landweber"}, {"stop": "auto"}, {"stop": 9}])
def test_a_call_that_says_how_to_solve_gets_no_prior(options):
    assert wp.deblur(PICTURE, PSF, **options).prior == "plain"


@pytest.mark.parametrize("prior", ["edges", "texture"])
def test_masks_unequal_noise_outliers_and_bounds_combine(prior, plain, off):
    sd, holes = np.where(np.arange(64) < 32, 0.005, 0.03) + 0 * CLEAN, noise(CLEAN.shape, 1) > 1.5
    y = np.where(holes, np.nan, CLEAN + sd * noise(CLEAN.shape))
    y[40, 5] = 30
    fit = wp.deblur(y, PSF, prior=prior, noise=sd, ignore=holes, bounds=(0.2, 1.2))
    assert np.argwhere(fit.outliers).tolist() == [[40, 5]]
    assert 0.2 <= fit.x.min() < fit.x.max() <= 1.2
    assert off(fit.x, TRUTH) < 0.6 * plain


@pytest.mark.parametrize("prior", ["auto", "edges"])
def test_counts_take_a_prior(prior, off):
    counts = np.random.default_rng(0).poisson(200 * CLEAN + 10)
    fit, usual = (wp.deblur(counts, PSF, noise=wp.Poisson(10), prior=p) for p in (prior, "plain"))
    assert fit.x.min() >= 0
    assert off(fit.x, 200 * TRUTH) < 0.85 * off(usual.x, 200 * TRUTH)
    assert fit.misfit == pytest.approx(1, abs=0.15)
    assert not fit.warnings


def test_counts_on_a_dark_ground_are_sharpened(off):
    scene = 300.0 * (SCENE > 1)
    counts = np.random.default_rng(0).poisson(signal.convolve(scene, PSF, "valid").clip(0))
    truth = scene[3:-3, 3:-3]
    assert off(wp.deblur(counts, PSF, noise="poisson").x, truth) < 0.7 * off(counts, truth)


def test_a_stated_noise_level_is_not_fitted_far_below():
    y = BLUR @ CURVES["edges"] + 0.02 * noise(120)
    assert wp.solve(BLUR, y, prior="edges", noise=0.2).misfit > 0.6 * 0.2


def test_counts_take_smoothness(off):
    truth = 20 * CURVES["smooth"]
    counts = np.random.default_rng(0).poisson(BLUR @ truth)
    fit, usual = (wp.solve(BLUR, counts, noise="poisson", smooth=order) for order in (2, 0))
    assert fit.prior == "smooth"
    assert off(fit.x, truth) < off(usual.x, truth)


@pytest.mark.parametrize("boundary", ["zero", "reflect", "periodic"])
def test_every_boundary_takes_a_prior(boundary, off):
    psf = PSF * np.linspace(0.5, 1.5, 7)
    y = wp.operators.Convolution(psf, TRUTH.shape, boundary) @ TRUTH + 0.02 * noise(TRUTH.shape)
    fit, usual = (wp.deblur(y, psf, boundary, prior=prior) for prior in ("edges", "plain"))
    assert off(fit.x, TRUTH) < 0.6 * off(usual.x, TRUTH)


def test_an_operator_that_is_only_known_by_its_products(off):
    truth = np.repeat(noise(15), 100)
    A = sparse.diags_array([1.0, 2, 3, 2, 1], offsets=range(-2, 3), shape=(1500, 1500)).tocsr()
    y = A @ truth + 0.5 * noise(1500, 1)
    assert off(wp.solve(A, y, prior="edges").x, truth) < 0.4 * off(wp.solve(A, y).x, truth)


def test_complex_data_and_other_arrays(off):
    truth = (1 + 2j) * CURVES["edges"]
    y = BLUR @ truth + 0.02 * noise(120)
    assert off(wp.solve(BLUR, y, prior="edges").x, truth) < 0.02
    x = wp.deblur(array_api_strict.asarray(PICTURE), PSF, prior="edges", stop=5).x
    assert off(np.from_dlpack(x), wp.deblur(PICTURE, PSF, prior="edges", stop=5).x) < 1e-6


def test_each_data_set_chooses_for_itself():
    y = np.array([BLUR @ x + 0.02 * noise(120) for x in CURVES.values()])
    fit = wp.solve(BLUR, y, prior="auto")
    assert fit.prior.tolist() == list(CURVES)
    assert "sparse (1)" in str(fit)


def test_your_own_denoiser(plain, off):
    def median(x, level):
        return x + np.clip(ndimage.median_filter(x, 3) - x, -3 * level, 3 * level)

    fit = wp.deblur(1e3 * PICTURE, PSF, prior=median)
    assert fit.prior == "custom"
    assert off(fit.x, 1e3 * TRUTH) < 0.9 * plain


def test_a_large_picture_chooses_on_patches(monkeypatch, off):
    scene, seen = shapes(370), []
    y = signal.convolve(scene, PSF, "valid") + 0.02 * noise((370, 370))
    form = patches.Patches.form
    monkeypatch.setattr(patches.Patches, "form", lambda *given: seen.append(1) or form(*given))
    fit, usual = (wp.deblur(y.astype("f4"), PSF, prior=prior) for prior in ("auto", "plain"))
    assert seen
    assert fit.x.dtype == "f4"
    assert off(fit.x, scene[3:-3, 3:-3]) < 0.6 * off(usual.x, scene[3:-3, 3:-3])


@pytest.mark.parametrize(("offset", "positive"), [(0, True), (-0.5, False)])
def test_a_scan_is_kept_from_below_zero_unless_the_data_object(offset, positive, off):
    inside = np.hypot(*np.mgrid[:64, :64] - 31.5) < 30
    truth, degrees = (TRUTH - 0.2 + offset) * inside, np.arange(0, 180, 9)
    y = wp.operators.ParallelRays(np.deg2rad(degrees), 64) @ truth + 0.1 * noise((20, 64))
    fit, usual = (
        wp.tomography(y, degrees=degrees, center=31.5, prior=p) for p in ("auto", "plain")
    )
    assert (fit.x.min() >= 0) == positive
    assert off(fit.x, truth) < 0.7 * off(usual.x, truth)


@pytest.mark.parametrize("width", [0, 0.7])
def test_the_blur_s_zeros_show_the_noise(width):
    e = ndimage.gaussian_filter(noise((200, 200)), width)
    scene, box = noise((208, 208), 1).cumsum(0).cumsum(1) / 50, np.ones((9, 9)) / 81
    scene += ndimage.gaussian_filter(noise((208, 208), 2), 0.7) * 3
    found = noise_in_rings(signal.convolve(scene, box, "valid") + 0.02 * e / e.std(), box)
    assert np.mean(found) / 0.02**2 == (
        pytest.approx(3, rel=0.5) if width else pytest.approx(1, rel=0.2)
    )


@pytest.mark.parametrize("y", [np.zeros((20, 20)), np.ones((20, 20)), CLEAN[:24, :24]])
def test_data_without_noise_do_no_harm(y):
    assert wp.deblur(y, PSF).fitted == pytest.approx(y, abs=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": "edge"}, "edges"),
        ({"prior": "edges", "method": "cgls"}, "Leave method out"),
        ({"prior": "edges", "smooth": 1}, "does not go with smooth"),
        ({"prior": "auto", "basis": "cosine"}, "does not go with basis"),
        ({"prior": "smooth", "smooth": 0}, "above 0"),
        ({"prior": lambda x, _: x[1:]}, "returned"),
        ({"prior": lambda x, _: x * np.nan}, "NaN"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        wp.solve(BLUR, BLUR @ SPIKES + 0.02 * noise(120), **options)


def test_tiles_share_one_choice_and_show_no_seams(off):
    da = pytest.importorskip("dask.array")
    scene = shapes(200)
    y = signal.convolve(scene, PSF, "valid") + 0.02 * noise((200, 200))
    lazy = wp.deblur(da.from_array(y, chunks=100), PSF)
    tiled, whole = lazy.compute(), wp.deblur(y, PSF, **lazy.common["settings"])
    assert tiled.prior == whole.prior != "plain"
    error = abs(tiled.x - scene[3:-3, 3:-3])
    assert off(tiled.x, scene[3:-3, 3:-3]) < 1.1 * off(whole.x, scene[3:-3, 3:-3])
    assert error[98:102].mean() < 1.2 * abs(whole.x - scene[3:-3, 3:-3])[98:102].mean()
