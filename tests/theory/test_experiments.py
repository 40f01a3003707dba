import numpy as np
import pytest
from numpy.testing import assert_allclose

from wellposed import theory
from wellposed.paper import bounds, rates, tail


@pytest.mark.parametrize("case", rates.CASES, ids=lambda case: f"p={case.p},mu={case.mu}")
@pytest.mark.parametrize("name", rates.METHODS)
def test_slopes_are_the_papers_rate(case, name):
    series = rates.measure(case, name, unknowns=4000, sizes=3, draws=8)
    for stop in rates.OPTIMAL, "lepski":
        assert abs(series.slope(stop) - theory.rate(case.p, case.mu)) < 0.05


@pytest.mark.parametrize("name", bounds.METHODS)
def test_simulated_bias_and_variance_lie_under_their_bounds(name):
    comparison = bounds.measure(name)
    assert_allclose(comparison.simulated, comparison.exact, 0.2)
    assert np.all(np.less(comparison.simulated, comparison.decay))


def test_the_simulated_tail_lies_under_its_bounds():
    one = tail.measure(32, draws=20_000)
    assert one.simulated[0] > 0.01
    assert np.all(one.simulated <= one.sharp)
