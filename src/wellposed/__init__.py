"""Linear inverse problems, solved by iterations that stop where the data say."""

from . import operators
from .driver import Status
from .fit import Fit
from .methods import CGLS, Landweber, Multistep
from .options import Options
from .rules import Choice, Penalty
from .solver import solve
from .tasks.deblurring import deblur

__all__ = [
    "CGLS",
    "Choice",
    "Fit",
    "Landweber",
    "Multistep",
    "Options",
    "Penalty",
    "Status",
    "deblur",
    "operators",
    "solve",
]
