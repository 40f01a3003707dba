"""Paths: a method's iterates, seen as curves over the step k."""

from .base import Path
from .spectral import SpectralPath

__all__ = ["Path", "SpectralPath"]
