import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.ndimage
import scipy.sparse
from PIL import Image
from typer.testing import CliRunner

import wellposed as wp
from wellposed.cli import app
from wellposed.cli.demo_scene import photograph


def run(line):
    return CliRunner().invoke(app, line, catch_exceptions=False)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def equations():
    t = np.linspace(0, 1, 40)
    A = np.exp(-200 * np.subtract.outer(t, t[::2]) ** 2)
    y = A @ np.sin(3 * t[::2]) + np.random.default_rng(0).normal(0, 0.01, 40)
    scipy.io.mmwrite("A.mtx", scipy.sparse.coo_array(A))
    np.save("A.npy", A)
    np.savetxt("y.txt", y)
    return A, y


@pytest.fixture
def pictures():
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
    ],
)
def test_solve_gives_what_the_library_gives(equations, flags, options):
    result, fit = run(f"solve A.npy y.txt -o x.csv {flags}"), wp.solve(*equations, **options)
    assert result.exit_code == 0
    assert str(fit) in result.stdout
    np.testing.assert_allclose(np.loadtxt("x.csv"), fit.x, rtol=1e-10)


def test_solve_takes_a_sparse_matrix(equations):
    run("solve A.mtx y.txt -o x.npy --stop 20")
    np.testing.assert_allclose(np.load("x.npy"), wp.solve(*equations, stop=20).x, rtol=1e-3)


def test_deblur_sharpens_at_the_same_depth(pictures):
    truth, _, blurred = pictures
    assert run("deblur blurred.png --psf psf.png -o sharp.png").exit_code == 0
    with Image.open("sharp.png") as sharp:
        assert sharp.mode == "L"
        assert np.linalg.norm(np.asarray(sharp) - truth) < 0.6 * np.linalg.norm(blurred - truth)


def test_deblur_passes_its_options_on(pictures):
    _, psf, blurred = pictures
    run("deblur blurred.png --psf psf.png -o sharp.npy --boundary periodic --stop 5")
    expected = wp.deblur(blurred, psf, boundary="periodic", stop=5).x
    np.testing.assert_allclose(np.load("sharp.npy"), expected, rtol=1e-5, strict=True)


def test_demo_writes_one_picture():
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
        ("deblur blurred.png --psf psf.png -o psf.png", "is an input"),
        ("deblur blurred.png --psf psf.png -o x.png --boundary wall", "wall"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(line, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(line)
    assert result.exit_code == 1
    (message,) = result.output.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_loads_no_plotting_or_file_library():
    command = [sys.executable, "-X", "importtime", "-m", "wellposed", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in ("deblur", "solve", "demo"))
    loaded = {line.split()[-1] for line in result.stderr.splitlines()}
    assert not loaded & {"matplotlib", "PIL", "tifffile", "imagecodecs", "scipy.io"}
