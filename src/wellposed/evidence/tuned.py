"""Every tuned constant of the default.

`benchmarks/constants.py` shows what moving each one costs, on problems that were not tuned on.
"""

KNEE = 1.3
"""The rank at which the truth's coefficients start to fall has a prior of minus this power."""

UNUSUAL = -3.5
"""The log prior of each shape of the truth that has no knee. The knees of one power share 1."""

AUDIBLE = 13.5
"""The log of the signal's energy over one observation's noise variance, under which it is rare."""

COLOURED = -2.9
"""The log prior of each colour of the noise. White noise has 0."""

SHOWN = 16.0
"""Coloured noise must stay above the signal while the eigenvalues fall this many times."""

SIGNAL_SCATTER = 0.33
"""How far a band's signal strays from any smooth shape, as a share of it."""

NOISE_SCATTER = 0.035
"""The same for the noise."""

ROLLOFF_SCATTER = 0.8
"""What is added to that for uneven noise, and where coloured noise has fallen away."""

CAUTION = 1.75
"""The noise counts this many times, since a late stop costs more than an early one."""

EXACT = 0.33
"""The odds that the data are exact, where they cannot deny it and their finest detail is local."""

COLLINEAR = 1e-5
"""In a regression, eigenvalues under this share of the largest count by the coefficients' error."""

ALIASED = 0.5
"""In a scan, this share of the finest detail has folded in from beyond the grid, and is error."""

STATED = 0.75
"""The noise is taken to be at least this share of a stated level."""

BALANCE = 1.5
"""How firmly a stop within bounds is held to the balance that the stop without them strikes."""

GROSS = 7.0
"""An observation is a gross error if it lies this many standard deviations from the fit."""
