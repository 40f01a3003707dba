"""A fit is safe to share, and a new prior, data term or task needs nothing but itself."""

import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy import optimize

import wellposed as wp
from wellposed.chunked import public
from wellposed.engine import Solved, driver, select, select_between, solved
from wellposed.engine.combinations import method_for
from wellposed.engine.progress import Reporter
from wellposed.model import Model, Prior
from wellposed.model.terms import TERMS, DataTerm
from wellposed.result import Fit, Labels
from wellposed.tasks.task import Pooling, Split, Task

PICTURE = np.random.default_rng(0).random((8, 8)).repeat(6, 0).repeat(6, 1)
PSF = np.outer(*2 * [np.hanning(9)])
READS = [
    *(lambda fit, k=k: fit.at(k) for k in (3, 40, 150, 400)),
    lambda fit: fit.noise,
    lambda fit: fit.path.dof,
    lambda fit: fit.choose("upre"),
    lambda fit: fit.resolution((20, 20)),
]


@pytest.mark.parametrize(
    "options",
    [{}, {"bounds": (0, None)}, {"noise": "poisson"}],
)
@pytest.mark.parametrize("prior", [None, "plain"])
def test_threads_read_from_one_fit_what_one_thread_would(options, prior):
    def fit():
        return wp.deblur(np.rint(100 * PICTURE), PSF, max_steps=60, prior=prior, **options)

    shared = fit()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda read: read(shared), 2 * READS))
    for found, read in zip(together, 2 * READS, strict=True):
        np.testing.assert_allclose(found, read(fit()), rtol=1e-6, atol=1e-8)


def test_an_unpickled_fit_knows_how_it_ended_without_solving(case, monkeypatch):
    fit = wp.solve(case.A, case.draw(2), method="tikhonov", smooth=1)
    copy = pickle.loads(pickle.dumps(fit))
    monkeypatch.setattr(driver, "run", None)
    for name in ("x", "method", "rule", "status", "iterations", "parameter", "time", "smooth"):
        np.testing.assert_array_equal(getattr(copy, name), getattr(fit, name))


def test_a_task_pickles_and_says_what_it_returns():
    assert pickle.loads(pickle.dumps(wp.tomography)) is wp.tomography
    assert inspect.signature(wp.tomography).return_annotation == "Fit"


def test_richardson_lucy_is_no_filter():
    with pytest.raises(ValueError, match="no filter"):
        wp.RichardsonLucy().filter([1.0], 3)


def test_select_ranks_and_refines():
    assert [one.candidate for one in select("abc", {"a": 2, "b": 1, "c": 1}.get)] == list("bca")
    found = select_between(np.arange(10.0), lambda t: np.cos(2 * t) + (t - 4.6) ** 2 / 50, 1e-6)
    assert 2 * np.sin(2 * found) == pytest.approx((found - 4.6) / 25, abs=1e-4)
    assert abs(found - 4.7) < 0.1


@dataclass(frozen=True)
class Ball(Prior):
    radius: float

    def proximal(self, x, _):
        return x * self.radius / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), self.radius)

    def standardised(self, _origin, unit, _beside):
        return Ball(self.radius / unit.item())


def test_the_proximal_iteration_takes_any_prior(case, off):
    ridge = wp.solve(case.A, case.y, method=wp.Tikhonov(1e-3)).x
    model = replace(Model.checked(case.A, case.y, {}), prior=Ball(np.linalg.norm(ridge)))
    plan = driver.Plan(method_for(model, None), 400)
    assert off(Fit(Solved(model, plan, Reporter(1, []))).x, ridge) < 1e-4


class Huber(DataTerm):
    def pull(self, residual):
        return residual.clip(-0.01, 0.01)

    quadratic = False


def test_the_proximal_iteration_takes_any_data_term(monkeypatch, off):
    monkeypatch.setitem(TERMS, slice, lambda _, white, __: Huber(white.shape, white.reference))
    rng = np.random.default_rng(0)
    A, y = rng.standard_normal((40, 3)), np.r_[1.5, 0.02 * rng.standard_normal(39)]
    want = optimize.least_squares(lambda x: A @ x - y, np.zeros(3), loss="huber", f_scale=0.01).x
    assert off(wp.solve(A, y, noise=slice(0), stop=500).x, want) < 1e-3


def centred(y, **options) -> "Pooling[Fit]":
    """Each row, less the mean of all the rows."""

    def finish(sums):
        return Fit(solved(np.eye(y.shape[1]), y - sums[0] / sums[1], options | {"stop": 60}))

    return Pooling((y.sum(axis=0), np.array(len(y))), finish)


def test_dask_takes_any_declared_task():
    da = pytest.importorskip("dask.array")
    split = Split((0,), (0,), {"batch_axis": 0}, pools=True)
    call = public(Task(centred, "y", Labels(), lambda *_: split))
    y = np.random.default_rng(0).random((6, 4))
    np.testing.assert_allclose(call(da.from_array(y, (2, 4))).x.compute(), y - y.mean(axis=0))
