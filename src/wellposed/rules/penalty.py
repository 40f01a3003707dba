"""The paper's penalised choice (4.2), and the variant for which an oracle inequality holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..backend import Host, checks
from ..path import Choice, Path, minimum


def tail_constant(r: float) -> float:
    """The d of Lemma 4.4, for Gaussian noise."""
    return r * (r - 2) ** 2 / (2 * (r - 1) ** 2)


def _complexity(variance: Host, peak: Host) -> tuple[Host, Host]:
    """h_k = log(rank^2 S_k / S_first), from zero up, and D_k + 1."""
    peak = np.maximum(peak, 1e-300)
    rank = np.arange(1, peak.shape[-1] + 1)
    return np.maximum(np.log(rank**2 * peak) - np.log(peak[..., :1]), 0), variance / peak + 1


@dataclass(frozen=True)
class Penalty:
    """Minimise ||R_k (y - A x_k)||^2 + r noise^2 (1 + L_k) (T_k + S_k), the paper's rule (4.2).

    Choose it to reproduce the paper. It stops at once where the first iterates barely move.
    `Path` defines R_k, T_k and S_k.

    Args:
        r: The penalty's factor, above 2.
        weights: L_k, as one number or one for each candidate. The default grows just quickly
            enough to keep the remainder C1 bounded, however many candidates there are.
        candidates: The steps to choose from. The default is four to each doubling of k.

    Example:
        >>> example = wp.problems.phillips(100)
        >>> rule = wp.Penalty(r=2.5, candidates=[1, 10, 100, 1000])
        >>> fit = wp.solve(example.A, example.y, stop=rule, noise=example.noise)
        >>> fit.iterations in rule.candidates, bool(example.error(fit.x) < 0.2)
        (True, True)
    """

    r: float = 3.0
    weights: float | Sequence[float] | Host | None = None
    candidates: Sequence[int] | Host | None = None
    name: ClassVar[str] = "penalty"

    def __post_init__(self) -> None:
        if checks.positive(self.r, "r") <= 2:
            raise ValueError(f"r must be above 2, not {self.r}.")
        order = None
        if self.candidates is not None:
            steps = checks.real_vector(self.candidates, "candidates")
            if (steps < 1).any() or (steps % 1).any():
                raise ValueError("candidates must be whole numbers of steps, from 1 up.")
            count, (steps, order) = len(steps), np.unique(steps, return_index=True)
            object.__setattr__(self, "candidates", tuple(map(int, steps)))
        if self.weights is not None:
            weights = checks.real_vector(self.weights, "weights")
            if (weights < 0).any():
                raise ValueError(f"weights has {checks.place(weights < 0, 'negative value')}.")
            if len(weights) > 1 and (order is None or len(weights) != count):
                raise ValueError(f"There are {len(weights)} weights: give as many candidates.")
            weights = weights[order] if len(weights) > 1 else weights
            object.__setattr__(self, "weights", tuple(weights.tolist()))

    def default_weights(self, variance: Host, peak: Host) -> Host:
        """L_k from T_k and S_k, such that C1 <= 8 noise^2 S_first / d."""
        h, size = _complexity(variance, peak)
        return np.asarray(4 * h**2 / (tail_constant(self.r) * self.r * size))

    def weights_for(self, variance: Host, peak: Host) -> Host:
        """L_k for the first candidates, whose T_k and S_k these are."""
        if self.weights is None:
            return self.default_weights(variance, peak)
        return np.broadcast_to(np.asarray(self.weights)[: variance.shape[-1]], variance.shape)

    def penalty(self, variance: Host, peak: Host) -> Host:
        """pen(k) under unit noise, from T_k and S_k."""
        return np.asarray(self.r * (1 + self.weights_for(variance, peak)) * (variance + peak))

    def __call__(self, path: Path) -> Choice:
        """Choose a step."""
        noise, T, S = path.noise**2, path.variance, path.peak_variance
        criterion = path.movement + noise * self.penalty(T, S)
        # No later candidate can win once the penalty alone, without weights, is above the best.
        floor = (noise * self.r * (T + S))[:, -1]
        return Choice(criterion.argmin(axis=1), floor >= criterion.min(axis=1), criterion)


@dataclass(frozen=True)
class Lepski(Penalty):
    """Minimise pen(k) + the largest excess of ||x_l - x_k||^2 over pen(l), for l > k.

    The paper's penalty in Goldenshluger and Lepski's comparison. Choose it for a guarantee: under
    Gaussian noise of known level it has an oracle inequality. It stops early, to be safe.
    As in `Penalty`, pen(k) = r noise^2 (1 + L_k) (T_k + S_k).

    Args:
        r: The penalty's factor, above 2.
        weights: L_k, as one number or one for each candidate. The default keeps the remainder Z
            of `theory.lepski_bound` bounded.
        candidates: The steps to choose from. The default is four to each doubling of k.

    Example:
        >>> example = wp.problems.phillips(100)
        >>> fit = wp.solve(example.A, example.y, stop=wp.Lepski(), noise=example.noise)
        >>> bool(example.error(fit.x) < 0.2)
        True
    """

    name: ClassVar[str] = "lepski"

    def default_weights(self, variance: Host, peak: Host) -> Host:
        """L_k from T_k and S_k, such that the remainder Z stays bounded."""
        h, size = _complexity(variance, peak)
        return np.asarray(4 * (self.r - 1) / (self.r - 2) * h / (self.r * size))

    def __call__(self, path: Path) -> Choice:
        """Choose a step."""
        noise, n = path.noise**2, path.observations
        penalty = noise * self.penalty(path.variance, path.peak_variance)
        criterion = penalty.copy()
        best = np.full(path.members, np.inf)
        for i in range(len(path.steps) - 1):
            if np.all(penalty[:, i:].min(axis=1) > 4 * best):  # The rest is only a lower bound.
                break
            criterion[:, i] += (path.distance(i) - penalty)[:, i + 1 :].max(axis=1, initial=0)
            best = np.minimum(best, criterion[:, i])
        choice = minimum(path, criterion)
        # While the residual is above the noise, a later iterate may yet find more signal.
        fitted = path.residual[:, -1] <= noise[:, 0] * (n + 3 * np.sqrt(2 * n))
        return choice._replace(settled=choice.settled & fitted)
