"""Margins and leads over many games."""

from collections.abc import Sequence
from statistics import fmean

from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.intervals import clustered_mean, distribution, win_rate
from backtalk_analytics.statistics.pacing import Race

Raced = Sequence[tuple[str, Race]]
"""Each game with its cluster."""


def _values(races: Raced, name: str) -> list[tuple[str, float]]:
    return [(cluster, value) for cluster, race in races if (value := getattr(race, name)) is not None]


def _rate(races: Raced, name: str) -> Figures:
    outcomes = [bool(value) for _, value in _values(races, name)]
    return win_rate(sum(outcomes), len(outcomes))


def race_figures(races: Raced) -> Figures:
    fair = [share for _, share in _values(races, "fair_share")]
    return {
        **{
            name: distribution(_values(races, name), name)
            for name in ("margin", "lead_changes", "settled_turn")
        },
        "settled_share": clustered_mean(_values(races, "settled_share"), is_share=True),
        "early_lead": _rate(races, "early_leader_won") | {"fair": fmean(fair) if fair else None},
        "comebacks": _rate(races, "comeback"),
    }
