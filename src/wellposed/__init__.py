"""Linear inverse problems, solved by iterations that stop where the data say."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import operators
from .bases import Basis
from .driver import Status
from .fit import Fit
from .methods import (
    CGLS,
    SIRT,
    Cimmino,
    Cutoff,
    Filter,
    Landweber,
    Multistep,
    Nesterov,
    Nu,
    RichardsonLucy,
    Showalter,
    SteepestDescent,
    Tikhonov,
    VariableStep,
)
from .noise import Covariance, Poisson, Relative
from .options import Options
from .path import Path
from .progress import Progress
from .rules import Choice, Discrepancy, Lepski, Penalty
from .smoothness import Differences
from .solver import solve
from .tasks.abel import abel
from .tasks.deblurring import deblur
from .tasks.differentiation import differentiate
from .tasks.fredholm import fredholm
from .tasks.laplace import laplace
from .tasks.tomography import tomography
from .tasks.traveltime import traveltime
from .uncertainty import Estimate

if TYPE_CHECKING:
    from . import problems, theory

__all__ = [
    "CGLS",
    "SIRT",
    "Basis",
    "Choice",
    "Cimmino",
    "Covariance",
    "Cutoff",
    "Differences",
    "Discrepancy",
    "Estimate",
    "Filter",
    "Fit",
    "Landweber",
    "Lepski",
    "Multistep",
    "Nesterov",
    "Nu",
    "Options",
    "Path",
    "Penalty",
    "Poisson",
    "Progress",
    "Relative",
    "RichardsonLucy",
    "Showalter",
    "Status",
    "SteepestDescent",
    "Tikhonov",
    "VariableStep",
    "abel",
    "deblur",
    "differentiate",
    "fredholm",
    "laplace",
    "operators",
    "problems",
    "solve",
    "theory",
    "tomography",
    "traveltime",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("problems", "theory"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
