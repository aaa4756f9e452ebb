"""The worked examples on Sneak, which docs/reference/experiments.md goes through."""

from backtalk_analytics.experiments.plans import Plan
from backtalk_analytics.experiments.worked import Worked
from backtalk_games.sneak.engine import Sneak

AUTHOR = "Greg Borenstein"


def _plan(grid: dict[str, list[object]], **rest: object) -> Plan:
    axes = [{"parameter": name, "values": values} for name, values in grid.items()]
    return Plan.read({"versions": [{"name": "Default rules", "parameters": {}}], "grid": axes} | rest)


WORKED = {
    "pace": Worked(
        Sneak.info,
        AUTHOR,
        "Which Sneak settings get the news to everyone by turn 18, at three dialogs a turn?",
        "Ten characters wander for 18 turns, on four sizes of board, more or less crowded and restless, "
        "with or without meetings.",
        "experiment-targets",
        _plan(
            {
                "players": [0],
                "max_turns": [18],
                "board_size": [9, 7, 6, 5],
                "start_squares": [6, 3],
                "restlessness_bonus": [0.15, 0.85],
                "meetings": [False, True],
            },
            bots=[["mimic"]],
            games=300,
            targets=[
                {"metric": "measure.dialogs_per_turn", "value": 3},
                {"metric": "by_turn.reach", "turn": 18, "value": 1},
            ],
        ),
    ),
    "meetings": Worked(
        Sneak.info,
        AUTHOR,
        "Do meetings help the trailing player in Sneak?",
        "Two seeker bots play each game twice, with and without meetings. We see whether the player who "
        "falls behind does better with them.",
        "experiment-differences",
        _plan({"meetings": [False, True]}, bots=[["seeker"]], games=2_000),
    ),
}
