import numpy as np
import pytest
import scipy.integrate
import scipy.stats
from numpy.testing import assert_allclose

import wellposed as wp
from wellposed import theory
from wellposed.paper import counterexample


@pytest.mark.parametrize("r", [2.1, 3, 8])
@pytest.mark.parametrize("weight", [0, 0.5, 3])
@pytest.mark.parametrize("size", [1, 5, 200])
def test_lemma_4_4_bounds_the_chi_square_tail(r, weight, size):
    path, rule = theory.exact_path(np.full(size, 0.2), 3), wp.Penalty(r, weight)
    u = np.linspace(0, 60, 61) * path.peak_variance
    threshold = rule.penalty(path.variance, path.peak_variance) / 2 + u
    sharp = theory.tail_bound(path, rule, u, sharp=True)[0]
    assert np.all(scipy.stats.chi2.sf(threshold / path.peak_variance, size) <= sharp)
    assert np.all(sharp <= theory.tail_bound(path, rule, u)[0] * (1 + 1e-12))


@pytest.mark.parametrize("rule", [wp.Penalty(weights=0), wp.Penalty(2.2), wp.Lepski()])
def test_tails_and_remainders_hold_on_random_spectra(spectrum, rule):
    path = spectrum.path
    noise = spectrum.random.standard_normal((2000, len(spectrum.values)))
    energy = noise**2 @ (path.eigenvalues * path.Q**2).T
    penalty = rule.penalty(path.variance, path.peak_variance)
    bound = theory.tail_bound(path, rule, 0, sharp=True)[:, 0]
    assert np.all(np.mean(energy >= penalty / 2, axis=0) <= bound + 1e-3)
    excess = [np.max(energy - pen, axis=1, initial=0).mean() for pen in (penalty, penalty / 2)]
    assert excess[0] <= theory.penalty_remainder(path, rule, 1) / 2
    assert excess[1] <= theory.lepski_remainder(path, rule, 1)


def test_the_remainders_are_integrals_of_the_tails():
    path, rule = theory.exact_path([2, 1, 0.3], [1, 4, 50]), wp.Penalty(4, 0.7)

    def integral(rule, sharp):
        return scipy.integrate.quad(
            lambda u: theory.tail_bound(path, rule, u, sharp=sharp).sum(), 0, np.inf
        )[0]

    assert_allclose(theory.lepski_remainder(path, rule, 3), 9 * integral(rule, True), 1e-6)
    doubled = wp.Penalty(4, 1.4)  # C1 counts the excess over pen(k), not over its half.
    assert_allclose(theory.penalty_remainder(path, rule, 3), 18 * integral(doubled, False), 1e-6)


def test_default_weights_keep_the_remainders_bounded():
    path = theory.exact_path(1 / np.arange(1, 11), np.arange(1, 20001))
    first = path.peak_variance[0]
    assert theory.penalty_remainder(path, wp.Penalty(), 1) <= 8 * first / (3 / 8)
    assert theory.lepski_remainder(path, wp.Lepski(), 1) <= np.pi**2 / 6 * 4 * first
    assert theory.penalty_remainder(path, wp.Penalty(weights=1), 1) > 1e6


def test_both_oracle_bounds_hold_on_random_spectra(spectrum):
    s = spectrum
    truth = s.random.standard_normal(len(s.values)) * (s.values / s.values[0]) ** s.random.random()
    y = s.values * truth + s.noise * s.random.standard_normal((201, len(truth)))
    A, options = wp.operators.Diagonal(s.values), {"method": s.method, "noise": s.noise}
    penalty, lepski = wp.Penalty(candidates=s.k), wp.Lepski(candidates=s.k)
    fit = wp.solve(A, y, stop=penalty, **options)
    weak = s.path.factors[np.searchsorted(s.k, fit.iterations)] * (fit.x - truth)
    assert np.sum(weak**2) / 201 <= theory.penalty_bound(s.path, penalty, truth, s.noise)
    error = wp.solve(A, y, stop=lepski, **options).x - truth
    assert np.sum(error**2) / 201 <= theory.lepski_bound(s.path, lepski, truth, s.noise)


def test_oracle_bounds_refuse_filters_that_overshoot():
    path = theory.exact_path([1, 0.5], [1, 2, 3], "nu")
    for bound, rule in (theory.penalty_bound, wp.Penalty()), (theory.lepski_bound, wp.Lepski()):
        with pytest.raises(ValueError, match="not shrinking"):
            bound(path, rule, [1, 1], 0.1)


def test_theorem_4_1_fails_where_its_replacements_hold():
    outcome = counterexample.measure()
    printed, weak, lepski = (loss / bound for loss, bound in outcome.claims.values())
    assert printed > 1000
    assert max(weak, lepski) < 1
    assert outcome.stops["penalty"] == (1, pytest.approx(0.9999))
    assert outcome.stops["lepski"][1] < 1e-6
