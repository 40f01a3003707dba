import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse.linalg import LinearOperator

import wellposed as wp
from wellposed.result.wording import count

EXAMPLE = wp.problems.gravity(200)
A, Y = EXAMPLE.A, EXAMPLE.y


@pytest.mark.parametrize(
    ("options", "seen"),
    [
        ({"stop": "converged"}, "too late"),
        ({"stop": 10**12}, "too late"),
        ({"stop": 40, "method": "cgls"}, "too late"),
        ({"stop": 1}, "too early"),
        ({"bounds": (0, 0.4)}, "far above the noise.*bounds"),
        ({"noise": EXAMPLE.noise / 4}, "cannot be reached"),
        ({"noise": EXAMPLE.noise * 300}, "only 0.* of the stated noise"),
    ],
)
def test_a_fault_is_named(options, seen):
    assert re.search(seen, wp.solve(A, Y, **options).warnings[0])


def test_sound_fits_are_left_in_peace():
    rng = np.random.default_rng(0)
    smooth = ndimage.gaussian_filter1d(rng.standard_normal(200), 1.5)
    correlated = EXAMPLE.clean + EXAMPLE.noise * smooth / smooth.std()
    for y in (Y, correlated, np.round(Y, 1), EXAMPLE.clean):
        assert wp.solve(A, y).warnings == ()
    for options in ({"stop": "quasi-optimality"}, {"noise": EXAMPLE.noise}, {"bounds": (0, None)}):
        assert wp.solve(A, Y, **options).warnings == ()


def test_a_rule_that_stops_before_a_regression_s_small_columns_is_early():
    year = np.arange(1980.0, 2020)
    y = 0.2 * (year - 2000) + np.random.default_rng(0).standard_normal(40)
    assert "too early" in wp.solve(np.c_[year**0, year], y, stop=100).warnings[0]


def test_few_data_of_a_mild_problem_leave_doubt_and_many_do_not():
    for size, doubted in ((16, True), (300, False)):
        case = wp.problems.deriv2(size, level=0.03)
        assert ("in doubt" in str(wp.solve(case.A, case.draws(20)))) == doubted


def test_an_unseen_unknown_is_named_and_has_no_bounds():
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((40, 6)) * [1, 1, 0, 1, 1, 1]
    y = matrix.sum(axis=1) + 0.01 * rng.standard_normal(40)
    fit = wp.solve(matrix, y)
    assert "No observation sees 1 of the unknowns (first: x[2])" in fit.warnings[0]
    low, high = fit.interval()
    assert (low[2], high[2]) == (-np.inf, np.inf)
    assert np.delete(high - low, 2).max() < 0.02
    assert fit.functional(np.ones(6)).high == np.inf > fit.functional(np.eye(6)[0]).high
    assert [end[2] for end in wp.solve(matrix, y, bounds=(0, 5)).interval()] == [0, 5]
    assert wp.solve(matrix, y, smooth=1).warnings == ()
    plt.close(fit.plot())


def test_an_adjoint_that_is_off_by_a_constant_is_named():
    wrong = LinearOperator(A.shape, lambda x: A @ x, lambda y: 0.25 * A.T @ y, dtype=float)
    with pytest.raises(ValueError, match=r"returns 0\.25 times"):
        wp.solve(wrong, Y)
    assert "adjoint is 0.25 times" in wp.solve(wrong, Y, check_adjoint=False).warnings[0]


def test_huge_counts_are_short():
    assert [count(k) for k in (881744, 2e7, 1.3e29)] == ["881,744", "2.0e7", "1.3e29"]
    assert "steps     1.3e29 (" in str(wp.solve(A, Y, stop=13 * 10**28))
