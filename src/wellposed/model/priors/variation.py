"""The proximal map of total variation: exactly along one axis, and by steps on a grid.

On a grid, an answer is (channels, rows, columns), where the rows run over all leading axes. `below`
and `above` give each row's neighbour along each of those; at an end, the row itself.
"""

import numpy as np

from ...backend import Host
from ...backend.compiler import compiled


@compiled
def taut(rows: Host, level: float) -> Host:
    """For each row v, the x with the least ||x - v||^2 / 2 + level sum |x[i + 1] - x[i]|.

    The running sum of x is a string, pulled taut through a tube of that radius around that of v.
    """
    found, size = np.empty_like(rows), rows.shape[1]
    for row in range(len(rows)):
        first, slack = 0, 0.0  # Where the string last touched, and how far under the middle.
        while first < size:
            rise, low, high, at_low, at_high = slack, -np.inf, np.inf, first, first
            for i in range(first, size):
                rise += rows[row, i]
                radius = level * (i < size - 1)
                least, most = (rise - radius) / (i + 1 - first), (rise + radius) / (i + 1 - first)
                if least > high or most < low:
                    break
                if least >= low:
                    low, at_low = least, i
                if most <= high:
                    high, at_high = most, i
            up = least > high  # It bends round the ceiling; or else round the floor, or ends.
            last = at_high if up else at_low
            found[row, first : last + 1] = high if up else low
            first, slack = last + 1, -level if up else level
    return found


@compiled
def _flow(noisy: Host, flux: Host, above: Host, row: int, x: Host) -> None:
    """Set one row of x to the noisy one, plus the divergence of the flux."""
    for c in range(len(x)):
        here, given, along = x[c, row], noisy[c, row], flux[row, -1, c]
        here[0] = given[0] + along[0]
        for j in range(len(here) - 1):
            here[j + 1] = given[j + 1] + along[j + 1] - along[j]
        for axis in range(len(above)):
            own, other = flux[row, axis, c], flux[above[axis, row], axis, c]
            inside = x.dtype.type(above[axis, row] != row)
            for j in range(len(here)):
                here[j] += own[j] - inside * other[j]


@compiled
def _steepen(x: Host, trend: Host, below: Host, row: int, step: float, flux: Host) -> None:
    """Add a step of one row's slopes, less their trend, to its flux: (axes, channels, columns)."""
    for c in range(len(x)):
        here, own, usual = x[c, row], flux[-1, c], trend[-1, c]
        for j in range(len(here) - 1):
            own[j] += step * (here[j + 1] - here[j] - usual[j])
        for axis in range(len(below)):
            there, own, usual = x[c, below[axis, row]], flux[axis, c], trend[axis, c]
            for j in range(len(here) * (below[axis, row] != row)):
                own[j] += step * (there[j] - here[j] - usual[j])


@compiled
def _limit(flux: Host, level: float, leak: float, shares: Host) -> None:
    """Shorten each column of a row's flux to the level. So channels share their edges."""
    shares[:] = 0
    for i in range(len(flux)):
        for j in range(len(shares)):
            shares[j] += flux[i, j] * flux[i, j]
    for j in range(len(shares)):
        shares[j] = level / max(np.sqrt(shares[j]), level * leak)
    for i in range(len(flux)):
        for j in range(len(shares)):
            flux[i, j] *= shares[j]


@compiled
def descended(
    noisy: Host, flux: Host, trend: Host, cell: Host, below: Host, above: Host,
    level: float, gentle: float, steps: int,
) -> Host:  # fmt: skip
    """The answer after Chambolle's projected steps on the dual variable, the flux, in place.

    A row's slopes count from `trend[cell[row]]`. Those under `gentle` levels cost their square.
    """
    real, (_, rows, columns) = noisy.dtype.type, noisy.shape
    step, x = real(0.49 / (1 + len(below))), np.empty_like(noisy)
    shares, leak = np.empty(columns, noisy.dtype), real(1 + step * gentle)
    for done in range(steps + 1):
        for row in range(rows):
            _flow(noisy, flux, above, row, x)
        for row in range(rows * (done < steps)):
            _steepen(x, trend[cell[row]], below, row, step, flux[row])
            _limit(flux[row].reshape(-1, columns), real(level), leak, shares)
    return x
