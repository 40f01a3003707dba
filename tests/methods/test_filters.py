import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp
from wellposed.methods import METHODS


@pytest.mark.parametrize("kind", [wp.Tikhonov, wp.Cutoff, wp.Showalter])
def test_the_chosen_parameter_gives_the_same_answer_when_fixed(case, off, kind):
    fit = wp.solve(1e-9 * case.A, case.y, method=kind())
    again = wp.solve(1e-9 * case.A, case.y, method=kind(fit.parameter))
    assert again.parameter == pytest.approx(fit.parameter)
    assert off(again.x, fit.x) < 1e-9


def test_tikhonov_without_a_matrix_is_ridge_regression(equation, off):
    case = equation(900)
    fit = wp.solve(aslinearoperator(case.A), case.y, method="tikhonov")
    want = np.linalg.solve(case.A.T @ case.A + fit.parameter * np.eye(900), case.A.T @ case.y)
    assert off(fit.x, want) < 1e-4


@pytest.mark.parametrize("name", ["landweber", "nu", "nesterov", "tikhonov", "cutoff", "showalter"])
def test_the_public_filter_is_the_one_that_solves(case, off, name):
    U, s, Vt = np.linalg.svd(case.A)
    Q = METHODS[name].filter(np.append(s**2, 0), [40, 3])
    fit = wp.solve(case.A, case.y, method=name, stop=40)
    assert off(fit.x, Vt.T @ (Q[0, :-1] * s * (U.T @ case.y))) < 1e-9
    assert Q[0, -1] == pytest.approx(0 if name == "cutoff" else fit.time)
