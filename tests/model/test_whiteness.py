import math

import numpy as np
import pytest

from wellposed.model.whiteness import noise_ceilings


@pytest.mark.parametrize("size", [3, 10, 13, 16, 200])
@pytest.mark.parametrize("unit", [1, 1 + 1j])
def test_ceilings_are_each_rows_own_differences(size, unit):
    rows = unit * np.random.default_rng(size).standard_normal((4, size)) * [[1], [1e9], [0], [1]]
    for found, order in zip(noise_ceilings(rows), (2, 4, 8), strict=True):
        if size - order < 8:
            assert np.isinf(found).all()
        else:
            power = np.mean(np.abs(np.diff(rows, order)) ** 2, axis=1)
            assert np.allclose(found, power / math.comb(2 * order, order), atol=0)
