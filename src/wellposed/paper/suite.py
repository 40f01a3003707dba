"""All the experiments, in order."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from . import bounds, counterexample, rates, tail


def results() -> Iterator[tuple[str, str, Figure]]:
    """Each experiment's name, table and figure, as it ends. The slow one comes last."""
    comparisons = [bounds.measure(name) for name in bounds.METHODS]
    yield "bounds", bounds.table(comparisons), bounds.draw(comparisons)
    tails = [tail.measure(k) for k in tail.STEPS]
    yield "tail", tail.table(tails), tail.draw(tails)
    outcome = counterexample.measure()
    yield "counterexample", counterexample.table(outcome), counterexample.draw(outcome)
    series = [rates.measure(case, name) for name in rates.METHODS for case in rates.CASES]
    yield "rates", rates.table(series), rates.draw(series)
