"""The difference between two means or shares, with an interval that holds at five games.

Each side gets a score interval from a jackknife over its clusters, and the two are joined by recovering
their variances from their limits (MOVER), which keeps their lopsidedness. docs/comparing-versions.md has the
method in words and its measured coverage.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.intervals import FEWEST_CLUSTERS, Interval, by_cluster, t_quantile

ALPHA = 0.05
LEAST_P = 1e-12
DOUBTED_TIES = 4
"""That most pairs came out alike does not show that all would. Up to so many are treated as unrelated."""
BORROWED_CLUSTERS = 3
"""A few games tend to miss the rare long one. The side with more games lends up to so many of its spread."""

Sample = Mapping[str, tuple[float, int]]
"""A total and a count for each cluster."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    variance: float
    """Of the mean."""
    clusters: int
    is_share: bool
    lean: float = 0.0
    """How fast the variance grows with the mean. It is negative for a long tail to the left."""

    @property
    def trials(self) -> float:
        """How many independent outcomes a share is worth.

        Near 0% and 100% the rare outcomes may come all in one game that has not been played yet, so the
        number is drawn towards one for each cluster.
        """
        doubt = ((self.mean - 0.5) ** 2 + 0.25 / self.clusters) / self.clusters
        return self.clusters * (self.mean * (1 - self.mean) + doubt) / (self.clusters * self.variance + doubt)

    def _exact_reach(self, alpha: float) -> float:
        """Clopper and Pearson's, towards the nearer of 0% and 100%, where Wilson's falls short."""
        from scipy.special import betaincinv  # Importing SciPy would slow the start of every command.

        rare = min(self.mean, 1 - self.mean)
        hits = rare * self.trials
        return rare - float(betaincinv(hits, self.trials - hits + 1, alpha / 2)) if rare > 0 else 0.0

    def beside(self, other: "Estimate") -> "Estimate":
        """With its spread raised towards that of a side that has more clusters."""
        lent = BORROWED_CLUSTERS * (1 - self.clusters / other.clusters)
        extra = other.variance * other.clusters / self.clusters - self.variance
        if self.is_share or lent <= 0 or extra <= 0:
            return self
        return replace(self, variance=self.variance + extra * lent / (lent + self.clusters - 1))

    def reach(self, alpha: float = ALPHA) -> tuple[float, float]:
        """How far the interval reaches below the mean, and above it."""
        square = t_quantile(self.clusters - 1, alpha) ** 2
        if self.is_share:
            weight = square / self.trials
            shift = weight * (0.5 - self.mean) / (1 + weight)
            half = math.sqrt(weight * self.mean * (1 - self.mean) + weight**2 / 4) / (1 + weight)
            inward, outward = half + abs(shift), max(half - abs(shift), self._exact_reach(alpha))
            return (outward, inward) if shift > 0 else (inward, outward)
        plain, shift = math.sqrt(square * self.variance), square * self.lean / 2
        half = math.hypot(plain, shift)
        return max(plain, half - shift), max(plain, half + shift)


def _estimate(sample: Sample, is_share: bool) -> tuple[Estimate, dict[str, float]]:
    """Also each cluster's pull on the mean, scaled so that the squares sum to the jackknife's variance."""
    totals, counts = np.array(list(sample.values()), dtype=float).T
    clusters, mean = len(sample), float(totals.sum() / counts.sum())
    left_out = (totals.sum() - totals) / (counts.sum() - counts)
    pulls = (left_out.mean() - left_out) * math.sqrt((clusters - 1) / clusters)
    pulls[np.abs(pulls) < 1e-12 * abs(mean)] = 0
    variance, lean = float(pulls @ pulls), 0.0
    if not is_share:
        lean = float((pulls**3).sum()) / variance if variance else 0.0
        if (totals == totals.round()).all():
            # Five games with no lead change do not show that there never is one.
            variance = max(variance, 1 / (clusters * float(counts.sum())))
        if totals.min() >= 0 and variance:
            floor = variance / mean if mean else 1 / clusters
            lean = max(lean, floor) if lean > -floor else lean
    estimate = Estimate(mean, variance, clusters, is_share, lean)
    return estimate, dict(zip(sample, pulls.tolist(), strict=True))


@dataclass(frozen=True)
class Difference:
    """The second less the first."""

    first: Estimate
    second: Estimate
    correlation: float
    """Of the two means, through the clusters that are on both sides."""

    @property
    def value(self) -> float:
        return self.second.mean - self.first.mean

    def joined(self, one: float, other: float) -> float:
        return math.sqrt(max(0.0, one**2 + other**2 - 2 * self.correlation * one * other))

    def reach(self, alpha: float = ALPHA) -> tuple[float, float]:
        (first_down, first_up), (second_down, second_up) = self.first.reach(alpha), self.second.reach(alpha)
        return self.joined(first_up, second_down), self.joined(first_down, second_up)

    def interval(self) -> Interval | None:
        """None with too few clusters, and where fractions that never vary give nothing to go on."""
        down, up = self.reach()
        enough = min(self.first.clusters, self.second.clusters) >= FEWEST_CLUSTERS
        return [self.value - down, self.value + up] if enough and down + up else None

    def p(self) -> float:
        """The level at which the interval would just touch 0."""
        from scipy.optimize import brentq  # Importing SciPy would slow the start of every command.

        def slack(log_alpha: float) -> float:
            return self.reach(math.exp(log_alpha))[self.value < 0] - abs(self.value)

        if slack(0) >= 0:
            return 1.0
        least = math.log(LEAST_P)
        return LEAST_P if slack(least) <= 0 else math.exp(brentq(slack, least, 0, xtol=1e-6))


def difference(first: Sample, second: Sample, is_share: bool) -> Difference | None:
    """None unless each side has two clusters. A cluster may be on both sides."""
    if min(len(first), len(second)) < 2:
        return None
    (one, pulls), (other, other_pulls) = _estimate(first, is_share), _estimate(second, is_share)
    one, other = one.beside(other), other.beside(one)
    shared, correlation = [name for name in first if name in second], 0.0
    if shared and one.variance and other.variance:
        covariance = sum(pulls[name] * other_pulls[name] for name in shared)
        ties = sum(first[name][0] * second[name][1] == second[name][0] * first[name][1] for name in shared)
        correlation = covariance / math.sqrt(one.variance * other.variance)
        correlation *= 1 - min(ties, DOUBTED_TIES) * ties / len(shared) ** 2 if correlation > 0 else 1
    return Difference(one, other, correlation)


def clustered_difference(
    first: Iterable[tuple[str, float]], second: Iterable[tuple[str, float]], is_share: bool = False
) -> Figures:
    """The second mean less the first, with its interval. Each side is (cluster, value) pairs, and not empty."""
    samples = by_cluster(first), by_cluster(second)
    before, after = (
        sum(total for total, _ in one.values()) / sum(n for _, n in one.values()) for one in samples
    )
    found = difference(*samples, is_share)
    return {"difference": after - before, "ci": found.interval() if found else None}


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Each p adjusted for their number, by Holm's method. None stands for no test, and is not counted."""
    adjusted: list[float | None] = [None] * len(ps)
    ranked = sorted((p, place) for place, p in enumerate(ps) if p is not None)
    floor = 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = floor = min(1.0, max(floor, p * (len(ranked) - rank)))
    return adjusted
