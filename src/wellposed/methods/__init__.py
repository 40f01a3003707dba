"""The methods, and the names that `method=` accepts."""

from ..backend import checks
from .accelerated import Nesterov, Nu
from .base import Linear, Method
from .conjugate import CGLS
from .filters import Cutoff, Filter, Showalter, Tikhonov
from .landweber import Landweber
from .nonlinear import Proximal, RichardsonLucy
from .scaled import SIRT, Cimmino
from .scheduled import Multistep, SteepestDescent, VariableStep

METHODS: dict[str, Method] = {
    "landweber": Landweber(),
    "cgls": CGLS(),
    "steepest-descent": SteepestDescent(),
    "nu": Nu(),
    "chebyshev": Nu(0.5),
    "nesterov": Nesterov(),
    "sirt": SIRT(),
    "cimmino": Cimmino(),
    "tikhonov": Tikhonov(),
    "iterated-tikhonov": Tikhonov(order=3),
    "cutoff": Cutoff(),
    "showalter": Showalter(),
    "richardson-lucy": RichardsonLucy(),
}


def as_method(method: str | Method) -> Method:
    """The method that a caller names or gives."""
    if isinstance(method, type):
        raise ValueError(f"method must be an object, not a class: write {method.__name__}().")
    known = method if isinstance(method, Method) else checks.named(method, METHODS, "method")
    return known.prepared()
