"""Steepest descent's steps, of which a run takes many thousands. Importing this loads Numba."""

import numpy as np

from ..backend import Host
from ..backend.compiler import compiled


@compiled
def exact_steps(lam: Host, energy: Host, count: int, solved: float) -> Host:
    """Each member's first steps; zero once its gradient's energy has fallen by `solved`."""
    steps = np.zeros((len(energy), count))
    for member in range(len(energy)):
        gradient = lam * energy[member]
        floor, step = solved * gradient.sum(), 0.0
        for k in range(count):
            size = curvature = 0.0
            for j in range(len(lam)):
                # Kept above the subnormal numbers, which are slow.
                gradient[j] = max(gradient[j] * (1 - step * lam[j]) ** 2, 1e-100 * floor)
                size += gradient[j]
                curvature += gradient[j] * lam[j]
            if size <= floor:
                break
            steps[member, k] = step = size / curvature
    return steps
