"""Time every task, method, rule, option and command, beside the peer that does the same job.

python benchmarks/speed.py [--only WORD | --write] [--cap SECONDS]
"""

import argparse
import os
import platform
import re
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

import floors
import jobs
import psutil
import shell
import timing
from pages import rewrite

RACE = "Job, size | Time | MiB | Error | Peer | Its time | Its error | Ratio"
GROWTH = "Job, sizes | Time | Tenfold | Factor | MiB | Tenfold | Factor"


def tables(cap):
    """Each table's header, and its rows as functions that measure them."""
    races = {
        title: (RACE, {name: partial(timing.race, make) for name, make in table.items()})
        for title, table in jobs.TABLES.items()
    }
    growth = {
        f"{name}, {small} to {large}": partial(timing.growth, make, small, large)
        for name, (make, small, large) in jobs.GROWTH.items()
    }
    return races | {
        "shell": ("Command, size | Time | MiB", shell.rows(cap)),
        "growth": (GROWTH, growth),
        "floors": ("Path, size | Time | Floor | Its time | Factor", floors.FLOORS),
    }


def machine():
    """The hardware and the versions."""
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", listing.read_text() if listing.exists() else "")
    peers = Path(__file__).with_name("requirements.txt").read_text().split()
    found = {package.name.lower(): package.version for package in distributions()}
    names = ["numpy", "scipy", "numba", *peers]
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}.\n"
        + ", ".join(f"{name} {found.get(name, 'missing')}" for name in names)
        + "."
    )


def main():
    """Measure and print the tables, and write them into the docs if asked."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only", default="", metavar="WORD", help="part of a job's or table's name")
    mode.add_argument("--write", action="store_true", help="rewrite the tables in docs/speed.md")
    parser.add_argument("--cap", type=int, default=15, metavar="SECONDS", help="the most for a row")
    arguments = parser.parse_args()
    blocks = {"machine": machine()}
    print(blocks["machine"])
    for title, (header, rows) in tables(arguments.cap).items():
        chosen = {name: row for name, row in rows.items() if arguments.only in f"{title} {name}"}
        if not chosen:
            continue
        width = header.count("|") + 1
        lines = [f"| {header} |", "| --- " * width + "|"]
        print(f"\n{title}\n", *lines, sep="\n")
        for name, row in chosen.items():
            cells = [name, *timing.guarded(row, arguments.cap)]
            lines.append(f"| {' | '.join(cells + [''] * (width - len(cells)))} |")
            print(lines[-1], flush=True)
        blocks[title] = "\n".join(lines)
    if len(blocks) == 1:
        parser.error(f"no job or table has {arguments.only!r} in its name")
    if arguments.write:
        rewrite("speed.md", "speed", blocks)


if __name__ == "__main__":
    main()
