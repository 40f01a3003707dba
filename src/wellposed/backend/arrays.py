"""The few array operations that the Array API standard leaves to us."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import array_api_compat
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any
"""An array of any Array API library, on any device."""

Host: TypeAlias = NDArray[Any]
"""A NumPy array."""

Shape: TypeAlias = tuple[int, ...]

_BLOCK = 4096
_LIMITS = {np.dtype(name): np.finfo(name) for name in ("f4", "f8", "c8", "c16")}


def is_foreign(x: object) -> bool:
    """Whether `x` is an array of a library other than NumPy, and than Dask, which gives NumPy's."""
    if isinstance(x, (np.ndarray, np.generic)):
        return False
    return bool(array_api_compat.is_array_api_obj(x) and not array_api_compat.is_dask_array(x))


def namespace(x: Array) -> Any:
    """The Array API namespace that `x` belongs to."""
    return np if type(x) is np.ndarray or not is_foreign(x) else array_api_compat.array_namespace(x)


def to_host(x: Array) -> Host:
    """`x` as a NumPy array."""
    if type(x) is np.ndarray or not is_foreign(x) or array_api_compat.is_jax_array(x):
        return np.asarray(x)
    if array_api_compat.is_cupy_array(x):
        return np.asarray(x.get())
    if array_api_compat.is_torch_array(x):
        return np.asarray(x.detach().resolve_conj().cpu())
    return np.from_dlpack(x, device="cpu")


def dtype_of(x: Array) -> np.dtype[Any]:
    """The NumPy type that holds `x`: single precision stays single, all else becomes double."""
    if isinstance(x, np.ndarray) and x.dtype in _LIMITS:
        return x.dtype  # type: ignore[no-any-return]
    xp = namespace(x)
    dtype = x.dtype.newbyteorder("=") if xp is np else x.dtype
    if xp.isdtype(dtype, "complex floating"):
        return np.dtype("complex64" if dtype == xp.complex64 else "complex128")
    single = xp.isdtype(dtype, "real floating") and xp.finfo(dtype).bits <= 32
    return np.dtype("float32" if single else "float64")


def is_complex(x: Array) -> bool:
    """Whether `x` has a complex type."""
    return dtype_of(x).kind == "c"


def epsilon(x: Array) -> float:
    """The rounding unit of `x`."""
    return float(_LIMITS[dtype_of(x)].eps)


def cast(x: Array, dtype: np.dtype[Any], beside: Array) -> Array:
    """`x` with this type, in the library and on the device of `beside`."""
    xp = namespace(beside)
    if xp is np:
        return np.asarray(to_host(x), dtype)
    if namespace(x) is xp and array_api_compat.device(x) == array_api_compat.device(beside):
        return xp.astype(x, getattr(xp, dtype.name), copy=False)
    return xp.asarray(np.array(to_host(x), dtype), device=array_api_compat.device(beside))


def like(x: Array, beside: Array) -> Array:
    """`x` in the library, device and precision of `beside`; a real `x` stays real."""
    if type(x) is type(beside) is np.ndarray and x.dtype == beside.dtype == float:
        return x
    real = _LIMITS[dtype_of(beside)].dtype
    return cast(x, np.result_type(real, np.complex64) if is_complex(x) else real, beside)


def conj(x: Array) -> Array:
    """The complex conjugate, without copying a real array."""
    return namespace(x).conj(x) if is_complex(x) else x


def flat(x: Array) -> Array:
    """A batch with each member as one row."""
    return x if x.ndim == 2 else namespace(x).reshape(x, (x.shape[0], math.prod(x.shape[1:])))


def joined(batches: list[Array]) -> Array:
    """Several batches as one."""
    return batches[0] if len(batches) == 1 else namespace(batches[0]).concat(batches)


def rows(batch: Array, members: slice) -> Array:
    """These members of a batch, or all of an array that the members share."""
    return batch if batch is None or batch.shape[0] == 1 else batch[members, ...]


def tiled(batch: Array, members: int) -> Array:
    """A batch, or what its members share, for `members` members: whole copies of it."""
    if batch is None or not 1 < batch.shape[0] < members:
        return batch
    return joined([batch] * (members // batch.shape[0]))


def each(values: Host, batch: Array) -> Array:
    """One number for each member, shaped to multiply `batch`."""
    return like(values.reshape(-1, *[1] * (batch.ndim - 1)), batch)


def inner_products(x: Array, y: Array) -> Host:
    """The real part of each member's inner product, accumulated in double precision."""
    xp, x, y = namespace(x), flat(x), flat(y)
    members, size = x.shape
    if size <= 10_000:
        return to_host(xp.vecdot(x, y)).real.astype(float)
    # Short dot products lose few digits, and do not wake BLAS threads that would fight the FFT's.
    whole = size // _BLOCK * _BLOCK
    blocks = (xp.reshape(v[:, :whole], (members, -1, _BLOCK)) for v in (x, y))
    total: Host = to_host(xp.vecdot(*blocks)).real.sum(axis=1, dtype=float)
    if whole < size:
        total += to_host(xp.vecdot(x[:, whole:], y[:, whole:])).real
    return total


def squared_norms(x: Array) -> Host:
    """Each member's squared norm."""
    return inner_products(x, x)


def magnitudes(x: Array) -> Host:
    """A power of two near each member's largest entry, by which it divides without rounding."""
    xp, x = namespace(x), flat(x)
    if is_complex(x) or math.prod(x.shape) < 2**15:
        largest = to_host(xp.max(xp.abs(x), axis=1))
    else:  # Two passes, but no copy.
        largest = np.maximum(to_host(xp.max(x, axis=1)), -to_host(xp.min(x, axis=1)))
    exponent = np.maximum(np.frexp(largest)[1] - (largest > 0), _LIMITS[dtype_of(x)].minexp)
    return np.asarray(np.ldexp(1.0, exponent))


def signs(shape: Shape, beside: Array, seed: int = 0) -> Array:
    """Seeded random signs, of the same kind as `beside`."""
    bits = np.random.default_rng([seed, 0x5EED]).integers(0, 2, shape, dtype=np.int8)
    return cast(2 * bits - 1, dtype_of(beside), beside)
