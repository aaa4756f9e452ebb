"""A plan for the people who are coming, as the figures that `plan --json` prints."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, repeat
from urllib.parse import urlencode

from backtalk.limits import NAME_CHARACTERS
from backtalk.models import RuleVersion, Study
from backtalk.records import folded
from backtalk.refusal import Refusal, quoted
from backtalk.spelling.lists import read_list
from backtalk.studies.tombstones import Tombstones
from backtalk_analytics.next_tables.questions import questions
from backtalk_analytics.statistics.figures import unlisted
from backtalk_analytics.statistics.next_tables.choosing import next_tables, seats_of
from backtalk_analytics.statistics.next_tables.tested import MOST_PEOPLE, MOST_ROLES, RoleTested, Tested

MOST_GAMES, MOST_GROUPS, MOST_VERSIONS = 30, 200, 12
DEALT = "Deal the roles as your rules say. Only the seats are planned."


@dataclass(frozen=True)
class Person:
    player: str
    """As the one who asks knows them."""
    participant: str | None
    """Their pseudonym. A newcomer has none."""

    @property
    def key(self) -> str:
        return self.participant or self.player


@dataclass(frozen=True)
class PlannedSeat:
    position: int
    player: str
    participant: str | None
    role: str | None


@dataclass(frozen=True)
class PlannedTable:
    round: int
    """Tables of one round are played side by side."""
    seats: list[PlannedSeat]
    question: str
    sitting_out: list[str]
    """In this round."""
    query: str = unlisted()
    """Fills in the result form, or a live table."""


@dataclass(frozen=True)
class Plan:
    game: str
    version: str
    tables: list[PlannedTable]
    notices: list[str]


def split_names(text: str, most: int, what: str) -> list[str]:
    """Parted by commas; or by semicolons or lines, where a name holds a comma."""
    text = re.sub(r"[\r\n]+", ";", text.strip())
    names = read_list(text, ";" if ";" in text else ",")
    if len(names) > most or any(len(name) > NAME_CHARACTERS for name in names):
        raise Refusal(f"Name up to {most} {what}, each in up to {NAME_CHARACTERS} characters.", "too_large")
    return names


def find_people(study: Study, typed: Sequence[str], real_names: Mapping[str, str]) -> list[Person]:
    """By pseudonym, or by one of the `real_names` that the asker may know. Anybody else is a newcomer."""
    known = {folded(one): one for one in study.participants.values_list("pseudonym", flat=True)}
    bearers, tombstones, people = defaultdict(list), Tombstones(study), []
    for pseudonym, name in real_names.items():
        for spelt in {name, name.removesuffix(f" ({pseudonym})")}:
            bearers[folded(spelt)].append(pseudonym)
    for name in typed:
        own = known.get(folded(tombstones.resolve(name) or ""))
        found = [own] if own else sorted(bearers[folded(name)])
        if len(found) > 1:
            either = " or ".join(map(quoted, found[:5]))
            raise Refusal(f"Several people are called {quoted(name)}. Give the pseudonym: {either}.")
        people.append(Person(name, found[0] if found else None))
    return people


def roles_named(tested: Tested, names: Sequence[str] | None) -> list[RoleTested]:
    """With no `names`, all that the version is known to have."""
    if names is None:
        return tested.roles
    known = {folded(one.role): one for one in tested.roles}
    found = list({folded(name): known.get(folded(name), RoleTested(name)) for name in names}.values())
    if len(found) > MOST_ROLES:
        raise Refusal(f"A plan can have up to {MOST_ROLES} factions.", "too_large")
    return found


def _check(people: Sequence[Person]) -> None:
    if len(people) > MOST_PEOPLE:
        raise Refusal(f"A plan can have up to {MOST_PEOPLE} players.", "too_large")
    counts = Counter(folded(one.key) for one in people)
    if twice := next((one for one in people if counts[folded(one.key)] > 1), None):
        raise Refusal(f"{quoted(twice.player)} is named twice. If they are two people, tell them apart.")


def _notices(tested: Tested, roles: Sequence[RoleTested], people: int, seats: int | None) -> list[str]:
    said = [DEALT] if tested.dealt and not roles else []
    if people > (most := seats_of(tested, len(roles))) and not seats:
        why = "as this game has so far" if most == max(tested.by_players, default=0) else "for now"
        said.append(f"A table seats up to {most}, {why}. Set the number of seats to try more.")
    if people < (least := min(tested.by_players, default=0)):
        said.append(f"This game has never been played with fewer than {least}.")
    return said


def make_plan(
    version: RuleVersion,
    tested: Tested,
    people: Sequence[Person],
    real_names: Mapping[str, str],
    *,
    roles: Sequence[str] | None = None,
    games: int | None = None,
    seats: int | None = None,
    copies: int | None = None,
) -> Plan:
    """From what is stored in `tested`: it reads no session."""
    _check(people)
    cast, by_key = roles_named(tested, roles), {one.key: one for one in people}
    tables = next_tables(tested, list(by_key), cast, games=games, seats=seats, copies=copies)
    playing = {
        at: {key for one in some for key in one.people} for at, some in groupby(tables, lambda one: one.round)
    }
    called = {**real_names, **{key: one.player for key, one in by_key.items()}}
    planned = []
    for table, question in zip(tables, questions(tables, tested, cast, called), strict=True):
        places = list(zip(table.people, chain(table.roles, repeat("")), strict=False))
        query = [pair for key, role in places for pair in (("seat", key), ("role", role))]
        planned.append(
            PlannedTable(
                table.round,
                [
                    PlannedSeat(at, by_key[key].player, by_key[key].participant, role or None)
                    for at, (key, role) in enumerate(places, 1)
                ],
                question,
                [one.player for one in people if one.key not in playing[table.round]],
                urlencode([("version", version.pk), *query]),
            )
        )
    return Plan(version.game.name, version.name, planned, _notices(tested, cast, len(people), seats))
