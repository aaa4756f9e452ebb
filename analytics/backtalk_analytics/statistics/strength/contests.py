"""Which sessions enter the model, and who beat whom in each."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from backtalk.records import SeatRecord, Status, folded
from backtalk_analytics.statistics.balance import Company, default_company
from backtalk_analytics.statistics.grouping import grouped
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.standings import LARGEST_SCORE, won_by_lowest
from backtalk_analytics.statistics.strength.figures import Omission, Outcome
from backtalk_analytics.statistics.strength.reading import Lineup

FEWEST_GAPS = 6
"""Fewer gaps between scores cannot show how noisy scores are, so only their order is used."""
FEWEST_GAPS_IN_A_MIX = 20


@dataclass(frozen=True, slots=True)
class Contest:
    """A session as rivals: single seats or teams. A co-operative table's rival is the game, which has no seats."""

    session: Played[Lineup]
    outcome: Outcome
    rivals: list[list[int]]
    """The indexes of each one's seats."""
    won: list[bool]
    merit: list[float | None]
    """Higher is better: the score, or else only an order. None where it is not known."""

    @property
    def gaps(self) -> int:
        return len(self.merit) - self.merit.count(None) - 1


@dataclass(frozen=True)
class Selected:
    game: str
    games: dict[str, int]
    company: Company
    contests: list[Contest]
    left_out: dict[Omission, int]
    versions: list[str]
    lowest_wins: bool


def teams_of(seats: Sequence[SeatRecord]) -> list[list[int]]:
    """A side is a team if its seats won or lost together. Any other seat is on its own."""
    alone = [[at] for at in range(len(seats))]
    if not any(seat.side for seat in seats):
        return alone
    sides = list(grouped(range(len(seats)), lambda at: folded(seats[at].side) or at).values())
    together = all(len({bool(seats[at].won) for at in side}) == 1 for side in sides)
    return sides if together and len(sides) > 1 else alone


def _each_for_themselves(sessions: Sequence[Played[Lineup]]) -> set[tuple[str, str]]:
    """The (game, version) pairs in which a side's win is more often one seat's than shared by all its seats.

    One session cannot show it: when a lone seat beats all the others, they look like a team that lost.
    """
    votes = Counter[tuple[str, str]]()
    for one in sessions:
        for side, seats in grouped(one.summary.seats, lambda seat: folded(seat.side)).items():
            if side and len(seats) > 1 and any(seat.won for seat in seats):
                votes[one.game, one.version] += -1 if all(seat.won for seat in seats) else 1
    return {rules for rules, vote in votes.items() if vote > 0}


def _score(team: Sequence[SeatRecord], sign: int) -> float | None:
    known = [seat.score for seat in team if seat.score is not None and abs(seat.score) < LARGEST_SCORE]
    return sign * fmean(known) if known else None


def _by_place(places: Sequence[int | None], won: Sequence[bool]) -> list[float | None]:
    """Winners come first. Those with no place come last, unless the places given leave a gap for them."""
    given = [1 if first else place for place, first in zip(places, won, strict=True) if first or place]
    last = -math.inf if max(filter(None, given)) <= len(given) else None
    return [0.0 if first else -place if place else last for place, first in zip(places, won, strict=True)]


def _best(merit: Sequence[float | None]) -> list[bool]:
    best = max(one for one in merit if one is not None)
    return [one == best for one in merit]


def _contest(session: Played[Lineup], lowest_wins: bool, alone: bool) -> Contest | None:
    """By the richest outcome on record. Scores that did not decide who won are not that."""
    lineup, seats = session.summary, session.summary.seats
    if lineup.co_operative or len(seats) < 2:
        beat = lineup.winners > 0
        table = Contest(
            session, Outcome.TOGETHER, [list(range(len(seats))), []], [beat, not beat], [beat, 0.5]
        )
        return table if lineup.recorded else None
    rivals = [[at] for at in range(len(seats))] if alone else teams_of(seats)
    teams = [[seats[at] for at in rival] for rival in rivals]
    won = [bool(team[0].won) for team in teams]
    scores = [_score(team, -1 if lowest_wins else 1) for team in teams]
    places = [min((seat.place for seat in team if seat.place), default=None) for team in teams]
    if any(places) and not lineup.recorded:
        won = _best([-place if place else None for place in places])
    if len(scores) - scores.count(None) > 1 and any(scores):
        best = _best(scores)
        if not lineup.recorded and not any(places):
            won = best
        if not any(won) or any(first and top for first, top in zip(won, best, strict=True)):
            return Contest(session, Outcome.SCORES, rivals, won, scores)
    if any(places):
        return Contest(session, Outcome.PLACES, rivals, won, _by_place(places, won))
    return Contest(session, Outcome.WINNERS, rivals, won, [*map(float, won)]) if lineup.recorded else None


def _without_too_few_scores(contests: list[Contest]) -> list[Contest]:
    scored = [one for one in contests if one.outcome is Outcome.SCORES]
    fewest = FEWEST_GAPS if 2 * len(scored) > len(contests) else FEWEST_GAPS_IN_A_MIX
    if sum(one.gaps for one in scored) >= fewest and any(len({*one.merit} - {None}) > 1 for one in scored):
        return contests
    return [
        replace(one, outcome=Outcome.PLACES) if one.outcome is Outcome.SCORES else one for one in contests
    ]


def select(
    sessions: Sequence[Played[Lineup]],
    game: str = "",
    company: Company | None = None,
    lowest_wins: Collection[tuple[str, str]] | None = None,
    versions: Sequence[str] = (),
) -> Selected:
    """The finished sessions of one game, one company and one mode. See `strength` for the arguments."""
    if lowest_wins is None:
        lowest_wins = won_by_lowest(((one.game, one.version, one.summary.races.vote) for one in sessions), {})
    over = [one for one in sessions if one.status == Status.FINISHED]
    alone = _each_for_themselves(over)
    rules = [(one.game, one.version) for one in over]
    found = (_contest(one, own in lowest_wins, own in alone) for one, own in zip(over, rules, strict=True))
    decided = list(filter(None, found))
    counts = Counter(one.session.game for one in decided)
    games = dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
    game = next((name for name in games if not game or folded(name) == folded(game)), game)
    of_game = [one for one in decided if one.session.game == game]
    company = company or default_company(one.session.summary.company for one in of_game)
    of_company = [one for one in of_game if one.session.summary.company is company]
    modes = grouped(of_company, lambda one: one.outcome is Outcome.TOGETHER)
    contests = _without_too_few_scores(max(modes[False], modes[True], key=len))
    left_out = {
        Omission.UNFINISHED: len(sessions) - len(over),
        Omission.NO_RESULT: len(over) - len(decided),
        Omission.OTHER_GAME: len(decided) - len(of_game),
        Omission.OTHER_COMPANY: len(of_game) - len(of_company),
        Omission.OTHER_MODE: len(of_company) - len(contests),
    }
    met = dict.fromkeys(one.session.version for one in contests)
    ordered = [version for version in dict.fromkeys([*versions, *met]) if version in met]
    lowest = bool(ordered) and (game, ordered[-1]) in lowest_wins
    return Selected(
        game, games, company, contests, {why: n for why, n in left_out.items() if n}, ordered, lowest
    )
