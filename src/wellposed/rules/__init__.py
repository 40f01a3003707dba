"""The stopping rules, and the names that `stop=` accepts."""

from __future__ import annotations

from .base import Choice, Rule, converged
from .default import auto
from .penalty import Lepski, Penalty

__all__ = ["RULES", "Choice", "Lepski", "Penalty", "Rule", "auto", "name_of"]

RULES: dict[str, Rule] = {
    "auto": auto,
    "penalty": Penalty(),
    "lepski": Lepski(),
    "converged": converged,
}


def name_of(rule: Rule) -> str:
    """What a summary calls this rule."""
    known = (name for name, candidate in RULES.items() if candidate is rule)
    return next(known, None) or str(getattr(rule, "name", getattr(rule, "__name__", "custom")))
