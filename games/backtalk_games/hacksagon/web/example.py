"""The example study: bots play Hacksagon with a plain shuffle, and then with a stacked one."""

from backtalk.jobs.progress import Progress
from backtalk.models import Study
from backtalk_games.web.example import add_bot_games

SEED = 2025
GAMES_A_VERSION = 12
LINEUPS = ("planner,planner", "planner,random", "planner,planner", "random,planner")
VERSIONS = {
    "v1 plain shuffle": ([], "The default rules."),
    "v2 stacked shuffle": (
        ["shuffle=stacked", "steps=3"],
        "Viruses bunched at the ends of the deck, so they are now dealt evenly into four piles. "
        "You now move three steps a turn, so the shredder takes longer to reach.",
    ),
}


def fill_example(study: Study, progress: Progress) -> None:
    add_bot_games(study, progress, "hacksagon", VERSIONS, LINEUPS, GAMES_A_VERSION, SEED)
