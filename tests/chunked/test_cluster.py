import os
import signal
import time

import h5py
import numpy as np
import pytest
import tifffile
from scipy.ndimage import gaussian_filter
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


def test_a_store_records_its_prior_and_an_older_one_is_finished_without(client, tmp_path):
    scene = np.kron(STACK[:2, :4, :4], np.ones((8, 8)))
    frames = gaussian_filter(scene, (0, 1, 1)) + np.random.default_rng(0).normal(
        0, 0.01, scene.shape
    )
    np.save(tmp_path / "in.npy", frames)
    run = tmp_path / "in.npy", tmp_path / "out.zarr", "--scheduler", client.scheduler.address
    deblur(*run)
    store = zarr.open_group(run[1])
    assert {store.attrs["priors"][i] for i in store["prior"][:]} <= {"edges", "texture"}
    del store["prior"], store.attrs["priors"]
    store["done"][0] = False
    assert "1 chunks solved" in deblur(*run).output
    deblur(run[0], tmp_path / "plain.npy", "--prior", "plain")
    np.testing.assert_allclose(store["x"][0], np.load(tmp_path / "plain.npy")[0], atol=1e-5)


def test_a_bad_frame_is_found_before_any_work_and_blocks_no_second_try(client, tmp_path):
    run = tmp_path / "in.npy", tmp_path / "out.zarr", "--scheduler", client.scheduler.address
    np.save(run[0], np.where(np.arange(6)[:, None, None] == 4, np.nan, STACK))
    assert "image[4:5, :, :]" in deblur(*run).output
    assert not run[1].exists()
    np.save(run[0], STACK)
    assert "must be" in deblur(*run, "--noise", -1).output
    assert "6 chunks solved" in deblur(*run, "--stop", 2).output


@pytest.mark.parametrize("name", ["in.h5", "plain.tif", "tiled.tif", "in.zarr:group/picture"])
def test_a_large_picture_is_read_in_tiles_and_resumes_at_its_stop(
    client, tmp_path, monkeypatch, name
):
    from wellposed.chunked import reading
    from wellposed.cli.sources import Sources

    monkeypatch.setattr(reading, "_WHOLE", 1000)
    monkeypatch.setattr(reading, "_TILE", 48)
    scene, noise = np.random.default_rng(0).random((2, 96, 80))
    picture = gaussian_filter(scene, 1) + 0.01 * noise
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file["picture"] = picture
    tifffile.imwrite(tmp_path / "plain.tif", picture)
    tifffile.imwrite(tmp_path / "tiled.tif", picture, tile=(32, 32), compression="zlib")
    zarr.save_array(tmp_path / "in.zarr", picture, path="group/picture")
    assert Sources(str(tmp_path / name), streamed=True).load("data").numblocks == (2, 2)
    run = tmp_path / name, tmp_path / "out.zarr", "--scheduler", client.scheduler.address
    assert "4 chunks solved" in deblur(*run, "--max-steps", 20, "--prior", "plain").output
    store = zarr.open_group(run[1])
    store["done"][0], store["iterations"][...] = False, 3
    assert "1 chunks solved" in deblur(*run, "--max-steps", 20, "--prior", "plain").output
    deblur(run[0], tmp_path / "whole.npy", "--stop", 3)
    np.testing.assert_allclose(
        store["x"][:48, :48], np.load(tmp_path / "whole.npy")[:48, :48], atol=1e-3
    )
    run = run[0], tmp_path / "default.zarr", *run[2:]
    assert "4 chunks solved" in deblur(*run, "--max-steps", 20).output
    store = zarr.open_group(run[1])
    first, store["done"][0], store["x"][:48, :48] = store["x"][:], False, 0
    assert "1 chunks solved" in deblur(*run, "--max-steps", 20).output
    np.testing.assert_allclose(store["x"][:], first, atol=1e-3)


@pytest.mark.parametrize("columns", [False, True])
def test_data_sets_of_a_matrix_are_chunked_either_way(client, tmp_path, columns):
    example = wp.problems.phillips(20)
    y = example.draws(64).T if columns else example.draws(64)
    np.save(tmp_path / "A.npy", example.A)
    zarr.save_array(tmp_path / "y.zarr", y)
    words = ["solve", tmp_path / "A.npy", tmp_path / "y.zarr", "-o", tmp_path / "x.zarr"]
    said = CliRunner().invoke(app, [*map(str, words), "--scheduler", client.scheduler.address])
    assert "16 chunks solved" in said.output
    np.testing.assert_allclose(zarr.open(tmp_path / "x.zarr")["x"][:], wp.solve(example.A, y).x)


def test_a_store_of_spectra_holds_their_time_constants(client, tmp_path):
    t = np.linspace(0.1, 4, 40)
    y = np.exp(-t / [[0.5], [1]]) + np.random.default_rng(0).normal(0, 0.01, (2, 40))
    zarr.save_array(tmp_path / "y.zarr", np.vstack([t, y]).T)
    words = ["laplace", tmp_path / "y.zarr", "--signal", "2-3", "-o", tmp_path / "x.zarr"]
    CliRunner().invoke(app, [*map(str, words), "--scheduler", client.scheduler.address])
    store, fit = zarr.open(tmp_path / "x.zarr"), wp.laplace(t, y)
    np.testing.assert_allclose(store["grid_0"][:], fit.grid)
    np.testing.assert_allclose(store["x"][:], fit.x, atol=1e-6)


def test_a_stack_beyond_memory_survives_a_killed_worker(client):
    client.restart()  # Workers that have loaded the compiler would have no room under the limit.
    A = np.ones((2**15, 1))
    stack = da.arange(1.0, 3201, chunks=32)[:, None] * A.T
    assert stack.nbytes > 2 * LIMIT
    before = set(client.run(os.getpid).values())
    levels = client.compute(wp.solve(A, stack, method="cgls", stop=1).x[:, 0])
    time.sleep(0.7)
    assert not levels.done()
    os.kill(min(before), signal.SIGKILL)
    np.testing.assert_allclose(levels.result(timeout=120), np.arange(1, 3201))
    client.wait_for_workers(2, timeout=20)
    assert set(client.run(os.getpid).values()) != before
