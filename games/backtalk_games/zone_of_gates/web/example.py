"""For the example study: bots race through Zone of Gates."""

from backtalk.jobs.progress import Progress
from backtalk.models import Study
from backtalk_games.web.example import add_bot_games

SEED = 2018
GAMES = 24
LINEUPS = ("careful,gambler", "gambler,hasty", "hasty,careful", "hasty,gambler")


def fill_example(study: Study, progress: Progress) -> None:
    versions: dict[str, tuple[list[str], str]] = {"v1 three path sets": ([], "The default rules.")}
    add_bot_games(study, progress, "zone_of_gates", versions, LINEUPS, GAMES, SEED)
