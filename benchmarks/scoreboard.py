"""Score each stopping rule by its error over the least error along the same method's path.

python benchmarks/scoreboard.py [--quick | --write]
"""

import argparse
import sys
import time
from collections import defaultdict
from itertools import islice

import numpy as np
from families import FAMILIES, twins
from pages import rewrite, table
from scipy.sparse.linalg import aslinearoperator

import wellposed as wp
from wellposed.rules import RULES

NAMES = [name for name in RULES if name != "converged"]
STATED = {"exact": 1.0, "20% low": 0.8, "20% high": 1.2}
# Each method's max_steps, with a matrix and without, for the rules and for hindsight alike.
BUDGETS = {
    "landweber": (2**40, 4000),
    "cgls": (100, 80),
    "tikhonov": (2**40, 4000),
    "nu": (500, 100),
}


def errors(x, truth):
    """The distance of each answer from its truth."""
    return np.linalg.norm((x - truth).reshape(len(truth), -1), axis=1)


def hindsight(fit, truth, budget, rise):
    """Each least error: k doubles until every error is `rise` times its least, then is refined."""
    least, best = np.full(len(truth), np.inf), np.ones(len(truth))

    def visit(k):
        k = np.clip(np.round(k), 1, budget)
        error = errors(fit.at(k), truth)
        np.copyto(best, k, where=error < least)
        np.minimum(least, error, out=least)
        return error

    # One step of CGLS can matter as much as several doublings of Landweber's.
    growth, k = 2 ** (1 / 8) if fit.method == "cgls" else 2, 1
    while (visit(k) < rise * least).any() and k < budget:
        k = max(k + 1, round(k * growth))
    for factor in growth ** np.array([1 / 2, 1 / 4, 1 / 8]):
        for k in (best * factor, best / factor):
            visit(k)
    return least


def score(case, method):
    """Error over hindsight's for each rule and each stated noise level, and the default fit."""
    options = {"method": method, "max_steps": BUDGETS[method][not case.dense]}
    fit = case.solve(**options)
    found = {name: errors(fit.at(fit.choose(name)), case.truth) for name in NAMES}
    if method == "landweber":
        for name, factor in STATED.items():
            found[name] = errors(case.solve(noise=factor, **options).x, case.truth)
    least = hindsight(fit, case.truth, options["max_steps"], 3 if case.dense else 1.05)
    least = np.min([least, *found.values()], axis=0)
    return {name: error / least for name, error in found.items()}, fit


def engines(count):
    """The default's error over hindsight's, given a matrix and given only its products."""
    ratios = defaultdict(list)
    for A, truth, y in islice(twins(np.random.default_rng(0)), count):
        fits = {"matrix": wp.solve(A, y), "operator": wp.solve(aslinearoperator(A), y)}
        found = {name: errors(fit.x, truth[None])[0] for name, fit in fits.items()}
        batch = wp.solve(A, y[None])
        least = min(hindsight(batch, truth[None], BUDGETS["landweber"][0], 3)[0], *found.values())
        for name, error in found.items():
            ratios[name].append(error / least)
    return ratios


def number(value):
    """A ratio, to the digits that matter."""
    if value >= 1e4:
        return f"{value:.0e}".replace("e+0", "e").replace("e+", "e")
    return f"{value:.2f}" if value < 10 else f"{value:.0f}"


def cell(ratios):
    """Geometric mean / 99th percentile / worst."""
    parts = np.exp(np.mean(np.log(ratios))), np.quantile(ratios, 0.99), np.max(ratios)
    return " / ".join(map(number, parts))


def tables(ratios, noise, pairs):
    """Each of the page's tables, by the name in its marker."""

    def pooled(method, rule):
        return np.concatenate([ratios[family, method, rule] for family in FAMILIES])

    def by_family(method, rules):
        rows = ([f, *(cell(ratios[f, method, rule]) for rule in rules)] for f in FAMILIES)
        return table(["Family", *rules], rows)

    def share(flags):
        return f"{np.mean(flags):.0%}"

    def default(f):
        stated = (cell(ratios[f, "landweber", name]) for name in STATED)
        close = np.abs(np.array(noise[f]) - 1) <= 0.15
        return [f, str(len(close)), *stated, share(close)]

    half = (len(NAMES) + 1) // 2
    return {
        "methods": table(
            ["Rule", *BUDGETS], ([r, *(cell(pooled(m, r)) for m in BUDGETS)] for r in NAMES)
        ),
        "families": "\n\n".join(
            f"<details{' open' * (m == 'landweber')}><summary>{m}</summary>\n\n"
            f"{by_family(m, NAMES[:half])}\n\n{by_family(m, NAMES[half:])}\n\n</details>"
            for m in BUDGETS
        ),
        "noise": table(
            ["Family", "Data sets", *(f"Stated {s}" for s in STATED), "Estimate within 15%"],
            map(default, FAMILIES),
        ),
        "engines": table(
            ["Given as", "Data sets", "auto"], ([n, str(len(r)), cell(r)] for n, r in pairs.items())
        ),
    }


def main():
    """Measure, and print the tables or write them into the docs."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="one operator from each family")
    mode.add_argument("--write", action="store_true", help="rewrite the tables in docs/rules.md")
    arguments = parser.parse_args()
    ratios, noise = defaultdict(list), defaultdict(list)
    for seed, (family, cases) in enumerate(FAMILIES.items()):
        began, worst = time.process_time(), []
        for case in islice(cases(np.random.default_rng(seed)), 1 if arguments.quick else None):
            for method in BUDGETS:
                found, fit = score(case, method)
                for name, values in found.items():
                    ratios[family, method, name].extend(values)
                if method == "landweber":
                    noise[family].extend(fit.noise)
                auto = found["auto"]
                worst.append((auto.max(), f"{method} on {case.name}, data set {auto.argmax()}"))
        ratio, where = max(worst)
        spent = time.process_time() - began
        print(f"{family}: {spent:.0f} s; auto's worst is {ratio:.3g}, {where}", file=sys.stderr)
    blocks = tables(ratios, noise, engines(6 if arguments.quick else None))
    print(*blocks.values(), sep="\n\n")
    if arguments.write:
        rewrite("rules.md", "scoreboard", blocks)


if __name__ == "__main__":
    main()
