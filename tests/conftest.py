import numpy as np
import pytest
from scipy.sparse.linalg import LinearOperator


class Equation:
    """A smoothing kernel, a known answer and data with 1% noise."""

    def __init__(self, n=80, width=0.04, level=0.01, rows=None, seed=0):
        s, t = np.linspace(0, 1, rows or n), np.linspace(0, 1, n)
        self.A = np.exp(-np.abs(s[:, None] - t) / width) * (1 + s[:, None]) / n
        self.truth = np.exp(-(((t - 0.4) / 0.1) ** 2)) + 0.5 * np.sin(3 * np.pi * t) ** 2
        self.clean = self.A @ self.truth
        self.sigma = level * np.sqrt(np.mean(self.clean**2))
        self.y = self.draw(seed=seed)
        self.step = 0.5 / np.linalg.norm(self.A, 2) ** 2

    def draw(self, *batch, seed=1):
        noise = np.random.default_rng(seed).standard_normal((*batch, len(self.clean)))
        return self.clean + self.sigma * noise


class Counted(LinearOperator):
    """An operator that counts its products."""

    def __init__(self, shape, forward, adjoint):
        super().__init__(float, shape)
        self.forward, self.backward, self.products = forward, adjoint, 0

    def _matvec(self, x):
        self.products += 1
        return self.forward(x)

    def _rmatvec(self, y):
        self.products += 1
        return self.backward(y)


@pytest.fixture(scope="session")
def equation():
    return Equation


@pytest.fixture(scope="session")
def case():
    return Equation()


@pytest.fixture(scope="session")
def counted():
    return Counted


@pytest.fixture(scope="session")
def off():
    """The relative distance between two arrays of the same shape."""

    def distance(got, want):
        got, want = np.asarray(got), np.asarray(want)
        assert got.shape == want.shape
        return np.linalg.norm(got - want) / np.linalg.norm(want)

    return distance


@pytest.fixture(scope="session")
def descend():
    """The literal recurrence x += step A* (y - A x)."""

    def run(A, y, steps, start=0.0):
        x = np.zeros((A.shape[1], *y.shape[1:])) + start
        for step in steps:
            x = x + step * (A.conj().T @ (y - A @ x))
        return x

    return run
