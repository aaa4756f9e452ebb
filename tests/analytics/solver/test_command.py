import json
import os
import subprocess
import sys

import pytest

from backtalk_games.sketches.engine import SketchGame, SketchParameters
from tests.makers import ROOT

BANKED = ("--maximize", "banked(_)")
PATIENT = ("--seconds", 300)


@pytest.fixture
def query(command):
    def run(*arguments):
        code, out, err = command("sketch_query", *arguments, *PATIENT, "--json")
        assert (code, err) == (0, "")
        return json.loads(out)

    return run


@pytest.mark.parametrize(
    ("steps", "asked", "constants", "counted", "value"),
    [
        (14, BANKED, {}, "banked", 5),
        (15, BANKED, {}, "banked", 6),
        (14, (*BANKED, "--forbid", "refuel"), {}, "banked", 5),
        (14, ("--maximize", "visited(_)", "--end", "position(base)"), {}, "visited", 5),
        (14, (*BANKED, "--set", "shortcut=1"), {"shortcut": 1}, "banked", 6),
    ],
)
@pytest.mark.slow
def test_drillbot_s_best_is_proved_and_can_be_played(query, steps, asked, constants, counted, value):
    answer = query("drillbot", "--steps", steps, *asked)
    assert (answer["status"], answer["value"]) == ("optimal", value)
    game = SketchGame.follow(SketchParameters(constants=constants), answer["trace"])
    assert sum(state.startswith(counted) for state in game.state) == value
    assert game.turn <= steps


def test_the_checks_find_several_rocks_mined_at_once_when_their_conflicts_are_left_out(query):
    def together(*more):
        answer = query("drillbot", "--steps", 4, "--checks", *more)
        check = answer["checks"][3]
        assert (check["key"], check["proved"]) == ("events_together", True)
        return sorted([event[:4] for event in answer["traces"][one]["steps"][-1]] for one in check["traces"])

    assert together() == [["refu", "trad"]]
    assert together("--set", "mine_conflicts=0") == [["mine", "mine"], ["refu", "trad"]]


def test_a_goal_far_off_is_found_by_its_shortest_ways(query, tmp_path):
    (path := tmp_path / "walk.lp").write_text(
        "game_state(n(0..60)). initially(n(0)). game_event(add(1;2)). possible(E) :- game_event(E)."
        "conflicts(add(1),add(2)). terminates(E,S) :- happens(E), holds(S)."
        "initiates(add(K), n(N+K)) :- happens(add(K)), holds(n(N))."
    )
    answer = query(path, "--steps", 30, "--end", "n(38)")
    assert (answer["status"], answer["trace"], answer["shortest"]) == ("found", [["add(2)"]] * 19, True)


@pytest.mark.own_database
def test_it_works_on_an_empty_folder_and_impossible_exits_0(tmp_path):
    asked = ["sketch_query", "ferry", "--steps", "6", "--end", "ui_outcome(win(_))", "--json"]
    done = subprocess.run(
        [sys.executable, ROOT / "manage.py", *asked],
        env={"PATH": os.environ["PATH"], "BACKTALK_HOME": str(tmp_path / "new")},
        capture_output=True,
        check=True,
    )
    answer = json.loads(done.stdout)
    assert [answer[key] for key in ("status", "value", "trace", "verdict")] == [
        "impossible",
        None,
        [],
        "No playthrough meets the conditions within 6 steps. That is proved.",
    ]


def test_a_file_a_scenario_and_a_step_in_plain_words(command, tmp_path):
    path = tmp_path / "count.lp"
    path.write_text(
        "#const top = 3.\r\ngame_state(n(0..top)). initially(n(0)). game_event(up).\r\n"
        "possible(up) :- holds(n(N)), N < top. terminates(up, n(0..top)). initiates(up, n(N+1)) :- holds(n(N)).",
        encoding="utf-8-sig",
    )
    asked = ("--set", "top=9", "--start-instead", "n(7)", "--at", 1, "n(8)", "--traces", 2, *PATIENT)
    assert command(
        "sketch_query", path, "--steps", 5, "--maximize", "n(_)", "--measure", "amount", *asked
    ) == (
        0,
        "optimal: The most possible within 5 steps is 9. That is proved. The shortest such playthrough "
        "has 2 steps.\n"
        "There is no other such playthrough within 5 steps.\n\nPlaythrough 1\n    1  up\n    2  up\n",
        "",
    )


@pytest.mark.parametrize(
    ("sketch", "asked", "cause"),
    [
        ("drillbot", ("--maximize", "bankd(_)"), "The sketch has no state bankd(_). Did you mean banked(_)?"),
        ("drillbot", ("--end", "a. b :- a"), "is not a state or event"),
        ("drillbot", ("--steps", 201), "steps: it must be 200 or less."),
        ("drillbot", ("--at", 4, "energy(3)"), "“energy 3” holds after step 4 is past the last step, 3."),
        ("drillbot", ("--set", "shortcut"), "--set takes NAME=VALUE"),
        ("drillbot", (*BANKED, "--minimize", "energy(_)"), "one --maximize or --minimize"),
        ("nothing.lp", (), "is neither a file nor one of"),
        (b'a.\n#include "other.lp".', (), "Line 2: #include is not allowed"),
        (b"{\\rtf1 a.}", (), "not plain text"),
        (b"{ a }.", (), "Line 1: A choice rule"),
        (
            b"game_state(s). game_event(e).\npossible(e) :- holds(s), not possible(e).",
            (),
            "Line 2: Design error",
        ),
    ],
)
def test_refusals_name_their_cause(command, tmp_path, sketch, asked, cause):
    if isinstance(sketch, bytes):
        (tmp_path / "sketch.lp").write_bytes(sketch)
        sketch = tmp_path / "sketch.lp"
    code, out, err = command("sketch_query", sketch, "--steps", 3, *asked)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
