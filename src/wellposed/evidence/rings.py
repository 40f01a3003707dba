"""The noise of a blurred picture, as the frequencies that the blur removes show it.

In each ring of frequencies the picture's power is s |H|^2 + n. Where |H| nearly vanishes only n is
left, and it holds whatever the blur cannot explain: noise of any colour, and the error of the PSF.
"""

import functools

import numpy as np
import scipy

from ..backend import Host, fourier

_MOST, _RINGS, _PER_OCTAVE, _ENOUGH = 2**17, 6, 1.5, 12
_SLOPE = 2.5
"""Within a ring, a scene's power falls as this power of the frequency."""


def _periodogram(pictures: Host, psf: Host) -> tuple[Host, Host, Host]:
    """The power in the pictures' middle, the blur's squared gain and the frequency, all flat."""
    side = round(_MOST ** (1 / psf.ndim))
    shape = pictures.shape[-psf.ndim :]
    size = tuple(min(n, max(side, 2 * w)) for n, w in zip(shape, psf.shape, strict=True))
    spans = [slice((n - m) // 2, (n + m) // 2) for n, m in zip(shape, size, strict=True)]
    middle = np.array([plane[tuple(spans)] for plane in pictures.reshape(-1, *shape)], float)
    window = functools.reduce(np.multiply.outer, [np.hanning(m + 2)[1:-1] for m in size])
    middle = (middle - middle.mean(axis=tuple(range(1, middle.ndim)), keepdims=True)) * window
    power = np.mean(abs(fourier.transform(middle, size)) ** 2, axis=0) / np.sum(window**2)
    gains = abs(fourier.transform(psf.astype(float), size)) ** 2
    for axis in range(psf.ndim):  # The window mixes neighbouring frequencies.
        mode = "mirror" if axis == psf.ndim - 1 else "wrap"
        gains = scipy.ndimage.correlate1d(gains, [1 / 6, 4 / 6, 1 / 6], axis, mode=mode)
    waves = np.ix_(*map(np.fft.fftfreq, size[:-1]), np.fft.rfftfreq(size[-1]))
    return power.ravel(), gains.ravel(), np.sqrt(sum(own**2 for own in waves)).ravel()


def _split(power: Host, signal: Host) -> tuple[float, Host]:
    """The likeliest n where the power is about s signal + n; and s signal / n, in rising order."""
    order = np.argsort(signal)
    edges = np.unique(np.geomspace(1, len(order) + 1, 40).astype(int) - 1)
    counts = np.diff(edges)
    power, signal = (np.add.reduceat(v[order], edges[:-1]) / counts for v in (power, signal))
    shapes = 1 + np.geomspace(1e-3, 1e9, 100)[:, None] * signal / signal[-1]
    levels = (power / shapes) @ counts / len(order)
    best = np.argmin(np.log(shapes) @ counts + len(order) * np.log(levels + 1e-300))
    return float(levels[best]), np.repeat(shapes[best] - 1, counts)


def noise_in_rings(pictures: Host, psf: Host) -> list[float]:
    """The noise's variance in each ring in which it shows."""
    if any(3 * np.array(psf.shape) > pictures.shape[-psf.ndim :]):  # The frame hides the zeros.
        return []
    power, gains, waves = _periodogram(pictures, psf)
    ring, found = np.floor(-_PER_OCTAVE * np.log2(waves.clip(1e-9, 0.499) / 0.5)), []
    for own in (ring == index for index in range(_RINGS)):
        if own.sum() > 4 * _ENOUGH:
            noise, ratio = _split(power[own], gains[own] * waves[own] ** -_SLOPE + 1e-300)
            # Where the gain is even, signal could pass for noise, unless the blur leaves none.
            told = ratio[-1] > 3 or gains[own].max() < 1e-3
            found += [noise] * bool(told and np.sum(ratio < 0.5) >= _ENOUGH)
    return found
