"""Arrays, threads, FFTs, the compiler and argument checks. It knows nothing of inverse problems."""

from .arrays import (
    Array,
    Host,
    Shape,
    cast,
    conj,
    dtype_of,
    epsilon,
    is_complex,
    is_foreign,
    like,
    namespace,
    to_host,
)
from .lazy import cached_property
