"""Score the default and its warnings on the generator's problems, with seeds not used for tuning.

python benchmarks/default.py [--quick | --write]
"""

import argparse
from collections import defaultdict
from itertools import islice

import numpy as np
from generator import FAMILIES
from pages import rewrite, table
from scoreboard import cell

import wellposed as wp

SEED = 100
OTHERS = ["gcv", "discrepancy", "l-curve", "quasi-optimality", "converged", 3, 10**8]


def errors(problem, x):
    """Those of the prediction for a regression. Under a thousandth of the truth, all are alike."""
    if problem.name.startswith("features"):
        return np.linalg.norm((x - problem.truth) @ problem.A.T, axis=-1)
    floor = 1e-3 * np.linalg.norm(problem.truth, axis=-1)
    return np.linalg.norm(x - problem.truth, axis=-1) + floor


def yardstick(problem):
    """The errors of least squares for a regression, and else of the best Landweber iterate."""
    A, y = (problem.proper or problem).A, (problem.proper or problem).y
    if problem.name.startswith("features"):
        norms = np.linalg.norm(A, axis=0)
        return errors(problem, np.linalg.lstsq(A / norms, y.T)[0].T / norms)
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    s = np.maximum(s, 1e-16 * s[0])
    steps = np.r_[1, 2, 3, np.geomspace(4, 1e30, 400)][:, None, None]
    passed = -np.expm1(steps * np.log1p(-0.5 * (s / s[0]) ** 2))
    return errors(problem, (passed * (y @ U / s)) @ Vt).min(axis=0)


def families(count):
    """The table of the default's error over the yardstick's."""
    rows = []
    for name, draw in FAMILIES.items():
        ratios, marked = [], []
        for problem in islice(draw(np.random.default_rng(SEED)), count):
            fit = wp.solve(problem.A, problem.y, batch_axis=0)
            ratios.extend(errors(problem, fit.x) / yardstick(problem))
            marked.extend(fit.outliers.any(axis=1))
        rows.append([name, cell(ratios), f"{np.mean(marked):.1%}"])
    return table(["Family", "Error over the yardstick's", "Data sets with outliers"], rows)


def warnings(count):
    """The table of how often sound fits and bad ones warn."""
    warned = defaultdict(list)
    for draw in FAMILIES.values():
        for problem in islice(draw(np.random.default_rng(SEED + 1)), count):
            one = problem._replace(truth=problem.truth[0])
            best = yardstick(problem)[0]
            for stop in ["auto", *OTHERS]:
                if problem.proper and stop != "auto":  # Only the default mends such systems.
                    continue
                fit = wp.solve(problem.A, problem.y[0], stop=None if stop == "auto" else stop)
                ratio = errors(one, fit.x) / best
                kind = "sound" if ratio < 1.5 else "bad" if ratio >= 5 else "between"
                for group in ("The default" if stop == "auto" else "Other stops", "All"):
                    warned[group, kind].append(bool(fit.warnings))

    def share(flags):
        return f"{np.mean(flags):.1%} of {len(flags):,}" if flags else "none"

    groups = "The default", "Other stops", "All"
    rows = ([group, share(warned[group, "sound"]), share(warned[group, "bad"])] for group in groups)
    return table(["Fits", "Sound ones that warn", "Bad ones that warn"], rows)


def main():
    """Measure, and print the tables or write them into the docs."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="a tenth of the problems")
    mode.add_argument("--write", action="store_true", help="rewrite the tables in docs/default.md")
    arguments = parser.parse_args()
    share = 10 if arguments.quick else 1
    blocks = {"families": families(100 // share), "warnings": warnings(300 // share)}
    print(*blocks.values(), sep="\n\n")
    if arguments.write:
        rewrite("default.md", "default", blocks)


if __name__ == "__main__":
    main()
