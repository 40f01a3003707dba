import numpy as np
import pytest
from numpy.testing import assert_allclose

import wellposed as wp
from wellposed import theory


def below(left, right):
    return np.all(np.asarray(left) <= np.asarray(right) * (1 + 1e-9))


def logarithmic(lam):
    return 1 / np.log(np.e * lam.max() / lam)


@pytest.mark.parametrize("power", [True, False])
def test_each_bound_holds_the_one_before(spectrum, power):
    s, eta = spectrum, spectrum.mu if power else logarithmic
    truth = theory.source_truth(s.values, eta, s.rho)
    risk = theory.exact_risk(s.path, truth, s.noise)
    source = theory.source_bound(s.path, eta, s.noise, s.rho)
    time = theory.time_bound(s.path, eta, s.noise, s.rho)
    decay = theory.decay_bound(s.path, s.p, eta, s.noise, s.rho)
    rounding = 1e-26 * np.sum(truth**2)
    assert below(risk, source)
    assert below(source.squared_bias, time.squared_bias + rounding)
    assert below(time, decay)
    assert below(s.path.peak_variance, s.path.time)


@pytest.mark.parametrize("method", ["landweber", "nu", "nesterov", "tikhonov", "cutoff"])
def test_theorem_3_4_is_attained_for_any_filter(method):
    values = np.geomspace(3, 0.01, 30)
    path = theory.exact_path(values, [1, 10, 100], method)
    risks = [theory.exact_risk(path, truth, 0.1).total for truth in np.diag(2 * values**1.4)]
    assert_allclose(np.max(risks, axis=0), theory.source_bound(path, 0.7, 0.1, rho=2).total)


@pytest.mark.parametrize("mu", [0.25, 1, 3, 8])
def test_the_constant_of_theorem_3_5_is_sharp(mu):
    path = theory.exact_path(np.geomspace(1, 1e-3, 2000), 10**4)
    source, time = (f(path, mu, 0).squared_bias for f in (theory.source_bound, theory.time_bound))
    assert 0.98 * time < source <= time


@pytest.mark.parametrize("method", ["tikhonov", "nu", "cutoff", wp.Landweber(1.9)])
def test_bounds_in_time_refuse_other_filters(method):
    with pytest.raises(ValueError, match="not admissible"):
        theory.decay_bound(theory.exact_path([1, 0.5, 0.1], [1, 5], method), 1, 0.5, 0.1)


def test_the_printed_constants_are_too_small():
    path = theory.exact_path(np.geomspace(1, 1e-3, 2000), [100, 1000])
    assert theory.source_bound(path, 3, 0).total[0] > 2 * (3 / (0.5 * np.e)) ** 3 / 100**6
    assert theory.source_bound(path, 8, 0).total[1] > 2 * 8**8 / 9 / 500**16
    path = theory.exact_path(np.arange(1.0, 100) ** -4, 1)
    assert path.variance > 2 * (9 / 7) ** (9 / 16) / 9 * 0.5 ** (9 / 8)


def test_a_truth_has_its_smoothness_and_no_more():
    A = wp.problems.deriv2(30, unknowns=20).A
    assert_allclose(theory.source_norm(A, theory.source_truth(A, 0.5, 3), 0.5), 3)
    values = 1 / np.arange(1, 10**5)
    truth = theory.source_truth(values, 0.5)
    assert theory.source_norm(values, truth, 0.75) > 50
    path = theory.exact_path(values, [10**2, 10**6])
    bias = theory.exact_risk(path, truth, 0).squared_bias
    assert_allclose(np.log10(bias[1] / bias[0]) / 4, -1, atol=0.005)


@pytest.mark.parametrize("seed", range(20))
def test_the_projections_bound_holds_for_the_worst_truth(seed):
    random, k = np.random.default_rng(seed), [1, 10, 1000]
    A, mu = random.standard_normal((12, 8)) * np.geomspace(5, 0.01, 8), random.uniform(0.05, 1)
    U, s, V = np.linalg.svd(A, full_matrices=False)
    basis = U[:, : 1 + seed % 6] + 0.03 * random.standard_normal((12, 1 + seed % 6))
    truths, seen = 2 * V.T * s ** (2 * mu), basis @ np.linalg.pinv(basis) @ A
    assert_allclose(theory.projection_gap(A, basis), np.linalg.norm(A - seen, 2))
    hidden = truths - np.linalg.pinv(seen, rtol=1e-10) @ seen @ truths
    assert below(np.linalg.norm(hidden, 2) ** 2, theory.projection_bound(A, basis, mu, 2))
    means = [wp.solve(A, (A @ truths).T, basis=basis, stop=steps).x.T for steps in k]
    worst = [np.linalg.norm(mean - truths, 2) ** 2 for mean in means]
    assert below(worst, theory.projection_bound(A, basis, mu, 2, k))


def test_the_optimal_step_minimises_the_bound():
    values = 3 * np.arange(1.0, 50) ** -1.5 * np.resize([1, 0.9], 49)
    path = theory.exact_path(values, np.arange(1, 3000))
    best = path.steps[theory.decay_bound(path, 1.5, 0.7, 1e-3, rho=2).total.argmin()]
    assert 10 < best < 2900
    assert abs(theory.optimal_steps(path, 1.5, 0.7, 1e-3, rho=2) - best) <= 1


def test_the_optimal_time_gives_the_rate():
    early, late = (theory.optimal_time(2, 0.75, n**-0.5) for n in (1e4, 1e5))
    assert_allclose([-1.5 * np.log10(late / early), theory.rate(2, 0.75)], -6 / 11)


def test_the_decay_is_recovered():
    assert_allclose(theory.estimate_decay(7 * np.arange(1.0, 9) ** -1.3), 1.3)
    assert_allclose(theory.estimate_decay(wp.problems.deriv2(200).A), 2, atol=0.05)
    assert_allclose(theory.estimate_decay(np.tri(200)), 1, atol=0.05)
