"""Sums of exponential decays or recoveries."""

from typing import Any, Literal, TypeAlias

import numpy as np
import scipy

from ..backend import Host, checks
from .matrix import Matrix

Kernel: TypeAlias = Literal["decay", "inversion", "saturation"]


def _convolved(columns: Host, response: Host) -> Host:
    """Each column's causal convolution with a response that has no negative values."""
    n = len(columns)
    size = scipy.fft.next_fast_len(2 * n, real=True)
    product = scipy.fft.rfft(columns.T, size) * scipy.fft.rfft(response[:n], size)
    result: Host = scipy.fft.irfft(product, size)[:, :n].T
    return result.clip(0) if columns.min() >= 0 else result


class Exponentials(Matrix):
    """From amplitudes at the time constants T to the signal at the times t.

    Args:
        times: In any order, and in the unit of `constants`.
        constants: The time constants.
        kernel: "decay", exp(-t/T); "saturation", 1 - exp(-t/T); or "inversion",
            1 - inversion exp(-t/T).
        inversion: 2 for a perfect inversion.
        response: What the instrument records of an instant pulse, sampled like the signal from
            its first time on. It is scaled to sum to 1. The times must then rise evenly.

    Example:
        With T = 1 / log 2, the signal halves in each unit of time.

        >>> A = wp.operators.Exponentials(times=[0, 1, 2], constants=[1 / np.log(2)])
        >>> A @ [8.0]
        array([8., 4., 2.])
    """

    def __init__(
        self,
        times: Any,
        constants: Any,
        kernel: Kernel = "decay",
        *,
        inversion: float = 2.0,
        response: Any = None,
    ) -> None:
        t, T = checks.real_vector(times, "t"), checks.real_vector(constants, "grid")
        forms = {
            "decay": (0, 1),
            "inversion": (1, -checks.positive(inversion, "inversion")),
            "saturation": (1, -1),
        }
        level, factor = checks.named(kernel, forms, "kernel")
        if (T <= 0).any():
            raise ValueError(f"grid has {checks.place(T <= 0, 'time constant')}, not above zero.")
        if response is not None:
            even = np.linspace(0, t[-1] - t[0], len(t))
            # Files round their times, so a little unevenness is let pass.
            if (off := np.abs(t - t[0] - even) >= 0.3 * even[-1] / len(t)).any():
                raise ValueError(
                    f"With a response, t must rise in even steps, but it has "
                    f"{checks.place(off, 'stray time')}. Sort it, and mark gaps with ignore."
                )
            t = even
        if (t < 0).any():
            raise ValueError(
                f"t has {checks.place(t < 0, 'negative time')}. Count time from the excitation, "
                "and drop what came before it."
            )
        entries = level + factor * np.exp(-np.minimum(t[:, None] / T, 200))
        if response is not None:
            pulse = checks.real_vector(response, "response")
            if pulse.min() < 0 or not pulse.any():
                raise ValueError("response must have positive values and no negative ones.")
            entries = _convolved(entries, pulse / pulse.sum())
        super().__init__(entries)
