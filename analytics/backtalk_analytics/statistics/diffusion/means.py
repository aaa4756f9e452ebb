"""Means of counts and of whole curves, with intervals from a jackknife over clusters."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from backtalk_analytics.statistics.intervals import FEWEST_CLUSTERS, Mean, clustered_mean, jackknife_margin

Floats = NDArray[np.float64]


def mean_count(values: Iterable[tuple[str, float]]) -> Mean:
    """A count cannot be negative, so neither can its interval."""
    mean = clustered_mean(values)
    if mean["ci"]:
        mean["ci"][0] = max(0.0, mean["ci"][0])
    return mean


def left_out_curves(clusters: Sequence[str], curves: Floats, most: int | None = None) -> Floats:
    """The mean of the curves (a row each) without each cluster in turn. No rows if there are too few.

    More than `most` clusters are dealt into that many blocks, and a block is left out at a time.
    """
    numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters))}
    blocks = min(len(numbers), most or len(numbers))
    if blocks < FEWEST_CLUSTERS:
        return curves[:0]
    places = [numbers[cluster] % blocks for cluster in clusters]
    sums = np.zeros((blocks, curves.shape[1]))
    np.add.at(sums, places, curves)
    return np.asarray((sums.sum(axis=0) - sums) / (len(places) - np.bincount(places))[:, None])


def margins(left_out: Floats) -> list[float]:
    """Half the interval's width for each column, or nothing where there are no rows."""
    return jackknife_margin(left_out).tolist() if len(left_out) else []
