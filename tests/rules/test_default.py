"""The default stop against hindsight, on the kinds of problem that defeat other rules."""

import numpy as np
import pytest
from scipy import ndimage, signal
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp

NAMES = [name for name in wp.problems.PROBLEMS if name != "diagonal"]


def losses(fit, truth, most=np.inf):
    """Each member's error over the least along its path."""
    steps = [k for k in np.unique(np.round(2 ** np.arange(0, 50, 0.5))) if k <= most]
    best = np.min([np.linalg.norm(fit.at(k) - truth, axis=-1) for k in steps], axis=0)
    return np.linalg.norm(fit.x - truth, axis=-1) / best


def pooled(claim=None, draws=8, **options):
    found = []
    for name in NAMES:
        for level in (0.1, 0.003):
            case = wp.problems.PROBLEMS[name](100, level=level)
            fit = wp.solve(case.A, case.draws(draws), noise=claim and claim * case.noise, **options)
            found += [*losses(fit, case.truth, 64 if options else np.inf)]
    return np.exp(np.mean(np.log(found))), max(found)


def test_it_is_near_hindsight_and_a_rough_noise_level_does_no_harm():
    mean, worst = pooled()
    assert mean < 1.25
    assert worst < 20
    unstated = pooled(draws=64)[0]  # So many that chance is well under the 1% below.
    for claim in (0.8, 1.2, 1e-3):
        assert pooled(claim, draws=64)[0] < 1.01 * unstated


def test_it_serves_cgls():
    assert pooled(method="cgls")[0] < 1.25


def test_the_noise_is_found():
    cases = [wp.problems.PROBLEMS[name](256) for name in NAMES]
    ratios = np.array([wp.solve(case.A, case.draws(20)).noise / case.noise for case in cases])
    assert np.mean(abs(ratios - 1) < 0.15) > 0.95


@pytest.mark.parametrize("name", ["phillips", "gravity", "heat"])
def test_an_operator_does_as_well_as_its_matrix(name):
    case = wp.problems.PROBLEMS[name](600)
    dense, free = (wp.solve(A, case.draws(6)) for A in (case.A, aslinearoperator(case.A)))
    errors = [np.linalg.norm(fit.x - case.truth) for fit in (dense, free)]
    assert errors[1] < 1.15 * errors[0]


def test_nearly_exact_data_of_a_mild_problem_are_not_taken_for_noise(off):
    edges = np.linspace(0, 1, 81)
    A = np.diff(np.sqrt(np.maximum(edges**2 - edges[:-1, None] ** 2, 0)))
    truth = np.exp(-((edges[1:] / 0.3) ** 2))
    y = A @ truth + 1e-4 * np.random.default_rng(0).standard_normal(80)
    assert off(wp.solve(A, y).x, truth) < 0.02


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
def test_signal_on_small_singular_values_is_found(off, form):
    s = np.r_[np.ones(3), np.full(4, 1e-3), np.full(600, 1e-10)]
    truth = 1.0 * (s == 1e-3)
    y = s * truth + 1e-6 * np.random.default_rng(0).standard_normal(s.size)
    assert off(wp.solve(form(np.diag(s)), y).x, truth) < 0.02


def test_a_flat_spectrum_is_not_shrunk(off):
    rng = np.random.default_rng(0)
    x, wide = rng.standard_normal(200), rng.standard_normal((50, 200))
    assert off(wp.solve(np.eye(200), x).x, x) < 0.1
    assert off(wp.solve(wide, wide @ x).x, np.linalg.pinv(wide) @ wide @ x) < 0.1


@pytest.mark.parametrize("smear", [0, 0.6])
@pytest.mark.parametrize("psf", [np.eye(9), np.outer(*2 * [np.hanning(9)])])
def test_pictures_under_white_and_correlated_noise(off, psf, smear):
    rng = np.random.default_rng(0)
    field = ndimage.gaussian_filter(rng.standard_normal((136, 136)), 3)
    scene = 5 * field + (field > 0)
    noise = ndimage.gaussian_filter(rng.standard_normal((128, 128)), smear)
    y = signal.convolve(scene, psf / psf.sum(), "valid") + 0.01 * noise / noise.std()
    fit, truth = wp.deblur(y, psf), scene[4:-4, 4:-4]
    assert off(fit.x, truth) < 1.15 * min(off(fit.at(2**i), truth) for i in range(12))
    assert smear or fit.noise == pytest.approx(0.01, rel=0.15)


@pytest.mark.parametrize("name", ["baart", "foxgood"])
@pytest.mark.parametrize("turns", [7, 12, 30])
def test_a_small_error_of_the_operator_is_not_taken_for_signal(name, turns):
    case = wp.problems.PROBLEMS[name](100, level=1e-3)
    gain = 1 + 0.01 * np.sin(np.linspace(0, turns, 100))
    assert losses(wp.solve(case.A, gain * case.draws(8)), case.truth).max() < 8


def test_rows_that_are_nearly_zero_do_not_ruin_cimmino():
    case = wp.problems.heat(120)
    assert case.error(wp.solve(case.A, case.y, method="cimmino").x) < 0.2


@pytest.mark.parametrize("name", ["phillips", "heat"])
def test_exact_data_give_a_nearly_exact_answer(name):
    case = wp.problems.PROBLEMS[name](120)
    assert case.error(wp.solve(case.A, case.A @ case.truth).x) < 1e-3
