"""Paths: a method's iterates, seen as curves over the step k."""

from .growing import GrowingPath
from .protocol import Choice, Path, at, minimum
from .spectral import SpectralPath
