"""Time a job beside its peer, and put the outcome into a table's cells."""

import signal
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np


@dataclass
class Job:
    """Our call, the truth that it should find, and a peer: (name, function that makes its call)."""

    ours: Callable
    truth: np.ndarray | None = None
    peer: tuple[str, Callable] | None = None


def timed(call, spend=0.15):
    """The least time of the runs that fit into `spend` seconds, and the answer.

    A first run may pay for an import or a compilation, so there are four unless they are long.
    """
    times = []
    time.sleep(0.15)  # Until the last job's BLAS threads stop spinning.
    while sum(times) < (2 if 0 < len(times) < 4 else spend):
        began = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - began)
    return min(times), answer


def measured(call):
    """Seconds, peak MiB and the answer. Tracing slows a run, so that run is not timed."""
    seconds, answer = timed(call)
    tracemalloc.start()
    try:
        call()
        peak = tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()
    return seconds, peak, answer


def duration(seconds):
    """Three digits and a unit."""
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.999 else f"{seconds:.3g} s"


def error(answer, truth):
    """The distance from the truth, relative to its size."""
    if truth is None:
        return ""
    misses = np.reshape(answer, (-1, truth.size)) - truth.ravel()
    return f"{np.median(np.linalg.norm(misses, axis=1)) / np.linalg.norm(truth):.3g}"


@cache
def rival(prepare):
    """A peer's time and answer, measured once for all the jobs that share it."""
    return timed(prepare())


def race(make):
    """Cells: our time, memory and error; the peer's name, time and error; the ratio."""
    job = make()
    seconds, peak, answer = measured(job.ours)
    ours = [duration(seconds), f"{peak:.1f}", error(getattr(answer, "x", answer), job.truth)]
    if job.peer is None:
        return [*ours, "no peer"]
    name, prepare = job.peer
    try:
        theirs, answer = rival(prepare)
    except ModuleNotFoundError as missing:
        return [*ours, f"{name}: skipped, no module {missing.name}"]
    except TimeoutError as late:
        return [*ours, f"{name}: {late}"]
    ratio = f"{theirs / seconds:.2f}" if theirs < 10 * seconds else f"{theirs / seconds:.0f}"
    ratio = f"**{ratio}**" if theirs < 2 * seconds else ratio
    return [*ours, name, duration(theirs), error(answer, job.truth), ratio]


def growth(make, *sizes):
    """Cells: time and memory at two sizes, and their factors."""
    (short, low, _), (long, high, _) = (measured(make(size).ours) for size in sizes)
    times = [duration(short), duration(long), f"{long / short:.1f}"]
    return [*times, f"{low:.1f}", f"{high:.1f}", f"{high / low:.1f}"]


def guarded(row, cap):
    """The cells of `row()`, or what kept it from giving them within `cap` seconds."""

    def expire(*_):
        raise TimeoutError(f"over the cap of {cap} s")

    signal.signal(signal.SIGALRM, expire)
    signal.alarm(cap)
    try:
        return row()
    except Exception as failure:  # noqa: BLE001
        return [" ".join(f"failed: {failure!r:.120}".replace("|", "/").split())]
    finally:
        signal.alarm(0)
