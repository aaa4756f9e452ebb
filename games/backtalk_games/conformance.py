"""The checks that every engine must pass. Each takes the engine and raises AssertionError.

@pytest.mark.parametrize("check", CHECKS)
def test_conforms(check):
    check(MyGame)
"""

import json
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from backtalk_games.chance import Chance
from backtalk_games.contract import (
    ALL_KNOWING,
    PUBLIC,
    TABLE,
    Engine,
    Move,
    Parameters,
    Refusal,
    RefusalCode,
    Viewer,
)
from backtalk_games.events import EVERYONE, RESEARCHERS, Event, Json
from backtalk_games.match import Match
from backtalk_games.mechanics import Deck

AnyEngine = Engine[Any]

# As long as a live game's, so that finding one in a view is no accident.
SEEDS = [Chance(0).derive_seed("conformance", index) for index in range(3)]
MAX_MOVES = 20_000
SAMPLE = 7  # The costly comparisons are made at one move in this many.
MAX_EVENT_BYTES = 64_000
PLATFORM_KINDS = {"result", "seat_change", "retraction", "note"}
FIXED_KEYS = {
    "suspicion": {"target", "claim", "confidence", "note"},
    "knowledge": {"fact", "source", "channel"},
    "draw": {"source", "value", "shuffle"},
}


def require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def rule_versions(engine: type[AnyEngine]) -> list[Parameters]:
    return [engine.parameter_model.model_validate(values) for values in ({}, *engine.variants)]


def actors(game: AnyEngine) -> range:
    return range(TABLE, game.parameters.players + 1)


def stored(events: list[Event]) -> list[Event]:
    """The events as a database gives them back: through JSON, with keys in another order."""
    text = json.dumps([event.as_json() for event in events], sort_keys=True, allow_nan=False)
    return [Event.from_json(event) for event in json.loads(text)]


def random_play(match: Match, seed: int) -> Iterator[Move]:
    """Random legal moves to the end of the game. The caller makes each before asking for the next."""
    game, rng = match.game, Random(seed)
    for _ in range(MAX_MOVES):
        if game.result():
            return
        require(game.waiting_for(), "The game is not over, but waits for nobody.")
        player, decision = rng.choice([(p, d) for p in actors(game) for d in game.decisions(p)])
        yield Move(player, decision.id, rng.choice(decision.actions).id)
    raise AssertionError(f"Random play did not end in {MAX_MOVES} moves.")


def matches(engine: type[AnyEngine], seeds: int = len(SEEDS)) -> Iterator[tuple[Match, int]]:
    for parameters in rule_versions(engine):
        for seed in SEEDS[:seeds]:
            yield Match(engine, parameters, seed), seed


def sight(game: AnyEngine, viewer: Viewer) -> Json:
    """Everything that a viewer is given, but for events."""
    decisions = game.decisions(viewer) if isinstance(viewer, int) else []
    return {
        "view": game.view(viewer),
        "waiting": game.waiting_for(),
        "decisions": decisions,
        "result": game.result(),
    }


def snapshot(game: AnyEngine) -> str:
    viewers: list[Viewer] = [PUBLIC, ALL_KNOWING, *actors(game)]
    sights = [sight(game, viewer) for viewer in viewers]
    return json.dumps([sights, game.seats(), len(game.log)], sort_keys=True, default=repr)


def refusal_of(game: AnyEngine, move: Move) -> tuple[RefusalCode, str]:
    try:
        game.apply(move, Chance(0))
    except Refusal as refusal:
        return refusal.code, str(refusal)
    raise AssertionError(f"{move} was not refused.")


def wrong_moves(game: AnyEngine, player: int) -> Iterator[Move]:
    yield Move(player, "no such decision", "no such action")
    for decision in game.decisions(player):
        yield Move(player, decision.id, "no such action")
        yield Move(player, decision.id, decision.actions[0].id, {"no such detail": 1})


def check_metadata(engine: type[AnyEngine]) -> None:
    info = engine.info
    require(all([info.key, info.title, info.summary, info.credit, info.version]), "Metadata is missing.")
    require(info.default_bot in engine.bots, "The default bot is not one of the bots.")
    require(info.min_players <= rule_versions(engine)[0].players <= info.max_players, "Bad default players.")
    for name, schema in engine.parameter_model.model_json_schema()["properties"].items():
        require(schema.get("description"), f"Parameter {name} has no description.")
        if schema.get("type") in {"integer", "number"}:
            require({"minimum", "maximum"} <= schema.keys(), f"Parameter {name} has no bounds.")


def check_random_play_ends_with_a_sound_log(engine: type[AnyEngine]) -> None:
    for match, seed in matches(engine):
        game, answered = match.game, set()
        for move in random_play(match, seed):
            due = [p for p in actors(game) if any(not d.optional for d in game.decisions(p))]
            require(sorted(game.waiting_for()) == due, "waiting_for disagrees with the decisions.")
            require(move[:2] not in answered, f"Decision {move.decision} came back after it was answered.")
            answered.add(move[:2])
            match.apply(move)
        require(not any(map(game.decisions, actors(game))), "A finished game still offers decisions.")
        _check_log(game)
        _check_draws(game)


def _check_draws(game: AnyEngine) -> None:
    decks = {name: Deck(mechanic) for name, mechanic in game.sources(game.parameters).items()}
    for event in game.log:
        if event.kind == "draw" and (deck := decks.get(event.data["source"])):
            value, shuffle = event.data["value"], event.data["shuffle"]
            if shuffle is not None and shuffle > deck.shuffle:
                deck = Deck(deck.mechanic, (), shuffle)
            require(deck.can_give(value, shuffle), f"Its declared source cannot give this draw: {event}")
            decks[event.data["source"]] = deck.after(value, shuffle)


def _check_log(game: AnyEngine) -> None:
    seats, result = game.seats(), game.result()
    names, facts = {seat.name for seat in seats}, set()
    winners = {seat.position for seat in seats if seat.won}
    require(len(names) == len(seats), "Two seats share a name.")
    require(result and result.ending and winners == set(result.winners), "Seats and result disagree.")
    require(stored(game.log) == game.log, "An event does not survive JSON.")
    for event in game.log:
        kind, data, audience = event.kind, event.data, event.visible_to
        require(kind not in PLATFORM_KINDS, f"Only the platform writes {kind} events.")
        require(event.turn >= 0 and (event.seat is None or event.seat in names), f"Bad turn or seat: {event}")
        require(audience in (EVERYONE, RESEARCHERS) or set(audience) <= names, f"Bad audience: {event}")
        require(len(json.dumps(data)) < MAX_EVENT_BYTES, f"A {kind} event is too large.")
        require(data.keys() == FIXED_KEYS.get(kind, data.keys()), f"Wrong keys: {event}")
        require(game.describe(event).strip(), f"No description: {event}")
        if kind in {"suspicion", "knowledge", "reveal"}:
            require(event.seat, f"No seat: {event}")
        if kind == "suspicion":
            require(data["target"] in names, f"Unknown target: {event}")
        if kind == "knowledge":
            require((event.seat, data["fact"]) not in facts, f"Learned twice: {event}")
            facts.add((event.seat, data["fact"]))


def check_replay_gives_the_same_game(engine: type[AnyEngine]) -> None:
    """A second game only ever folds stored events, and now and then a third goes on from them."""
    for match, seed in matches(engine, seeds=1):
        game = match.game
        follower = engine.replay(game.parameters, stored(game.log))
        for number, move in enumerate(random_play(match, seed)):
            resumed = None if number % SAMPLE else Match(engine, game.parameters, seed, events=follower.log)
            events = match.apply(move)
            require(not resumed or resumed.apply(move) == events, "A resumed game went another way.")
            follower.record(stored(events))
            if resumed or game.result():
                require(snapshot(follower) == snapshot(game), f"Replay differs after {move}.")
        require(follower.log == game.log, "An event changed after it was logged.")


def check_refusals_change_nothing(engine: type[AnyEngine]) -> None:
    for match, seed in matches(engine, seeds=1):
        game = match.game
        for number, move in enumerate(random_play(match, seed)):
            match.apply(move)
            if number % SAMPLE and not game.result():
                continue
            before = snapshot(game)
            stranger = move._replace(player=game.parameters.players + 1)
            for wrong in (move, stranger, *wrong_moves(game, move.player)):
                refusal_of(game, wrong)
            require(snapshot(game) == before, f"A refusal after {move} changed the game.")


def check_views_are_json_without_the_seed(engine: type[AnyEngine]) -> None:
    for match, seed in matches(engine, seeds=1):
        game = match.game
        for number, move in enumerate(random_play(match, seed)):
            offered = [] if number % SAMPLE else [d.as_json() for d in game.decisions(move.player)]
            events = [event.as_json() for event in match.apply(move)]
            shown = [game.view(PUBLIC), game.view(move.player), game.view(ALL_KNOWING), offered, events]
            text = json.dumps(shown, allow_nan=False)
            require(json.loads(text) == shown, "A view or decision does not survive JSON.")
            require(str(seed) not in text and f"{seed:x}" not in text, "The seed is on show.")


def check_secrets_stay_secret(engine: type[AnyEngine]) -> None:
    compared = 0
    for seed in SEEDS:
        for secret, blind, first, second in engine.twins(seed):
            require(first.log != second.log, f"The twins do not differ in {secret}.")
            for viewer in blind:
                compared += 1
                leak = f"Viewer {viewer} can tell {secret}"
                # Text, so that the order of keys counts too.
                require(repr(sight(first, viewer)) == repr(sight(second, viewer)), f"{leak} from the view.")
                seen = [repr(game.visible_events(viewer)) for game in (first, second)]
                require(seen[0] == seen[1], f"{leak} from the events.")
                for move in wrong_moves(first, viewer) if isinstance(viewer, int) else ():
                    require(refusal_of(first, move) == refusal_of(second, move), f"{leak} from a refusal.")
    hides = any(event.visible_to != EVERYONE for match, _ in matches(engine, 1) for event in match.game.log)
    require(compared or not hides, "The game has secrets, but gives no twins.")


def check_bots_finish_and_survive_restarts(engine: type[AnyEngine]) -> None:
    for parameters in rule_versions(engine):
        for name in engine.bots:
            bots = dict.fromkeys(range(1, parameters.players + 1), name)
            whole = Match(engine, parameters, SEEDS[0], bots)
            whole.run_bots()
            require(whole.game.result(), f"The {name} bot did not finish a game.")
            _check_log(whole.game)
            broken = Match(engine, parameters, SEEDS[0], bots)
            while [event for _ in range(SAMPLE) for event in broken.step_bots()]:
                broken = Match(engine, parameters, SEEDS[0], bots, stored(broken.game.log))
            require(broken.game.log == whole.game.log, f"The {name} bot plays otherwise after a restart.")


CHECKS: tuple[Callable[[type[AnyEngine]], None], ...] = (
    check_metadata,
    check_random_play_ends_with_a_sound_log,
    check_replay_gives_the_same_game,
    check_refusals_change_nothing,
    check_views_are_json_without_the_seed,
    check_secrets_stay_secret,
    check_bots_finish_and_survive_restarts,
)
