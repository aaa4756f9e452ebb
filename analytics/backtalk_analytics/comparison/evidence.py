"""The games and answers behind a comparison: people's in one column, bots' in another."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import F, QuerySet

from backtalk.jobs.progress import Progress
from backtalk.models import RuleVersion, Session
from backtalk.models.rule_changes import changed_in_mid_game
from backtalk.records import SeatKind, SessionRecord, Source, Status, folded
from backtalk_analytics.comparison.answers import Named, read_answers
from backtalk_analytics.comparison.figures import Bots, People
from backtalk_analytics.experiments.rule_versions import bot_games
from backtalk_analytics.measures.catalogue import measure_of
from backtalk_analytics.measures.contrasts import Observed, Sides
from backtalk_analytics.measures.logs import measured_kinds
from backtalk_analytics.measures.ratings import scale_ends
from backtalk_analytics.measures.tallies import (
    Tallies,
    engine_tallies,
    log_tallies,
    race_tallies,
    with_endings,
)
from backtalk_analytics.results.analyses import Choices, Summariser
from backtalk_analytics.results.scoring import lowest_winning_in
from backtalk_analytics.results.summaries import summarised
from backtalk_analytics.statistics.balance import Company, read_results
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.standings import Races, engine_races, scored_races
from backtalk_games.contract import Engine

Pair = tuple[RuleVersion, RuleVersion]


@dataclass(frozen=True)
class Measured:
    company: Company
    tallies: Tallies
    races: Races
    bots: str = ""
    seed: str = ""


def _measure(record: SessionRecord) -> Measured:
    seats = [seat for seat in record.seats if seat.kind != SeatKind.NPC]
    unseated = not seats and (record.seats or record.source == Source.SIMULATED)
    return Measured(
        Company.BOTS if unseated else read_results(record).company,
        log_tallies(record),
        scored_races(record),
        ", ".join(seat.fields["bot"] for seat in seats if "bot" in seat.fields),
        record.seed,
    )


def _with_engine(measured: Measured, game: Engine[Any]) -> Measured:
    return replace(
        measured, tallies=measured.tallies | engine_tallies(game), races=engine_races(game) or measured.races
    )


MEASURED = Summariser(
    "versions", None, Measured, _measure, with_engine=_with_engine, kinds_in=lambda ids: measured_kinds()
)
"""The dashboard of that kind stores the same summaries."""
Game = Played[Measured]


@dataclass(frozen=True)
class Evidence:
    people: People
    of_people: Sides
    names: dict[str, Named]
    """Of people's measures."""
    bots: Bots
    of_bots: Sides
    left_out: dict[str, list[int]]


def _counts(sides: Sides) -> tuple[list[int], list[int], list[int], int]:
    clusters = [{f"group {one.group}" if one.group else one.cluster for one in side} for side in sides]
    return (
        [sum(one.is_game for one in side) for side in sides],
        [sum(not one.is_game for one in side) for side in sides],
        list(map(len, clusters)),
        len(clusters[0] & clusters[1]),
    )


def sessions_of(versions: Pair, chosen: Choices) -> QuerySet[Session]:
    sessions = Session.objects.filter(version__in=versions)
    return sessions.filter(players=chosen["players"]) if "players" in chosen else sessions


def _of_each(
    games: Sequence[Game], versions: Sequence[RuleVersion], clusters: dict[str, str]
) -> list[list[Observed]]:
    lowest = lowest_winning_in(versions[0].game.study, games)
    tallies = with_endings(
        [
            one.summary.tallies | race_tallies(one.summary.races.read((one.game, one.version) in lowest))
            for one in games
        ]
    )
    found: dict[str, list[Observed]] = {version.name: [] for version in versions}
    for one, own in zip(games, tallies, strict=True):
        found[one.version].append(Observed(clusters[one.key], own, one.key))
    return list(found.values())


def _distinct(games: Sequence[Game], versions: Pair, value: Callable[[Game], Any]) -> list[list[Any]]:
    """For each version, the values that its games have."""
    return [sorted({value(one) for one in games if one.version == version.name}) for version in versions]


def _seating(
    games: Sequence[Game], version: RuleVersion, chosen: Choices
) -> dict[str, tuple[int, str, int, int]]:
    """By session: who played it, and how much they had played before, of any version."""
    sessions = Session.objects.filter(version__game=version.game_id)
    if all(one.source != Source.SIMULATED for one in games):
        sessions = sessions.exclude(source=Source.SIMULATED)
    in_order = sessions.order_by(F("played_at").asc(nulls_last=True), "pk").values_list(
        "key", "group", "players"
    )
    counted, played, seated = {one.key for one in games}, Counter[str](), {}
    for place, (key, group, players) in enumerate(in_order, 1):
        played[group := folded(group)] += 1
        if key in counted:
            seated[key] = players, "" if chosen.get("unit") == "game" else group, place, played[group]
    return seated


def observe(
    games: Sequence[Game], versions: Sequence[RuleVersion], chosen: Choices
) -> tuple[list[list[Observed]], dict[str, Named]]:
    """Each version's games and answers, and the name of every measure in them. The versions are of one game."""
    answers, names = read_answers(versions, games, chosen)
    seated = _seating(games, versions[0], chosen)
    sides = [
        [Observed(*one[:4], *seated.get(one.cluster, ())) for one in (*played, *said)]
        for played, said in zip(
            _of_each(games, versions, {one.key: one.key for one in games}), answers, strict=True
        )
    ]
    for key in {key for side in sides for one in side for key in one.tallies} - names.keys():
        label = measure_of(key).label
        names[key] = Named(label, scale_ends(label) if key.startswith("rating.") else None)
    return sides, names


def _people(
    games: Sequence[Game], versions: Pair, chosen: Choices
) -> tuple[People, Sides, dict[str, Named], Sequence[Game]]:
    """Made-up people stand in only where there is nothing from real ones, as in the example study."""
    company = Company(chosen.get("company", Company.PEOPLE))
    theirs = [one for one in games if one.summary.company is company]
    simulated = [one for one in theirs if one.source == Source.SIMULATED]
    for some in ([one for one in theirs if one.source != Source.SIMULATED], simulated):
        (first, second), labels = observe(some, versions, chosen)
        if first or second:
            break
    sides = first, second
    made_up = any(one.source == Source.SIMULATED for one in some)
    players = _distinct(some, versions, lambda one: one.players)
    groups = len({one.group for side in sides for one in side if one.group})
    return People(*_counts(sides), company.value, made_up, players, groups), sides, labels, some


def _bots(games: Sequence[Game], versions: Pair, chosen: Choices) -> tuple[Bots, Sides, Sequence[Game]]:
    fits = all(str(one.parameters.get("players")) == chosen.get("players") for one in versions)
    if ("players" not in chosen or fits) and (played := bot_games(*versions)):
        first, second = (
            [Observed(f"seed {index}", tallies, str(index)) for index, tallies in enumerate(side, 1)]
            for side in (played.first, played.second)
        )
        sides: Sides = first, second
        return Bots(*_counts(sides), "experiment", played.experiment.pk, [[played.bots]] * 2), sides, []
    theirs = [one for one in games if one.summary.company is Company.BOTS]
    clusters = {one.key: f"seed {one.summary.seed}" if one.summary.seed else one.key for one in theirs}
    lineups = _distinct(theirs, versions, lambda one: one.summary.bots)
    first, second = _of_each(theirs, versions, clusters)
    sides = first, second
    return Bots(*_counts(sides), "sessions" if theirs else None, None, lineups), sides, theirs


def gather(versions: Pair, chosen: Choices, progress: Progress) -> Evidence:
    sessions, names = sessions_of(versions, chosen), [version.name for version in versions]
    left_out: Counter[tuple[str, str]] = Counter()
    usable = sessions.filter(status=Status.FINISHED, pilot=False)
    for name, status, pilot in sessions.exclude(pk__in=usable).values_list(
        "version__name", "status", "pilot"
    ):
        left_out["pilots" if pilot and status != Status.RUNNING else status, name] += 1
    games = summarised(MEASURED, usable, progress)
    left_out.update(("rule_changed", one.version) for one in games if changed_in_mid_game(one.fields))
    games = [one for one in games if not changed_in_mid_game(one.fields)]
    people, of_people, labels, human_games = _people(games, versions, chosen)
    bots, of_bots, stored_bot_games = _bots(games, versions, chosen)
    used = {one.key for one in (*human_games, *stored_bot_games)}
    for one in games:
        if one.key not in used:
            company = one.summary.company
            made_up = one.source == Source.SIMULATED and company is not Company.BOTS
            left_out["simulated" if made_up else company.value, one.version] += 1
    reasons = ("pilots", "running", "abandoned", "rule_changed", "people", "mixed", "bots", "simulated")
    by_reason = {why: [left_out[why, name] for name in names] for why in reasons}
    return Evidence(people, of_people, labels, bots, of_bots, by_reason)
