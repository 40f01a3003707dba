"""The checked problem: an operator, data, a data term and priors; and its standard form."""

from .layout import Layout
from .model import Model
from .priors import Box, Prior
from .standard import Standard
