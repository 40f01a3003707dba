import os
import signal
import time

import h5py
import numpy as np
import pytest
import tifffile
from typer.testing import CliRunner

import wellposed as wp
from wellposed.cli import app

da = pytest.importorskip("dask.array")
cluster, zarr = pytest.importorskip("wellposed.chunked.cluster"), pytest.importorskip("zarr")
LIMIT = 400e6
STACK = np.random.default_rng(0).random((6, 24, 24))


@pytest.fixture(scope="module")
def client():
    with cluster.local_cluster(2, memory_limit=LIMIT) as client:
        yield client


def deblur(source, output, *words):
    words = ["deblur", source, "--psf", "gaussian:1", "-o", output, *words]
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.mark.parametrize("name", ["in.h5", "in.tif", "in.zarr"])
def test_a_stack_streams_and_resumes(client, tmp_path, name):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file["frames"] = STACK
    tifffile.imwrite(tmp_path / "in.tif", STACK)
    zarr.save_array(tmp_path / "in.zarr", STACK)
    run = tmp_path / name, tmp_path / "out.zarr", "--scheduler", client.scheduler.address
    deblur(tmp_path / "in.tif", tmp_path / "whole.npy", "--stop", 5)
    assert "6 chunks solved" in deblur(*run, "--stop", 5).output
    store, whole = zarr.open_group(run[1]), np.load(tmp_path / "whole.npy")
    store["done"][2], store["x"][2], store["x"][3] = False, 0, 7
    assert "1 chunks solved, 5 already" in deblur(*run, "--stop", 5).output
    whole[3] = 7
    np.testing.assert_allclose(store["x"][:], whole, atol=1e-6)
    assert "other options" in deblur(*run, "--stop", 6).output
    os.utime(next(run[0].rglob("*.json"), run[0]), (2**32, 2**32))
    assert "other inputs" in deblur(*run, "--stop", 5).output


def test_a_stack_beyond_memory_survives_a_killed_worker(client):
    A = np.ones((2**15, 1))
    stack = da.arange(1.0, 3201, chunks=32)[:, None] * A.T
    assert stack.nbytes > 2 * LIMIT
    before = set(client.run(os.getpid).values())
    levels = client.compute(wp.solve(A, stack, method="cgls", stop=1).x[:, 0])
    time.sleep(0.7)
    assert not levels.done()
    os.kill(min(before), signal.SIGKILL)
    np.testing.assert_allclose(levels.result(), np.arange(1, 3201))
    client.wait_for_workers(2)
    assert set(client.run(os.getpid).values()) != before
