"""Arrays whose first axis counts the members of a batch."""

import math

import numpy as np

from .arrays import Array, Host, Shape, cast, dtype_of, is_complex, like, namespace, to_host

_BLOCK = 4096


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
    exponent = np.maximum(np.frexp(largest)[1] - (largest > 0), np.finfo(dtype_of(x)).minexp)
    return np.asarray(np.ldexp(1.0, exponent))


def signs(shape: Shape, beside: Array, seed: int = 0) -> Array:
    """Seeded random signs, of the same kind as `beside`."""
    bits = np.random.default_rng([seed, 0x5EED]).integers(0, 2, shape, dtype=np.int8)
    return cast(2 * bits - 1, dtype_of(beside), beside)
