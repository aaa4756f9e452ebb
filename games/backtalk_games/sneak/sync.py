"""The optional check that a physical board still matches the game."""

from backtalk_games.chance import Chance
from backtalk_games.contract import Action, Decision
from backtalk_games.events import EVERYONE, Event
from backtalk_games.sneak.state import State


def ask_sync(state: State, chance: Chance) -> Event:
    character = chance.stream("sync", state.turn).choice(state.living)
    return Event("sync_asked", state.turn, None, {"character": character.name}, EVERYONE)


def sync_decision(state: State) -> Decision:
    actions = [Action("locate", square, square) for square in state.board.squares]
    return Decision(f"sync-{state.turn}", f"Where is {state.sync_question}?", actions, optional=True)


def check_sync(state: State, said: str) -> Event:
    character = state.characters[state.sync_question or ""]
    kind = "sync_matched" if said == character.square else "sync_mismatch"
    data = {"character": character.name, "said": said, "square": character.square}
    return Event(kind, state.turn + 1, None, data, EVERYONE)
