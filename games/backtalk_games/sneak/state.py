"""The state of a game of Sneak, and how each event changes it. Nothing here decides anything."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from backtalk_games.contract import Result
from backtalk_games.events import Event, Json
from backtalk_games.sneak.board import Board, board_from
from backtalk_games.sneak.parameters import SneakParameters
from backtalk_games.sneak.reports import UNKNOWN, make_report

# In ascending rank.
TITLES = {
    "Red": "Private",
    "Green": "Corporal",
    "Yellow": "Sergeant",
    "Blue": "Lieutenant",
    "White": "Captain",
    "Black": "Major",
    "Pink": "Colonel",
    "Orange": "General",
    "Brown": "Vice President",
    "Gray": "President",
}


class Choice(NamedTuple):
    kind: str
    target: str


@dataclass(slots=True, eq=False)
class Character:
    name: str
    rank: int
    square: str
    trail: list[str]
    reports: list[int]  # By rank. Replaced whole, never changed: a dialog's members share one list.
    met: set[str]
    facts: set[str] = field(default_factory=set)
    facing: str | None = None
    armed: bool = False
    poison_due: int | None = None
    died: int | None = None
    exposed: bool = False

    destination: str = ""
    restlessness: float = 0.0

    player: int | None = None
    choice: Choice | None = None
    poisoned: list[str] = field(default_factory=list)
    bugged: list[str] = field(default_factory=list)
    bugs_found: list[Json] = field(default_factory=list)
    news: list[Json] = field(default_factory=list)
    suspects: dict[str, float | None] = field(default_factory=dict)
    notes_made: int = 0

    @property
    def known(self) -> int:
        """How many characters it has a report on, itself included."""
        return len(self.reports) - self.reports.count(UNKNOWN)


class Meeting(NamedTuple):
    square: str
    guests: list[str]
    called: int


class State:
    board: Board
    exit: str

    def __init__(self, parameters: SneakParameters) -> None:
        self.parameters = parameters
        self.turn = 0  # The last turn whose moves were made.
        self.characters: dict[str, Character] = {}  # By ascending rank, as is `living`.
        self.living: list[Character] = []
        self.players: dict[int, Character] = {}
        self.loose_guns: list[str] = []
        self.holders: list[Character] = []  # Everyone who has held the plans. The last holds them now.
        self.moves: list[Json] = []
        self.dialogs: list[Json] = []
        self.dialog_counts: list[int] = []
        self.owing_shortlist: list[int] | None = None  # None unless this turn has asked for them.
        self.meeting: Meeting | None = None
        self.meeting_ended: int | None = None
        self.sync_question: str | None = None
        self.sync_mismatch: Json | None = None
        self.result: Result | None = None

    def living_players(self) -> list[Character]:
        return [character for character in self.players.values() if character.died is None]

    def fold(self, event: Event) -> None:
        if fold := _FOLDS.get(event.kind):
            fold(self, event)

    def _actor(self, event: Event) -> Character:
        return self.characters[event.seat or ""]

    def _on_board(self, event: Event) -> None:
        self.board = board_from(event.data)
        self.exit = event.data["exit"]
        self.loose_guns = list(event.data["guns"])

    def _on_placed(self, event: Event) -> None:
        pieces = event.data["pieces"]
        for rank, (name, square) in enumerate(pieces):
            reports = [UNKNOWN] * len(pieces)
            reports[rank] = make_report(0, False)
            met = {other for other, start in pieces if start == square}
            self.characters[name] = Character(name, rank, square, [square], reports, met)
        self.living = list(self.characters.values())

    def _on_briefing(self, event: Event) -> None:
        character = self.players[event.data["player"]] = self._actor(event)
        character.player = event.data["player"]

    def _on_temperaments(self, event: Event) -> None:
        for name, restlessness in event.data["restlessness"].items():
            self.characters[name].restlessness = restlessness

    def _on_destinations(self, event: Event) -> None:
        for name, square in event.data["squares"].items():
            self.characters[name].destination = square

    def _on_plans_placed(self, event: Event) -> None:
        holder = self._actor(event)
        self.holders.append(holder)
        _revise(holder, holder, make_report(0, True))

    def _on_choice(self, event: Event) -> None:
        self._actor(event).choice = Choice(event.data["kind"], event.data["target"])

    def _on_shortlists_asked(self, event: Event) -> None:
        self.owing_shortlist = list(event.data["players"])

    def _on_shortlist_given(self, event: Event) -> None:
        self.owing_shortlist = [p for p in self.owing_shortlist or () if p != event.data["player"]]

    def _on_tracker_used(self, event: Event) -> None:
        self._actor(event).notes_made += 1

    def _on_suspicion(self, event: Event) -> None:
        suspects = self._actor(event).suspects
        suspects.pop(event.data["target"], None)
        if event.data["claim"]:
            suspects[event.data["target"]] = event.data["confidence"]

    def _on_poisoned(self, event: Event) -> None:
        victim, due = self.characters[event.data["target"]], event.data["due"]
        victim.poison_due = min(due, victim.poison_due or due)
        self._actor(event).poisoned.append(victim.name)

    def _on_bug_planted(self, event: Event) -> None:
        self._actor(event).bugged.append(event.data["target"])

    def _on_bug_found(self, event: Event) -> None:
        self._actor(event).bugs_found.append(event.data)

    def _on_shot(self, event: Event) -> None:
        shooter = self._actor(event)
        shooter.armed, shooter.exposed = False, True

    def _on_death(self, event: Event) -> None:
        victim = self._actor(event)
        victim.died, victim.exposed = event.turn, True
        self.living = [character for character in self.living if character is not victim]

    def _on_gun_dropped(self, event: Event) -> None:
        self._actor(event).armed = False
        self.loose_guns.append(event.data["square"])

    def _on_gun_taken(self, event: Event) -> None:
        self._actor(event).armed = True
        self.loose_guns.remove(event.data["square"])

    def _on_moves(self, event: Event) -> None:
        self.turn, self.moves = event.turn, event.data["moves"]
        for move in self.moves:
            character = self.characters[move["seat"]]
            character.square = move["to"]
            character.trail.append(move["to"])
            character.facing = move["direction"] or character.facing
        for character in self.players.values():
            character.choice = None
        self.owing_shortlist = self.sync_question = self.sync_mismatch = None

    def _on_dialogs(self, event: Event) -> None:
        self.dialogs = event.data["groups"]
        self.dialog_counts.append(event.data["pairs"])
        for group in self.dialogs:
            for name in group["seats"]:
                self.characters[name].met.update(group["seats"])

    def _on_reports(self, event: Event) -> None:
        for name in event.data["seats"]:
            self.characters[name].reports = event.data["reports"]

    def _on_knowledge(self, event: Event) -> None:
        self._actor(event).facts.add(event.data["fact"])

    def _on_plans_taken(self, event: Event) -> None:
        thief, robbed = self._actor(event), self.characters[event.data["from"]]
        self.holders.append(thief)
        _revise(thief, thief, make_report(event.turn, True, after_talk=True))
        for witness in (thief, robbed):
            _revise(witness, robbed, make_report(event.turn, False, after_talk=True))

    def _on_review(self, event: Event) -> None:
        self._actor(event).news = event.data["news"]

    def _on_meeting_called(self, event: Event) -> None:
        self.meeting = Meeting(event.data["square"], event.data["guests"], event.turn)

    def _on_meeting_ended(self, event: Event) -> None:
        self.meeting, self.meeting_ended = None, event.turn

    def _on_sync_asked(self, event: Event) -> None:
        self.sync_question = event.data["character"]

    def _on_sync_matched(self, event: Event) -> None:
        self.sync_question = None

    def _on_sync_mismatch(self, event: Event) -> None:
        self.sync_question, self.sync_mismatch = None, event.data

    def _on_ended(self, event: Event) -> None:
        self.result = Result(event.turn, event.data["ending"], tuple(event.data["winners"]))
        for character in self.characters.values():
            character.exposed = True


def _revise(knower: Character, subject: Character, report: int) -> None:
    knower.reports = [report if rank == subject.rank else old for rank, old in enumerate(knower.reports)]


_FOLDS: dict[str, Callable[[State, Event], None]] = {
    name.removeprefix("_on_"): fold for name, fold in vars(State).items() if name.startswith("_on_")
}
