"""A fit: its answer, curves, summary and error bars."""

from .fit import Fit, View
from .labels import Axis, Labels
