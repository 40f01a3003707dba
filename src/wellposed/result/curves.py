"""A finished fit's curves over k, in the caller's units."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ..backend import Host, cached_property
from ..engine import Solved
from ..engine.driver import Plan, Run, through, verdict
from ..methods.base import geometric
from ..path import GrowingPath
from ..rules import RULES, Rule, name_of


def explored(run: Run[GrowingPath], plan: Plan) -> GrowingPath:
    """The run's path. A fixed count looked at no other steps, so it is given those on its way."""
    if not isinstance(plan.stop, int):
        return run.path
    k = run.steps[0]
    return through(run.path, np.unique(np.append(geometric(k, plan.method.per_octave), k)))


def rules_of(plan: Plan) -> dict[str, Rule]:
    """The rules that have a criterion, the plan's own among them."""
    own = {} if isinstance(plan.stop, int) else {name_of(plan.stop): plan.stop}
    return {name: rule for name, rule in (RULES | own).items() if name != "converged"}


class Curves:
    """Curves over the candidate steps, as far as the run looked.

    The last axis follows `iterations`, and leading axes are the batch's. Where one data set's run
    looked less far than another's, its curves end in NaN.

    Attributes:
        iterations: The candidates k, as floats, since they can outgrow a machine integer.
        criteria: Each rule's criterion, by name, in arbitrary units.
    """

    def __init__(self, solved: Solved) -> None:
        with solved.opened() as runs:
            self._solved, self._paths = solved, [explored(run, solved.plan) for run in runs]
            self.iterations: Host = np.unique(np.concatenate([p.steps for p in self._paths]))
        self.criteria: Mapping[str, Host] = _Criteria(self, rules_of(solved.plan))

    def _joined(self, curve: Callable[[GrowingPath], Host | None]) -> Host:
        rows = []
        with self._solved.opened():
            for path in self._paths:
                rows.append(np.full((path.members, len(self.iterations)), np.nan))
                if (values := curve(path)) is not None:
                    rows[-1][:, np.searchsorted(self.iterations, path.steps)] = values
        return np.concatenate(rows).reshape(*self._solved.model.layout.batch, -1)

    @cached_property
    def time(self) -> Host:
        """Q_k(0): the sum of the steps so far, or its like."""
        return self._joined(lambda path: path.clock / path.gain / path.gain)

    @cached_property
    def residual(self) -> Host:
        """||y - A x_k||."""
        return self._joined(lambda path: np.sqrt(path.residual) * path.unit[:, None])

    @cached_property
    def norm(self) -> Host:
        """||x_k - x_0||."""
        return self._joined(lambda path: np.sqrt(path.norm) * (path.unit / path.gain)[:, None])

    @cached_property
    def dof(self) -> Host:
        """The degrees of freedom: how many directions of the data the iterate has fitted."""
        return self._joined(lambda path: path.dof + path.form.free)


class _Criteria(Mapping[str, Host]):
    def __init__(self, curves: Curves, rules: Mapping[str, Rule]) -> None:
        self._curves, self._rules = curves, rules

    def __getitem__(self, name: str) -> Host:
        rule = self._rules[name]

        def curve(path: GrowingPath) -> Host | None:
            criterion = verdict(rule, path).criterion
            return criterion() if callable(criterion) else criterion

        return self._curves._joined(curve)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)
