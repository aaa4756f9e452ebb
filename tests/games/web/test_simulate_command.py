import json

import pytest

from backtalk_games.simulation import read_lineup, simulate


def test_json_is_the_simulation_of_that_seed(command):
    code, out, err = command(
        "simulate", "Sneak", "--games", 3, "--seed", 5, "--set", "max_turns=6", "--bots", "mimic", "--json"
    )
    expected = simulate(read_lineup("sneak", ["max_turns=6"], "mimic"), 3, 5)
    assert (code, err) == (0, "")
    assert json.loads(out) | {"seconds": 0} == expected | {"seconds": 0}


def test_the_summary_in_words(command):
    _, out, _ = command("simulate", "sneak", "--games", 2, "--seed", 1, "--set", "max_turns=2")
    assert out.startswith("Sneak: 2 simulated games, 4 turns")
    assert "Player 2 (seeker) won 0 (0.0%)." in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["snek", "--games", 1], "Did you mean sneak?"),
        (["sneak", "--games", 0], "from 1 to 1,000,000"),
        (["sneak", "--games", 1, "--set", "players=9"], "Players: it must be 4 or less. (--set players)"),
    ],
)
def test_a_refusal_is_one_paragraph(command, arguments, cause):
    code, out, err = command("simulate", *arguments, "--seed", 1)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
