"""Untidy studies, and what the figures say of them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backtalk.records import SeatRecord, SessionRecord
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.strength import terms
from backtalk_analytics.statistics.strength.figures import Because, Term
from backtalk_analytics.statistics.strength.study import strength
from tests.analytics.statistics.strength.tables import (
    ROLES,
    counts,
    game,
    lead_of_first_seat,
    named,
    played,
    scored,
)

FOX = {"Fox": 1}
PEOPLE = ["Ace", "Bo", "Cy", "Di"]


def fox(games, **options):
    return named(strength(games, **options).factors.role)["Fox"]


def seats_of(games):
    return [seat for one in games for seat in one.summary.seats]


def test_the_json_has_the_documented_keys():
    found = as_json(strength([game(role=["Fox", "Owl"], won=[True, False], cards=[["Ace"], []])]))
    assert list(found["factors"]) == ["role", "side", "position", "participant", "card"]
    assert list(found["factors"]["role"][0])[:6] == ["level", "n", "wins", "effect", "ci", "verdict"]
    assert found["factors"]["card"][0]["basis"] == "unknown"
    assert found["matchups"][0] == {"role": "Fox", "against": "Owl", "wins": 1, "n": 1, "ahead": 1}


def test_where_the_lowest_score_wins_the_figures_are_the_same():
    highest, lowest = scored(30, FOX), scored(30, FOX, times=-10)
    assert strength(lowest).lowest_wins
    assert (fox(lowest).effect, fox(lowest).points) == pytest.approx(
        (fox(highest).effect, fox(highest).points)
    )


def test_a_version_on_another_scale_counts_as_much_as_the_rest():
    def study(times):
        return [
            *scored(30, FOX, 1, times=times, session={"version": "1"}),
            *scored(30, FOX, 2, session={"version": "2"}),
        ]

    assert [strength(study(times)).points_of for times in (10, 1000)] == [["1", "2"], ["2"]]
    assert fox(study(1000)).points_ci == pytest.approx(fox(study(10)).points_ci, rel=0.12)


def test_a_slip_of_the_pen_is_named_and_hides_no_finding():
    games = scored(45, FOX)
    clean, winner = fox(games), next(seat for seat in games[7].summary.seats if seat.won)
    assert strength(games).far_out == []
    winner.score *= 10
    assert (strength(games).far_out, fox(games).verdict) == (["7"], "strong")
    assert fox(games).points == pytest.approx(clean.points, abs=2)


def test_games_without_scores_add_to_those_with():
    games = scored(80, FOX)
    for seat in seats_of(games[30:]):
        seat.score = None
    assert strength(games).outcomes == {"scores": 30, "winners": 50}
    both, alone = fox(games).points_ci, fox(games[:30]).points_ci
    assert both[0] < 10 < both[1]
    assert np.ptp(both) < 0.9 * np.ptp(alone)


@pytest.mark.parametrize(
    ("columns", "outcome", "wins", "ahead"),
    [
        ({"score": [9, None, 3]}, "scores", 1, 0),
        ({"score": [3, 9, 5], "won": [True, False, False]}, "winners", 1, 1),
        ({"score": [0, 0, 0], "won": [True, False, False]}, "winners", 1, 1),
        ({"score": [None, 9, 5], "won": [True, None, None]}, "winners", 1, 1),
        ({"score": [9, 9, 5], "won": [False, True, False]}, "scores", 0, 0),
        ({"place": [2, None, 1]}, "places", 0, 1),
        ({"place": [3, None, 1]}, "places", 0, 0),
    ],
)
def test_each_session_is_taken_by_the_richest_outcome_that_decided_it(columns, outcome, wins, ahead):
    found = strength([game(role=ROLES[:3], **columns)] * 8, lowest_wins=())
    met = next(one for one in found.matchups if (one.role, one.against) == ("Fox", "Owl"))
    assert (found.outcomes, met.wins, met.ahead) == ({outcome: 8}, 8 * wins, 8 * ahead)


def test_games_companies_and_modes_are_never_pooled():
    duel = {"role": ["Fox", "Owl"], "won": [True, False]}
    games = [
        *[game(**duel)] * 3,
        game(**duel, session={"game": "Other"}),
        game(**duel, session={"status": "abandoned"}),
        game(**duel, kind=["bot", "bot"]),
        game(role=["Fox"], won=[True]),
        game(role=["Fox", "Owl"]),
    ]
    found = strength(games)
    assert (found.games, counts(found.factors.role)["Fox"]) == ({"Unnamed game": 5, "Other": 1}, (3, 3))
    assert found.left_out == dict.fromkeys(
        ["unfinished", "no_result", "other_game", "other_company", "other_mode"], 1
    )
    assert (strength(games, game="other").sessions, strength(games, "bots").factors.participant) == (1, [])


def favourite(share):
    def deal(rng):
        roles = rng.permutation(ROLES).tolist()
        if rng.random() < share:
            roles.sort(key=lambda role: role != "Owl")
        return {"role": roles, "participant": PEOPLE}

    return scored(60, {"Ace": 1.5}, deal=deal)


def test_a_favourite_wins_often_because_of_who_plays_it():
    games = favourite(0.7)
    owl = max(strength(games).factors.role, key=lambda one: one.wins)
    together = sum((seat.role, seat.participant) == ("Owl", "Ace") for seat in seats_of(games))
    assert (owl.level, owl.verdict) == ("Owl", "open")
    assert owl.because == Because("participant", "Ace", together, flatters=True)
    assert '"Ace"' not in json.dumps(as_json(strength(games, declining={"ace"})))


def test_a_faction_that_one_person_always_plays_cannot_be_told_from_them():
    found = strength(favourite(1)).factors
    owl, ace = named(found.role)["Owl"], named(found.participant)["Ace"]
    assert (owl.verdict, owl.tangled_with) == ("open", [Term("participant", "Ace")])
    assert (ace.verdict, ace.tangled_with) == ("open", [Term("role", "Owl")])


def test_a_side_that_always_starts_keeps_the_whole_effect():
    found = strength(
        [game(side=["White", "Black"], position=[1, 2], won=[at < 75, at >= 75]) for at in range(100)]
    )
    white, first = found.factors.side[0], found.factors.position[0]
    assert (white.verdict, white.effect) == ("strong", pytest.approx(0.25, abs=0.01))
    assert (first.verdict, first.effect, first.follows) == ("open", white.effect, Term("side", "White"))


def test_unequal_hidden_sides_are_two_rivals():
    rng, games = np.random.default_rng(0), []
    for at in range(100):
        evil = [2, 2, 3][at % 3]
        sides = ["Evil"] * evil + ["Good"] * (3 + at % 3 // 2)
        roles = ["Assassin", *["Minion"] * (evil - 1), "Merlin", *["Servant"] * (len(sides) - evil - 1)]
        people = rng.permutation(list("ABCDEFG"))[: len(sides)].tolist()
        games.append(
            game(
                side=sides,
                role=roles,
                participant=people,
                won=[(one == "Evil") == (at < 70) for one in sides],
            )
        )
    found = strength(games)
    evil, merlin = found.factors.side[0], named(found.factors.role)["Merlin"]
    assert (found.fair, found.players, evil.wins, evil.n, evil.tangled_with) == (0.5, 5, 70, 100, [])
    assert (evil.verdict, evil.effect) == ("strong", pytest.approx(0.2, abs=0.02))
    assert (merlin.verdict, merlin.follows) == ("open", Term("side", "Good"))


def test_in_a_duel_of_sides_a_deck_is_set_against_its_own_sides_others():
    def deal(rng):
        return {
            "side": ["Corp", "Runner"],
            "role": [rng.choice(["Bank", "Lab"]).item(), rng.choice(["Thief", "Punk"]).item()],
        }

    found = strength(scored(150, {"Corp": 2, "Thief": 1}, deal=deal)).factors
    verdicts = {one.level: one.verdict for one in found.role}
    assert verdicts == {"Thief": "strong", "Punk": "weak", "Bank": "open", "Lab": "open"}
    assert found.side[0].points == pytest.approx(15, abs=3)


def test_mirror_matches_say_nothing_of_a_role():
    duels = [game(role=["Fox", "Owl"], won=[at < 7, at >= 7]) for at in range(9)]
    mirrored = fox([*duels, *[game(role=["Fox", "fox "], won=[True, False])] * 20])
    assert mirrored.ci == pytest.approx(fox(duels).ci, abs=1e-3)
    assert (mirrored.wins, mirrored.n) == (27, 49)


def test_the_starting_player_alone_is_set_against_the_rest():
    games = scored(60, {"first": 1}, deal=lambda rng: {"kind": ["first", "human", "human", "human"]})
    for seat in seats_of(games):
        seat.position, seat.kind = 1 if seat.kind == "first" else None, "human"
    [first] = strength(games).factors.position
    assert (first.level, first.verdict, first.points) == (1, "strong", lead_of_first_seat(games))


def test_a_role_noted_only_for_winners_is_not_strong_for_that():
    games = [game(role=[ROLES[at % 4], "", ""], won=[True, False, False]) for at in range(40)]
    assert {one.verdict for one in strength(games).factors.role} == {"open"}


def test_three_lucky_games_top_no_list():
    games = [game(role=["Fox", "Owl"], won=[at < 45, at >= 45]) for at in range(50)]
    games += [game(role=["Bear", "Owl"], won=[True, False])] * 3
    assert [(one.level, one.verdict) for one in strength(games).factors.role][:2] == [
        ("Fox", "strong"),
        ("Bear", "open"),
    ]


def test_a_line_over_versions_shows_the_fix_in_the_order_given():
    games = [*scored(40, {}, 2, session={"version": "new"}), *scored(40, FOX, 1, session={"version": "old"})]
    line = fox(games, versions=["unplayed", "old", "new"]).by_version
    assert [(one.within, one.n, one.verdict) for one in line] == [("old", 40, "strong"), ("new", 40, "open")]


def test_a_sessions_field_splits_the_roles_and_a_seats_field_is_a_factor():
    games = [
        *scored(40, FOX, 1, session={"fields": {"Map": "Woods"}}),
        *scored(40, {}, 2, session={"fields": {"map": "Sea"}}),
    ]
    assert [(one.within, one.verdict) for one in fox(games, field="MAP").by_field] == [
        ("Sea", "open"),
        ("Woods", "strong"),
    ]
    for at, seat in enumerate(seats_of(games)):
        seat.fields = {"Note": str(at)} | ({"First game": "yes"} if at % 5 == 0 else {})
        seat.score, seat.won = seat.score - 10 * (at % 5 == 0), None
    found = strength(games, field="first game")
    [yes] = found.fields[0].levels
    assert (found.seat_fields, found.session_fields) == (["First game"], ["Map"])
    assert (yes.level, yes.verdict, yes.points) == ("yes", "weak", pytest.approx(-10, abs=3))


def test_levels_past_the_limit_are_counted_but_not_judged(monkeypatch):
    monkeypatch.setattr(terms, "MOST_OTHER_LEVELS", 4)
    rare = named(strength([*scored(20, {}), *[game(role=["Lynx", "Fox"], score=[30, 0])] * 6]).factors.role)[
        "Lynx"
    ]
    assert (rare.wins, rare.n, rare.effect, rare.verdict) == (6, 6, 0, "open")


@pytest.mark.parametrize(
    "columns", [{"score": [0.1] * 4}, {"won": [True] * 4}, {"won": [False] * 4}, {"place": [1] * 4}]
)
@pytest.mark.parametrize("count", [1, 30])
def test_nothing_but_ties_leaves_everything_open(columns, count):
    roles = strength([game(role=ROLES, **columns)] * count).factors.role
    assert [(one.effect, one.verdict, one.ci[0] < -0.1 < 0.1 < one.ci[1]) for one in roles] == [
        (0, "open", True)
    ] * 4


def test_the_order_of_sessions_and_seats_changes_nothing():
    games = favourite(0.5)
    turned = [one.with_summary(replace(one.summary, seats=one.summary.seats[::-1])) for one in games[::-1]]
    assert fox(turned).ci == pytest.approx(fox(games).ci)


def of(*values):
    return st.sampled_from(values)


SEATS = st.builds(
    SeatRecord,
    name=of("a"),
    position=of(None, 0, 1, 2, 3),
    participant=of("", "A", "B", "C"),
    role=of("", "Fox", "fox", "Owl"),
    side=of("", "Good", "Evil"),
    score=of(None, 0, 0.1, 7, -3, 1e14, 1e300),
    won=of(None, True, False),
    place=of(None, None, 1, 2, 5),
    cards=of([], ["X"], ["X", "x", "Y"]),
    fields=of({}, {"Map": " "}),
)
SESSIONS = st.builds(
    SessionRecord,
    key=of("s"),
    version=of("1", "2"),
    fields=of({}, {"Map": "Sea"}, {"Map": "Sky"}, {"co-operative": "yes", "Boss": "Ogre", "Map": "Sea"}),
    seats=st.lists(SEATS, max_size=4),
)


@pytest.mark.slow
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(SESSIONS, max_size=8), of(1, 9))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_study_gives_finite_figures_within_their_range(records, times):
    found = strength([*map(played, records)] * times, field="map")
    json.dumps(as_json(found), allow_nan=False)
    assert found.sessions + sum(found.left_out.values()) == len(records) * times
    for one in (level for levels in vars(found.factors).values() for level in levels):
        assert -found.fair - 1e-6 <= one.ci[0] <= one.effect <= one.ci[1] <= 1 - found.fair + 1e-6
        assert 0 <= one.wins <= one.n


@pytest.mark.parametrize(
    ("merchants_win", "fair"), [([False, True, False, False], 0.25), ([False, True, True, True], 0.5)]
)
def test_whether_sides_are_teams_does_not_depend_on_who_won_one_game(merchants_win, fair):
    seats = {"side": ["smuggler", *["merchants"] * 3], "position": [1, 2, 3, 4]}
    outcomes = [[True, False, False, False]] * 6 + [merchants_win] * 4
    found = strength([game(key, won=won, **seats) for key, won in enumerate(outcomes)])
    assert [one.fair for one in found.factors.position] == pytest.approx([fair] * 4)
