"""Linear inverse problems, solved by iterations that stop where the data say."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import operators
from .chunked import public
from .engine import Options
from .engine.driver import Status
from .engine.progress import Progress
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
from .model import bases
from .model.bases import Basis
from .model.priors.smoothness import Differences
from .model.terms import Covariance, Poisson, Relative
from .path import Choice, Path
from .result import Fit
from .result.uncertainty import Estimate
from .rules import Discrepancy, Lepski, Penalty
from .tasks import abel as _abel
from .tasks import deblur as _deblur
from .tasks import differentiate as _differentiate
from .tasks import fredholm as _fredholm
from .tasks import laplace as _laplace
from .tasks import solve as _solve
from .tasks import tomography as _tomography
from .tasks import traveltime as _traveltime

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
    "__version__",
    "abel",
    "bases",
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

__version__ = "0.2.0"

solve = public(_solve.TASK)
deblur = public(_deblur.TASK)
tomography = public(_tomography.TASK)
traveltime = public(_traveltime.TASK)
laplace = public(_laplace.TASK)
abel = public(_abel.TASK)
differentiate = public(_differentiate.TASK)
fredholm = public(_fredholm.TASK)


def __getattr__(name: str) -> ModuleType:
    if name in ("problems", "theory"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
