"""Refuse a problem that cannot fit in memory."""

import numpy as np
from numpy.typing import DTypeLike

COPIES = 6
"""A solve holds at least this many arrays like its data and its answer."""


def installed() -> int:
    """The machine's memory, in bytes."""
    import psutil

    return int(psutil.virtual_memory().total)


def require(numbers: float, dtype: DTypeLike = float) -> None:
    """Raise a MemoryError, with the size, if a solve on so many numbers cannot fit."""
    needed, present = COPIES * numbers * np.dtype(dtype).itemsize, installed()
    if needed > present:
        raise MemoryError(
            f"This needs at least {needed / 2**30:,.1f} GiB, and the machine has "
            f"{present / 2**30:,.1f} GiB. Use a coarser grid, or fewer data at a time."
        )
