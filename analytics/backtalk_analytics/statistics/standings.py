"""Who stood where in each turn, from an engine or from a log's running scores."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from backtalk.records import SeatKind, SeatRecord, SessionRecord, folded, standing
from backtalk.spelling.numbers import readings
from backtalk_analytics.statistics.pacing import Course, Race, Standings, race
from backtalk_analytics.statistics.played import is_co_operative
from backtalk_analytics.statistics.shared_readings import shared
from backtalk_games.contract import Engine

SCORE = "score"
"""The kind of event that gives a seat's running total, as {"score": number}."""
SCORE_KINDS = (SCORE, SCORE.capitalize(), SCORE.upper())
LARGEST_SCORE = 1e15


@dataclass(frozen=True, slots=True)
class Races:
    """One game read both ways, since one game alone cannot show whether a high or a low score is good."""

    highest: Race = field(default_factory=Race)
    lowest: Race | None = None
    """None for an engine's standings, in which the highest always leads."""
    vote: int = 0
    """1 if the highest score won, −1 if the lowest did, and otherwise 0."""
    unread: int = 0
    """Score events with no known seat or no number."""

    def read(self, lowest_wins: bool) -> Race:
        return self.lowest if lowest_wins and self.lowest else self.highest


def engine_races(game: Engine[Any]) -> Races | None:
    """Of a finished game. None if its engine has no standings."""
    result = game.result()
    if result is None or len(game.standings()) < 2:
        return None

    def named(one: Engine[Any]) -> Standings:
        return {str(player): float(value) for player, value in one.standings().items()}

    again, turn, course = type(game)(game.parameters), 0, []
    for event in game.log:
        if event.turn > turn:
            if 0 < turn < result.turns:
                course.append((turn, named(again)))
            turn = event.turn
        again.record((event,))
    final = named(game)
    return Races(race([*course, (result.turns, final)], final, frozenset(map(str, result.winners))))


def score_in(data: Any) -> float | None:
    if isinstance(data, dict):
        data = next((value for name, value in data.items() if folded(name) == SCORE), None)
    if isinstance(data, str):
        data = next(iter(readings(data.strip()).values()), None)
    usable = isinstance(data, int | float) and not isinstance(data, bool) and abs(data) < LARGEST_SCORE
    return float(data) if usable else None


def _by_turn(entries: Sequence[tuple[int | None, str, float]]) -> dict[int, dict[str, float]]:
    """Where turns were not counted, a new one begins whenever a seat scores again."""
    turns: dict[int, dict[str, float]] = defaultdict(dict)
    counted, now = len({turn for turn, _, _ in entries} - {None}) > 1, 1
    for turn, seat, score in entries:
        if not counted:
            now += seat in turns[now]
        elif turn is not None:
            now = turn
        turns[now][seat] = score
    return dict(sorted(turns.items()))


def _rivals(seats: Sequence[SeatRecord]) -> dict[str, str]:
    """Each seat's rival: its side, if the seats of every side won or lost together, and otherwise itself."""
    outcomes = {(folded(seat.side), bool(seat.won)) for seat in seats}
    sides = {side for side, _ in outcomes}
    in_teams = all(sides) and len(sides) == len(outcomes)
    return {folded(seat.name): folded(seat.side if in_teams else seat.name) for seat in seats}


def _scored_race(
    course: Course, final: Standings, rivals: Mapping[str, str], winners: frozenset[str] | None, sign: int
) -> Race:
    def best(scores: Standings) -> Standings:
        found: dict[str, float] = {}
        for seat, score in scores.items():
            found[rivals[seat]] = max(sign * score, found.get(rivals[seat], -math.inf))
        return found

    contested = len(best(course[0][1])) > 1 if course else False
    return race([(turn, best(scores)) for turn, scores in course if contested], best(final), winners)


@shared
def scored_races(session: SessionRecord) -> Races:
    """From the score events and the seats' final scores. A seat is on 0 until its first score."""
    if is_co_operative(session):
        return Races()
    seats = [seat for seat in session.seats if seat.kind != SeatKind.NPC]
    rivals = _rivals(seats)
    logged = [
        (event.turn, folded(event.seat), score_in(event.data))
        for event in standing(session.events).values()
        if event.kind.casefold() == SCORE
    ]
    entries = [(turn, seat, score) for turn, seat, score in logged if seat in rivals and score is not None]
    final = {folded(seat.name): seat.score for seat in seats if seat.score is not None}
    followed = [*(seat for _, seat, _ in entries), *(seat for seat, score in final.items() if not score)]
    scores, course = dict.fromkeys(followed, 0.0), {}
    for turn, changed in _by_turn(entries).items():
        scores = course[turn] = scores | changed
    if course:
        final = scores | final
        course[max(*course, session.turns or 0)] = {seat: final[seat] for seat in scores}
    winners = None
    if any(seat.won is not None for seat in seats):
        winners = frozenset(rivals[folded(seat.name)] for seat in seats if seat.won)
    points = [(turn, scores) for turn, scores in course.items() if turn]
    highest, lowest = (_scored_race(points, final, rivals, winners, sign) for sign in (1, -1))
    decided = winners and {rivals[seat] for seat in final} - winners
    vote = ((highest.margin or 0) > 0) - ((lowest.margin or 0) > 0) if decided else 0
    return Races(highest, lowest, vote, len(logged) - len(entries))


def read_races(session: SessionRecord, game: Engine[Any] | None) -> Races:
    return (engine_races(game) if game else None) or scored_races(session)


def won_by_lowest(
    votes: Iterable[tuple[str, str, int]], declared: Mapping[tuple[str, str], bool]
) -> set[tuple[str, str]]:
    """The (game, version) pairs in which the lowest score wins, from (game, version, vote) of each session.

    What is declared holds. Otherwise most of the game's sessions decide, so that one sudden-death win by
    the player with fewer points does not turn a version upside down.
    """
    games: Counter[str] = Counter()
    versions = set()
    for game, version, vote in votes:
        games[game] += 0 if (game, version) in declared else vote
        versions.add((game, version))
    return {pair for pair in versions if declared.get(pair, games[pair[0]] < 0)}
