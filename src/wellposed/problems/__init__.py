"""The field's standard test problems, each with a known answer and seeded noise.

`PROBLEMS` holds every problem by name. All take `n` first, and the keywords `unknowns`, `level`
and `seed`, and return an `Example`.

Example:
    >>> example = wp.problems.PROBLEMS["shaw"](200, unknowns=100)
    >>> example.A.shape
    (200, 100)
"""

from collections.abc import Callable

from .equations import baart, deriv2, foxgood, gravity, heat, inverse_laplace, phillips, shaw
from .example import Example
from .sequence import diagonal

__all__ = [
    "PROBLEMS",
    "Example",
    "baart",
    "deriv2",
    "diagonal",
    "foxgood",
    "gravity",
    "heat",
    "inverse_laplace",
    "phillips",
    "shaw",
]

PROBLEMS: dict[str, Callable[..., Example]] = {
    make.__name__: make
    for make in (shaw, baart, phillips, gravity, heat, deriv2, foxgood, inverse_laplace, diagonal)
}
