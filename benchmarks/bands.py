"""Measure how often 95% bands hold the truth, and how wide they are.

python benchmarks/bands.py [--write]
"""

import sys
from itertools import islice

import numpy as np
from families import FAMILIES, scene
from pages import rewrite, table
from scipy import signal

import wellposed as wp


def family(name, every=1, **options):
    """Fits and truths from one of the scoreboard's families."""
    for case in islice(FAMILIES[name](np.random.default_rng(7)), 0, None, every):
        if "bounds" not in options:
            yield case.solve(**options), case.truth
            continue
        floor = case.truth.min(axis=-1, keepdims=True) + 0 * case.truth
        yield case.solve(bounds=(floor, None)), case.truth


def counts():
    """Fits and truths for pictures of 5 to 5,000 counts a pixel."""
    rng, psf = np.random.default_rng(7), np.outer(*2 * [np.hanning(9)]) / 16
    truth = np.array([mean * scene(rng, 72).clip(0) for mean in (10, 100, 1e3, 1e4)])
    data = rng.poisson(signal.fftconvolve(truth, psf[None], "valid").clip(0))
    yield wp.deblur(data, psf, noise="poisson", prior="plain"), truth[:, 4:-4, 4:-4]


def row(name, fits):
    """Coverage of points, of the mean over the first half, and the half-width over the error."""
    held, halves, widths = [], [], []
    for fit, shaped in fits:
        low, high, x, truth = (
            np.reshape(a, (len(shaped), -1)) for a in (*fit.interval(), fit.x, shaped)
        )
        held += [*np.mean((low <= truth) & (truth <= high), axis=1)]
        widths += [*np.linalg.norm(high - low, axis=1) / 2 / np.linalg.norm(x - truth, axis=1)]
        weights = np.arange(x.shape[1]) < x.shape[1] / 2
        total = fit.functional(weights.reshape(fit.x.shape[1:]))
        halves += [*((total.low <= truth @ weights) & (truth @ weights <= total.high))]
    shares = (f"{np.mean(share):.0%}" for share in (held, halves))
    return [name, str(len(held)), *shares, f"{np.median(widths):.1f}"]


def main():
    """Print the table, or write it into the docs."""
    rows = [
        row("square equations", family("square", 2)),
        row("the same, `smooth=2`", family("square", 2, smooth=2)),
        row("the same, with a lower bound", family("square", 4, bounds=True)),
        *(row(name, family(name)) for name in ("wide", "correlated", "pictures")),
        row("pictures of counts", counts()),
    ]
    header = ["Problems", "Data sets", "Points held", "Sums held", "Half-width over error"]
    text = table(header, rows)
    print(text)
    if "--write" in sys.argv:
        rewrite("uncertainty.md", "bands", {"coverage": text})


if __name__ == "__main__":
    main()
