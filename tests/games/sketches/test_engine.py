import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backtalk_games.contract import PUBLIC, TABLE, Move, Result
from backtalk_games.match import Match
from backtalk_games.sketches import engine
from backtalk_games.sketches.engine import SketchGame, SketchParameters
from backtalk_games.sketches.language import SketchError
from backtalk_games.sketches.shipped import source_of

LINKS = ["base a", "a b", "a c", "b d", "b e", "c e", "c f", "e g", "f g", "g i", "h i"]
ROCKS = {
    "a": (3, 2),
    "b": (2, 0),
    "c": (2, 1),
    "d": (3, 2),
    "e": (2, 1),
    "g": (1, 0),
    "h": (2, 0),
    "i": (3, 2),
}
BOMB = """
game_state(armed; blown). game_event(arm; disarm; blow).
possible(arm) :- not holds(armed). possible(disarm; blow) :- holds(armed).
initiates(arm, armed; blow, blown). terminates(disarm, armed).
ui_space(switch). ui_triggers(ui_click_space(switch), (arm; disarm)). ui_triggers(ui_timeout, blow).
ui_timer(3000) :- holds(armed). ui_outcome(lose) :- holds(blown).
"""


def rules(source=None, **constants):
    return SketchParameters(source=source or source_of("drillbot"), constants=constants)


def give(match, target, player=1):
    (move,) = [
        Move(player, decision.id, action.id)
        for decision in match.game.decisions(player)
        for action in decision.actions
        if target in (action.target, action.id)
    ]
    return match.apply(move)


class Robot:
    """DrillBot from its rulebook, with no logic program."""

    def __init__(self):
        self.at, self.energy, self.visited, self.bagged, self.banked = "base", 10, {"base"}, set(), set()
        self.present = {(cavern, n) for cavern, (count, _) in ROCKS.items() for n in range(1, count + 1)}

    def inputs(self):
        below = [link.split()[1] for link in LINKS if link.split()[0] == self.at]
        above = [link.split()[0] for link in LINKS if link.split()[1] == self.at]
        blocked = {cavern for cavern, _ in self.present}
        rocks = [rock for rock in self.present if rock[0] in below + above and self.energy]
        found = {"ui_click_token(rock({},{}))".format(*rock): (rock, 1) for rock in rocks}
        found |= {f"ui_click_space({one})": (one, 0) for one in below if one not in blocked}
        found |= {f"ui_click_space({one})": (one, 1) for one in above if one not in blocked and self.energy}
        if self.at == "base" and (self.bagged or self.energy < 10):
            found["ui_click_space(base)"] = (None, self.energy - 10)
        return found

    def give(self, given):
        what, cost = self.inputs()[given]
        self.energy -= cost
        if what is None:
            self.banked |= {(cavern, n) for cavern, n in self.bagged if n <= ROCKS[cavern][1]}
            self.bagged = set()
        elif what in self.present:
            self.present.remove(what)
            self.bagged.add(what)
        else:
            self.at = what
            self.visited.add(what)

    def state(self):
        kinds = {"present": self.present, "bagged": self.bagged, "banked": self.banked}
        rocks = {f"{kind}(rock({cavern},{n}))" for kind, some in kinds.items() for cavern, n in some}
        return rocks | {
            f"position({self.at})",
            f"energy({self.energy})",
            *(f"visited({one})" for one in self.visited),
        }


@settings(max_examples=8)
@given(st.randoms(use_true_random=True))
def test_drillbot_plays_as_its_rulebook_says(chance):
    match, robot = Match(SketchGame, rules(tick_ms=0), 0), Robot()
    for _ in range(30):
        assert (match.game.state, match.game.board["inputs"].keys()) == (robot.state(), robot.inputs().keys())
        assert bool(match.game.result()) == (not robot.inputs())
        if not robot.inputs():
            break
        given = chance.choice(sorted(robot.inputs()))
        give(match, given)
        robot.give(given)
    assert match.seats()[0].score == len(robot.banked)


def test_the_ferry_is_won_in_seven_crossings_and_lost_in_one():
    ferry = rules(source_of("ferry"))
    crossings = ["ferry(goat)", "row", "ferry(wolf)", "ferry(goat)", "ferry(cabbage)", "row", "ferry(goat)"]
    won, lost = (SketchGame.follow(ferry, [[one] for one in steps]) for steps in (crossings, ["ferry(wolf)"]))
    assert (won.result(), won.seats()[0].score) == (Result(7, "Everyone is across.", (1,)), 3)
    assert (lost.result(), lost.seats()[0].won) == (Result(1, "The goat ate the cabbage", ()), False)


def test_the_game_ends_when_nothing_is_possible_or_the_steps_run_out():
    bag, steps = rules(source_of("inventory")), [["take(map)", "take(rope)"], ["take(lamp)"]]
    assert SketchGame.follow(bag, steps).result() == Result(2, "nothing left to do", ())
    assert (
        SketchGame.follow(bag.model_copy(update={"max_steps": 1}), steps[:1]).result().ending
        == "out of steps"
    )


def test_a_trace_can_begin_in_a_scenario():
    game = SketchGame.follow(rules(source_of("inventory")), [["take(map)"]], ["has(rope)"])
    assert game.view(PUBLIC)["places"] == {"lamp": "floor", "map": "bag", "rope": "bag"}


@pytest.mark.parametrize(
    ("events", "words"),
    [
        (["mine(rock(a,1))", "mine(rock(a,2))"], "These events conflict"),
        (["move_down(a)"], r"move_down\(a\) is not possible"),
        (["fly"], "does not declare fly"),
    ],
)
def test_a_trace_must_keep_the_rules(events, words):
    with pytest.raises(SketchError, match=words):
        SketchGame.follow(rules(), [events])


def test_drillbots_constants_drop_the_mine_conflicts_and_add_a_link():
    game = SketchGame.follow(rules(mine_conflicts=0, shortcut=1), [["mine(rock(a,1))", "mine(rock(i,1))"]])
    assert {"bagged(rock(a,1))", "bagged(rock(i,1))", "energy(9)"} <= game.state


def test_one_input_never_fires_events_that_conflict():
    source = "game_event(a;b;c). possible(a;b;c). conflicts(b,a). ui_space(s). ui_triggers(ui_click_space(s),(a;b;c))."
    (event,) = give(Match(SketchGame, rules(source), 0), "ui_click_space(s)")
    assert event.data["events"] == ["a", "c"]


def test_initiating_beats_terminating_and_rules_can_read_what_happens():
    source = """game_state(s; both). game_event(a; b). possible(a; b). initially(s).
        terminates(a, s). initiates(b, s). initiates(a, both) :- happens(b)."""
    assert SketchGame.follow(rules(source), [["a"]]).state == set()
    assert SketchGame.follow(rules(source), [["a", "b"]]).state == {"s", "both"}


def test_a_sketch_with_no_bindings_gets_a_button_for_each_event():
    game = Match(SketchGame, rules("game_event(hop; skip(2)). possible(hop; skip(2))."), 0).game
    assert [action.label for action in game.decisions(1)[0].actions] == ["Hop", "Skip 2", "Finish here"]


def test_the_ticker_waits_for_the_start_and_neither_it_nor_a_click_makes_the_other_stale():
    match = Match(SketchGame, rules(), 0)
    assert match.game.decisions(TABLE) == []
    give(match, "start")
    (tick,), (click,) = match.game.decisions(TABLE), match.game.decisions(1)
    match.apply(Move(TABLE, tick.id, tick.actions[0].id))
    (tick,) = match.game.decisions(TABLE)
    match.apply(Move(1, click.id, "input:ui_click_token(rock(a,1))"))
    assert (match.game.decisions(TABLE), tick.after_ms) == ([tick], 1920)
    assert [(one.seat, one.data["events"]) for one in match.game.log[2:]] == [
        (None, ["drain"]),
        ("Player", ["mine(rock(a,1))"]),
    ]
    assert match.game.view(1)["details"] == ["Energy: 8"]


def test_a_timer_runs_while_it_holds_and_starts_afresh():
    match, timers = Match(SketchGame, rules(BOMB), 0), []
    for _ in range(3):
        give(match, "ui_click_space(switch)")
        timers.append([(one.id, one.after_ms) for one in match.game.decisions(TABLE)])
    assert timers == [[("timer-1", 3000)], [], [("timer-3", 3000)]]
    give(match, "ui_timeout", TABLE)
    assert match.game.result() == Result(4, "You lose.", ())


def test_a_timeout_that_fires_nothing_is_logged_and_time_stands_still():
    match = Match(SketchGame, rules(BOMB.replace("ui_timer(3000) :- holds(armed)", "ui_timer(3000)")), 0)
    give(match, "start")
    (event,) = give(match, "ui_timeout", TABLE)
    assert (event.kind, match.game.turn, match.game.decisions(TABLE)) == ("timeout", 0, [])


def test_a_fault_in_play_ends_the_game_with_its_cause():
    match = Match(SketchGame, rules(BOMB + "ui_space(1..200) :- holds(armed)."), 0)
    (event,) = give(match, "ui_click_space(switch)")
    assert (
        SketchGame.describe(event) == "The sketch cannot go on. Line 5: ui_space lists more than 100 things."
    )
    assert match.game.result().ending == "fault in the sketch"


def test_a_replay_runs_no_sketch(monkeypatch):
    match = Match(SketchGame, rules(), 3, {1: "random"})
    match.run_bots()
    monkeypatch.delattr(engine, "pool")
    replayed = SketchGame.replay(rules("this is not even a sketch"), match.game.log)
    assert (replayed.view(PUBLIC), replayed.result()) == (match.game.view(PUBLIC), match.game.result())


def test_texts_keep_their_written_order_and_terms_become_words():
    source = """game_event(e). possible(e). ui_title(deep_mine).
        ui_instruction("Second to none."). ui_instruction("After that.").
        ui_details(lives_left(3)). ui_details(("Gold", 2, "of", 5))."""
    view = Match(SketchGame, rules(source), 0).game.view(PUBLIC)
    assert [view["title"], view["instructions"], view["details"]] == [
        "Deep mine",
        ["Second to none.", "After that."],
        ["Lives left: 3", "Gold 2 of 5"],
    ]


@pytest.mark.parametrize(
    ("outcomes", "shown"),
    [
        ('win; lose("Too late.")', {"text": "Too late.", "won": False}),
        ('win("Home."); lose', {"text": "You lose.", "won": False}),
        ('win("Home."); "The end."', {"text": "Home.", "won": True}),
    ],
)
def test_of_several_outcomes_a_loss_comes_first_and_then_a_win(outcomes, shown):
    assert SketchGame.follow(rules(f"ui_outcome({outcomes})."), []).board["outcome"] == shown
