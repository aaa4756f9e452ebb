"""The planner and the counterbalanced order, with no database."""

from collections import Counter
from itertools import pairwise, permutations, product

import numpy as np
import pytest

from backtalk.records import SeatRecord
from backtalk.refusal import Refusal
from backtalk_analytics.next_tables.gaps import present
from backtalk_analytics.next_tables.questions import questions
from backtalk_analytics.statistics.next_tables.choosing import next_tables
from backtalk_analytics.statistics.next_tables.counterbalance import counterbalance
from backtalk_analytics.statistics.next_tables.sizes import table_sizes
from backtalk_analytics.statistics.next_tables.tested import what_is_tested
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.strength.reading import Lineup
from benchmarks import next_tables as benchmark


def played(*tables, co_operative=False, fields=None):
    """Each table as "person:role:side" in turn order. The seats take turns to win."""
    games = []
    for number, table in enumerate(tables):
        parts = [[*seat.split(":"), "", ""] for seat in table.split()]
        seats = [
            SeatRecord(who, at + 1, who, role=role, side=side, won=at == number % len(parts))
            for at, (who, role, side, *_) in enumerate(parts)
        ]
        own = fields[number] if fields else {}
        games.append(
            Played(str(number), Lineup(seats, co_operative=co_operative), players=len(seats), fields=own)
        )
    return games


def plan(tested, people, **options):
    return next_tables(tested, people.split(), tested.roles, **options)


def gaps(tested):
    return {panel.question: panel.answer for panel in present(tested, "v2").panels}


def test_a_plan_takes_favourites_away_and_brings_in_what_was_never_played():
    tested = what_is_tested(played(*["A:Fox B:Owl C:Bear"] * 6), declared=["Hare"])
    tables = plan(tested, "A B C")
    held = {pair for table in tables for pair in zip(table.people, table.roles, strict=True)}
    assert not held & {("A", "Fox"), ("B", "Owl"), ("C", "Bear")}
    assert "Hare" in tables[0].roles
    assert tables == plan(tested, "C A B")
    asked = questions(tables, tested, tested.roles, {"A": "Ann", "B": "Ben", "C": "Cat"})
    assert asked[0] == "How strong is Hare? It has not been played yet."
    assert "in other hands?" in asked[1]
    assert len(set(asked)) == 3
    assert gaps(tested) == {
        "Factions": "Hare has not been played. Bear, Fox and Owl have each been played mostly by one person.",
        "Seats": "Bear and Owl have never gone first.",
    }


def test_what_is_under_tested():
    tables = ["A:Fox B:Owl", "B:Fox A:Bear", "C:Owl A:fox", "B:Bear C:Fox", "A:Hare B:Mole C:Fox D:Owl"]
    assert gaps(what_is_tested(played(*tables))) == {
        "Factions": "Hare, Mole and Bear have had at most 2 games, against 5 for Fox.",
        "Player counts": "You have not played with 3 players. You have played with 4 players only once.",
        "Pairs": "Never at one table: Bear–Owl, Hare–Bear and Mole–Bear.",
        "Seats": "Mole has never gone first.",
    }


def test_the_search_comes_close_to_the_best_of_all_tables():
    rng = np.random.default_rng(3)
    before = [benchmark.by_habit(rng, 4, 0.7) for _ in range(20)]
    every = (list(zip(*one, strict=True)) for one in product([range(4)], permutations(range(6), 4)))
    widths = [benchmark.widest([*before, table]) for table in every]
    found = benchmark.widest([*before, benchmark.by_plan(rng, 4, before)])
    assert found <= np.quantile(widths, 0.25)
    assert benchmark.trial(rng, 6, 0.7)[0] <= 10


def test_with_no_games_factions_and_seats_are_spread_evenly():
    tables = plan(what_is_tested([], declared=list("UVWXYZ")), "A B C", games=6)
    assert {role for table in tables[:3] for role in table.roles} == set("UVWXYZ")
    assert set(Counter(role for table in tables for role in table.roles).values()) <= {2, 3, 4}
    assert (
        max(Counter(one for table in tables for one in zip(table.people, table.roles, strict=True)).values())
        <= 2
    )


def test_with_no_factions_whoever_always_starts_does_not():
    tables = plan(what_is_tested(played(*["A B C"] * 5)), "A B C", games=2)
    assert [table.roles for table in tables] == [[], []]
    assert {table.people[0] for table in tables} == {"B", "C"}


@pytest.mark.parametrize(
    "table", ["A:Wolf B:Villager C:Villager", "A:Seer:good B:Knight:good C:Spy:evil D:Boss:evil"]
)
def test_hidden_roles_are_never_handed_out(table):
    tested = what_is_tested(played(table, table))
    assert tested.dealt
    assert {role for one in plan(tested, "A B C D") for role in one.roles} == set()


def test_teams_that_pick_any_faction_are_planned():
    assert not what_is_tested(
        played("A:Fox:1 B:Owl:1 C:Bear:2 D:Hare:2", "A:Fox:1 B:Bear:1 C:Owl:2 D:Hare:2")
    ).dealt


def test_a_role_keeps_the_seat_that_the_rules_give_it():
    tested = what_is_tested(played(*["A:White B:Black", "B:White A:Black"] * 2))
    assert [table.roles for table in plan(tested, "A B")] == [["White", "Black"]] * 3


def test_a_co_operative_plan_tries_the_missing_scenario_and_hero():
    fields = [
        {"Scenario": one, "Difficulty": how}
        for one, how in (("Vault", "Easy"), ("Vault", "Hard"), ("Docks", "Easy"))
    ]
    games = played(*["A:Medic B:Scout"] * 3, co_operative=True, fields=fields)
    tested = what_is_tested(games, declared=["Pilot"])
    tables = plan(tested, "A B", games=1)
    assert "Pilot" in tables[0].roles
    assert questions(tables, tested, tested.roles, {})[0].startswith(
        "How hard is Hard · Docks? It has not been"
    )
    assert len(plan(tested, "A")) == 3
    with pytest.raises(Refusal, match="at least two"):
        plan(what_is_tested(played("A B")), "A")


def test_tables_seat_as_many_as_the_rules_allow():
    for people, least, more, copies in product(range(2, 16), range(2, 6), range(3), (None, 1, 2)):
        most = least + more
        sizes = table_sizes(people, least, most, copies, {})
        if people > most:
            possible = (
                n for k in range(1, 1 + (copies or 8)) for n in range(k * least, k * most + 1) if n <= people
            )
            assert sum(sizes) == max(possible)
            assert least <= min(sizes) <= max(sizes) <= most
    assert table_sizes(8, 3, 5, None, {}) == [4, 4]
    assert table_sizes(8, 3, 5, None, {4: 9}) == [5, 3]


def test_sitting_out_takes_turns_and_nobody_is_at_two_tables():
    tables = plan(what_is_tested(played("A:Fox B:Owl")), "A B C D E", games=10)
    for first, second in zip(tables[::2], tables[1::2], strict=True):
        assert first.round == second.round
        assert len({*first.people, *second.people}) == 4
    assert set(Counter(who for table in tables for who in table.people).values()) == {4}


@pytest.mark.parametrize(("versions", "groups"), [("ab", 4), ("abc", 6), ("abcd", 4), ("abcde", 10)])
def test_each_version_has_each_place_and_each_predecessor_equally_often(versions, groups):
    def schedule(groups, seed=7):
        return counterbalance(versions, "UVWXYZ", groups=groups, people=3, games=1, seed=seed)

    orders = [[game.version for game in group.games] for group in schedule(groups).groups]
    places = Counter(pair for order in orders for pair in enumerate(order))
    following = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(following)) == (len(versions) ** 2, len(versions) * (len(versions) - 1))
    assert len(set(places.values())) == len(set(following.values())) == 1
    games = [game for group in schedule(groups).groups for game in group.games]
    cast = Counter((game.version, role) for game in games for role in game.roles)
    assert (len(cast), set(cast.values())) == (6 * len(versions), {groups // 2})
    for group in schedule(groups).groups:
        assert all(one.roles[0] != other.roles[0] for one, other in pairwise(group.games))
    assert schedule(groups + 1).groups[:groups] == schedule(groups).groups != schedule(groups, 8).groups
    assert (schedule(groups).balanced, schedule(groups + 1).balanced) == (True, False)
