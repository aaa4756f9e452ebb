import platform

import psutil
import pytest

from backtalk_games.sketches import sandbox
from backtalk_games.sketches.language import Sketch
from backtalk_games.sketches.search import asking
from backtalk_games.sketches.search.query import Query
from backtalk_games.sketches.search.wording import verdict

# That 24 pigeons do not fit 23 holes takes any such solver far longer to prove than anyone could wait.
PIGEONS = Sketch("""
game_state(housed(1..24)). game_event(fly(1..24,1..23)).
possible(E) :- game_event(E).
initiates(fly(P,H), housed(P)) :- game_event(fly(P,H)).
conflicts(fly(P,H), fly(Q,H)) :- game_event(fly(P,H)), game_event(fly(Q,H)), P < Q.
""")
X86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="Only x86 traps this division")
ALL_HOUSED = [{"rule": "end", "term": f"housed({pigeon})"} for pigeon in range(1, 25)]


def test_a_game_that_is_both_won_and_lost_is_not_won():
    sketch = Sketch("""
        game_state(home; muddy). game_event(walk; wade). possible(walk; wade). initiates(walk, home).
        initiates(wade, (home; muddy)). ui_outcome(win) :- holds(home). ui_outcome(lose("Mud.")) :- holds(muddy).""")
    won = [{"rule": "end", "term": "ui_outcome(win)"}]
    answer = asking.ask(sketch, Query(steps=1, conditions=won, traces=3, seconds=300))
    assert [trace.steps for trace in answer.traces] == [[["walk"]]]
    assert asking.outcomes_in(sketch, [["home"], ["home", "muddy"]]) == [
        ["ui_outcome(win)"],
        ['ui_outcome(lose("Mud."))'],
    ]


@pytest.mark.slow
def test_a_search_that_runs_out_of_time_is_unproved():
    query = Query(steps=1, conditions=ALL_HOUSED, seconds=1)
    answer = asking.ask(PIGEONS, query)
    assert (answer.status, answer.value, answer.traces) == ("unproved", None, [])
    assert (
        verdict(query, answer)
        == "Not proved in time: no playthrough was found within 1 step, but there may be one."
    )


def test_a_child_that_is_killed_leaves_its_best_trace_as_found(monkeypatch):
    children = []

    class Noted(sandbox.Child):
        def __init__(self):
            super().__init__()
            children.append(self.pid)

    def kill_after_an_advance(share, doing):
        if doing.startswith("The best so far") and children:
            psutil.Process(children.pop()).kill()

    monkeypatch.setattr(sandbox, "Child", Noted)
    query = Query(steps=1, goal={"term": "housed(_)"}, seconds=300)
    answer = asking.ask(PIGEONS, query, kill_after_an_advance)
    assert (answer.status, answer.value) == ("found", len(answer.traces[0].end))
    assert "not proved to be the most possible" in verdict(query, answer)
    assert "crashed" in answer.stopped


@pytest.mark.parametrize(
    "source", ["n(0). n(X+1) :- n(X).", pytest.param("n(-2147483647-1). m(X/(-1)) :- n(X).", marks=X86)]
)
@pytest.mark.slow
def test_endless_grounding_and_a_crash_are_unproved(source):
    answer = asking.ask(Sketch(source), Query(steps=1, seconds=1))
    assert (answer.status, answer.stopped[:10]) == ("unproved", "The sketch")
