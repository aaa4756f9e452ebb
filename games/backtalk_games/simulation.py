"""Bot games: one whole, or many summed up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

from backtalk_games.chance import Chance
from backtalk_games.contract import Engine, Measures, Parameters, Result, Seat
from backtalk_games.events import Event, Json
from backtalk_games.match import Match
from backtalk_games.processes import shared_out
from backtalk_games.settings import SettingsError, check_parameters, find_engine, read_assignments, read_bots

MAX_GAMES = 1_000_000


@dataclass(frozen=True)
class Lineup:
    """A game, a rule version and one bot's name for each player."""

    engine: type[Engine[Any]]
    parameters: Parameters
    bots: tuple[str, ...]


@dataclass(frozen=True)
class PlayedGame:
    seed: int
    seats: list[Seat]
    events: list[Event]
    result: Result
    measures: Measures


def read_lineup(game: str, assignments: Sequence[str] = (), bots: str | None = None) -> Lineup:
    """From `GAME`, `--set KEY=VALUE`… and `--bots NAME[,NAME…]`. Raises SettingsError."""
    engine = find_engine(game)
    values = read_assignments(engine, assignments)
    names = read_bots(engine, bots)
    if len(names) > 1:
        values.setdefault("players", len(names))
    parameters = check_parameters(engine, values, simulation=True)
    if len(names) == 1:
        names *= parameters.players
    if len(names) != parameters.players:
        raise SettingsError(
            f"{len(names)} bots were named for {parameters.players} players. Name one for all, or one each."
        )
    return Lineup(engine, parameters, tuple(names))


def game_seed(seed: int, index: int) -> int:
    """The seed of a simulation's game number `index`, from 0. It is the same for every lineup."""
    # 53 bits survive JavaScript and a database's integer column.
    return Chance(seed).derive_seed("game", index) % 2**53


def play_game(lineup: Lineup, seed: int) -> PlayedGame:
    """One whole game, ready to store as a session."""
    match = Match(lineup.engine, lineup.parameters, seed, dict(enumerate(lineup.bots, 1)))
    match.run_bots()
    result = match.game.result()
    if result is None:
        raise RuntimeError(f"{lineup.engine.info.title} stalled with seed {seed}: no bot would act.")
    return PlayedGame(seed, match.seats(), match.game.log, result, match.game.measure())


def simulate(lineup: Lineup, games: int, seed: int, processes: int = 1) -> Json:
    """The JSON of the `simulate` command. Raises SettingsError.

    A long run is shared out among `processes`, with the same result. They import the main module again.
    """
    if not 1 <= games <= MAX_GAMES:
        raise SettingsError(f"The number of games must be from 1 to {MAX_GAMES:,}.")
    start = perf_counter()
    outcomes = shared_out(partial(_outcome, lineup, seed), games, processes)
    return {**summarise(outcomes, len(lineup.bots)), "seconds": perf_counter() - start}


def _outcome(lineup: Lineup, seed: int, index: int) -> tuple[Result, Measures]:
    game = play_game(lineup, game_seed(seed, index))
    return game.result, game.measures


def summarise(outcomes: Iterable[tuple[Result, Measures]], players: int) -> Json:
    """All of that JSON but `seconds`. A value is averaged over the games that have it."""
    games = turns = 0
    wins: Counter[int] = Counter()
    values: defaultdict[str, _Means] = defaultdict(_Means)
    series: defaultdict[str, _Means] = defaultdict(_Means)
    for result, measures in outcomes:
        games += 1
        turns += result.turns
        wins.update(result.winners)
        for name, value in {"turns": result.turns, **measures.values}.items():
            values[name].add([value])
        for name, points in measures.per_turn.items():
            series[name].add(points)
        for name, points in measures.cumulative.items():
            series[name].add(points, carry=True)
    return {
        "games": games,
        "turns": turns,
        "wins_by_position": {str(player): wins[player] for player in range(1, players + 1)},
        "means": {name: mean.points()[0] for name, mean in values.items()},
        "per_turn": {name: mean.points() for name, mean in series.items()},
    }


class _Means:
    """The point-by-point mean of series of unequal length, without keeping them."""

    def __init__(self) -> None:
        self._sums: list[float] = []
        self._counts: list[int] = []
        self._carried_sum = 0.0
        self._carried_count = 0

    def add(self, points: Sequence[float], carry: bool = False) -> None:
        growth = len(points) - len(self._sums)
        self._sums += [self._carried_sum] * growth
        self._counts += [self._carried_count] * growth
        if carry and points:
            self._carried_sum += points[-1]
            self._carried_count += 1
            points = [*points, *[points[-1]] * -growth]
        for index, point in enumerate(points):
            self._sums[index] += point
            self._counts[index] += 1

    def points(self) -> list[float]:
        return [total / count for total, count in zip(self._sums, self._counts, strict=True)]
