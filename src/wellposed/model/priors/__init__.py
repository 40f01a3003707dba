"""What is known of the answer.

A quadratic prior is a change of unknowns, after which every linear method applies: see
`smoothness`. A `Prior`, such as bounds, is enforced after each step. A `Denoiser` has a weight,
which falls along its path until the data say to stop.
"""

from .base import Prior
from .box import Box
from .denoiser import DENOISERS, Denoiser, forms
