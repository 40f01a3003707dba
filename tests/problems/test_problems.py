import numpy as np
import pytest
import scipy.integrate
import scipy.special
from numpy import cos, pi, sin
from numpy.testing import assert_allclose, assert_array_equal

import wellposed as wp
from wellposed import problems

CLOSED_FORMS = {
    "baart": lambda s: 2 * np.sinh(s) / s,
    "deriv2": lambda s: (s**3 - s) / 6,
    "foxgood": lambda s: ((1 + s**2) ** 1.5 - s**3) / 3,
    "inverse_laplace": lambda s: 1 / (s + 0.5),
    "phillips": lambda s: (
        (6 - abs(s)) * (1 + cos(pi * s / 3) / 2) + 4.5 / pi * sin(pi * abs(s) / 3)
    ),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
@pytest.mark.parametrize(("n", "unknowns"), [(400, None), (37, 500), (900, 400)])
def test_clean_data_are_the_closed_form(name, n, unknowns):
    example = problems.PROBLEMS[name](n, unknowns=unknowns)
    exact = CLOSED_FORMS[name](example.points)
    assert_allclose(example.clean, exact, atol=5e-5 * np.abs(exact).max())


@pytest.mark.parametrize("kappa", [1, 2])
def test_heat_answers_a_constant_with_the_error_function(kappa):
    example = problems.heat(50, unknowns=1000, kappa=kappa)
    exact = scipy.special.erfc(0.5 / kappa / np.sqrt(example.points))
    assert_allclose(example.A.sum(axis=1), exact, atol=1e-4)


def test_gravity_answers_a_constant_with_the_pull_of_a_rod():
    example = problems.gravity(30, unknowns=500, depth=0.4)
    s = example.points
    exact = (s / np.hypot(s, 0.4) + (1 - s) / np.hypot(1 - s, 0.4)) / 0.4
    assert_allclose(example.A.sum(axis=1), exact, 1e-5)


def test_shaw_is_its_integral():
    example = problems.shaw(7, unknowns=500)

    def integrand(t):
        u = pi * (sin(example.points) + sin(t))
        source = 2 * np.exp(-6 * (t - 0.8) ** 2) + np.exp(-2 * (t + 0.5) ** 2)
        return (
            (cos(example.points) + cos(t)) * scipy.special.spherical_jn(0, abs(u))
        ) ** 2 * source

    assert_allclose(example.clean, scipy.integrate.quad_vec(integrand, -pi / 2, pi / 2)[0], 1e-4)


@pytest.mark.parametrize("make", problems.PROBLEMS.values())
def test_every_problem_is_seeded_consistent_and_solvable(make):
    example, same, other = (make(80, unknowns=60, level=1e-3, seed=seed) for seed in (1, 1, 2))
    assert example.A.shape == (len(example.points), len(example.grid))
    assert_allclose(example.A @ example.truth, example.clean)
    assert_array_equal(example.y, same.draws(3)[0])
    assert_array_equal(example.truth, other.truth)
    assert np.all(example.y != other.y)
    scatter = np.std(example.draws(200) - example.clean)
    assert_allclose([scatter, example.noise], 1e-3 * np.sqrt(np.mean(example.clean**2)), 0.03)
    assert_array_equal(make(8, level=0).y, make(8).clean)
    assert example.error(wp.solve(example.A, example.y, stop="lepski", noise=scatter).x) < 0.4


def test_the_diagonal_model_needs_no_matrix():
    example = problems.diagonal(10**6, p=1.5, mu=0.25, rho=2, sigma=3)
    assert_allclose(example.noise, 3e-3)
    assert_allclose(wp.theory.estimate_decay(example.A), 1.5)
    assert_allclose(wp.theory.source_norm(example.A, example.truth, 0.25), 2)


@pytest.mark.parametrize("make", problems.PROBLEMS.values())
@pytest.mark.parametrize("bad", [{"n": 0}, {"unknowns": 2.5}, {"level": -1}, {"seed": -1}])
def test_bad_arguments_are_named(make, bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must"):
        make(**bad)
