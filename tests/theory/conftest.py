from types import SimpleNamespace

import numpy as np
import pytest

import wellposed as wp


@pytest.fixture(params=range(12))
def spectrum(request):
    """A random spectrum in random units, with an admissible method and a smoothness."""
    random = np.random.default_rng(request.param)
    p, size, unit = random.uniform(0.55, 4), random.integers(2, 200), 10 ** random.uniform(-3, 3)
    values = unit * np.arange(1.0, size + 1) ** -p
    if request.param % 3:
        values = np.sort(values * random.uniform(0.2, 1, size))[::-1]
    longest = values[0] ** -2
    methods = [
        wp.Landweber(),
        wp.Landweber(longest * random.uniform(0.05, 1)),
        wp.Multistep(longest * random.uniform(0.01, 1, 1024)),
        wp.Showalter(),
    ]
    method, k = methods[request.param % 4], 2 ** np.arange(11)
    return SimpleNamespace(
        random=random,
        values=values,
        p=p,
        mu=10 ** random.uniform(-1, 0.9),
        rho=random.uniform(0.5, 3),
        noise=unit * 10 ** random.uniform(-5, -1),
        method=method,
        k=k,
        path=wp.theory.exact_path(values, k, method),
    )
