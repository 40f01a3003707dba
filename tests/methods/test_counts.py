import numpy as np
import pytest
from scipy import ndimage, signal
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp

PSF = np.outer(*2 * [np.hanning(9)]) / 16


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
def test_plain_steps_are_the_recurrence(case, off, form):
    y = np.random.default_rng(0).poisson(300 * case.clean + 2)
    out, x = np.arange(80) % 9 == 0, np.full(80, 5.0)
    for _ in range(25):
        x = x * (case.A[~out].T @ (y / (case.A @ x + 2))[~out]) / case.A[~out].sum(axis=0)
    options = {"method": wp.RichardsonLucy(accelerated=False), "start": 5, "ignore": out}
    fit = wp.solve(form(case.A), y, noise=wp.Poisson(background=2), stop=25, **options)
    assert off(fit.x, x) < 1e-9


@pytest.mark.parametrize("mean", [5, 200, 5000])
@pytest.mark.parametrize("floor", [0, 0.3])
@pytest.mark.parametrize("prior", [None, "plain"])
def test_the_stop_is_near_hindsight(off, mean, floor, prior):
    rng = np.random.default_rng(0)
    field = ndimage.gaussian_filter(rng.standard_normal((88, 88)), 3)
    scene = (field > 0.03) * (1 + 5 * field) + floor
    scene *= mean / scene.mean()
    counts = rng.poisson(signal.convolve(scene, PSF, "valid").clip(0)).astype("uint16")
    fit, truth = wp.deblur(counts, PSF, noise="poisson", prior=prior), scene[4:-4, 4:-4]
    assert fit.x.min() >= 0
    assert off(fit.x, truth) < 1.1 * min(
        off(fit.at(k), truth)
        for k in np.unique(np.geomspace(1, 3 * fit.iterations + 9, 30).round())
    )
    assert not fit.warnings


def test_momentum_saves_steps_and_each_member_has_its_own_stop(case, off):
    Y = np.random.default_rng(0).poisson(np.outer([1e2, 1e5, 0], case.clean))
    fit = wp.solve(case.A, Y, noise="poisson")
    plain = wp.solve(case.A, Y[1], noise="poisson", method=wp.RichardsonLucy(accelerated=False))
    assert fit.iterations[0] < fit.iterations[1] < plain.iterations / 2
    assert off(wp.solve(case.A, Y[1], noise="poisson").x, fit.x[1]) < 1e-9
    assert not fit.x[2].any()


def test_what_cannot_be_counts_is_refused(case):
    with pytest.raises(ValueError, match=r"2 negative counts.*index 7.*background"):
        wp.solve(case.A, np.where(np.arange(80) % 40 == 7, -1, 3), noise="poisson")
    with pytest.raises(ValueError, match="negative entries"):
        wp.solve(case.A - 0.001, np.ones(80), noise="poisson")
    with pytest.raises(ValueError, match="start"):
        wp.solve(case.A, np.ones(80), noise="poisson", start=0)
