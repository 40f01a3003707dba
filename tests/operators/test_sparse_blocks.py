import numpy as np
import pytest
from scipy import sparse

from wellposed.operators import Sparse


@pytest.mark.parametrize("unit", [1, 1 + 2j])
@pytest.mark.parametrize("members", [1, 3])
def test_a_large_matrix_multiplies_in_blocks_without_a_copy(unit, members):
    rng = np.random.default_rng(0)
    rows, columns = rng.integers(500, 39_000, 1_200_000), rng.integers(0, 20_000, 1_200_000)
    M = sparse.csr_array((unit * rng.random(len(rows)), (rows, columns)), shape=(40_000, 20_000))
    A, x, y = Sparse(M), unit * rng.random((members, 20_000)), unit * rng.random((members, 40_000))
    assert np.allclose(A.forward(x), (M @ x.T).T)
    assert np.allclose(A.adjoint(y), (M.conj().T @ y.T).T)
    assert len(A._blocks) == 4
    assert all(np.shares_memory(part.data, M.data) for _, *both in A._blocks for part in both)
