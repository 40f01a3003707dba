import re
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp
from wellposed.methods import METHODS
from wellposed.rules import RULES


@pytest.fixture(scope="module")
def small(equation):
    return equation(n=24, width=0.1)


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"richardson-lucy"}))
@pytest.mark.parametrize("stated", [None, 0.01, 100])
def test_every_rule_ends_on_noisy_exact_and_zero_data_and_on_noise(small, method, stated):
    data = np.array([small.y, small.clean, small.y - small.clean, 0 * small.y])
    noise = stated and stated * small.sigma
    # These take their steps singly and need very many.
    budget = 64 if method in ("steepest-descent", "nesterov", "nu", "chebyshev") else None
    for rule in RULES:
        fit = wp.solve(small.A, data, method=method, stop=rule, noise=noise, max_steps=budget)
        assert np.isfinite(fit.x).all(), rule
        assert not fit.x[-1].any(), rule
        assert set(fit.status) <= set(wp.Status), rule
        assert budget or "out of budget" not in fit.status, rule


@pytest.mark.parametrize("rule", [name for name in RULES if name != "converged"])
@pytest.mark.parametrize("stated", [0.01, 100])
def test_every_rule_ends_on_products_alone(rule, stated):
    example = wp.problems.gravity(520)
    fit = wp.solve(aslinearoperator(example.A), example.y, stop=rule, noise=stated * example.noise)
    assert fit.status != "out of budget"
    assert np.isfinite(fit.x).all()


def test_each_status(case, off):
    assert wp.solve(case.A, case.y).status == "chosen"
    assert wp.solve(case.A, case.y, stop=7).status == "chosen"
    limit = wp.solve(case.A, case.y, stop="converged")
    assert limit.status == "converged"
    assert off(limit.x, np.linalg.solve(case.A, case.y)) < 1e-8


@pytest.mark.parametrize("stop", ["auto", "gcv", "discrepancy", "converged", 50])
def test_a_spent_budget_gives_the_last_iterate_and_says_so(case, descend, off, stop):
    fit = wp.solve(case.A, case.y, stop=stop, max_steps=5)
    assert (fit.status, fit.iterations) == ("out of budget", 5)
    assert off(fit.x, descend(case.A, case.y, [case.step] * 5)) < 1e-3
    (warning,) = fit.warnings
    assert "max_steps" in warning
    assert warning in str(fit)


def test_an_ample_budget_changes_nothing(case):
    free, capped = wp.solve(case.A, case.y), wp.solve(case.A, case.y, max_steps=10**6)
    assert (capped.status, capped.iterations) == ("chosen", free.iterations)


def test_a_rule_may_return_bare_indices(case):
    def aic(path):
        return np.argmin(path.observations * np.log(path.residual) + 4 * path.dof, axis=1)

    fit = wp.solve(case.A, case.y, stop=aic, method="cgls", max_steps=30)
    assert fit.rule == "aic"
    curves = fit.path
    assert (
        fit.iterations
        == curves.iterations[np.argmin(160 * np.log(curves.residual) + 4 * curves.dof)]
    )


def test_a_rule_may_ask_for_a_longer_path(case):
    def thousand(path):
        return wp.Choice(int(np.argmax(path.steps >= 1000)), settled=path.steps[-1] >= 1000)

    fit = wp.solve(case.A, case.y, stop=thousand, method="nu")
    assert (fit.iterations, fit.status) == (1024, "chosen")


@pytest.mark.parametrize("answer", [-1, 10**6, 2.5])
def test_a_rule_must_return_an_index(case, answer):
    with pytest.raises(ValueError, match=r"indices into path\.steps"):
        wp.solve(case.A, case.y, stop=lambda _: answer)


@pytest.mark.parametrize("stop", ["auto", "discrepancy"])
def test_an_unreachable_noise_level_is_reported(stop):
    example = wp.problems.shaw(128)
    fit = wp.solve(example.A, example.y, stop=stop, noise=example.noise / 3)
    (warning,) = fit.warnings
    assert "cannot be reached" in warning
    assert example.error(fit.x) < 0.3


def test_a_residual_that_holds_signal_is_reported(case):
    fit = wp.solve(case.A, case.y, stop="discrepancy", noise=20 * case.sigma)
    assert "far above the noise" in fit.warnings[0]


def test_a_warning_names_the_data_set_that_the_operator_cannot_explain():
    example = wp.problems.shaw(256)
    data = example.draws(3)
    data[1] += 30 * example.noise * np.sin(np.arange(256) / 2)
    (warning,) = wp.solve(example.A, data).warnings
    assert "far above the noise in 1 of 3 data sets (first: 1)" in warning


@pytest.mark.parametrize("name", wp.problems.PROBLEMS)
@pytest.mark.parametrize("method", ["landweber", "cgls", "tikhonov"])
def test_ordinary_fits_have_no_warning(name, method):
    example = wp.problems.PROBLEMS[name](100, level=0.01)
    for noise in (None, example.noise):
        assert not wp.solve(example.A, example.draws(8), method=method, noise=noise).warnings


def test_the_page_names_every_rule_and_its_examples_run():
    text, names = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8"), {}
    assert not [name for name in RULES if f'`"{name}"`' not in text]
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
