import numpy as np
import pytest

from wellposed.model.whiteness import roughness


@pytest.mark.parametrize("size", [3, 10, 13, 16, 200])
@pytest.mark.parametrize("unit", [1, 1 + 1j])
def test_roughness_is_each_rows_own_differences(size, unit):
    rows = unit * np.random.default_rng(size).standard_normal((4, size)) * [[1], [1e9], [0], [1]]
    want = np.mean(np.abs(np.diff(rows, 2)) ** 2, axis=1) / 6 if size >= 10 else np.inf
    assert np.allclose(roughness(rows), want, atol=0)
