"""Turn what a user typed into a checked game, parameters and bots."""

import json
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from backtalk_games.contract import Engine, Parameters, explain_errors
from backtalk_games.events import Json
from backtalk_games.registry import engines

MAX_ASSIGNMENT_LENGTH = 20_000


class SettingsError(ValueError):
    """Settings were refused. The message is one paragraph that names the cause."""

    def __init__(self, *args: object, keys: Iterable[str] = ()) -> None:
        super().__init__(*args)
        self.keys = list(dict.fromkeys(keys))
        """Of the parameters at fault, which the message names in words."""


def find_name(typed: str, names: Iterable[str], what: str) -> str:
    """The name that was meant, whatever its letter case and its hyphens or spaces."""
    known = list(names)
    name = "_".join(typed.lower().replace("-", " ").split())
    if name in known:
        return name
    close = get_close_matches(name[:60], known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
    raise SettingsError(f"There is no {what} called {typed[:60]!r}. {hint}")


def find_engine(game: str) -> type[Engine[Any]]:
    return engines()[find_name(game, engines(), "game")]


def read_assignments(engine: type[Engine[Any]], assignments: Sequence[str]) -> Json:
    """`KEY=VALUE` strings as values for `check_parameters`. The last value given for a key wins."""
    values: Json = {}
    for assignment in assignments:
        if len(assignment) > MAX_ASSIGNMENT_LENGTH:
            raise SettingsError(f"A setting may be at most {MAX_ASSIGNMENT_LENGTH:,} characters long.")
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise SettingsError(f"Write a setting as KEY=VALUE, not as {assignment[:60]!r}.")
        key = find_name(key, engine.parameter_model.model_fields, f"{engine.info.title} parameter")
        try:
            values[key] = json.loads(text) if text.startswith(("[", "{")) else text
        except (ValueError, RecursionError):
            raise SettingsError(f"The value of {key} starts like JSON but cannot be read as JSON.") from None
    return values


def check_parameters(
    engine: type[Engine[Any]], values: Mapping[str, Any], *, simulation: bool = False
) -> Parameters:
    """The defaults with `values` laid over them. Only a simulation may have fewer players than the game."""
    info = engine.info
    try:
        parameters = engine.parameter_model.model_validate(values)
    except ValidationError as error:
        places = (str(one["loc"][0]) for one in error.errors()[:3] if one["loc"])
        keys = [one for one in places if one in engine.parameter_model.model_fields]
        cause = explain_errors(error)
        raise SettingsError(f"{info.title} cannot use these parameters. {cause}", keys=keys) from None
    if parameters.players < info.min_players and not simulation:
        raise SettingsError(f"Outside a simulation, {info.title} needs at least {info.min_players} players.")
    return parameters


def read_bots(engine: type[Engine[Any]], text: str | None) -> list[str]:
    """`NAME[,NAME…]` as the names of bots. No text means the game's default bot."""
    typed = (text or "").replace(",", " ").replace(";", " ").split() or [engine.info.default_bot]
    return [find_name(name, engine.bots, f"{engine.info.title} bot") for name in typed]
