"""The names that every example in a docstring may use."""

import numpy as np
import pytest

import wellposed as wp


@pytest.fixture(autouse=True)
def _names(doctest_namespace):
    doctest_namespace.update(np=np, wp=wp)
