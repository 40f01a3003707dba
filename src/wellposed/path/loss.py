"""The error that each step is expected to have, given explanations of the data."""

import numpy as np

from ..backend import Host
from .evidence import Evidence, Explanations, Rows

_STRIDE = 6
_AROUND = np.arange(1 - _STRIDE, _STRIDE)
# A late stop costs more than an early one, so the noise counts this many times. It counts more in
# the first few directions, where one mistake is ruinous, unless their signal is beyond doubt.
_CAUTION, _EARLY_CAUTION, _DOUBTFUL = 1.25, 550.0, 1.5
_EMPHASIS, _LARGE = 0.7, 2000


def log_errors(
    evidence: Evidence, passed: Host, rows: Rows, found: Explanations, *, whole: bool
) -> Host:
    """The mean over the explanations of log E ||x_k - truth||^2, given the data.

    `passed` holds the filter's mean and mean square in each band, as (2, 1 or members, steps,
    bands). Unless it is wanted `whole`, the curve is infinite away from its minimum.
    """
    bands = evidence.bands
    # The more data there are, the more of what the weakest directions show is the model's own
    # error, such as at a picture's edges. Their part in the loss is played down accordingly.
    inverse = np.zeros(len(bands.values))
    inverse[:-1] = bands.values[:-1] ** (_EMPHASIS / (1 + _LARGE / bands.counts.sum()) - 1)
    ratio, noise = found
    ideal = ratio + _DOUBTFUL
    ideal = np.divide((_EARLY_CAUTION / (9 + bands.ranks**3)).astype("f4"), ideal, out=ideal)
    ideal += _CAUTION
    ideal += ratio
    ideal = np.divide(ratio, ideal, out=ideal)
    unknown = (noise * ideal) @ (bands.counts * inverse) * evidence.unit[rows]
    naive, ideal = bands.energy[rows] * inverse, ideal.astype(float)
    aimed = naive * ideal
    # The last band has no part in the answer, so its place holds what every step's error has.
    aimed[..., -1] = (np.vecdot(aimed, ideal) + unknown) * (1 + 1e-14)
    mean, square = passed if passed.shape[1] == 1 else passed[:, rows]
    factors = np.ones((*mean.shape[:2], len(inverse)))
    factors[..., :-1] = -2 * mean
    shared, members, count = len(mean) == 1, np.arange(len(naive))[:, None], mean.shape[1]
    spread = naive[:, :-1] @ square[0].T if shared else np.vecdot(naive[:, None, :-1], square)

    flatly = aimed.reshape(-1, len(inverse))

    def at(factors: Host, spread: Host) -> Host:
        errors = np.empty((len(aimed), *spread.shape))
        if len(factors) == 1:
            np.matmul(flatly, factors[0].T, out=errors.reshape(len(flatly), -1))
        else:
            np.matmul(aimed.swapaxes(0, 1), factors.mT, out=errors.swapaxes(0, 1))
        errors += spread
        # A product of four needs a quarter of the logarithms, and cannot yet overflow.
        products = np.multiply.reduce(errors.reshape(4, -1, *spread.shape))
        logs = np.log(np.maximum(products, 1e-300, out=products), out=products)
        return np.asarray(logs.sum(axis=0) / len(errors))

    if whole or count <= 4 * _STRIDE:
        return at(factors, spread)
    some = np.arange(count - 1, -1, -_STRIDE)
    rough = some[at(factors[:, some], spread[:, some]).argmin(axis=1)]
    near = np.minimum(np.maximum(rough[:, None] + _AROUND, 0), count - 1)
    criterion = np.full((len(rough), count), np.inf)
    own = factors[0].take(near, axis=0) if shared else factors[members, near]
    criterion[members, near] = at(own, spread[members, near])
    return criterion
