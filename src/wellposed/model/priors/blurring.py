"""Smoothness as a denoiser, by which a large grid can try it at little cost."""

import numpy as np
import scipy

from ...backend import Host
from .denoiser import Denoiser


class Blurring(Denoiser):
    """A Gaussian blur G, applied as 1 - (1 - G)^2, so that it spares slopes."""

    def __call__(self, noisy: Host) -> Host:
        def rest(x: Host) -> Host:
            return np.asarray(x - scipy.ndimage.gaussian_filter(x, 2.5, axes=range(2, x.ndim)))

        return np.asarray(noisy - rest(rest(noisy)))
