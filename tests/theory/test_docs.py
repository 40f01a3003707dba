import operator
import re
from pathlib import Path

import pytest

import wellposed as wp

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["paper.md", "theory.md"])
def test_every_function_named_exists(name):
    names = set(re.findall(r"\bwp\.([\w.]*\w)", page(name)))
    assert len(names) > 5
    for dotted in names:
        operator.attrgetter(dotted)(wp)


def test_every_test_named_exists():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    named = set(re.findall(r"`(test_\w+)`", page("paper.md")))
    assert len(named) > 20
    assert not named - set(re.findall(r"^def (test_\w+)", source, re.MULTILINE))


def test_the_reference_is_complete_and_its_examples_run():
    text, names = page("theory.md"), {}
    assert not [name for name in wp.theory.__all__ + wp.problems.__all__ if name not in text]
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
