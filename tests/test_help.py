"""`help()` on a public name gives its arguments, what it returns and an example."""

import doctest
import enum
import inspect
import pydoc
import re
import typing

import pytest

import wellposed as wp
from wellposed.methods import Linear
from wellposed.tasks.sampled import FunctionFit

METHODS = {
    wp.Fit: ["interval", "functional", "resolution", "choose", "at", "plot", "report"],
    FunctionFit: ["__call__"],
    wp.Basis: ["matrix"],
    wp.problems.Example: ["draws", "error"],
    Linear: ["filter"],
}
OWNERS = {module: module.__all__ for module in (wp, wp.operators, wp.theory, wp.problems)}
OWNERS |= {wp.bases: ["paper_dimension"]} | METHODS
PUBLIC = {
    f"{owner.__name__}.{name}": getattr(owner, name)
    for owner, names in OWNERS.items()
    for name in names
    if name not in ("__version__", "PROBLEMS")  # A string or a dict cannot carry a docstring.
}


def names_of(kind):
    return [name for name, value in PUBLIC.items() if kind(value)]


def section(value, title):
    """The text under a heading of the value's own docstring, not of one that it inherits."""
    text = inspect.cleandoc(value.__doc__ or "")
    found = re.search(rf"^{title}:\n((?:(?:    .*)?(?:\n|$))*)", text, re.MULTILINE)
    return found[1] if found else ""


def described(value):
    entries = section(value, "Args") + section(value, "Attributes")
    return re.findall(r"^    \**(\w+): \S", entries, re.MULTILINE)


def parameters(value):
    """What a caller passes or reads: the signature, or the fields of a class that has none."""
    if isinstance(value, enum.EnumType):
        names = value.__members__
    elif typing.is_typeddict(value) or value in (wp.Path, wp.operators.Operator):
        names = value.__annotations__
    else:
        names = inspect.signature(value).parameters
    return [name for name in names if name != "self" and not name.startswith("_")]


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_an_example_that_shows_a_result(name):
    examples = doctest.DocTestParser().get_examples(section(PUBLIC[name], "Example"))
    assert any(example.want for example in examples)


@pytest.mark.parametrize("name", names_of(callable))
def test_it_describes_each_parameter_and_no_other(name):
    assert sorted(described(PUBLIC[name])) == sorted(parameters(PUBLIC[name]))


@pytest.mark.parametrize("name", names_of(inspect.isfunction))
def test_a_function_says_what_it_returns(name):
    assert section(PUBLIC[name], "Returns").strip()


@pytest.mark.parametrize("option", wp.Options.__annotations__)
def test_help_describes_each_option(option):
    assert re.search(rf"^ \| +{option}: \S+ \S+", pydoc.render_doc(wp.Options), re.MULTILINE)
