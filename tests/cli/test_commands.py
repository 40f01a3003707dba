import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.ndimage
import scipy.sparse
from PIL import Image

import wellposed as wp
from wellposed.cli.demo_scene import photograph


@pytest.fixture
def equations(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    t = np.linspace(0, 1, 40)
    A = np.exp(-200 * np.subtract.outer(t, t[::2]) ** 2)
    y = A @ np.sin(3 * t[::2]) + np.random.default_rng(0).normal(0, 0.01, 40)
    scipy.io.mmwrite("A.mtx", scipy.sparse.coo_array(A))
    np.save("A.npy", A)
    np.savetxt("y.txt", y)
    return A, y


@pytest.fixture
def pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    truth = np.kron(random.uniform(50, 200, (8, 8)), np.ones((6, 6)))
    psf = np.tril(np.full((5, 5), 255, np.uint8))
    blurred = scipy.ndimage.convolve(truth, psf / psf.sum()) + random.normal(size=truth.shape)
    blurred = blurred.round().astype(np.uint8)
    Image.fromarray(blurred).save("blurred.png")
    Image.fromarray(psf).save("psf.png")
    return truth, psf, blurred


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--stop 7", {"stop": 7}),
        ("--method cgls --stop 3", {"method": "cgls", "stop": 3}),
        ("--stop auto --noise 0.02", {"noise": 0.02}),
        ("--bounds -1,0.5 --max-steps 900", {"bounds": (-1, 0.5), "max_steps": 900}),
        ("--bounds 0.2,none --stop 9", {"bounds": (0.2, None), "stop": 9}),
        ("--smooth 2", {"smooth": 2}),
        ("--smooth auto", {"smooth": "auto"}),
        ("--start 0.5 --stop 2", {"start": 0.5, "stop": 2}),
        ("--basis cosine", {"basis": "cosine"}),
        ("--background 0.1 --stop 20", {"noise": wp.Poisson(0.1), "stop": 20}),
    ],
)
def test_solve_gives_what_the_library_gives(run, equations, flags, options):
    result, fit = run(f"solve A.npy y.txt -o x.csv {flags}"), wp.solve(*equations, **options)
    assert str(fit) in result.stdout
    np.testing.assert_allclose(np.loadtxt("x.csv"), fit.x, rtol=1e-10)


def test_solve_takes_a_sparse_matrix(run, equations):
    run("solve A.mtx y.txt -o x.npy --stop 20")
    np.testing.assert_allclose(np.load("x.npy"), wp.solve(*equations, stop=20).x, rtol=1e-3)


def test_deblur_sharpens_at_the_same_depth(run, pictures):
    truth, _, blurred = pictures
    assert run("deblur blurred.png --psf psf.png -o sharp.png").exit_code == 0
    with Image.open("sharp.png") as sharp:
        assert sharp.mode == "L"
        assert np.linalg.norm(np.asarray(sharp) - truth) < 0.6 * np.linalg.norm(blurred - truth)


def test_deblur_passes_its_options_on(run, pictures):
    _, psf, blurred = pictures
    run("deblur blurred.png --psf psf.png -o sharp.npy --boundary periodic --stop 5")
    expected = wp.deblur(blurred, psf, boundary="periodic", stop=5).x
    np.testing.assert_allclose(np.load("sharp.npy"), expected, rtol=1e-5, strict=True)


def test_demo_writes_one_picture(run):
    assert run("demo").exit_code == 0
    assert list(Path().iterdir()) == [Path("demo.png")]
    with Image.open("demo.png") as picture:
        assert picture.width > 3 * picture.height


def test_the_demo_problem_is_worth_showing():
    truth, psf, data = photograph()
    assert np.linalg.norm(wp.deblur(data, psf).x - truth) < 0.4 * np.linalg.norm(data - truth)


@pytest.mark.usefixtures("equations", "pictures")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve absent.npy y.txt -o x.npy", "absent.npy"),
        ("solve A.npy psf.png -o x.npy", "40"),
        ("solve A.npy y.txt -o y.txt", "is an input"),
        ("solve A.npy y.txt -o x.png", ".npy"),
        ("solve A.npy y.txt -o x.npy --method magic", "magic"),
        ("solve A.npy y.txt -o x.npy --stop never", "never"),
        ("solve A.npy y.txt -o x.npy --stop -3", "-3"),
        ("solve A.npy y.txt -o x.npy --noise -1", "noise"),
        ("solve A.npy y.txt -o x.npy --noise 0,5", "decimal point"),
        ("solve A.npy y.txt -o x.npy --noise 1 --background 2", "--background"),
        ("solve A.npy y.txt -o x.npy --bounds 0", "LOW,HIGH"),
        ("solve A.npy y.txt -o x.npy --interval 95", "0.95"),
        ("solve A.npy y.txt -o A.mtx --smooth A.mtx", "is an input"),
        ("solve A.npy y.txt -o x.npy --report y.txt", ".html"),
        ("solve A.npy y.txt -o x.npy --report y.txt/page.html", "y.txt"),
        ("solve A.npy y.txt A.npy -o x.npy", "folder"),
        ("solve A.npy A.mtx A.npy -o out", "both"),
        ("tomography A.npy -o x.npy", "--degrees"),
        ("traveltime A.npy -o x.npy", "--columns"),
        ("laplace y.txt -o x.npy", "--time-step"),
        ("deblur blurred.png --psf gaussian:0 -o x.png", "gaussian:SD"),
        ("deblur blurred.png --psf motion:5 -o x.png", "motion:LENGTH,ANGLE"),
        ("deblur blurred.png --psf psf.png -o psf.png", "is an input"),
        ("deblur blurred.png --psf psf.png -o x.png --boundary wall", "wall"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(run, line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line, 1)
    (message,) = result.output.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_loads_no_plotting_or_file_library():
    command = [sys.executable, "-X", "importtime", "-m", "wellposed", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in ("deblur", "solve", "demo"))
    loaded = {line.split()[-1] for line in result.stderr.splitlines()}
    assert not loaded & {
        "matplotlib",
        "PIL",
        "tifffile",
        "imagecodecs",
        "scipy.io",
        "h5py",
        "numba",
    }


def test_the_covariance_is_added_to_the_noise(run, equations):
    C = 1e-4 * 0.5 ** abs(np.subtract.outer(range(40), range(40)))
    np.savez("all.npz", y=equations[1], C=C)
    run("solve A.npy all.npz:y --noise 0.02 --covariance :C -o x.npy")
    expected = wp.solve(*equations, noise=wp.Covariance(C + 4e-4 * np.eye(40)))
    np.testing.assert_allclose(np.load("x.npy"), expected.x)


def test_gaps_are_left_out_on_request(run, equations):
    A, y = equations
    np.save("gaps.npy", np.where(np.arange(40) == 7, np.nan, y))
    run("solve A.npy gaps.npy --ignore nan --stop 30 -o x.npy")
    expected = wp.solve(A, y, ignore=np.arange(40) == 7, stop=30)
    np.testing.assert_allclose(np.load("x.npy"), expected.x)


def test_an_intercept_gives_the_regression(run):
    table = np.random.default_rng(0).normal(size=(20, 3))
    np.savetxt("table.txt", table)
    run("solve table.txt:2-3 table.txt:1 --intercept --stop converged -o b.npy")
    expected = np.linalg.lstsq(np.c_[np.ones(20), table[:, 1:]], table[:, 0])[0]
    np.testing.assert_allclose(np.load("b.npy"), expected, rtol=1e-6)


def test_a_flipped_psf_is_turned_back(run, pictures):
    _, psf, blurred = pictures
    np.save("turned.npy", psf[::-1, ::-1])
    run("deblur blurred.png --psf turned.npy --flip-psf --stop 5 -o x.npy")
    np.testing.assert_allclose(np.load("x.npy"), wp.deblur(blurred, psf, stop=5).x, rtol=1e-5)


@pytest.mark.usefixtures("equations", "pictures")
@pytest.mark.parametrize(
    "line",
    [
        "tomography A.npy --degrees linear:0,175 --size 3000000",
        "deblur blurred.png --psf gaussian:1e6",
        "laplace y.txt --time-step 1 --grid 1000000000000",
    ],
)
def test_what_cannot_fit_in_memory_is_refused_with_its_size(run, line):
    (message,) = run(f"{line} -o x.npy", 3).output.splitlines()
    assert "at least" in message
    assert "GiB" in message
