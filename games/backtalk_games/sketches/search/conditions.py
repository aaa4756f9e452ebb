"""A query's scenario, conditions and goal, as literals of the unrolled sketch. Only for the sandbox."""

from collections.abc import Collection
from difflib import get_close_matches

from backtalk_games.sketches.language import MAX_NUMBER, SketchError
from backtalk_games.sketches.rules import Rules
from backtalk_games.sketches.search.naming import phrase
from backtalk_games.sketches.search.patterns import ANYTHING, kind_of, matching, term_of
from backtalk_games.sketches.search.query import ABOUT_EVENTS, SCENARIO, Goal, Measure, Query, Rule
from backtalk_games.sketches.search.unrolling import SHOWN, Unrolled

Weighted = list[tuple[int, int]]


def states_of(rules: Rules) -> list[str]:
    shown = [f"{name}({term})" for name in SHOWN for (term,) in sorted(rules.ever(name))]
    return [*rules.states, *shown]


def _picked(pattern: str, terms: Collection[str]) -> list[str]:
    """A bare `_` means the declared states, and not what is derived from them."""
    found = matching(pattern, terms)
    return [one for one in found if term_of(one).name not in SHOWN] if pattern == ANYTHING else found


def unmatched(query: Query, rules: Rules, *, strict: bool) -> list[str]:
    """A note for each term that matches nothing. If `strict`, a name that the sketch lacks is an error."""
    known = {"state": states_of(rules), "event": list(rules.events)}
    asked = [("event" if one.rule in ABOUT_EVENTS else "state", one.term) for one in query.conditions]
    if goal := query.goal:
        asked.append(("event" if goal.measure == Measure.EVENTS else "state", goal.term))
    notes = []
    for noun, pattern in dict.fromkeys(asked):
        if matching(pattern, known[noun]):
            continue
        kinds = sorted({kind_of(one) for one in known[noun]})
        if strict and kind_of(pattern) not in kinds:
            other = "state" if noun == "event" else "event"
            if close := get_close_matches(kind_of(pattern), kinds, 1):
                hint = f"Did you mean {close[0]}?"
            else:
                hint = f"Its {noun}s are: {', '.join(kinds[:20]) or 'none'}."
            mixed = f" That is one of its {other}s." if matching(pattern, known[other]) else ""
            raise SketchError(f"The sketch has no {noun} {pattern}.{mixed} {hint}")
        notes.append(f"No {noun} of this sketch matches {phrase(pattern)}.")
    return notes


def start_state(query: Query, rules: Rules) -> list[str]:
    removed: set[str] = set()
    added: set[str] = set()
    for condition in query.conditions:
        if condition.rule not in SCENARIO:
            continue
        states = matching(condition.term, rules.states)
        if condition.rule == Rule.START_WITHOUT:
            removed.update(states)
            continue
        if not states:
            raise SketchError(f"Play cannot start with {condition.term}: the sketch declares no such state.")
        added.update(states)
        if condition.rule == Rule.START_INSTEAD:
            removed.update(matching(str(term_of(condition.term).siblings), rules.states))
    return sorted(set(rules.initial) - removed | added)


def _literals(pattern: str, moment: dict[str, int]) -> list[int]:
    return [moment[name] for name in _picked(pattern, moment)]


def impose(query: Query, game: Unrolled, natural: Collection[str]) -> None:
    if not query.natural_events:
        game.require(-game.any_of(one[name] for one in game.happens for name in natural if name in one))
    for condition in query.conditions:
        rule, step = condition.rule, condition.step or 0
        if rule in SCENARIO:
            continue
        moments = game.happens if rule in ABOUT_EVENTS else game.holds
        if rule in (Rule.END, Rule.NOT_END):
            moments = moments[-1:]
        elif condition.step is not None:
            moments = [moments[step - 1 if rule == Rule.HAPPENS_AT else step]]
            if step:
                game.require(game.acts[step - 1])
        each = [game.any_of(_literals(condition.term, moment)) for moment in moments]
        if rule == Rule.ALWAYS:
            game.require(-game.any_of(-one for one in each))
        else:
            denied = rule in (Rule.NOT_END, Rule.NEVER, Rule.NOT_AT, Rule.FORBID)
            game.require(-game.any_of(each) if denied else game.any_of(each))


def across_time(game: Unrolled, moments: list[dict[str, int]], names: Collection[str]) -> dict[str, int]:
    """For each name, a literal that holds if it does at any time."""
    return {name: game.any_of(one[name] for one in moments if name in one) for name in names}


def weights(goal: Goal, game: Unrolled) -> Weighted:
    """Literals whose weights add up to the goal's value, negated if it is to be minimised."""
    last = game.holds[-1]
    match goal.measure:
        case Measure.END:
            pairs = [(literal, 1) for literal in _literals(goal.term, last)]
        case Measure.EVER:
            names = _picked(goal.term, sorted({name for moment in game.holds for name in moment}))
            pairs = [(literal, 1) for literal in across_time(game, game.holds, names).values()]
        case Measure.AMOUNT:
            pairs = [(last[name], term_of(name).amount or 0) for name in _picked(goal.term, last)]
        case Measure.EVENTS:
            pairs = [(literal, 1) for moment in game.happens for literal in _literals(goal.term, moment)]
    if sum(abs(weight) for _, weight in pairs) >= MAX_NUMBER // 4:
        raise SketchError(f"The numbers in {goal.term} add up to more than the solver can count.")
    return [(literal, weight if goal.maximize else -weight) for literal, weight in pairs]
