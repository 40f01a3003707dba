"""What is known of the answer.

A quadratic prior is a change of unknowns, after which every linear method applies: see
`smoothness`. Any other is a `Prior`, which the proximal iteration applies after each step.
"""

from .base import Prior
from .box import Box
