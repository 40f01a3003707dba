import pytest
from typer.testing import CliRunner

from wellposed.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, code=0):
        result = CliRunner().invoke(app, line, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke
