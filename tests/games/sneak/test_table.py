from backtalk_games.contract import TABLE
from backtalk_games.sneak.board import Board
from backtalk_games.sneak.web.aids import blueprint, piece_counts, set_up_list
from tests.games.sneak.staging import Staged


def test_the_blueprint_and_the_count_of_pieces():
    view = {"board": Board(5, ["a1", "b1"], [("c1", "b1")]).layout}
    assert piece_counts(view) == {"walls": 2, "doors": 1}
    assert blueprint(view)[-1][1:3] == [
        {"square": "b1", "ground": "floor", "edges": {"north": "wall", "east": "door"}},
        {"square": "c1", "ground": "grass", "edges": {"west": "door"}},
    ]


def test_the_set_up_list():
    lines = set_up_list(Staged(guns=["b2"]).game.view("public"))
    assert lines[:3] == ["Exit on a1", "Gun on b2", "Private Red on a9"]
    assert lines[-1] == "President Gray on i7"


def test_the_sync_check_logs_a_mismatch_and_never_holds_up_play():
    staged = Staged(sync_every=2)
    staged.turn()
    assert staged.game.decisions(TABLE) == []
    staged.turn()
    name = staged.game.view("public")["sync"]["question"]
    assert (staged.game.decisions(TABLE)[0].prompt, staged.game.waiting_for()) == (
        f"Where is {name}?",
        [1, 2],
    )
    staged.act(TABLE, "locate:e5")
    mismatch = {"character": name, "said": "e5", "square": staged.piece(name)["square"]}
    assert staged.events("sync_mismatch") == [(3, None, mismatch)]
    assert staged.game.view("public")["sync"] == {"question": None, "mismatch": mismatch}

    staged.wait(2)
    square = staged.piece(staged.game.view("public")["sync"]["question"])["square"]
    assert [event.kind for event in staged.act(TABLE, f"locate:{square}")] == ["sync_matched"]
