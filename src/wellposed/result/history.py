"""What one data set's run saw on its way: curves, the rules' choices, iterates and spectrum."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..backend import Host, cached_property
from ..engine.driver import verdict
from ..evidence import Bands
from ..path.growing import silent
from .curves import explored, rules_of
from .member import Member


class Vote(NamedTuple):
    """Where a rule stops among the steps seen. Unless it is settled, it asks to see more."""

    rule: str
    step: float
    settled: bool


class Picard(NamedTuple):
    """Bands of singular directions: their ranks, singular values and the data's size in them."""

    ranks: Host
    singular: Host
    coefficients: Host
    estimated: bool


class History:
    """Reads the path that the run left, and looks no further along it."""

    def __init__(self, member: Member) -> None:
        self.member, self.path = member, explored(member.run, member.plan)
        self.steps = self.path.steps
        self.index = int(np.abs(self.steps - member.stop).argmin())

    def _own(self, curve: Host) -> Host:
        return np.asarray(curve[self.member.place if len(curve) > 1 else 0])

    @property
    def _unit(self) -> float:
        """The caller's whitened data over the path's."""
        return float(self._own(self.path.unit))

    @cached_property
    def misfit(self) -> Host:
        """The residual's size at each step, in the units of the noise level."""
        mean = self._own(self.path.residual).clip(0) / max(self.path.observations, 1)
        return np.asarray(np.sqrt(mean) * self._unit)

    @cached_property
    def freedom(self) -> float:
        """How many directions the answer has fitted."""
        return float(self._own(self.path.dof)[self.index])

    @cached_property
    def votes(self) -> list[Vote]:
        """Each rule's choice. Of a large problem, only those that cost no further run."""
        member, votes = self.member, []
        skipped: set[str] = set()
        if not member.small or self.path.members > 16:
            skipped = {"ncp"}
        if not member.small and member.model.stepped and member.model.smooth is None:
            skipped |= {"penalty", "lepski", "robust-gcv"}
        for name, rule in rules_of(member.plan).items():
            if name == member.fit.rule or name in skipped or len(self.steps) < 3:
                continue
            choice = verdict(rule, self.path)
            settled = np.broadcast_to(choice.settled, self.path.members)[member.place]
            step = self.steps[np.asarray(choice.best)[member.place]]
            votes.append(Vote(name, float(step), bool(settled or self.path.converged)))
        return [Vote(member.fit.rule, member.stop, settled=True), *votes]

    @cached_property
    def picard(self) -> Picard | None:
        """None where the run had no spectrum, as with counts."""
        path = self.path.spectral
        if path is None or not path.spectrum.values.size:
            return None
        bands = Bands.of(path.spectrum, path.observations, path.stretch)
        power = self._own(bands.power)
        kept = power > 0
        if not kept.any():
            return None
        sizes = np.sqrt(power[kept]) * float(self._own(path.unit))
        singular = np.sqrt(np.where(bands.values > 0, bands.values, np.nan))
        return Picard(bands.ranks[kept], singular[kept], sizes, path.spectrum.depth > 0)

    def iterates(self) -> Iterator[tuple[float, Host]]:
        """A few steps before the stop, the stop, and a few after it, each with its answer."""
        member, clock = self.member, self._own(self.path.clock)
        before, after, reach = (7, 4, 1000) if member.small else (5, 2, 4)
        early = self.steps[(self.steps < member.stop) & (self.steps > 0)]
        late = self.steps[(self.steps > member.stop) & (clock / reach <= clock[self.index])]
        path = self.path
        for k in (*_spaced(early, before), member.stop, *_spaced(late[::-1], after)[::-1]):
            if k == member.stop:
                yield k, member.answer
                continue
            steps = np.full(path.members, k)
            path, resolved = path.refined(steps, silent)
            if not resolved:
                break
            yield k, member.shown(path.iterate(steps)[member.place, ...])
        path.release()


def _spaced(steps: Host, count: int) -> Host:
    """At most `count` steps, from the first on, evenly spaced in the logarithm."""
    if len(steps) <= count:
        return steps
    logs = np.log(steps)
    targets = np.linspace(logs[0], logs[-1], count, endpoint=False)
    return np.asarray(steps[np.unique(np.abs(logs - targets[:, None]).argmin(axis=1))])
