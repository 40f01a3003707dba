"""The stopping rules, and the names that `stop=` accepts."""

from .base import Rule, auto, converged
from .classical import Discrepancy, gcv, l_curve, ncp, quasi_optimality, robust_gcv, upre
from .penalty import Lepski, Penalty

RULES: dict[str, Rule] = {
    "auto": auto,
    "penalty": Penalty(),
    "lepski": Lepski(),
    "discrepancy": Discrepancy(),
    "gcv": gcv,
    "robust-gcv": robust_gcv,
    "upre": upre,
    "l-curve": l_curve,
    "quasi-optimality": quasi_optimality,
    "ncp": ncp,
    "converged": converged,
}


def name_of(rule: Rule) -> str:
    """What a summary calls this rule."""
    known = (name for name, candidate in RULES.items() if candidate is rule)
    return next(known, None) or str(getattr(rule, "name", getattr(rule, "__name__", "custom")))
