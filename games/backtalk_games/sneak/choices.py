"""Who may do what, and how a turn gathers its choices and shortlists before it is played."""

from collections.abc import Iterator
from functools import cache, lru_cache

from backtalk_games.chance import Chance
from backtalk_games.contract import TABLE, Action, Decision
from backtalk_games.events import EVERYONE, Event
from backtalk_games.sneak.board import grid
from backtalk_games.sneak.shortlists import Shortlist, note_suspects
from backtalk_games.sneak.state import Character, State
from backtalk_games.sneak.sync import check_sync, sync_decision
from backtalk_games.sneak.turn import brings_death_or_result, play_turn

HOLD = Action("hold", "", "Hold")
DROP = Action("drop", "", "Drop the gun")
NOTE = Action("note", "", "Note your suspects", Shortlist)
SHORTLIST = Action("shortlist", "", "Give your shortlist", Shortlist)
ADVANCE = Action("advance", "", "Play the next turn")


def waiting_for(state: State) -> list[int]:
    if state.result:
        return []
    if not state.players:
        return [TABLE]
    if state.owing_shortlist is not None:
        return list(state.owing_shortlist)
    return [player for player, c in state.players.items() if c.died is None and c.choice is None]


def open_decisions(state: State, player: int) -> list[Decision]:
    if state.result:
        return []
    turn, decisions = state.turn + 1, []
    if player == TABLE:
        if state.sync_question:
            decisions.append(sync_decision(state))
        if not state.players:
            decisions.append(Decision(f"turn-{turn}", "Nobody is playing.", [ADVANCE]))
        return decisions

    character = state.players.get(player)
    if character is None or character.died is not None:
        return []
    if state.owing_shortlist is not None:
        if player in state.owing_shortlist:
            decisions.append(Decision(f"shortlist-{turn}", "Who do you think your rivals are?", [SHORTLIST]))
        return decisions
    if state.parameters.tracker:
        notes = f"tracker-{character.notes_made + 1}"
        decisions.append(Decision(notes, "Whom do you suspect?", [NOTE], optional=True))
    if character.choice is None:
        decisions.append(Decision(f"turn-{turn}", "Choose your move.", legal_actions(state, character)))
    return decisions


def legal_actions(state: State, character: Character) -> list[Action]:
    if character.armed:
        return [DROP, *(_aimed("shoot", other.name) for other in state.living if other is not character)]
    rules, square = state.parameters, character.square
    actions = [HOLD, *_steps(state.board.size, square, *state.board.steps[square])]
    here = [other.name for other in state.living if other.square == square and other is not character]
    if here and len(character.poisoned) < rules.poison_doses:
        actions += [_aimed("poison", name) for name in here]
    if rules.bugs and len(character.bugged) < rules.bugs_per_player:
        actions += [_aimed("bug", name) for name in here if name not in character.bugged]
    return actions


@lru_cache(maxsize=20_000)
def _steps(size: int, square: str, *targets: str) -> list[Action]:
    return [Action("step", to, f"Move {grid(size)[square][to]}") for to in targets]


@cache
def _aimed(kind: str, name: str) -> Action:
    return Action(kind, name, f"{kind.capitalize()} {name}")


def take_action(
    state: State, player: int, action: Action, shortlist: Shortlist, chance: Chance
) -> Iterator[Event]:
    if player == TABLE:
        yield from play_turn(state, chance) if action == ADVANCE else [check_sync(state, action.target)]
        return
    turn, character = state.turn + 1, state.players[player]
    if action == NOTE:
        yield from note_suspects(state, character, shortlist)
        yield Event("tracker_used", turn, character.name, {}, (character.name,))
    elif action == SHORTLIST:
        yield from note_suspects(state, character, shortlist)
        yield Event("shortlist_given", turn, None, {"player": player}, EVERYONE)
        if not waiting_for(state):
            yield from play_turn(state, chance)
    else:
        yield Event(
            "choice", turn, character.name, {"kind": action.kind, "target": action.target}, (character.name,)
        )
        yield Event("ready", turn, None, {"player": player}, EVERYONE)
        if not waiting_for(state):
            yield from close_choices(state, chance)


def close_choices(state: State, chance: Chance) -> Iterator[Event]:
    """Play the turn, unless shortlists must come first: then nothing of it shows until all are in."""
    turn, decoys = state.turn + 1, state.parameters.shortlist_decoy_chance
    if brings_death_or_result(state) or (decoys and chance.stream("decoy", turn).random() < decoys):
        players = [character.player for character in state.living_players()]
        yield Event("shortlists_asked", turn, None, {"players": players}, EVERYONE)
    else:
        yield from play_turn(state, chance)
