"""The one FFT adapter: SciPy's threaded transforms for NumPy, the array's own for the rest."""

import math
from typing import Any

import numpy as np
import scipy

from . import threads
from .arrays import Array, Host, Shape, is_complex, namespace

_WORTH_THREADS = 2**17


def _library(x: Array) -> tuple[Any, dict[str, int]]:
    xp = namespace(x)
    if xp is not np:
        return xp.fft, {}
    return scipy.fft, {"workers": threads.count() if math.prod(x.shape) > _WORTH_THREADS else 1}


def transform(x: Array, size: Shape) -> Array:
    """The FFT over the last axes, padded with zeros to `size`; half of it, if `x` is real."""
    fft, options = _library(x)
    axes = tuple(range(-len(size), 0))
    return (fft.fftn if is_complex(x) else fft.rfftn)(x, s=size, axes=axes, **options)


def restore(f: Array, size: Shape, *, real: bool) -> Array:
    """The inverse of `transform`. It may overwrite `f`."""
    fft, options = _library(f)
    if options:
        options["overwrite_x"] = True
    if len(size) > 1:  # Apart from the last axis, so that SciPy works in place.
        f = fft.ifftn(f, axes=tuple(range(-len(size), -1)), **options)
    return (fft.irfft if real else fft.ifft)(f, n=size[-1], **options)


class Workspace:
    """Circular convolution of NumPy arrays on one thread, in buffers that it reuses."""

    def __init__(self, leading: Shape, size: Shape, transfer: Host, dtype: np.dtype[Any]) -> None:
        self._padded = np.empty(leading + size, dtype)
        self._f = np.empty(leading + transfer.shape, transfer.dtype)
        self._transfer, self._axes = transfer, range(-len(size), 0)
        real = dtype.kind != "c"
        self._there: Any = np.fft.rfft if real else np.fft.fft
        self._back: Any = np.fft.irfft if real else np.fft.ifft

    def convolve(self, x: Host) -> Host:
        """The result for `x` padded with zeros. The next call overwrites it."""
        padded, f, inside = self._padded, self._f, [slice(n) for n in x.shape]
        padded[tuple(inside)] = x
        for axis in self._axes:
            padded[(*inside[:axis], slice(x.shape[axis], None))] = 0
        # With any other norm, NumPy would transform single precision in double.
        self._there(padded, norm="ortho", out=f)
        for axis in self._axes[:-1]:
            np.fft.fft(f, axis=axis, norm="ortho", out=f)
        f *= self._transfer
        for axis in self._axes[:-1]:
            np.fft.ifft(f, axis=axis, norm="ortho", out=f)
        self._back(f, padded.shape[-1], norm="ortho", out=padded)
        return padded


def cosine(x: Array, ndim: int, *, inverse: bool = False) -> Array:
    """The orthonormal DCT-II of a NumPy array over its last `ndim` axes, or its inverse."""
    fft, options = _library(x)
    axes = tuple(range(-ndim, 0))
    return (fft.idctn if inverse else fft.dctn)(x, axes=axes, norm="ortho", **options)


def fast_length(n: int) -> int:
    """The least length from `n` up whose transform is quick."""
    return int(scipy.fft.next_fast_len(n, real=True))
