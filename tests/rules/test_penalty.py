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


def test_lepski_minimises_its_criterion(case, descend):
    counts = 2 ** np.arange(11)
    R = np.array([descend(case.A, np.eye(80), [case.step] * k) for k in counts])
    T, S, x = (R**2).sum(axis=(1, 2)), np.linalg.norm(R, 2, axis=(1, 2)) ** 2, R @ case.y
    L = 8 * np.log(np.arange(1, 12) ** 2 * S / S[0]) / (3 * (T / S + 1))
    pen = 3 * case.sigma**2 * (1 + L) * (T + S)
    excess = ((x[:, None] - x) ** 2).sum(axis=2) - pen
    want = counts[np.argmin(np.triu(excess, 1).max(axis=1) + pen)]
    fit = wp.solve(case.A, case.y, noise=case.sigma, stop=wp.Lepski(candidates=counts))
    assert 1 < fit.iterations == want < counts[-1]


def test_the_penalty_applies_to_cgls_through_its_nodes(case):
    U, s, _ = np.linalg.svd(case.A)
    values = []
    for k in range(1, 10):
        nodes = wp.solve(case.A, case.y, method="cgls", stop=k).nodes
        left = np.prod(1 - s[:, None] ** 2 / nodes, axis=1)
        gain = ((1 - left) / s) ** 2
        values.append(
            gain @ (left * (U.T @ case.y)) ** 2 + 3 * case.sigma**2 * (gain.sum() + gain.max())
        )
    rule = wp.Penalty(weights=0, candidates=range(1, 10))
    fit = wp.solve(case.A, case.y, method="cgls", noise=case.sigma, stop=rule)
    assert fit.iterations == 1 + np.argmin(values) > 1
