"""The few array operations that the Array API standard leaves to us."""

from typing import Any, TypeAlias

import array_api_compat
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any
"""An array of any Array API library, on any device."""

Host: TypeAlias = NDArray[Any]
"""A NumPy array."""

Shape: TypeAlias = tuple[int, ...]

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
