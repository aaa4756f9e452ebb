"""What every game engine provides. docs/reference/engines.md explains it and shows how to add a game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, Final, Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from backtalk.refusal import causes, in_words
from backtalk_games.chance import Chance
from backtalk_games.events import EVERYONE, RESEARCHERS, Event, Json, describe_common
from backtalk_games.mechanics import Mechanic

# Players are numbered from 1. The table acts for the clock, physical dice and the physical board.
TABLE: Final = 0

PUBLIC: Final = "public"
ALL_KNOWING: Final = "all"
Viewer = int | Literal["public", "all"]


def player_name(player: int) -> str:
    return "The table" if player == TABLE else f"Player {player}"


@dataclass(frozen=True)
class GameInfo:
    key: str
    title: str
    summary: str
    credit: str
    version: str  # Changes whenever one seed would give another game, through the rules or the bots.
    min_players: int
    max_players: int
    default_bot: str
    bot_pace_ms: int | None = None  # Real-time games: the wait between a bot's moves against a person.
    poll_ms: int | None = None  # How often screens ask for news, where a second would be too slow.
    one_device: bool = True  # False if the players cannot pass a device around, as in a race.
    scanned: bool = False  # Players scan tags or codes on a board, so a phone must remember its seat.
    authored: bool = False  # Designers write the rules, so each game goes by the name that they gave it.
    starts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)
    """Parameters that the Play page offers by name, each as "Play with a die"."""


class Form(BaseModel):
    """Typed input from a user: a game's parameters, or the details of an action."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Parameters(Form):
    """A rule version. Give every field a default, bounds and a description."""

    players: int


def bounded(default: float, least: float, most: float, description: str) -> Any:
    """A number among the parameters."""
    return Field(default=default, ge=least, le=most, description=description)


def explain_errors(error: ValidationError) -> str:
    """The first few things wrong with a form, as one line."""
    return f"{causes(error, in_words)}."


class Action(NamedTuple):
    """One legal action. If it takes `details`, every field of that form has a default."""

    kind: str
    target: str
    label: str
    details: type[Form] | None = None

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.target}" if self.target else self.kind

    def as_json(self) -> Json:
        schema = self.details.model_json_schema() if self.details else None
        return {**self._asdict(), "id": self.id, "details": schema}


class Decision(NamedTuple):
    """A point at which one player may act. Only that player sees it, and its id never comes back."""

    id: str
    prompt: str
    actions: Sequence[Action]
    optional: bool = False  # The game goes on without an answer.
    after_ms: int | None = None  # The table's only: the server takes the first action after this long.

    def action(self, action_id: str) -> Action:
        """The legal action of that id, or a Refusal."""
        for action in self.actions:
            if action.id == action_id:
                return action
        raise Refusal(RefusalCode.ILLEGAL_ACTION, "The rules do not allow that now.")

    def as_json(self) -> Json:
        return {**self._asdict(), "actions": [action.as_json() for action in self.actions]}


class Move(NamedTuple):
    """What a player sends: the ids of a decision and of one of its actions."""

    player: int
    decision: str
    action: str
    details: Json | None = None


class RefusalCode(StrEnum):
    GAME_OVER = "game_over"
    UNKNOWN_PLAYER = "unknown_player"
    NOT_YOUR_TURN = "not_your_turn"
    STALE_DECISION = "stale_decision"
    ILLEGAL_ACTION = "illegal_action"
    BAD_DETAILS = "bad_details"


class Refusal(Exception):
    """A move was not made, and nothing changed. The message is fit for the player to read."""

    def __init__(self, code: RefusalCode, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Seat:
    """A log seat with its hidden truth. For researchers only: `position` links it to a player."""

    name: str
    position: int | None
    kind: Literal["human", "bot", "npc"]
    role: str = ""
    side: str = ""
    informed: bool = False
    last_turn: int | None = None  # None while it is in play, and if it lasted to the end.
    score: float | None = None
    won: bool | None = None


@dataclass(frozen=True)
class Result:
    turns: int
    ending: str
    winners: tuple[int, ...]


@dataclass(frozen=True)
class Measures:
    """One game's figures for `simulate`. Series start at turn 1."""

    values: Mapping[str, float] = field(default_factory=dict)
    per_turn: Mapping[str, Sequence[float]] = field(default_factory=dict)  # Averaged over running games.
    cumulative: Mapping[str, Sequence[float]] = field(default_factory=dict)  # The last value carries on.


class Twins(NamedTuple):
    """Two games that differ only in a secret, and the viewers who must not tell them apart."""

    secret: str
    blind: Sequence[Viewer]
    first: "Engine[Any]"
    second: "Engine[Any]"


class Bot(ABC):
    """Plays from what its player may see, and from nothing else.

    A bot may remember things in `observe` but not in `choose`. A new bot that is shown the same events
    then plays on exactly as the old one would have.
    """

    def __init__(self, player: int, chance: Chance) -> None:
        self.player = player
        self.chance = chance

    def observe(self, event: Event) -> None:  # noqa: B027
        """Called, in order, with each event that the player may see."""

    @abstractmethod
    def choose(self, view: Json, decision: Decision) -> tuple[str, Json | None] | None:
        """An action's id and its details, or None to pass on an optional decision."""


P = TypeVar("P", bound=Parameters)


class Engine(ABC, Generic[P]):
    """A class is a game; an instance is one play of it, at one point of its log.

    Only `fold` changes the state. `set_up` and `resolve` are generators, and each event that they yield
    is folded before they go on. An instance never holds the seed.
    """

    info: ClassVar[GameInfo]
    parameter_model: ClassVar[type[Parameters]]
    bots: ClassVar[Mapping[str, type[Bot]]]
    # Rule versions, beside the default, that the conformance suite plays.
    variants: ClassVar[Sequence[Json]] = ()

    def __init__(self, parameters: P) -> None:
        self.parameters = parameters
        self.log: list[Event] = []

    @abstractmethod
    def set_up(self, chance: Chance) -> Iterator[Event]:
        """The events of turn 0."""

    @abstractmethod
    def fold(self, event: Event) -> None:
        """Bring the state up to date with one event. Decide nothing, and ignore unknown kinds."""

    @abstractmethod
    def waiting_for(self) -> list[int]:
        """Those with a decision that is not optional. Everyone may know this."""

    @abstractmethod
    def decisions(self, player: int) -> list[Decision]:
        """The player's open decisions with their legal actions, optional ones first."""

    @abstractmethod
    def resolve(self, player: int, action: Action, details: Any, chance: Chance) -> Iterator[Event]:
        """The events that follow from a legal action. Raise any Refusal before the first.

        `details` is the action's form, filled in, or None if it has none.
        """

    @abstractmethod
    def view(self, viewer: Viewer) -> Json:
        """What the viewer may know, built from an allow-list. Callers must not change it."""

    @abstractmethod
    def seats(self) -> list[Seat]:
        """The log seats as they stand. Players' seats are "human" here; a Match knows which are bots."""

    @abstractmethod
    def seat_of(self, player: int) -> str | None:
        """The log seat whose private events the player sees. As secret as `seats`."""

    @abstractmethod
    def result(self) -> Result | None:
        """None until the game is over."""

    @classmethod
    def describe(cls, event: Event) -> str:
        """Plain text for timelines and speech, a sentence a line, from the event alone."""
        return describe_common(event)

    @classmethod
    def sources(cls, parameters: P) -> Mapping[str, Mechanic]:
        """The decks and dice of a rule version, by the `source` that their draw events name."""
        return {}

    @classmethod
    def vet(cls, parameters: P) -> None:
        """Checks too slow for `parameter_model`, made when a rule version is saved. Raises SettingsError."""

    @classmethod
    def in_force(cls, stored: Json) -> Json:
        """A version's unchecked parameters, with the values that they only imply, to say what a change was from."""
        return stored

    def pace_ms(self) -> int | None:
        """The bots' pace in this play, for a real-time game whose rule versions set their own."""
        return self.info.bot_pace_ms

    def table_weights(self, decision: Decision) -> Sequence[float] | None:
        """How likely each action of a physical roll is, for a simulation. None: all alike."""
        return None

    def standings(self) -> Mapping[int, float]:
        """How well each player stands now, for researchers: the highest leads. Empty if nobody can lead."""
        return {}

    def measure(self) -> Measures:
        """The figures of a finished game."""
        return Measures()

    @classmethod
    def twins(cls, seed: int) -> Iterator[Twins]:
        """Pairs of games for the conformance suite. A game with secrets must give some."""
        return iter(())

    @classmethod
    def replay(cls, parameters: P, events: Iterable[Event]) -> Self:
        """The game as it stood after these events: the set-up, and any number of those that followed."""
        game = cls(parameters)
        game.record(events)
        return game

    def record(self, events: Iterable[Event]) -> list[Event]:
        """Fold events and add them to the log."""
        start, fold, append = len(self.log), self.fold, self.log.append
        for event in events:
            fold(event)
            append(event)
        return self.log[start:]

    def apply(self, move: Move, chance: Chance) -> list[Event]:
        """Make a move and return its events, or raise a Refusal."""
        return self.act(move.player, self._find_action(move), move.details, chance)

    def act(self, player: int, action: Action, details: Json | None, chance: Chance) -> list[Event]:
        """As `apply`, for an action taken just now from the player's open decisions."""
        try:
            form = (action.details or Form).model_validate(details) if details else None
        except ValidationError as error:
            raise Refusal(RefusalCode.BAD_DETAILS, explain_errors(error)) from None
        if form is None and action.details:
            form = action.details()
        return self.record(self.resolve(player, action, form, chance))

    def _find_action(self, move: Move) -> Action:
        if self.result():
            raise Refusal(RefusalCode.GAME_OVER, "The game is over.")
        if move.player not in range(TABLE, self.parameters.players + 1):
            raise Refusal(RefusalCode.UNKNOWN_PLAYER, "This game has no such player.")
        decisions = self.decisions(move.player)
        if not decisions:
            raise Refusal(RefusalCode.NOT_YOUR_TURN, "You have nothing to decide right now.")
        for decision in decisions:
            if decision.id == move.decision:
                return decision.action(move.action)
        raise Refusal(RefusalCode.STALE_DECISION, "The game has moved on since that choice was offered.")

    def visible_events(self, viewer: Viewer, start: int = 0) -> list[Event]:
        """The events of `log[start:]` that the viewer may see. Never show a viewer an index of `log`."""
        events = self.log[start:]
        if viewer == ALL_KNOWING:
            return events
        seat = self.seat_of(viewer) if isinstance(viewer, int) else None
        return [
            event
            for event in events
            if event.visible_to == EVERYONE or (event.visible_to != RESEARCHERS and seat in event.visible_to)
        ]
