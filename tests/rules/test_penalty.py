import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
@pytest.mark.parametrize("weight", [0, 1.5])
def test_penalty_minimises_the_papers_criterion(case, descend, form, weight):
    counts, values = np.arange(1, 200, 3), []
    for k in counts:
        R = descend(case.A, np.eye(80), [case.step] * k)
        size = np.sum(R**2) + np.linalg.norm(R, 2) ** 2
        fit = np.sum((R @ (case.y - case.A @ R @ case.y)) ** 2)
        values.append(fit + 2.5 * case.sigma**2 * (1 + weight) * size)
    rule = wp.Penalty(r=2.5, weights=weight, candidates=counts)
    fit = wp.solve(form(case.A), case.y, noise=case.sigma, stop=rule)
    assert 1 < fit.iterations == counts[np.argmin(values)] < counts[-1]


@pytest.mark.parametrize(
    "arguments",
    [{"r": 2}, {"weights": -1}, {"weights": [1, 2]}, {"candidates": [0, 1]}, {"candidates": [1.5]}],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        wp.Penalty(**arguments)
