from functools import partial

from PIL import Image
from typer.testing import CliRunner

from wellposed.cli import app
from wellposed.paper import rates, tail


def test_paper_prints_the_slopes_and_writes_the_figures(tmp_path, monkeypatch):
    monkeypatch.setattr(rates, "CASES", [rates.Case(1, 0.5, (4, 6))])
    monkeypatch.setattr(rates, "measure", partial(rates.measure, unknowns=100, sizes=2))
    monkeypatch.setattr(tail, "measure", partial(tail.measure, draws=1000))
    folder = tmp_path / "new" / "figures"
    result = CliRunner().invoke(app, ["paper", "-o", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0
    assert [result.output.count(word) for word in ("-0.400", "fails", "holds")] == [2, 1, 2]
    for name in "bounds", "tail", "counterexample", "rates":
        with Image.open(folder / f"{name}.png") as picture:
            assert picture.width > 300


def test_paper_refuses_a_file_as_its_folder(tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(app, ["paper", "-o", str(tmp_path / "file")])
    assert result.exit_code == 1
    assert "cannot make the folder" in result.output
