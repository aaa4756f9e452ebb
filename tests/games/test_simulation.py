import multiprocessing
import os
import subprocess
import sys

import pytest

from backtalk_games import processes
from backtalk_games.contract import Measures, Result
from backtalk_games.settings import SettingsError, check_parameters, find_engine
from backtalk_games.simulation import game_seed, play_game, read_lineup, simulate, summarise

PRINT_GAMES = """
from backtalk_games.simulation import play_game, read_lineup
lineup = read_lineup("sneak", ["bugs=on", "meetings=on", "tracker=on"], "hunter,seeker,mimic,hunter")
print(ascii([play_game(lineup, seed) for seed in range(4)]))
"""


def test_one_seed_gives_the_same_games_in_every_process():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", PRINT_GAMES], env=os.environ | {"PYTHONHASHSEED": order}
        )
        for order in "12"
    )
    assert first == second
    assert first.count(b"kind='ended'") == 4


def test_the_summary_is_of_the_games_that_their_seeds_open():
    lineup = read_lineup("sneak")
    summary = simulate(lineup, games=5, seed=3)
    results = [play_game(lineup, game_seed(3, index)).result for index in range(5)]
    assert summary.keys() == {"games", "turns", "seconds", "wins_by_position", "means", "per_turn"}
    assert summary["turns"] == sum(result.turns for result in results)
    assert summary["wins_by_position"] == {str(p): sum(r.winners == (p,) for r in results) for p in (1, 2)}
    assert summary["per_turn"] != simulate(lineup, games=5, seed=4)["per_turn"]


def test_a_seed_keeps_its_set_up_under_other_rules_and_bots():
    plain = play_game(read_lineup("sneak"), 5)
    varied = play_game(read_lineup("sneak", ["meetings=yes"], "hunter"), 5)
    assert [e for e in plain.events if e.turn == 0] == [e for e in varied.events if e.turn == 0]
    assert sorted(seat.kind for seat in plain.seats) == ["bot"] * 2 + ["npc"] * 8


def test_ended_games_drop_out_of_a_series_or_carry_their_last_value():
    outcomes = [
        (Result(2, "", (1,)), Measures({"gates": 3}, {"talk": [1, 2]}, {"reach": [1, 2]})),
        (Result(3, "", ()), Measures({}, {"talk": [2, 4, 6]}, {"reach": [2, 4, 6]})),
        (Result(1, "", (1,)), Measures({"gates": 4}, {"talk": [6]}, {"reach": [6]})),
    ]
    assert summarise(outcomes, players=2) == {
        "games": 3,
        "turns": 6,
        "wins_by_position": {"1": 2, "2": 0},
        "means": {"turns": 2, "gates": 3.5},
        "per_turn": {"talk": [3, 3, 6], "reach": [3, 4, 14 / 3]},
    }


def test_settings_are_read_as_people_type_them():
    lineup = read_lineup(" Sneak", ["Max-Turns = 25", "bugs=Yes"], "Hunter, seeker,mimic,")
    assert lineup == read_lineup("sneak", ["max_turns=25", "bugs=true", "players=3"], "hunter,seeker,mimic")
    assert (lineup.parameters.max_turns, lineup.parameters.bugs) == (25, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chess"], "no game called 'chess'. Choose from"),
        (["sneak", ["max_turn=3"]], "Did you mean max_turns?"),
        (["sneak", ["players"]], "KEY=VALUE"),
        (["sneak", ["players=5"]], "Players: it must be 4 or less"),
        (["sneak", ["players=1"]], "lone player"),
        (["sneak", ["meeting_dialogs=nan"]], "finite"),
        (["sneak", ["poison_min_turns=9"]], "must not exceed poison_max_turns"),
        (["sneak", ["rooms=" + "[" * 9000]], "cannot be read as JSON"),
        (["sneak", ["rooms=" + "9" * 30_000]], "at most 20,000 characters"),
        (["sneak", [], "wizard"], "Choose from mimic, seeker, hunter"),
        (["sneak", ["players=3"], "mimic,seeker"], "2 bots were named for 3 players"),
    ],
)
def test_bad_settings_are_refused_in_one_paragraph(arguments, cause):
    with pytest.raises(SettingsError, match=cause) as error:
        read_lineup(*arguments)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("games", [0, 1_000_001])
def test_the_number_of_games_is_bounded(games):
    with pytest.raises(SettingsError, match="from 1 to 1,000,000"):
        simulate(read_lineup("sneak"), games, seed=1)


def test_only_a_simulation_may_have_no_players():
    with pytest.raises(SettingsError, match="at least 2 players"):
        check_parameters(find_engine("sneak"), {"players": 0})


@pytest.mark.slow
@pytest.mark.parametrize("game", ["sneak", "sketch"])
def test_several_processes_give_the_figures_of_one(game, monkeypatch):
    lineup = read_lineup(game)
    alone = simulate(lineup, games=4, seed=3)
    monkeypatch.setattr(processes, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(processes, "WORTH_IT_SECONDS", 0)
    assert simulate(lineup, games=4, seed=3, processes=2) | {"seconds": 0} == alone | {"seconds": 0}
    assert not multiprocessing.active_children()
