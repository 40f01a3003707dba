import numpy as np
import pytest
from scipy import linalg
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp

FORMS = pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
SD = np.geomspace(1e-4, 1e-2, 80)[np.random.default_rng(0).permutation(80)]


@FORMS
@pytest.mark.parametrize("options", [{"stop": 40}, {}, {"bounds": (0, None)}, {"smooth": 2}])
def test_deviations_and_covariances_whiten_the_problem(case, off, form, options):
    C = np.outer(SD, SD) * linalg.toeplitz(0.6 ** np.arange(80))
    for noise, root in ((SD, np.diag(SD)), (wp.Covariance(C), np.linalg.cholesky(C))):
        y = case.clean + root @ np.random.default_rng(1).standard_normal(80)
        fit = wp.solve(form(case.A), y, noise=noise, **options)
        white = wp.solve(*(np.linalg.solve(root, v) for v in (case.A, y)), noise=1, **options)
        assert off(fit.x, white.x) < 1e-4
        assert fit.noise == pytest.approx(1)
        assert fit.misfit == pytest.approx(white.misfit, rel=1e-3)


def test_a_step_is_in_the_units_of_the_weighted_operator(case, descend, off):
    step = 0.3 / np.linalg.norm(case.A / SD[:, None], 2) ** 2
    fit = wp.solve(case.A, case.y, noise=SD, method=wp.Landweber(step), stop=20)
    assert off(fit.x, descend(case.A / SD[:, None], case.y / SD, [step] * 20)) < 1e-9


def test_relative_deviations_have_their_scale_estimated(equation):
    case, sd = equation(400), np.tile(SD, 5)
    y = case.clean + 0.3 * sd * np.random.default_rng(1).standard_normal(400)
    assert wp.solve(case.A, y, noise=wp.Relative(sd)).noise == pytest.approx(0.3, rel=0.1)


@FORMS
@pytest.mark.parametrize("options", [{}, {"method": "sirt"}, {"bounds": (0, 1)}, {"smooth": 1}])
def test_ignoring_is_deleting(case, off, form, options):
    out = np.random.default_rng(0).random((3, 80)) < 0.2
    Y = np.where(out, np.nan, case.draw(3))
    fit = wp.solve(form(case.A), np.ma.masked_invalid(Y), **options)
    assert off(wp.solve(form(case.A), Y.T, ignore=out.T, **options).x.T, fit.x) < 1e-9
    assert not fit.residual[out].any()
    for i, kept in enumerate(~out):
        alone = wp.solve(case.A[kept], Y[i, kept], **options)
        assert off(fit.x[i], alone.x) < 1e-4
        assert (fit.noise[i], fit.misfit[i]) == pytest.approx((alone.noise, alone.misfit), rel=1e-3)


def test_a_basis_follows_the_weights(equation, off):
    case, sd = equation(400, width=0.1), np.tile(SD, 5)
    y = case.clean + sd * np.random.default_rng(1).standard_normal(400)
    assert off(wp.solve(case.A, y, noise=sd, basis="bspline").x, case.truth) < 0.03


@pytest.mark.parametrize("colours", [(), (3,)])
def test_dead_and_noisy_pixels_leave_no_mark_on_a_picture(colours):
    ramp = np.add.outer(np.linspace(40, 120, 48), np.linspace(0, 100, 56))
    ramp = np.multiply.outer(ramp, np.ones(colours))
    rng, psf = np.random.default_rng(0), np.outer(*2 * [np.hanning(7)])
    bad, picture = rng.random((48, 56)) < 0.05, ramp + 0.1 * rng.standard_normal(ramp.shape)
    picture[bad] = 1e4
    assert abs(wp.deblur(picture, psf, noise=np.where(bad, 1e4, 0.1)).x - ramp).max() < 3
    picture[bad] = np.nan
    assert abs(wp.deblur(picture, psf, ignore=bad).x - ramp).max() < 3
    assert abs(wp.deblur(np.ma.masked_invalid(picture), psf).x - ramp).max() < 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": np.arange(80.0)}, "index 0.*above zero"),
        ({"noise": np.ones(79)}, r"\(79,\).*\(80,\)"),
        ({"noise": np.eye(80)}, "Covariance"),
        ({"noise": wp.Covariance(np.ones((80, 80)))}, "positive definite"),
        ({"noise": wp.Covariance(np.tri(80))}, "symmetric"),
        ({"noise": "gauss"}, "poisson"),
        ({"ignore": np.ones(80, bool)}, "Every observation"),
        ({"ignore": [3, 17]}, "indices"),
        ({"bounds": (1, 0)}, "low above high"),
        ({"bounds": 0}, "low, high"),
        ({"smooth": 7}, "smooth"),
        ({"smooth": np.eye(3)}, "80 columns"),
        ({"noise": "poisson", "basis": "cosine"}, "basis.*poisson"),
        ({"noise": "poisson", "method": "cgls"}, "cgls.*poisson"),
        ({"method": "richardson-lucy"}, "needs noise"),
        ({"bounds": (0, None), "method": "cgls"}, "cgls.*bounds"),
        ({"smooth": 1, "method": "sirt"}, "sirt.*smooth"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(case, options, message):
    with pytest.raises(ValueError, match=message):
        wp.solve(case.A, abs(case.y), **options)
