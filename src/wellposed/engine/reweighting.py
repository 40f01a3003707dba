"""Counts under a prior: a first fit gives their variances, and then they are like other data."""

from dataclasses import replace

import numpy as np

from ..backend import like, to_host
from ..model import Box, Model
from ..model.terms import DataTerm
from .driver import Solution


def reweighted(first: Solution, smooth: object) -> Model:
    """One data set as Gaussian, with the variance that this fit predicts, and never below zero.

    Weights from a smooth mean, unlike those from the counts themselves, bring no bias.
    """
    x, run = first
    model, path = run.path.form.model, run.path
    start = None if smooth else path.iterate(np.ceil(run.steps / 8))
    early = path.iterate(np.ceil(run.steps / 2))
    path.release()
    mean, term = to_host(model.fitted(early)).astype(float), model.term
    variance = np.maximum(mean, 0.2 * mean.mean() or 1)  # Far steeper weights would slow the fit.
    weights = variance**-0.5 * (1 if term.weights is None else term.weights)
    known = DataTerm(term.shape, np.ones(1), path.scatter(), weights, term.relative_to)
    zero, box = like(np.zeros([1] * x.ndim), x), model.prior
    box = (
        Box(zero if box.low is None else box.low, box.high)
        if isinstance(box, Box)
        else Box(zero, None)
    )
    data = (model.data - term.mean(0 * model.data)) * like(1.0 * (weights > 0), x)
    return replace(model, data=data, term=known, prior=box, smooth=smooth, start=start)
