"""Commands and imports, each timed in a new process."""

import os
import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

import jobs
import numpy as np
from timing import duration

# A child inherits its parent's peak memory, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
code = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL, timeout=float(sys.argv[1]))
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(code)
"""
PEAK_UNITS_IN_MIB = 2**20 if sys.platform == "darwin" else 2**10


def launch(arguments, cap, folder=None, repeats=1, **environment):
    """Cells: the time and peak memory of the fastest run of Python with those arguments."""
    line = [sys.executable, "-Sc", LAUNCHER, str(cap), sys.executable, *arguments]
    runs = []
    for _ in range(repeats):
        done = subprocess.run(
            line,
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise RuntimeError(done.stderr.strip().rpartition("\n")[2] or done.returncode)
        runs.append([float(word) for word in done.stdout.split()])
    seconds, peak = min(runs)
    return [duration(seconds), f"{peak / PEAK_UNITS_IN_MIB:.0f}"]


def command(line, make, cap, cold=False):
    """Run `line` on a job's arguments, saved as 0.npy, 1.npy, ... and side by side as all.csv."""
    with TemporaryDirectory() as folder:
        arrays = make().ours.args
        for index, array in enumerate(arrays):
            np.save(f"{folder}/{index}.npy", array)
        if "all.csv" in line:
            np.savetxt(f"{folder}/all.csv", np.column_stack(arrays), delimiter=",")
        cache = {"NUMBA_CACHE_DIR": f"{folder}/cache"} if cold else {}
        return launch(["-m", "wellposed", *line.split(), "-o", "x.npy"], cap, folder, **cache)


SCAN = "tomography 0.npy --degrees linear:0,178.5"
COMMANDS = {
    "solve, 1200": ("solve 0.npy 1.npy", partial(jobs.dense, 1200)),
    "deblur, 400": ("deblur 0.npy --psf 1.npy", partial(jobs.deblur, 400)),
    "deblur with a report, 400": (
        "deblur 0.npy --psf 1.npy --report x.html",
        partial(jobs.deblur, 400),
    ),
    "tomography, 256": (SCAN, partial(jobs.tomography, 256)),
    "traveltime, 12": (
        "traveltime 2.npy --sources 0.npy --receivers 1.npy",
        partial(jobs.traveltime, 12),
    ),
    "laplace, 1": ("laplace all.csv", partial(jobs.laplace, 1)),
    "abel, 801": ("abel 0.npy", partial(jobs.abel, 801)),
    "differentiate, 4000": ("differentiate all.csv", partial(jobs.differentiate, 4000)),
}


def rows(cap):
    """Each row's name, and the function that measures it."""
    starts = {
        code: partial(launch, ["-c", code], cap, repeats=3)
        for code in ("import wellposed", "import scipy.sparse.linalg")
    }
    starts["--help"] = partial(launch, ["-m", "wellposed", "--help"], cap, repeats=2)
    warm = {name: partial(command, *parts, cap) for name, parts in COMMANDS.items()}
    cold = partial(warm["tomography, 256"], cold=True)
    return starts | warm | {"tomography, 256, empty Numba cache": cold}
