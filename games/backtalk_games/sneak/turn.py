"""What happens once every player has chosen, in the order of the rulebook.

Whatever is public comes in order of rank. An order by player would betray who is who.
"""

from collections.abc import Iterator

from backtalk_games.chance import Chance
from backtalk_games.events import EVERYONE, RESEARCHERS, Event
from backtalk_games.sneak.dialogs import find_bugs, hold_dialogs, listen_to_bugs, review, take_plans
from backtalk_games.sneak.meetings import arrange_meetings
from backtalk_games.sneak.npcs import npc_step, pick_destinations
from backtalk_games.sneak.state import Character, State
from backtalk_games.sneak.sync import ask_sync

ESCAPE = "escaped with the plans"
LAST_ALIVE = "last player alive"
ALL_DEAD = "all players dead"
TURN_LIMIT = "turn limit reached"


def play_turn(state: State, chance: Chance) -> Iterator[Event]:
    turn, rules = state.turn + 1, state.parameters
    yield from give_poison_and_bugs(state, turn, chance)
    yield from land_shots(state, turn)
    yield from move_the_living(state, turn, chance)
    yield from resolve_poison(state)
    yield from pick_up_guns(state)
    before = {name: character.reports for name, character in state.characters.items()}
    yield from hold_dialogs(state, chance)
    yield from take_plans(state)
    if rules.bugs:
        yield from listen_to_bugs(state, before, chance)
        yield from find_bugs(state)
    yield from review(state, before)
    yield from check_victory(state)
    if not state.result:
        if rules.meetings:
            yield from arrange_meetings(state, chance)
        if rules.sync_every and turn % rules.sync_every == 0:
            yield ask_sync(state, chance)


def next_square(state: State, character: Character) -> str:
    """Where a living character ends the turn, unless it is shot first."""
    if character.choice:
        return character.choice.target if character.choice.kind == "step" else character.square
    return character.square if character.armed else npc_step(state, character)


def brings_death_or_result(state: State) -> bool:
    """Whether the turn now chosen kills anyone or ends the game.

    An NPC's death counts too. Otherwise being asked for a shortlist would tell an attacker that the
    victim is a player.
    """
    turn, players = state.turn + 1, state.living_players()
    if turn >= state.parameters.max_turns or turn in [c.poison_due for c in state.living]:
        return True
    if any(c.choice and c.choice.kind == "shoot" for c in players):
        return True
    if state.exit not in [next_square(state, character) for character in players]:
        return False
    holder = state.holders[-1]
    return (next_square(state, holder) if holder.died is None else holder.square) == state.exit


def give_poison_and_bugs(state: State, turn: int, chance: Chance) -> Iterator[Event]:
    rules = state.parameters
    for player, character in state.players.items():
        match character.choice:
            case ("poison", target):
                delay = chance.stream("poison", turn, player).randint(
                    rules.poison_min_turns, rules.poison_max_turns
                )
                yield Event(
                    "poisoned", turn, character.name, {"target": target, "due": turn + delay}, RESEARCHERS
                )
            case ("bug", target):
                yield Event("bug_planted", turn, character.name, {"target": target}, (character.name,))


def land_shots(state: State, turn: int) -> Iterator[Event]:
    shots = {c.name: c.choice.target for c in state.living if c.choice and c.choice.kind == "shoot"}
    if not shots:
        return
    for shooter, target in shots.items():
        exposed = state.characters[shooter].exposed
        yield Event("shot", turn, shooter, {"target": target}, EVERYONE)
        if not exposed:
            # Only players shoot, so later notes on the shooter are no longer detection.
            yield Event("reveal", turn, shooter, {"side": "player", "player": None}, EVERYONE)
    for victim in state.living:
        if victim.name in shots.values():
            yield from kill(victim, turn, "shot")


def kill(victim: Character, turn: int, cause: str) -> Iterator[Event]:
    yield Event("death", turn, victim.name, {"cause": cause}, EVERYONE)
    truth = {"side": "player" if victim.player else "npc", "player": victim.player}
    yield Event("reveal", turn, victim.name, truth, EVERYONE)
    if victim.armed:
        yield drop_gun(victim, turn)


def drop_gun(character: Character, turn: int) -> Event:
    return Event("gun_dropped", turn, character.name, {"square": character.square}, EVERYONE)


def move_the_living(state: State, turn: int, chance: Chance) -> Iterator[Event]:
    around, moves = state.board.around, []
    for character in state.living:
        square = next_square(state, character)
        moves.append(
            {"seat": character.name, "direction": around[character.square].get(square), "to": square}
        )
    yield from pick_destinations(state, turn, chance)
    for character in state.living:
        if character.armed:
            yield drop_gun(character, turn)
    yield Event("moves", turn, None, {"moves": moves}, EVERYONE)


def resolve_poison(state: State) -> Iterator[Event]:
    for victim in state.living:
        if victim.poison_due == state.turn:
            yield from kill(victim, state.turn, "poison")


def pick_up_guns(state: State) -> Iterator[Event]:
    for character in reversed(state.living):
        if character.square in state.loose_guns and character.trail[-2] != character.square:
            yield Event("gun_taken", state.turn, character.name, {"square": character.square}, EVERYONE)


def check_victory(state: State) -> Iterator[Event]:
    alive, holder = state.living_players(), state.holders[-1]
    if holder in alive and holder.square == state.exit:
        ending, winners = ESCAPE, [holder.player]
    elif len(alive) == 1:
        ending, winners = LAST_ALIVE, [alive[0].player]
    elif state.players and not alive:
        ending, winners = ALL_DEAD, []
    elif state.turn >= state.parameters.max_turns:
        ending, winners = TURN_LIMIT, []
    else:
        return
    cast = [character.name for character in state.players.values()]
    yield Event("ended", state.turn, None, {"ending": ending, "winners": winners, "cast": cast}, EVERYONE)
