"""Builds each path, drives a rule along it, and selects among models."""

from .options import Options, given
from .selection import select, select_between
from .solving import Solved, solved
