"""Who wins, and how long a game takes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter
from statistics import fmean
from typing import TypeVar

from backtalk.records import SeatKind, SeatRecord, SessionRecord, Status
from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.grouping import grouped
from backtalk_analytics.statistics.intervals import clustered_mean, distribution, wilson, win_rate
from backtalk_analytics.statistics.played import Played, Spellings
from backtalk_analytics.statistics.races import race_figures
from backtalk_analytics.statistics.standings import Races

K = TypeVar("K", str, int)


class Company(StrEnum):
    """Who played a session. Sessions of different companies are never pooled."""

    PEOPLE = "people"
    MIXED = "mixed"
    BOTS = "bots"


def default_company(present: Iterable[Company]) -> Company:
    """People alone come first, then people with bots."""
    return min(present, key=list(Company).index, default=Company.PEOPLE)


@dataclass(frozen=True)
class Results:
    seats: list[SeatRecord]
    """Without non-player characters."""
    races: Races = field(default_factory=Races)

    @property
    def company(self) -> Company:
        kinds = {seat.kind for seat in self.seats}
        if SeatKind.BOT not in kinds:
            return Company.PEOPLE
        return Company.BOTS if len(kinds) == 1 else Company.MIXED

    @property
    def recorded(self) -> bool:
        """Once any seat is marked as won or lost, an unmarked one has not won."""
        return any(seat.won is not None for seat in self.seats)

    @property
    def winners(self) -> int:
        return sum(bool(seat.won) for seat in self.seats)


def read_results(session: SessionRecord) -> Results:
    return Results([seat for seat in session.seats if seat.kind != SeatKind.NPC])


def _wins_by(
    sessions: Sequence[Played[Results]], label: Callable[[SeatRecord], K | None]
) -> dict[K, list[tuple[bool, Results]]]:
    """One outcome a session for each label in it: whether any seat with that label won."""
    outcomes: dict[K, list[tuple[bool, Results]]] = defaultdict(list)
    for session in sessions:
        won: dict[K, bool] = {}
        for seat in session.summary.seats:
            if (key := label(seat)) is not None:
                won[key] = won.get(key, False) or bool(seat.won)
        for key, outcome in won.items():
            outcomes[key].append((outcome, session.summary))
    return dict(sorted(outcomes.items()))


def by_side(sessions: Sequence[Played[Results]]) -> list[Figures]:
    spell = Spellings()
    return [
        {"side": side, **win_rate(sum(won for won, _ in outcomes), len(outcomes))}
        for side, outcomes in _wins_by(sessions, lambda seat: spell(seat.side) or None).items()
    ]


def by_position(sessions: Sequence[Played[Results]]) -> list[Figures]:
    return [
        {
            "position": position,
            **win_rate(sum(won for won, _ in outcomes), len(outcomes)),
            "fair": fmean(results.winners / len(results.seats) for _, results in outcomes),
        }
        for position, outcomes in _wins_by(sessions, lambda seat: seat.position).items()
    ]


def length(sessions: Sequence[Played[Results]], unit: str) -> Figures:
    pairs = [(one.cluster, value) for one in sessions if (value := getattr(one, unit)) is not None]
    return distribution(pairs, unit)


def _breakdown(sessions: Sequence[Played[Results]], attribute: str) -> list[Figures]:
    rows = []
    for value, some in sorted(grouped(sessions, attrgetter(attribute)).items()):
        recorded = [one for one in some if one.summary.recorded]
        seats = [(one.cluster, float(bool(seat.won))) for one in recorded for seat in one.summary.seats]
        rate = clustered_mean(seats, is_share=True)
        rows.append(
            {
                attribute: value,
                "sessions": len(some),
                "wins": sum(one.summary.winners for one in recorded),
                "n": rate["n"],
                "rate": rate["mean"],
                "ci": rate["ci"],
                "by_side": by_side(recorded),
                "by_position": by_position(recorded),
                "mean_turns": length(some, "turns")["mean"],
                "mean_minutes": length(some, "minutes")["mean"],
            }
        )
    return rows


def balance(
    sessions: Sequence[Played[Results]],
    company: Company | None = None,
    lowest_wins: Collection[tuple[str, str]] = (),
) -> Figures:
    """Of finished sessions of one `company`: by default, the first that has any.

    `lowest_wins` has each (game, version) in which the lowest score is the best.
    """
    over = [one for one in sessions if one.status == Status.FINISHED]
    company = company or default_company(one.summary.company for one in over)
    finished = [one for one in over if one.summary.company is company]
    recorded = [one for one in finished if one.summary.recorded]
    spell = Spellings()
    races = [one.summary.races.read((one.game, one.version) in lowest_wins) for one in finished]
    endings = Counter(spell(one.ending) for one in finished if one.ending)
    return {
        "sessions": len(finished),
        "games": len({one.game for one in finished}),
        "seats": sum(len(one.summary.seats) for one in finished),
        "winners": sum(one.summary.winners for one in finished),
        "sessions_with_result": len(recorded),
        "sessions_without_winner": sum(not one.summary.winners for one in recorded),
        "abandoned": len(sessions) - len(over),
        "company": company.value,
        "other_company": len(over) - len(finished),
        "by_side": by_side(recorded),
        "by_position": by_position(recorded),
        "by_players": _breakdown(finished, "players"),
        "by_game": _breakdown(finished, "game"),
        "turns": length(finished, "turns"),
        "minutes": length(finished, "minutes"),
        **race_figures([(one.cluster, race) for one, race in zip(finished, races, strict=True)]),
        "lowest_wins": sorted({one.game for one in finished if (one.game, one.version) in lowest_wins}),
        "unread_scores": sum(one.summary.races.unread for one in finished),
        "endings": [
            {"ending": ending, "sessions": count, "n": endings.total(), "ci": wilson(count, endings.total())}
            for ending, count in endings.most_common()
        ],
    }
