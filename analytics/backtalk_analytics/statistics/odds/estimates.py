"""What every figure of the lab says about how it was found."""

import numpy as np
from numpy.typing import NDArray

from backtalk_analytics.statistics.intervals import Interval, t_quantile

EXACT, SIMULATED = "exact", "simulated"


def mean_interval(mean: float, variance: float, n: int) -> Interval:
    """For the mean of n independent values that cannot be negative, whose variance was taken over n."""
    margin = t_quantile(n - 1) * (max(0.0, variance) / (n - 1)) ** 0.5
    return [max(0.0, mean - margin), mean + margin]


def interval_of(values: NDArray[np.float64]) -> Interval:
    return mean_interval(float(values.mean()), float(values.var()), len(values))
