"""The engine and the bots that play an experiment."""

import re
from collections.abc import Iterable
from typing import Any

from backtalk.models import Game
from backtalk.refusal import Refusal, quoted
from backtalk_analytics.experiments.models import Experiment, Variant
from backtalk_analytics.experiments.plans import BOTS, lineup_of
from backtalk_games.contract import Engine
from backtalk_games.registry import engines
from backtalk_games.settings import SettingsError, read_bots
from backtalk_games.simulation import Lineup


def has_bots(game: Game) -> bool:
    return game.engine in engines() and bool(engines()[game.engine].bots)


def engine_with_bots(game: Game) -> type[Engine[Any]]:
    if not has_bots(game):
        raise Refusal(f"Bots cannot play {quoted(game)}: an experiment needs a game with an engine and bots.")
    return engines()[game.engine]


def engine_as_it_was(experiment: Experiment) -> type[Engine[Any]]:
    engine = engines().get(experiment.game.engine)
    if engine is None:
        raise Refusal(f"The engine of {quoted(experiment.game)} is no longer installed.", "no_engine")
    if engine.info.version != experiment.engine_version:
        raise Refusal(
            f"This experiment was played by version {experiment.engine_version} of the {engine.info.title} "
            f"engine. Version {engine.info.version} is installed, in which the same seeds give other games. "
            "Any figures that it has still stand. To play or replay games, run it again as a new experiment.",
            "engine_changed",
        )
    return engine


def variant_lineup(variant: Variant) -> Lineup:
    try:
        return lineup_of(engine_as_it_was(variant.experiment), variant.parameters, variant.settings[BOTS])
    except SettingsError as error:
        raise Refusal(str(error)) from None


def read_lineups(engine: type[Engine[Any]], text: str) -> list[list[str]]:
    """ "seeker; hunter vs mimic" is two lineups. With no text, the game's default bot plays."""
    parts = [
        re.sub(r"(?i)\b(vs?\b\.?|versus\b|against\b|and\b)", " ", part) for part in re.split(r"[;|\n]", text)
    ]
    try:
        lineups = [read_bots(engine, part) for part in [part for part in parts if part.strip(" ,\r")] or [""]]
    except SettingsError as error:
        raise Refusal(str(error)) from None
    return [list(names) for names in dict.fromkeys(map(tuple, lineups))]


def bots_caution(names: Iterable[str]) -> str:
    bots = f" ({listed})" if (listed := ", ".join(sorted(set(filter(None, names))))) else ""
    return f"These are bots{bots}. People may play it quite differently."
