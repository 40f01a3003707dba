import html
import json
import re
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import wellposed as wp
from wellposed.cli import app


@pytest.fixture
def example(tmp_path):
    example = wp.problems.phillips(40)
    np.save(tmp_path / "A.npy", example.A)
    np.save(tmp_path / "one.npy", example.y)
    np.save(tmp_path / "two.npy", 2 * example.y)
    (tmp_path / "bad.npy").write_text("not an array")
    return example


def test_one_bad_file_does_not_lose_the_others(run, example):
    result = run("solve A.npy one.npy bad.npy two.npy -o out --json", 4)
    one, bad, two = map(json.loads, result.stdout.splitlines())
    fit = wp.solve(example.A, example.y)
    assert (one["iterations"], one["noise"]) == (fit.iterations, fit.noise)
    assert bad["status"] == "failed"
    assert result.stderr == f"Error: {bad['error']}\n"
    assert sorted(path.name for path in Path("out").iterdir()) == ["one.npy", "two.npy"]
    np.testing.assert_allclose(np.load(two["outputs"][0]), 2 * fit.x)


def test_a_folder_of_inputs_is_not_overwritten(run, example):
    run("solve A.npy one.npy two.npy -o .", 1)
    np.testing.assert_array_equal(np.load("one.npy"), example.y)


def test_the_interval_is_written_beside_the_answer(run, example):
    run("solve A.npy one.npy -o out --suffix txt --interval 0.9")
    written = [np.loadtxt(f"out/one-{end}.txt") for end in ("low", "high")]
    np.testing.assert_allclose(written, wp.solve(example.A, example.y).interval(0.9))


@pytest.mark.usefixtures("example")
def test_a_run_that_is_cut_short_is_written_and_has_its_own_code(run):
    assert "cut short" in run("solve A.npy one.npy -o x.npy --max-steps 2", 5).stdout
    assert np.load("x.npy").shape == (40,)


@pytest.mark.usefixtures("example")
def test_outputs_are_checked_before_the_solve(run):
    assert "x.odd" in run("solve A.npy one.npy -o x.odd --method magic", 1).stderr


@pytest.mark.usefixtures("example")
def test_the_call_in_a_report_reproduces_the_answer(run):
    run("solve A.npy one.npy two.npy -o out --report out --start -1 --stop 9")
    page = html.unescape(Path("out/two.html").read_text("utf-8"))
    (call,) = re.findall(r"wellposed (solve A.npy.*?\.html'?)", page)
    first = np.load("out/two.npy")
    Path("out/two.npy").unlink()
    run(call)
    np.testing.assert_array_equal(np.load("out/two.npy"), first)


@pytest.mark.parametrize(
    "name", ["solve", "deblur", "tomography", "traveltime", "laplace", "abel", "differentiate"]
)
def test_each_command_has_an_example_and_the_shared_options(run, name):
    text = run(f"{name} --help").stdout
    assert f" wellposed {name} " in text.partition("Example")[2]
    python_only = {"callback", "progress", "batch_axis", "check_adjoint"}
    for option in wp.Options.__annotations__.keys() - python_only:
        assert f"--{option.replace('_', '-')} " in text


def test_the_version_is_the_installed_one():
    said = CliRunner().invoke(app, ["--version"])
    assert (said.exit_code, said.output) == (0, f"wellposed {version('wellposed')}\n")
