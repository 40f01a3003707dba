import numpy as np
import pytest
import scipy.sparse.linalg
from numpy.testing import assert_allclose

import wellposed as wp
from wellposed import theory

FIXED = ["landweber", "nu", "nesterov", "tikhonov", "iterated-tikhonov", "cutoff", "showalter"]
OWN = wp.Filter(lambda lam, k: -np.expm1(-k * lam / 50) / lam)


@pytest.mark.parametrize("method", [*FIXED, OWN])
@pytest.mark.parametrize("basis", [None, wp.Basis("cosine", dimension=5)])
def test_the_exact_risk_is_the_solvers(method, basis):
    example, k = wp.problems.deriv2(14, unknowns=9), [1, 7, 60]
    A, truth = 37 * example.A, example.truth
    path = theory.exact_path(A, k, method, basis)
    risk = theory.exact_risk(path, truth, 0.3)
    seen = A if basis is None else basis.matrix(14).T @ A
    target = np.linalg.pinv(seen) @ seen @ truth
    for i, steps in enumerate(k):
        R = wp.solve(A, np.eye(14), method=method, stop=steps, basis=basis, batch_axis=0).x.T
        assert_allclose(risk.squared_bias[i], np.sum((R @ A @ truth - target) ** 2), 1e-6, 1e-20)
        assert_allclose(risk.variance[i], 0.09 * np.sum(R**2), 1e-6)
        assert_allclose(path.peak_variance[i], np.linalg.norm(R, 2) ** 2, 1e-6)


def test_every_form_of_an_operator_gives_the_same_risk():
    values, truth = np.array([0.1, -2, 0, 0.5]), np.array([1.0, 2, 3, 4])
    A = np.diag(values)
    forms = [values, wp.operators.Diagonal(values), A, A * 1j, scipy.sparse.csr_array(A)]
    forms.append(scipy.sparse.linalg.aslinearoperator(A))
    risks = [theory.exact_risk(theory.exact_path(form, [1, 9]), truth, 0.1) for form in forms]
    assert_allclose(risks, [risks[0]] * len(forms))


def test_time_is_the_sum_of_the_steps():
    path = theory.exact_path([2.0, 1.0], [1, 3], wp.Multistep([0.1, 0.2, 0.25]))
    assert_allclose(path.time, [0.1, 0.55])


@pytest.mark.parametrize("method", FIXED)
def test_filters_meet_theorem_3_2_and_converge(method):
    path = theory.exact_path([3.0, 2.0, 1.0], 4 ** np.arange(7), method)
    conditions = theory.filter_conditions(path)
    assert conditions.constant <= 2
    assert conditions.remaining[-1] < 0.01
    assert theory.exact_risk(path, np.ones(3), 0).total[-1] < 1e-4
    assert conditions.admissible == (method in {"landweber", "showalter"})
    assert conditions.increasing == (method not in {"nu", "nesterov"})


def test_theorem_3_2_needs_the_largest_eigenvalue_too():
    method = wp.Filter(lambda lam, k: (lam < 1) / (lam + 1 / k))
    path = theory.exact_path([1.0, 0.5], [1, 10**6], method)
    assert theory.filter_conditions(path).remaining[-1] == 1
    assert theory.exact_risk(path, [1.0, 0.0], 0).total[-1] == 1


PATH = theory.exact_path([1.0, 0.5], [1, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.exact_path([1.0], 3, "cgls"), "depends on the data"),
        (lambda: theory.exact_path([1.0], 3, "sirt"), "scaled operator"),
        (lambda: theory.exact_path([1.0], [2, 1]), "increase"),
        (lambda: theory.exact_path([1.0], 3, wp.Multistep([1.0])), "only 1 steps"),
        (lambda: theory.exact_path([0.0], 1), "A is zero"),
        (lambda: theory.exact_path([np.nan], 1), "NaN"),
        (lambda: theory.exact_path(scipy.sparse.eye_array(10**5), 1), "too large"),
        (lambda: theory.exact_risk(PATH, [1.0], 1), "shape"),
        (lambda: theory.exact_risk(PATH, [1.0, 1.0], -1), "noise"),
        (lambda: theory.source_bound(PATH, -1, 1), "mu"),
        (lambda: theory.source_bound(PATH, lambda lam: -lam, 1), "not negative"),
        (lambda: theory.decay_bound(PATH, 0.5, 1, 1), "above 1/2"),
        (lambda: theory.projection_bound(np.eye(2), np.ones((2, 1)), 2), "mu <= 1"),
        (lambda: theory.tail_bound(PATH, wp.Penalty(), -1), "negative"),
        (lambda: theory.tail_bound(PATH, "penalty", 1), "object"),
        (lambda: theory.penalty_remainder(PATH, wp.Penalty(candidates=[1, 3]), 1), "candidates"),
        (lambda: theory.penalty_bound(PATH, wp.Lepski(), [1, 1], 1), "Penalty object"),
        (lambda: theory.lepski_bound(PATH, wp.Penalty(), [1, 1], 1), "Lepski object"),
        (lambda: theory.estimate_decay([1.0, 0.5]), "needs 3"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
