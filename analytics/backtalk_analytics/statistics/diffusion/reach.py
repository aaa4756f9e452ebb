"""How far one fact has come by each turn, over the sessions that log it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high

import numpy as np

from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.diffusion import bass
from backtalk_analytics.statistics.diffusion.knowledge import Knowledge, Learning
from backtalk_analytics.statistics.diffusion.means import Floats, left_out_curves, margins
from backtalk_analytics.statistics.intervals import share_interval
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.survival import Curve, Wait, kaplan_meier

MOST_TURNS = 1_000
MOST_REFITS = 100
MILESTONES = {"half": 50, "nine_tenths": 90, "all": 100}


@dataclass(frozen=True)
class Spread:
    """One fact in one session."""

    session: Played[Knowledge]
    learnings: Sequence[Learning]
    last_turn: int

    @property
    def seats(self) -> int:
        return len(self.session.summary.seats)

    def knowers(self, turns: Sequence[int]) -> Floats:
        return np.searchsorted([one.turn for one in self.learnings], turns, side="right").astype(float)

    def from_first_knower(self) -> "Spread":
        """With turn 0 moved to the turn in which the first seat learned it."""
        start = self.learnings[0].turn
        moved = [one._replace(turn=one.turn - start) for one in self.learnings]
        return Spread(self.session, moved, self.last_turn - start)


def curve_turns(spreads: Sequence[Spread]) -> list[int]:
    """Every turn from 0. Past MOST_TURNS, evenly spaced ones and the last."""
    last = max(spread.last_turn for spread in spreads)
    return [*range(0, last, max(1, -(-last // MOST_TURNS))), last]


def while_half_ran(spreads: Sequence[Spread]) -> list[Spread]:
    """Cut off after the last turn that at least half of the sessions played."""
    last = median_high(spread.last_turn for spread in spreads)
    return [replace(spread, last_turn=min(spread.last_turn, last)) for spread in spreads]


def reach(spreads: Sequence[Spread]) -> list[Figures]:
    turns = curve_turns(spreads)
    curves = np.array([spread.knowers(turns) / spread.seats for spread in spreads])
    left_out = left_out_curves([spread.session.cluster for spread in spreads], curves)
    widths = margins(left_out)
    ended = np.searchsorted(sorted(spread.last_turn for spread in spreads), turns).tolist()
    return [
        {
            "turn": turn,
            "share": share,
            "ci": share_interval(share, widths[place], len(left_out)) if widths else None,
            "running": len(spreads) - ended[place],
        }
        for place, (turn, share) in enumerate(zip(turns, curves.mean(axis=0).tolist(), strict=True))
    ]


def turns_to(spreads: Sequence[Spread], percent: int) -> Curve:
    waits = []
    for spread in spreads:
        needed = -(-spread.seats * percent // 100)
        reached = len(spread.learnings) >= needed
        turn = spread.learnings[needed - 1].turn if reached else spread.last_turn
        waits.append(Wait(spread.session.cluster, turn, reached))
    return kaplan_meier(waits)


def _newcomers(spreads: Sequence[Spread]) -> tuple[Floats, Floats, list[str]]:
    """Turns from 1, each session's reach without those who knew at turn 0, and its cluster."""
    turns, curves, clusters = curve_turns(spreads), [], []
    for spread in spreads:
        knowers = spread.knowers(turns)
        if knowers[0] < spread.seats:
            curves.append((knowers[1:] - knowers[0]) / (spread.seats - knowers[0]))
            clusters.append(spread.session.cluster)
    if not curves:
        raise bass.NoFit("Everyone knew it at turn 0.")
    return np.array(turns[1:], dtype=float), np.array(curves), clusters


def fit_reach(spreads: Sequence[Spread]) -> Figures:
    """The Bass fit of the mean curve. Raises NoFit."""
    turns, curves, clusters = _newcomers(spreads)
    fit = bass.fit_bass(turns, curves.mean(axis=0))
    r2 = bass.explained(turns, curves.mean(axis=0), fit)
    return {**fit._asdict(), "r2": r2, "n": len(curves), "clusters": len(set(clusters))}


def examine_fit(spreads: Sequence[Spread], fit: bass.Bass) -> Figures:
    """A fit's curve beside the data, and its intervals, which take a new fit for each cluster."""
    turns, curves, clusters = _newcomers(spreads)
    refits = [bass.refine(turns, curve, fit) for curve in left_out_curves(clusters, curves, MOST_REFITS)]
    widths = margins(np.array(refits))
    p_ci, q_ci = [[max(0.0, fit[i] - widths[i]), fit[i] + widths[i]] if widths else None for i in (0, 1)]
    points = np.column_stack([turns, curves.mean(axis=0), bass.bass_share(turns, *fit)]).tolist()
    return {
        "p_ci": p_ci,
        "q_ci": q_ci if fit.q else None,  # At its bound a jackknife has no spread and would claim certainty.
        "curve": [{"turn": int(turn), "observed": seen, "fitted": fitted} for turn, seen, fitted in points],
    }
