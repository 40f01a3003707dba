"""From one data set's fit without a weighted prior, the pilot, to its fit under the best one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..backend import Host
from ..model import Model
from ..model.priors import forms
from ..model.priors.blurring import Blurring
from ..path.denoised import TrialPath
from ..path.growing import Report
from ..rules import auto
from .contest import Candidate, Contest
from .driver import Plan, Run, Solution, finish
from .scales import Scales
from .selection import select

Entry = tuple[Candidate, Run[TrialPath]]


def _kurtosis(values: Host) -> float:
    squares = np.abs(values / (np.abs(values).max(initial=0) or 1)) ** 2
    return float(squares.size * np.sum(squares**2) / (np.sum(squares) ** 2 + 1e-30))


def _plausible(scales: Scales) -> Iterator[str]:
    """The priors worth a run, by the pilot's answer. Gaussian values have a kurtosis of 3."""
    x, curve = scales.shown, scales.axes == 1
    if x.ndim > 4 or x[0].size < 16 or not x.any():
        return
    if x.shape[-1] >= 4 and (not curve or (x.size >= 1024 and scales.linear.pilot.dof[0] > 100)):
        yield "texture"
    if not curve or _kurtosis(np.diff(x)) > 3.5:
        yield "edges"
    if _kurtosis(x) > (3.5 if curve else 10) and not scales.bare.aliased:
        yield "sparse"


def _candidates(scales: Scales, prior: Any) -> list[Candidate]:
    if isinstance(prior, Candidate):
        return [prior]
    if callable(prior):
        return [Candidate("custom", function=prior)]
    if prior != "auto":
        return [Candidate(prior, kind) for kind in forms(prior, scales.axes)]
    free = scales.form.model.prior is None and np.isrealobj(scales.shown)
    positive = scales.bare.attenuates and free
    names = _plausible(scales)
    found = [Candidate(name, kind, positive) for name in names for kind in forms(name, scales.axes)]
    rough = found and scales.axes > 1 and scales.linear.form.smooth is None
    mild = rough and _kurtosis(np.diff(scales.shown)) < 4
    return found + [Candidate("smooth", Blurring, positive)] * bool(mild)


def _ranked(contest: Contest, entries: list[Entry], *, with_pilot: bool) -> list[Entry | None]:
    """From best to worst. None stands for the pilot."""
    rows = [(*contest.pilot, True)]
    for candidate, run in entries:
        dof = np.dot(candidate.kind.doubt, (run.at_stop(run.path.dof)[0], 1))
        rows.append((run.at_stop(run.path.residual)[0], dof, run.path.frugal))
    residual, dof, trusted = np.transpose(rows)
    scores, rivals = contest.risk.scores(residual, dof, trusted > 0), [None, *entries]
    return [rivals[i] for i, _ in select(range(not with_pilot, len(rivals)), scores.item)]


def _ranking(
    contest: Contest, candidates: list[Candidate], report: Report, *, automatic: bool
) -> list[Entry | None]:
    entries: list[Entry] = []
    ranking: list[Entry | None] = [None]
    for candidate in candidates:
        entries.append((candidate, contest.tried(candidate, report)))
        ranking = _ranked(contest, entries, with_pilot=automatic)
        if contest.costly and not ranking[0]:  # Where the most general fails, others seldom gain.
            break
    leader = next(filter(None, ranking), None)
    # The score misses what non-negativity gains where no ray looks. So only a poor fit drops it.
    if automatic and leader and leader[0].positive and not (ranking[0] and leader[1].path.fits):
        free = leader[0]._replace(positive=False)
        return _ranked(contest, [*entries, (free, contest.tried(free, report))], with_pilot=True)
    return ranking


def chosen(pilot: Solution, plan: Plan, report: Report, gaussian: Model | None) -> Solution:
    """The fit under the plan's prior or, for "auto", under the one with the best score."""
    contest, automatic = Contest(Scales(pilot, gaussian), plan.max_steps), plan.prior == "auto"
    candidates, trial, first = _candidates(contest.scales, plan.prior), None, pilot[1]
    names: tuple[str, ...]
    if len(candidates) == 1 and not automatic and plan.stop is not auto:
        winner, names = candidates[0], (str(candidates[0]),)
    else:
        plain = "plain" if first.path.form.smooth is None else "smooth"
        ranking = _ranking(contest, candidates, report, automatic=automatic)
        names = tuple(dict.fromkeys(str(entry[0]) if entry else plain for entry in ranking))
        if not ranking[0]:
            x, run = pilot if plan.stop is auto else finish(first.path, plan, report)
            return x, run._replace(outliers=first.outliers, priors=names)
        winner, trial = ranking[0]
        del ranking  # With it go the losers' iterates.
    path = contest.path(winner, trial)
    if trial and plan.stop is auto:
        x, run = path.iterate(trial.steps), Run(path, trial.steps, trial.status)
    else:
        x, run = finish(path, plan, report)
    run.path.release()
    return x, run._replace(outliers=first.outliers, priors=names, setting=contest.scheduled(winner))
