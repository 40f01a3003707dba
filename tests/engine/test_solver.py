import dataclasses
import pickle

import numpy as np
import pylops
import pytest
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, lsqr

import wellposed as wp

FORMS = pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        sparse.coo_matrix,
        aslinearoperator,
        lambda A: pylops.MatrixMult(A, dtype=A.dtype),
    ],
)


@FORMS
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_every_form_and_type_gives_an_answer_of_that_type(case, off, form, dtype):
    phase = np.exp(1j * np.arange(80)) if "c" in dtype else np.ones(80)
    A, y = (phase[:, None] * case.A).astype(dtype), (phase * case.y).astype(dtype)
    fit = wp.solve(form(A), y)
    assert fit.x.dtype == dtype
    assert off(fit.x, case.truth) < 0.08
    assert fit.noise == pytest.approx(case.sigma, rel=0.25)


@FORMS
@pytest.mark.parametrize(("a", "b"), [(1e170, 1e170), (1e-170, 1e-170), (1e-30, 1e40)])
@pytest.mark.parametrize("stop", ["auto", 50])
def test_units_cancel(case, off, form, a, b, stop):
    plain, scaled = (
        wp.solve(form(case.A), case.y, stop=stop),
        wp.solve(form(a * case.A), b * case.y, stop=stop),
    )
    assert off(scaled.x * (a / b), plain.x) < 1e-4
    assert scaled.noise / b == pytest.approx(plain.noise, rel=1e-3)
    assert scaled.misfit / b == pytest.approx(plain.misfit, rel=1e-3)


@pytest.mark.parametrize("method", ["landweber", "cgls"])
@pytest.mark.parametrize("n", [80, 600])
def test_each_member_of_a_batch_gets_its_own_answer(equation, off, method, n):
    case = equation(n)
    Y = case.clean + (case.draw(3) - case.clean) * [[0.1], [1], [10]]
    A = aslinearoperator(case.A)
    fit = wp.solve(A, Y, method=method)
    assert fit.iterations[0] > fit.iterations[2]
    for i, y in enumerate(Y):
        alone = wp.solve(A, y, method=method)
        assert (alone.iterations, alone.status) == (fit.iterations[i], fit.status[i])
        assert off(fit.x[i], alone.x) < 1e-6


def test_batches_keep_their_layout(case, off):
    Y = case.draw(2, 3)
    fit = wp.solve(case.A, Y)
    assert fit.x.shape == (2, 3, 80)
    assert fit.noise.shape == fit.status.shape == fit.path.residual.shape[:2] == (2, 3)
    assert off(wp.solve(case.A, Y[0].T).x, fit.x[0].T) < 1e-12
    square = case.draw(80)
    rows, columns = wp.solve(case.A, square, batch_axis=0), wp.solve(case.A, square.T, batch_axis=1)
    assert off(columns.x.T, rows.x) < 1e-12


@pytest.mark.parametrize("form", [np.asarray, aslinearoperator])
def test_cgls_and_multistep_are_their_recurrences(case, descend, off, form):
    want = lsqr(case.A, case.y, iter_lim=7, atol=0, btol=0)[0]
    assert off(wp.solve(form(case.A), case.y, method="cgls", stop=7).x, want) < 1e-8
    steps = case.step * np.array([5, 0.3, 2, 1.5])
    fit = wp.solve(form(case.A), case.y, method=wp.Multistep(steps), stop=4)
    assert off(fit.x, descend(case.A, case.y, steps)) < 1e-8


@pytest.mark.parametrize("method", ["landweber", "cgls"])
@pytest.mark.parametrize("shape", [(50, 20), (20, 50), (1500, 600)])
def test_converged_is_least_squares(off, method, shape):
    rng = np.random.default_rng(0)
    A, y = rng.standard_normal(shape), rng.standard_normal(shape[0])
    fit = wp.solve(aslinearoperator(A), y, method=method, stop="converged")
    assert fit.status == wp.Status.CONVERGED
    assert off(fit.x, np.linalg.lstsq(A, y)[0]) < 1e-8


@pytest.mark.parametrize("method", ["landweber", "cgls"])
@pytest.mark.parametrize("stop", ["auto", "penalty", "converged", 5])
@pytest.mark.parametrize("n", [1, 3, 600])
def test_zero_data_and_zero_operators_give_zero(method, stop, n):
    for A, y in ((sparse.eye(n), np.zeros(n)), (sparse.csr_array((n, n)), np.ones(n))):
        fit = wp.solve(A, y, method=method, stop=stop)
        assert not fit.x.any()
        assert "nan" not in str(fit)


def test_awkward_arrays_work_and_are_left_alone(case, off):
    A, y = np.round(1e5 * case.A), np.round(1e5 * case.y)
    want = wp.solve(A, y).x
    for dtype in ("i4", ">f8", "u8", "O"):
        a, b = A.astype(dtype), y.astype(dtype)
        a.flags.writeable = b.flags.writeable = False
        assert off(wp.solve(a, b).x, want) < 1e-9
    assert off(wp.solve(A.tolist(), y.tolist()).x, want) < 1e-9


def test_a_fit_cannot_change_and_says_what_happened(case):
    y = case.y.copy()
    fit = wp.solve(case.A, y, noise=0.125, stop=9)
    y[:] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.x = 0
    assert np.allclose(fit.fitted + fit.residual, case.y)
    assert fit.path.residual[-1] == pytest.approx(np.linalg.norm(case.y - case.A @ fit.x))
    assert "9 (chosen; stop: fixed)" in str(fit)
    assert "0.125 (stated)" in str(fit)


T = np.tri(80)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.where(np.arange(80) % 40 == 9, np.inf, 1)}, "2 NaN or infinite.*index 9"),
        ({"A": np.where(T.T > 0, 1, np.nan)}, r"3160 NaN.*\(1, 0\)"),
        ({"A": sparse.diags([1, np.nan] * 40)}, r"40 NaN.*\(1, 1\)"),
        ({"y": np.ones(79)}, "80.*79"),
        ({"y": T}, "batch_axis"),
        ({"y": []}, "empty"),
        ({"y": ["a"] * 80}, "numbers"),
        ({"A": np.ones(80)}, "matrix"),
        ({"A": LinearOperator(T.shape, T.dot, T.dot)}, "adjoint is wrong"),
        ({"A": LinearOperator(T.shape, T.dot, (1.01 * T.T).dot)}, "adjoint is wrong"),
        ({"A": LinearOperator(T.shape, T.dot)}, "no adjoint"),
        ({"method": wp.Landweber(step=1e9)}, "step.*must stay under"),
        ({"method": wp.Multistep([1e9, 1e9])}, "step.*must stay under"),
        ({"method": wp.Multistep([1.0]), "stop": 2}, "only 1 step"),
        ({"method": "landwebber"}, "landweber"),
        ({"stop": -1}, "stop"),
        ({"stop": 2.5}, "integer"),
        ({"noise": -1}, "noise"),
        ({"start": np.ones(3)}, r"\(3,\).*\(80,\)"),
        ({"basis": np.ones((79, 2))}, "80.*79"),
    ],
)
def test_bad_input_is_named(case, change, message):
    with pytest.raises(ValueError, match=message):
        wp.solve(**{"A": case.A, "y": case.y, **change})


def test_a_misspelt_option_is_refused(case):
    with pytest.raises(TypeError, match="'noise'"):
        wp.solve(case.A, case.y, noize=1)


@pytest.mark.parametrize("options", [{}, {"bounds": (0, None)}, {"smooth": 1}])
def test_a_fit_survives_pickling(off, options):
    picture = np.random.default_rng(0).random((6, 6)).repeat(5, 0).repeat(5, 1)
    fit = wp.deblur(picture, np.ones((3, 3)), max_steps=30, **options)
    copy = pickle.loads(pickle.dumps(fit))
    assert np.array_equal(copy.x, fit.x)
    assert str(copy) == str(fit)
    assert off(copy.at(5), fit.at(5)) < 1e-9
