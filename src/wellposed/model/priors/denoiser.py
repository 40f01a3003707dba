"""What a prior with a weight is: a way to take noise of some level off an answer."""

import importlib
from abc import ABC, abstractmethod
from typing import ClassVar

from ...backend import Host

DENOISERS = "edges", "sparse", "texture"
"""Each names a module here, whose `forms` gives its classes. Some load the compiler."""


class Denoiser(ABC):
    """Serves one run, so it may keep what it found before.

    Arrays are real, on the host, and of the shape (members, channels, *grid).

    Args:
        level: The size of the detail that it takes for noise.
    """

    strengths: ClassVar[tuple[float, float]] = 1.0, 1.0
    """Its level over the size of the answer's detail: along one axis, and on more."""
    boost: ClassVar[float] = 0.0
    """That of its `Schedule` on a blurred picture."""
    doubt: ClassVar[tuple[float, float]] = 1.0, 0.0
    """Against its rivals, its degrees of freedom count so many times, and so many more."""

    originals = 1
    """So many members come first, and the rest are copies of them on slightly changed data."""

    def __init__(self, level: float) -> None:
        self.level = level

    def survey(self, last: Host, step: int) -> None:  # noqa: B027
        """Adapt to the answer so far, before the calls of each step. The first step is 0."""

    @abstractmethod
    def __call__(self, noisy: Host) -> Host:
        """A new array with less noise."""


def forms(name: str, axes: int) -> tuple[type[Denoiser], ...]:
    """The forms of one of the `DENOISERS` among which the data choose, on so many axes."""
    return tuple(importlib.import_module(f".{name}", __package__).forms(axes))
