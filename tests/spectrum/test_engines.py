"""Each way to a spectrum gives the literal recurrence, at the cost that it promises."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp
from wellposed.spectrum import bidiagonal


def engine(fit):
    return type(fit._solved._runs[0].path.spectrum).__name__


@pytest.mark.parametrize("k", [0, 1, 7, 3000])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, aslinearoperator])
@pytest.mark.parametrize(("rows", "n"), [(60, 90), (300, 200)])
def test_landweber_is_the_recurrence(equation, descend, off, form, rows, n, k):
    case, start = equation(n, rows=rows), np.linspace(1, 2, n)
    fit = wp.solve(form(case.A), case.y, stop=k, start=start)
    assert fit.iterations == k
    assert off(fit.x, descend(case.A, case.y, [case.step] * k, start)) < 1e-4


@pytest.mark.parametrize("boundary", ["open", "zero", "reflect", "periodic"])
@pytest.mark.parametrize("width", [(5, 3), (4, 5)])
@pytest.mark.parametrize("unit", [1, 1j])
def test_blurs_follow_the_recurrence(descend, off, boundary, width, unit):
    psf = np.outer(*(np.hanning(w + 2)[1:-1] for w in width))
    blur = wp.operators.Convolution(psf / psf.sum(), (24, 22), boundary)
    y = unit * np.random.default_rng(0).random((24, 22))
    A = blur.matrix(y)
    fit = wp.solve(blur, y, stop=400)
    want = descend(A, y.ravel(), [0.5 / np.linalg.norm(A, 2) ** 2] * 400)
    assert off(fit.x.ravel(), want) < 1e-4
    closed = boundary == "periodic" or (boundary == "reflect" and width == (5, 3))
    assert engine(fit) == ("Exact" if closed else "Krylov")


@pytest.mark.parametrize("unit", [1, 1 + 1j])
def test_a_sketch_gives_the_recurrence(descend, off, unit):
    t = np.linspace(0, 1, 600)
    A = unit * (0.1 + (t[:, None] - t) ** 2) ** -1.5 * np.exp((unit - 1) * t)
    y = A @ np.sin(6 * t) + 100 * np.random.default_rng(0).standard_normal(600)
    fit = wp.solve(A, y)
    step = 0.5 / np.linalg.norm(A, 2) ** 2
    assert len(fit._solved._runs[0].path.spectrum.values) <= 64
    assert off(fit.at(300), descend(A, y, [step] * 300)) < 1e-4


@pytest.mark.parametrize("n", [90, 300])
@pytest.mark.parametrize("power", [1, 2.5, 4, 6])
@pytest.mark.parametrize("direction", [0, 12, 30, 50])
def test_leading_factors_give_every_iterate(off, n, power, direction):
    """Even where the truth lies along a direction that a first sketch holds badly, or misses."""
    rng, s = np.random.default_rng(n), np.arange(1.0, n + 1) ** -power
    U, V = (np.linalg.qr(rng.standard_normal((n, n)))[0] for _ in "UV")
    z = s[direction] * (np.eye(n)[direction] + 0.01 * rng.standard_normal(n))
    fit = wp.solve(U * s @ V.T, U @ z, method=wp.Landweber(step=0.5), max_steps=10)
    for k in 10 ** np.arange(1, 11):
        assert off(fit.at(k), V @ (-np.expm1(k * np.log1p(-0.5 * s**2)) * z / s)) < 1e-4


def diagonal(counted, n):
    s = np.linspace(1e-4, 1, n)
    return s, counted((n, n), lambda x: s * x, lambda y: s * y)


@pytest.mark.parametrize("k", [400, 40_000])
def test_products_grow_as_the_root_of_the_steps(counted, off, k):
    s, A = diagonal(counted, 20_000)
    y = s + 0.01 * np.random.default_rng(0).standard_normal(s.size)
    fit = wp.solve(A, y, method=wp.Landweber(step=0.5), stop=k)
    assert off(fit.x, (1 - (1 - 0.5 * s**2) ** k) * y / s) < 1e-4
    assert A.products < 5.5 * k**0.5


def test_memory_stays_bounded_and_the_answer_stays_right(counted, off, monkeypatch):
    s, A = diagonal(counted, 140_000)
    monkeypatch.setattr(bidiagonal, "MEMORY", 7 * s.nbytes)
    tracemalloc.start()
    fit = wp.solve(A, s**0.5, method=wp.Landweber(step=1.0), stop=5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * s.nbytes < A.products * s.nbytes / 8
    for k, x in ((5000, fit.x), (900, fit.at(900))):
        assert off(x, (1 - (1 - s**2) ** k) / s**0.5) < 1e-4


def test_estimated_traces_are_near_the_exact_ones(equation):
    case = equation(700, width=0.2)
    lam = np.linalg.svd(case.A, compute_uv=False) ** 2
    path = wp.solve(aslinearoperator(case.A), case.y).path
    exact = np.sum(1 - (1 - case.step * lam) ** path.iterations[:, None], axis=1)
    assert path.dof == pytest.approx(exact, rel=0.15)
