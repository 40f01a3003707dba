"""Arrays of another library stay on their device, here one that NumPy cannot read."""

import array_api_strict as xp
import numpy as np
import pytest

import wellposed as wp
from wellposed.backend.arrays import to_host

DEVICE = xp.Device("device1")
PSF = np.outer([1.0, 3, 4, 1], [2.0, 5, 1])
PICTURE = 20 + np.random.default_rng(0).poisson(50, (8, 9)).repeat(4, 0).repeat(4, 1) * 1.0


class Own:
    """A user's operator, which computes wherever its matrix is."""

    def __init__(self, A):
        self.A, self.shape, self.dtype = A, tuple(A.shape), "float64"

    def matvec(self, x):
        return self.A @ x

    def rmatvec(self, y):
        return y @ self.A


def check(solve, off):
    fit, want = solve(lambda a: xp.asarray(a, device=DEVICE)), solve(np.asarray)
    assert fit.x.device == DEVICE
    assert off(to_host(fit.x), want.x) < 1e-6
    assert fit.noise == pytest.approx(want.noise)
    return fit, want


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stop": 30, "start": 1},
        {"method": "cgls", "stop": 6},
        {"method": "sirt"},
        {"bounds": (0, None)},
        {"bounds": (0, None), "method": "nesterov"},
        {"bounds": (0, None), "smooth": 2},
        {"basis": "cosine"},
        {"noise": np.linspace(1, 2, 150) / 1e3, "ignore": np.arange(150) == 3},
    ],
)
def test_matrices(equation, off, options):
    case = equation(150, width=0.5)
    check(lambda put: wp.solve(put(case.A), put(case.draw(2)), **options), off)


def test_a_users_operator_and_its_error_bars(equation, off):
    case = equation(520, width=0.3)
    fit, want = check(lambda put: wp.solve(Own(put(case.A)), put(case.y)), off)
    assert fit.interval()[0].device == DEVICE
    assert off(to_host(fit.interval()[0]), want.interval()[0]) < 1e-4


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"boundary": "periodic"},
        {"boundary": "reflect"},
        {"noise": "poisson"},
        {"bounds": (0, 90)},
    ],
)
def test_blurs(off, options):
    check(lambda put: wp.deblur(put(PICTURE), put(PSF), max_steps=20, **options), off)
