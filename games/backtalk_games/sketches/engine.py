"""Any sketch as a game for one player. Each event holds what changed, so a replay needs no clingo."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from pydantic import Field, field_validator

from backtalk_games.chance import Chance
from backtalk_games.contract import (
    TABLE,
    Action,
    Bot,
    Decision,
    Engine,
    GameInfo,
    Measures,
    Parameters,
    Result,
    Seat,
    Viewer,
    bounded,
)
from backtalk_games.events import EVERYONE, Event, Json
from backtalk_games.settings import SettingsError
from backtalk_games.sketches.inputs import TICK, TIMEOUT, spoken
from backtalk_games.sketches.language import (
    Sketch,
    SketchError,
    check_constants,
    check_text,
    declared_constants,
)
from backtalk_games.sketches.pool import pool
from backtalk_games.sketches.shipped import source_of

PLAYER, SEAT = 1, "Player"
BEGIN, STEP = "backtalk_games.sketches.stepping:begin", "backtalk_games.sketches.stepping:step"
EXAMINE = "backtalk_games.sketches.checks:examine"
START, STOP = Action("start", "", "Start"), Action("stop", "", "Finish here")


class SketchParameters(Parameters):
    players: int = bounded(1, 1, 1, "A sketch is played by one person.")
    source: str = Field(
        default_factory=lambda: source_of("drillbot"),
        description="The text of the sketch. The default is DrillBot 6000.",
        json_schema_extra={"format": "multiline"},
    )
    constants: dict[str, int | str] = Field(
        {}, description='Changes to the numbers that the sketch names, such as {"tick_ms": 0}.'
    )
    max_steps: int = bounded(1000, 1, 5000, "The game ends after this many steps, ticks included.")

    _check_source = field_validator("source")(check_text)
    _check_constants = field_validator("constants")(check_constants)

    @property
    def sketch(self) -> Sketch:
        return Sketch(self.source, self.constants)


class RandomBot(Bot):
    """Clicks at random on whatever would do something."""

    def choose(self, view: Json, decision: Decision) -> tuple[str, Json | None] | None:
        actions = [one for one in decision.actions if one != STOP]
        if not actions:
            return None if view["ticking"] or view["timing"] else (STOP.id, None)
        return self.chance.stream(decision.id).choice(actions).id, None


class SketchGame(Engine[SketchParameters]):
    info = GameInfo(
        key="sketch",
        title="Game sketch",
        summary="A game written as one short rule file, and played on a board of spaces and tokens.",
        credit="Sketches follow BIPED and DrillBot 6000, by Adam M. Smith, Mark J. Nelson and Michael Mateas.",
        version="1",
        min_players=1,
        max_players=1,
        default_bot="random",
        poll_ms=500,
        authored=True,
    )
    parameter_model = SketchParameters
    bots = {"random": RandomBot}
    variants = ({"constants": {"tick_ms": 0}, "max_steps": 30}, {"source": source_of("ferry")})

    def __init__(self, parameters: SketchParameters) -> None:
        super().__init__(parameters)
        self.state: frozenset[str] = frozenset()
        self.board: Json = {}
        self.turn = 0
        self.fault = ""
        self._started = self._stopped = self._timer_rang = False
        self._last: list[str] = []
        # A click keeps its decision through any number of ticks, and a clock its own through any clicks.
        self._clicks = self._ticks = self._timers = 0

    @classmethod
    def vet(cls, parameters: SketchParameters) -> None:
        if parameters.sketch == Sketch(source_of("drillbot")):
            return  # A new game gets this version inside a transaction, and it is known to be sound.
        try:
            for error in pool("design").ask(EXAMINE, parameters.sketch)["errors"][:1]:
                raise SketchError(error["message"], error["line"])
        except SketchError as error:
            raise SettingsError(f"This sketch cannot be saved. {error}") from None

    @classmethod
    def in_force(cls, stored: Json) -> Json:
        source, constants = stored.get("source"), stored.get("constants", {})
        if isinstance(source, str) and isinstance(constants, dict):
            with suppress(SketchError):
                return stored | {"constants": declared_constants(source) | constants}
        return stored

    @classmethod
    def follow(
        cls, parameters: SketchParameters, steps: Sequence[Sequence[str]], start: Sequence[str] | None = None
    ) -> Self:
        """The game after a trace, from the states in `start` or else from the sketch's own beginning.

        Each step lists events that happen together. Raises SketchError unless the rules allow every step.
        """
        game = cls(parameters)
        game.record([game._set_up(start)])
        for events in steps:
            if game.result():
                raise SketchError(f"The game is over after step {game.turn}.")
            game.record([game._step("", list(events))])
        return game

    def set_up(self, chance: Chance) -> Iterator[Event]:
        try:
            yield self._set_up(None)
        except SketchError as error:
            raise SettingsError(f"This sketch cannot be played. {error}") from None

    def _set_up(self, start: Sequence[str] | None) -> Event:
        moment = pool("play").ask(BEGIN, self.parameters.sketch, state=start and list(start))
        return Event("set_up", 0, None, {"state": moment["state"], "board": moment["board"]}, EVERYONE)

    def _step(self, given: str, events: list[str]) -> Event:
        moment = pool("play").ask(STEP, self.parameters.sketch, state=sorted(self.state), events=events)
        data = {
            "input": given,
            "events": events,
            "added": sorted(set(moment["state"]) - self.state),
            "removed": sorted(self.state.difference(moment["state"])),
            "board": {part: drawn for part, drawn in moment["board"].items() if drawn != self.board[part]},
        }
        return Event("step", self.turn + 1, None if given in (TICK, TIMEOUT) else SEAT, data, EVERYONE)

    def resolve(self, player: int, action: Action, details: Any, chance: Chance) -> Iterator[Event]:
        if action in (START, STOP):
            yield Event(action.kind, self.turn, SEAT, {}, EVERYONE)
        elif events := self.board["inputs"].get(action.target):
            try:
                yield self._step(action.target, events)
            except SketchError as error:
                yield Event("fault", self.turn, None, {"message": str(error)}, EVERYONE)
        else:
            yield Event("timeout", self.turn, None, {}, EVERYONE)

    def fold(self, event: Event) -> None:
        data = event.data
        match event.kind:
            case "set_up":
                self.state, self.board = frozenset(data["state"]), data["board"]
                # Nobody should lose time while they read the instructions.
                self._started = not (self.board["ticker"] or self.board["timer"])
            case "start":
                self._started = True
            case "step":
                self._fold_step(event)
            case "timeout":
                self._timer_rang = True
            case "stop":
                self._stopped = True
            case "fault":
                self.fault = data["message"]

    def _fold_step(self, event: Event) -> None:
        data = event.data
        self.state = self.state.difference(data["removed"]).union(data["added"])
        self.board = self.board | data["board"]
        self.turn, self._last, self._started = event.turn, data["events"], True
        self._clicks += event.seat is not None
        self._ticks += data["input"] == TICK or "ticker" in data["board"]
        self._timer_rang |= data["input"] == TIMEOUT
        if "timer" in data["board"]:
            self._timers, self._timer_rang = self._timers + 1, False

    def _clocks(self) -> list[Decision]:
        board, clocks = self.board, []
        if not self._started or self.result():
            return []
        if board["ticker"] and TICK in board["inputs"]:
            tick = Action("input", TICK, "Tick")
            clocks.append(
                Decision(f"tick-{self._ticks}", "The ticker runs.", [tick], after_ms=board["ticker"])
            )
        if board["timer"] and not self._timer_rang:
            # Optional while the player can act, so that a bot, which takes no time, never runs out of it.
            ring, idle = Action("input", TIMEOUT, "Time is up"), board["inputs"].keys() <= {TICK, TIMEOUT}
            clocks.insert(
                0, Decision(f"timer-{self._timers}", "The timer runs.", [ring], not idle, board["timer"])
            )
        return clocks

    def waiting_for(self) -> list[int]:
        if self.result():
            return []
        return [PLAYER] if all(one.optional for one in self._clocks()) else [PLAYER, TABLE]

    def decisions(self, player: int) -> list[Decision]:
        if player == TABLE or self.result():
            return self._clocks()
        if not self._started:
            return [Decision("start", "The clock runs once you start.", [START])]
        clicks = [
            Action("input", given, _said(events))
            for given, events in sorted(self.board["inputs"].items())
            if given not in (TICK, TIMEOUT)
        ]
        return [Decision(f"click-{self._clicks}", "What do you do?", [*clicks, STOP])]

    def view(self, viewer: Viewer) -> Json:
        clocks = {one.actions[0].target: one.id for one in self._clocks()}
        return self.board | {
            "turn": self.turn,
            "last": self._last,
            "started": self._started,
            "ticking": clocks.get(TICK),
            "timing": clocks.get(TIMEOUT),
            "ending": self._ending(),
            "fault": self.fault,
        }

    def _ending(self) -> str:
        if self.fault:
            return "fault in the sketch"
        if outcome := self.board["outcome"]:
            return str(outcome["text"][:200].strip()) or "outcome"
        if not self.board["possible"]:
            return "nothing left to do"
        if self.turn >= self.parameters.max_steps:
            return "out of steps"
        return "stopped" if self._stopped else ""

    def _won(self) -> bool | None:
        won: bool | None = (self.board["outcome"] or {}).get("won")
        return won

    def result(self) -> Result | None:
        ending = self._ending()
        return Result(self.turn, ending, (PLAYER,) if self._won() else ()) if ending else None

    def seats(self) -> list[Seat]:
        # Whoever stops early has not won, and leaving them out would flatter the rate of wins.
        won = bool(self._won()) if self.result() else None
        return [Seat(SEAT, PLAYER, "human", score=self.board["score"], won=won)]

    def seat_of(self, player: int) -> str | None:
        return SEAT if player == PLAYER else None

    def standings(self) -> Mapping[int, float]:
        return {} if self.board["score"] is None else {PLAYER: self.board["score"]}

    def measure(self) -> Measures:
        score = {} if self.board["score"] is None else {"score": self.board["score"]}
        return Measures({"inputs": self._clicks, **score})

    @classmethod
    def describe(cls, event: Event) -> str:
        data = event.data
        match event.kind:
            case "set_up":
                return f"{data['board']['title'] or 'The sketch'} is set up."
            case "start":
                return "The clock starts."
            case "step":
                cause = {TICK: "Tick: ", TIMEOUT: "Time is up: "}.get(data["input"], "")
                outcome = data["board"].get("outcome")
                return f"{cause}{_said(data['events'])}." + (f"\n{outcome['text']}" if outcome else "")
            case "timeout":
                return "Time is up, and nothing happens."
            case "stop":
                return "The player finishes here."
            case "fault":
                return f"The sketch cannot go on. {data['message']}"
        return super().describe(event)


def _said(events: Sequence[str]) -> str:
    text = " and ".join(map(spoken, events)) or "nothing happens"
    return text[0].upper() + text[1:]
