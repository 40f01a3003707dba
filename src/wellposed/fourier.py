"""The one FFT adapter: SciPy's threaded transforms for NumPy, the array's own for the rest."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import scipy

from . import threads
from .arrays import Array, Shape, is_complex, namespace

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


def cosine(x: Array, ndim: int, *, inverse: bool = False) -> Array:
    """The orthonormal DCT-II of a NumPy array over its last `ndim` axes, or its inverse."""
    fft, options = _library(x)
    axes = tuple(range(-ndim, 0))
    return (fft.idctn if inverse else fft.dctn)(x, axes=axes, norm="ortho", **options)


def fast_length(n: int) -> int:
    """The least length from `n` up whose transform is quick."""
    return int(scipy.fft.next_fast_len(n, real=True))
