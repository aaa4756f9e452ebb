"""Bots' games for the example study: how any game adds them, and those of Sneak and Micro Combat."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from django.utils.text import slugify

from backtalk.jobs.progress import Progress, part
from backtalk.models import Study
from backtalk.records import SessionRecord
from backtalk.tables.dataset import Dataset, GameRecord, VersionRecord
from backtalk.tables.importing import import_dataset
from backtalk_games.settings import find_engine
from backtalk_games.simulation import Lineup, game_seed, play_game, read_lineup
from backtalk_games.web.recording import session_record

CLOCK_STARTS = datetime(2025, 1, 1, tzinfo=UTC)

SEED = 2015
GAMES_A_VERSION = 30
# As long as the reference games. Left to run, a mimic with the plans wanders for 100 turns and flattens every curve.
TURNS = 25
LINEUPS = ("hunter,seeker", "seeker,hunter", "hunter,hunter", "hunter,mimic", "mimic,hunter")
VERSIONS = {
    "v1 base rules": ([], f"Every option off, and a draw after {TURNS} turns."),
    "v2 meetings": (
        ["meetings=true"],
        "News spread too slowly, so NPCs now meet near whichever player knows least. "
        "An NPC on a detour looks like a player, so the hunter bot now waits longer.",
    ),
}
FIGHTS_A_VERSION = 20
FIGHT_VERSIONS = {
    "v1 die": (["mechanic=die"], "Each blow is a roll of a die."),
    "v2 deck": (
        ["mechanic=2 copies"],
        "Runs of bad rolls decided too many fights, so blows now come from a deck with two of each card.",
    ),
}


def add_bot_games(
    study: Study,
    progress: Progress,
    game: str,
    versions: Mapping[str, tuple[list[str], str]],
    bots: Sequence[str],
    games: int,
    seed: int,
) -> None:
    """So many `games` of each version, which is a name with its settings and its note. `bots` take turns."""
    title = find_engine(game).info.title
    sessions: list[SessionRecord] = []
    rules = []
    for number, (name, (settings, note)) in enumerate(versions.items(), 1):
        lineups = [read_lineup(game, settings, names) for names in bots]
        rules.append(VersionRecord(title, name, lineups[0].parameters.model_dump(mode="json"), note))
        for index in range(games):
            progress(0.2 * len(sessions) / (games * len(versions)), f"Bots are playing {title}")
            key = f"{slugify(title)}-v{number}-{index + 1:02}"
            sessions.append(
                _session(lineups[index % len(lineups)], game_seed(seed + number, index), key, name)
            )
    dataset = Dataset(lambda: iter(sessions), len(sessions), [GameRecord(title, game)], rules)
    import_dataset(study, dataset, progress=part(progress, 0.2, 1))


def _session(lineup: Lineup, seed: int, key: str, version: str) -> SessionRecord:
    record = session_record(lineup, play_game(lineup, seed), key=key, version=version)
    pace = lineup.engine.info.bot_pace_ms
    timed = ", timed at the bots' pace" if pace else ""
    record.note = f"Simulated: the {' bot against the '.join(lineup.bots)} bot{timed}."
    if pace:
        for event in record.events:
            event.at = CLOCK_STARTS + timedelta(milliseconds=pace * (event.turn or 0))
    return record


def fill_example(study: Study, progress: Progress) -> None:
    rules = {name: ([*settings, f"max_turns={TURNS}"], note) for name, (settings, note) in VERSIONS.items()}
    add_bot_games(study, progress, "sneak", rules, LINEUPS, GAMES_A_VERSION, SEED)


def fill_micro_combat(study: Study, progress: Progress) -> None:
    add_bot_games(study, progress, "micro_combat", FIGHT_VERSIONS, ["guesser"], FIGHTS_A_VERSION, SEED)
