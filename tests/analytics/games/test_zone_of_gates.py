import csv
import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from statistics import fmean

import pytest
from django.urls import reverse
from scipy.stats import binomtest

from backtalk.jobs.progress import silent
from backtalk.jobs.runner import run_due_jobs
from backtalk_analytics.games.zone_of_gates.analysis import ANALYSIS, present
from backtalk_analytics.games.zone_of_gates.figures import zone_of_gates
from backtalk_analytics.games.zone_of_gates.runs import Race, read_race
from backtalk_analytics.results.reports import compute_figures
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.played import Played
from backtalk_games.simulation import Lineup, PlayedGame, game_seed, play_game, read_lineup
from backtalk_games.web.recording import session_record
from backtalk_games.zone_of_gates.engine import ZoneOfGates
from backtalk_games.zone_of_gates.web import example
from tests.games.zone_of_gates.staging import TO_E5, act, race, walk
from tests.makers import pages_for

NOON = datetime(2025, 5, 1, 12, tzinfo=UTC)


def record_of(match):
    """Played by people, with two seconds to a move."""
    game = match.game
    played = PlayedGame(1, match.seats(), game.log, game.result(), game.measure())
    record = session_record(Lineup(ZoneOfGates, game.parameters, ("", "")), played, key="s", version="v1")
    for event in record.events:
        event.at = NOON + timedelta(seconds=2 * event.turn)
    return record


def escape_with_a_detour():
    match = race()
    act(match, 2, "foul", square="C5")
    walk(match, 1, "C4", "C5", "C1", "C2", "C3", *TO_E5)
    act(match, 1, "open")
    return record_of(match)


def wrong_gate_on_one_clue():
    match = race()
    walk(match, 2, *TO_E5, "A5")
    act(match, 2, "open")
    return record_of(match)


def races_of(*records, **chosen):
    played = [Played(str(index), read_race(one), version=one.version) for index, one in enumerate(records)]
    return zone_of_gates(played, **chosen)


def figures_of(*records, **chosen):
    return as_json(races_of(*records, **chosen))


def test_two_staged_races_give_the_figures_worked_out_on_paper():
    races = races_of(escape_with_a_detour(), wrong_gate_on_one_clue())
    figures = as_json(races)
    answers = {panel.key: panel.answer for panel in present(races).panels}
    assert answers["moves"] == (
        "Winners took 9.0 moves on average, where 4.0 would do for the gates that they visited. "
        "Heading straight for the key and the goal would take 4.0."
    )
    assert (
        answers["time"] == "18 seconds on average. At the same pace, "
        "the shortest way between the same gates would have taken 8 seconds."
    )
    assert answers["clues"] == "0.5 clues on average. 2 of 2 gambled on fewer than two, and 1 of those won."
    assert answers["wrong-gates"] == "The key broke in 1 of 2 openings (50%)."
    assert answers["illegal-moves"] == "It went off on 1 of 15 moves, and at least once in 25% of runs."
    assert figures["illegal_moves"]["by_square"] == [{"square": "C3", "illegal_moves": 1}]
    heat = {row["square"]: row["arrivals"] for row in figures["heat"]["squares"] if row["arrivals"]}
    assert heat == {"A5": 1, "C1": 1, "C2": 1, "C3": 1, "C4": 3, "C5": 3, "D5": 2, "E5": 2}


def test_the_direct_route_fetches_the_key_and_then_goes_to_the_goal():
    match = race("A1", {"A1": "petals", "A5": "points", "E1": "yellow", "E5": "key"})
    walk(match, 1, *TO_E5, "A5", "A1")
    act(match, 1, "open")
    assert figures_of(record_of(match))["routes"]["direct"]["mean"] == 4 + 2


def test_bot_games_give_the_figures_that_their_engines_hold():
    lineup = read_lineup("zone_of_gates", bots="gambler,hasty")
    games = [play_game(lineup, game_seed(3, index)) for index in range(60)]
    figures = figures_of(
        *(session_record(lineup, one, key="s", version="v1") for one in games), path_set="Set 2"
    )
    values = [one.measures.values for one in games]
    for mean, name in (
        (figures["routes"]["moves"], "moves_to_goal"),
        (figures["routes"]["shortest"], "shortest_route"),
        (figures["openings"]["clues"], "clues_at_opening"),
        (figures["openings"]["wrong"], "wrong_gate"),
    ):
        assert mean["mean"] == pytest.approx(fmean(one[name] for one in values if name in one))
    assert figures["illegal_moves"]["count"] == sum(one["illegal_moves"] for one in values)
    assert (figures["runners"], figures["times"]["counts"]) == ("bots", [])

    for rows, kind, key in ((figures["goals"], "dealt", "goal"), (figures["path_sets"], "shift", "path_set")):
        wins, losses = Counter(), Counter()
        for game in games:
            both = [one.data[key] for one in game.events if one.kind == kind and one.turn == 0]
            won, lost = both if game.result.winners == (1,) else both[::-1]
            wins[won] += won != lost
            losses[lost] += won != lost
        expected = [(wins[one] + losses[one], wins[one] / (wins[one] + losses[one])) for one in sorted(wins)]
        assert [(row["wins"]["n"], row["wins"]["mean"]) for row in rows] == expected
        first = binomtest(wins[min(wins)], expected[0][0]).proportion_ci(method="wilson")
        assert rows[0]["wins"]["ci"] == pytest.approx(list(first))

    legs = [
        one.data for game in games for one in game.events if one.kind == "leg" and one.data["path_set"] == 2
    ]
    assert figures["path_sets"][1]["moves"]["mean"] == pytest.approx(fmean(leg["moves"] for leg in legs))
    assert figures["heat"]["squares"][0] == {
        "square": "A1",
        "arrivals": sum(leg["gate"] == "A1" for leg in legs),
    }


def test_people_and_bots_are_not_pooled():
    mixed = escape_with_a_detour()
    mixed.seats[0].kind = "bot"
    people, bots = figures_of(mixed), figures_of(mixed, runners="bots")
    assert (people["runs"], people["other_runs"], people["routes"]["moves"]["n"]) == (1, 1, 0)
    assert (bots["routes"]["moves"]["n"], bots["illegal_moves"]["count"]) == (1, 0)


def test_different_path_sets_of_one_number_are_kept_apart():
    other = escape_with_a_detour()
    other.version, other.events[0].data = "v2", {"path_sets": ["UDLR " * 25]}
    figures = figures_of(escape_with_a_detour(), other)
    assert [row["path_set"] for row in figures["path_sets"]] == ["Set 1 of v1", "Set 1 of v2"]


@pytest.mark.parametrize(
    ("kind", "data"),
    [("step", {"to": "Z9"}), ("shift", {"path_set": 7}), ("leg", None), ("dealt", {"goal": []})],
)
def test_a_log_edited_by_hand_is_left_out_and_counted(kind, data):
    record = escape_with_a_detour()
    next(one for one in record.events if one.kind == kind).data = data
    assert present(races_of(record)).cautions == [
        "Left out: 1 log that the game's rules cannot have written."
    ]


def test_another_games_session_is_no_race():
    lineup = read_lineup("micro_combat")
    assert read_race(session_record(lineup, play_game(lineup, 1), key="s", version="v1")) == Race()


def test_the_example_fills_once_and_answers_every_question(study, owner, command):
    example.fill_example(study, silent)
    example.fill_example(study, silent)
    figures = json.loads(command("report", "night", "zone_of_gates", "--json")[1])
    assert (figures["source"], figures["sessions"], figures["runs"]) == ("simulated", 24, 48)
    panels = present(compute_figures(study, ANALYSIS, {}).figures).panels
    assert [panel.key for panel in panels if not panel.chart] == []

    pages = pages_for(owner)
    study.jobs.all().delete()
    url = reverse("dashboard", args=["night", "zone_of_gates"])
    pages.get(url)
    run_due_jobs()
    assert "Is each path set a fair start?" in pages.get(url).text
    download = pages.get(reverse("observations", args=["night", "zone_of_gates"]))
    rows = csv.DictReader(download.content.decode("utf-8-sig").splitlines())
    assert sum(len(row["leg_squares"].split()) for row in rows) == figures["illegal_moves"]["legal"]
