"""The default's statistical model: what the data say of the signal and the noise in each direction.

In the j-th singular direction the data's coefficient is Gaussian, with the variance
level * (signal_j + noise_j). `hypotheses` lists the shapes that the two may have, `posterior`
weighs them by their marginal likelihood, and `loss` gives the error that each step then has.
The equations are in docs/default.md.
"""

from . import tuned
from .bands import Bands
from .loss import expected_log_error
from .posterior import Posterior
