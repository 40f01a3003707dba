import numpy as np
import pytest

import wellposed as wp


@pytest.mark.parametrize("seed", range(3))
def test_a_long_schedule_is_the_recurrence_at_every_eigenvalue(seed):
    steps = 10 ** np.random.default_rng(seed).uniform(-2, 0.25, 3000)
    lam, Q, want = np.append(np.geomspace(1e-18, 1, 200), 0), np.zeros(201), [np.zeros(201)]
    for step in steps:
        Q = Q + step * (1 - lam * Q)
        want.append(Q)
    counts = [0, 1, 2, 57, 3000]
    assert np.allclose(wp.Multistep(steps).filter(lam, counts), np.array(want)[counts], 1e-10, 0)


def test_a_schedule_is_asked_once_for_each_step_of_each_solve(case, descend, off):
    asked, factor = [], [1.0]
    method = wp.VariableStep(lambda k: asked.append(k) or factor[0] * case.step)
    wp.solve(case.A, case.y, method=method)
    assert asked == list(range(1, len(asked) + 1))
    factor[0] = 0.25
    x = wp.solve(case.A, case.y, method=method, stop=40).x
    assert off(x, descend(case.A, case.y, [case.step / 4] * 40)) < 1e-4


@pytest.mark.parametrize("bad", [0, -1.0, np.nan, np.inf, None, "1", True])
def test_a_bad_step_is_named(case, bad):
    with pytest.raises(ValueError, match="Step 7 must be"):
        wp.solve(case.A, case.y, method=wp.VariableStep(lambda k: bad if k == 7 else case.step))


def test_many_steepest_steps_are_the_recurrence(off):
    s, x = np.geomspace(1, 0.01, 20), np.zeros(20)
    for _ in range(3000):
        gradient = s * (s - s * x)
        x += gradient @ gradient / np.sum((s * gradient) ** 2) * gradient
    assert off(wp.solve(np.diag(s), s, method="steepest-descent", stop=3000).x, x) < 1e-4


def test_a_schedule_is_not_run_far_past_its_stop():
    """This one would diverge after 300 steps, which a stop at the first few never needs."""
    s, noise = np.linspace(1, 0.7, 60), np.random.default_rng(0).standard_normal(60)
    rising = wp.VariableStep(lambda k: 0.5 + k / 200)
    assert wp.solve(np.diag(s), s + 0.5 * noise, method=rising, noise=0.5).iterations < 32
