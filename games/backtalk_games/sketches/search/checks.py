"""The ready-made checks. Only for the sandbox. Each yields whenever it has learned something."""

from collections.abc import Callable, Collection, Iterator
from itertools import combinations, combinations_with_replacement

from backtalk_games.sketches.search.answers import Check
from backtalk_games.sketches.search.conditions import across_time
from backtalk_games.sketches.search.naming import label
from backtalk_games.sketches.search.patterns import kind_of
from backtalk_games.sketches.search.traces import shortened
from backtalk_games.sketches.search.unrolling import Model, Unrolled

MOST_PAIRS = 30

Example = tuple[Model, str]
Findings = Iterator[Example | None]
Run = Callable[[Check], Findings]


def never_seen(
    game: Unrolled, moments: list[dict[str, int]], declared: Collection[str], check: Check
) -> Findings:
    """Asks for a trace that shows any term not yet seen, until there is none."""
    unseen = across_time(game, moments, declared)
    check.declared = len(unseen)
    while True:
        check.terms = list(unseen)
        yield None
        if not (model := game.solve([game.any_of(unseen.values())], unseen.values())):
            check.proved = True
            return
        unseen = {name: literal for name, literal in unseen.items() if literal not in model.true}


def dead_ends(game: Unrolled, wanted: int, check: Check) -> Findings:
    """The shortest ways to states, each another, in which no event is possible and no outcome holds."""
    assumptions = [game.stuck]
    for _ in range(wanted):
        if not (found := game.solve(assumptions)):
            break
        model, _ = shortened(game, found, assumptions)
        yield model, "Dead end"
        last = game.holds[-1].items()
        assumptions.append(game.any_of(-literal if name in model.end else literal for name, literal in last))
    check.proved = True


def _pairs(step: list[str]) -> dict[tuple[str, ...], str]:
    pairs = list(combinations(step, 2))
    return {tuple(sorted(map(kind_of, pair))): " with ".join(map(label, pair)) for pair in reversed(pairs)}


def together(game: Unrolled, check: Check) -> Findings:
    """An example for each pair of kinds of event that can share a step, such as `mine(_)` with `mine(_)`."""
    sharing: dict[tuple[str, ...], list[int]] = {}
    for events in game.happens:
        kinds: dict[str, list[int]] = {}
        for name, literal in sorted(events.items()):
            kinds.setdefault(kind_of(name), []).append(literal)
        some = {kind: game.any_of(literals) for kind, literals in kinds.items()}
        for first, second in combinations_with_replacement(sorted(kinds), 2):
            two = kinds[first] if first == second else [some[first], some[second]]
            if len(two) > 1:
                sharing.setdefault((first, second), []).append(game.at_least(2, ((one, 1) for one in two)))
    unseen = {pair: game.any_of(literals) for pair, literals in sharing.items()}
    for _ in range(MOST_PAIRS):
        if not (found := game.solve([game.any_of(unseen.values())])):
            check.proved = True
            return
        pair = min(pair for step in found.steps for pair in _pairs(step) if pair in unseen)
        model, _ = shortened(game, found, [unseen.pop(pair)])
        yield model, next(_pairs(step)[pair] for step in model.steps if pair in _pairs(step))
