"""Move each tuned constant down and up, and find the family of problems that suffers most.

python benchmarks/constants.py [--quick | --write]
"""

import argparse
from functools import partial
from itertools import islice
from unittest import mock

import families
import generator
import numpy as np
from default import SEED, errors
from pages import rewrite, table

import wellposed as wp
from wellposed.evidence import tuned

MOVES = {
    "KNEE": (0, 3),
    "UNUSUAL": (-9, 0),
    "AUDIBLE": (6, 20),
    "COLOURED": (-12, 2),
    "SHOWN": (2, 500),
    "SIGNAL_SCATTER": (0.05, 1),
    "NOISE_SCATTER": (0, 0.4),
    "ROLLOFF_SCATTER": (0.1, 4),
    "CAUTION": (0.7, 4),
    "EXACT": (0, 2),
    "COLLINEAR": (1e-12, 1e-1),
    "ALIASED": (0, 0.9),
    "STATED": (0.2, 1.2),
    "BALANCE": (0, 20),
    "GROSS": (3, 50),
}


def generated(problem, **options):
    """The errors on one of the generator's problems."""
    return errors(problem, wp.solve(problem.A, problem.y, batch_axis=0, **options).x)


def stated(problem):
    """The errors when each data set's true noise level is given."""
    levels = np.std(problem.y - problem.truth @ problem.A.T, axis=1)
    answers = [wp.solve(problem.A, y, noise=sd).x for y, sd in zip(problem.y, levels, strict=True)]
    return errors(problem, np.array(answers))


def distances(solve, truth):
    """The errors of pictures."""
    return np.linalg.norm(solve().x - truth, axis=(-2, -1)).ravel()


def scan(rng):
    """Line integrals of a scene that is three times finer than the answer's grid."""
    size, radians = rng.choice([48, 64]), np.linspace(0, np.pi, rng.choice([40, 90]), False)
    place = np.linspace(-1, 1, 3 * size)
    fine = families.scene(rng, 3 * size) * (np.hypot(place, place[:, None]) < 0.9)
    y = (wp.operators.ParallelRays(radians, 3 * size) @ fine)[:, 1::3] / 3
    y = generator.white(rng, y.ravel(), y.std() * generator.spread(rng, 1e-3, 0.03))
    options = {"radians": radians, "center": (size - 1) / 2, "prior": "plain"}
    solve = partial(wp.tomography, y.reshape(-1, size), **options)
    return partial(distances, solve, fine.reshape(size, 3, size, 3).mean(axis=(1, 3)))


def sparse_curve(rng, size):
    """A curve that is zero in places, and nowhere negative."""
    x = generator.curve(rng, size)
    return np.maximum(x - np.quantile(x, 0.4), 0) + 1e-6


def collinear(rng):
    """Regressions in which a feature nearly repeats another, and their coefficients' errors."""
    A = rng.standard_normal((60, 6))
    A[:, 1] = A[:, 0] + generator.spread(rng, 1e-5, 1e-3) * A[:, 1]
    X = rng.standard_normal((generator.MEMBERS, 6))
    y = X @ A.T + 0.1 * rng.standard_normal((len(X), 60))
    return partial(generated, generator.Problem("collinear", A, X, y))


def jobs(count):
    """For each family, calls that return errors."""
    rng = np.random.default_rng(SEED + 2)
    found = {
        name: [partial(generated, problem) for problem in islice(draw(rng), count)]
        for name, draw in generator.FAMILIES.items()
    }
    for name in ("equations", "correlated"):
        some = islice(generator.FAMILIES[name](rng), count // 2)
        found[f"{name}, stated"] = [partial(stated, problem) for problem in some]
    positive = generator.problems(rng, generator.kernel, sparse_curve, generator.white, (1e-3, 0.1))
    return found | {
        "bounded": [partial(generated, p, bounds=(0, None)) for p in islice(positive, count // 4)],
        "pictures": [partial(distances, case.solve, case.truth) for case in families.pictures(rng)],
        "scans": [scan(rng) for _ in range(count // 5)],
        "collinear": [collinear(rng) for _ in range(count)],
    }


def levels(calls):
    """Each family's geometric mean error."""
    logs = {name: np.log(np.concatenate([call() for call in own])) for name, own in calls.items()}
    return {name: np.exp(values.mean()) for name, values in logs.items()}


def main():
    """Measure, and print the table or write it into the docs."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="an eighth of the problems")
    mode.add_argument("--write", action="store_true", help="rewrite the table in docs/default.md")
    arguments = parser.parse_args()
    calls = jobs(5 if arguments.quick else 40)
    usual, rows = levels(calls), []
    for constant in filter(str.isupper, vars(tuned)):
        rows.append([f"`{constant}`", f"{getattr(tuned, constant):g}"])
        for value in MOVES[constant]:
            with mock.patch.object(tuned, constant, value):
                rises = {name: level / usual[name] - 1 for name, level in levels(calls).items()}
            worst = max(rises, key=rises.get)
            rows[-1].append(f"{value:g}: {rises[worst]:+,.0%}, {worst}")
        print(*rows[-1], sep=" | ", flush=True)
    if arguments.write:
        text = table(["Constant", "Value", "Lowered to", "Raised to"], rows)
        rewrite("default.md", "constants", {"moves": text})


if __name__ == "__main__":
    main()
