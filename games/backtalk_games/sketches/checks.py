"""Finds what is missing from a sketch, or unlikely to be meant. Only for the sandbox."""

import re
import time
from collections.abc import Iterator
from difflib import get_close_matches
from random import Random

from clingo import Symbol, SymbolType
from clingo.ast import AST, ASTType

from backtalk_games.events import Json
from backtalk_games.sketches.inputs import TICK, TIMEOUT
from backtalk_games.sketches.language import Sketch, SketchError
from backtalk_games.sketches.rules import Rules
from backtalk_games.sketches.stepping import begin, rules_of, step
from backtalk_games.sketches.vocabulary import VOCABULARY, Signature

MOST_SHOWN = 20
WALKS, STEPS_A_WALK, WALKING_SECONDS = 3, 20, 1.0
_DECLARED_BY = {"State": "game_state", "Event": "game_event"}

Problem = tuple[int | None, str]


def examine(sketch: Sketch) -> Json:
    """The `errors`, which bar saving, the `warnings`, and the `start`. Raises SketchError if it cannot be run."""
    rules, start = rules_of(sketch), begin(sketch)
    errors = [*_incomplete(rules), *_undeclared(rules), *_faults(start)]
    warnings = [*_unknown_names(rules), *_unbound(rules), *_bad_arithmetic(rules)]
    if rules.events and _is_over(start):
        warnings.append((rules.program.line_of("possible"), "The game is over before it begins."))
    warnings += [] if errors else _walk(sketch, start)
    return {"errors": _listed(errors), "warnings": _listed(warnings), "start": start}


def _listed(problems: list[Problem]) -> list[Json]:
    ordered = sorted(dict.fromkeys(problems), key=lambda problem: problem[0] or 0)
    return [{"line": line, "message": message} for line, message in ordered[:MOST_SHOWN]]


def _faults(moment: Json) -> list[Problem]:
    return [(fault["line"], fault["message"]) for fault in moment["faults"]]


def _is_over(moment: Json) -> bool:
    return bool(moment["board"]["outcome"] or not moment["board"]["possible"])


def _incomplete(rules: Rules) -> Iterator[Problem]:
    line_of = rules.program.line_of
    if not rules.events:
        yield line_of("game_event"), "The sketch has no events. Declare one, as in game_event(jump)."
    elif not rules.ever("_possible"):
        yield line_of("game_event"), "No event is ever possible. Say when one is, as in possible(jump)."
    for (state,) in rules.ever("initially"):
        if str(state) not in rules.states:
            yield _line_naming(rules, "initially", 0, _kind_of(state)), _not_declared("State", str(state))


def _kind_of(term: Symbol) -> Signature | None:
    return (term.name, len(term.arguments)) if term.type == SymbolType.Function else None


def _kinds_written(term: AST) -> set[Signature | None]:
    if term.ast_type == ASTType.Pool:
        return {kind for one in term.arguments for kind in _kinds_written(one)}
    if term.ast_type == ASTType.Function:
        return {(term.name, len(term.arguments))}
    return {_kind_of(term.symbol)} if term.ast_type == ASTType.SymbolicTerm else set()


def _written(rules: Rules) -> Iterator[tuple[int, str, int, Signature]]:
    """Each kind of term that stands in a word of the vocabulary: its line, that word and its position."""
    for rule in rules.program.rules:
        for atom in [*rule.heads, *rule.body]:
            if atom.signature[0] in VOCABULARY:
                for position, term in enumerate(atom.term.arguments):
                    for kind in sorted(filter(None, _kinds_written(term))):
                        if kind[1] or kind[0] not in rules.program.constants:
                            yield rule.line, atom.signature[0], position, kind


def _line_naming(rules: Rules, word: str, position: int, kind: Signature | None) -> int | None:
    lines = (line for line, *where in _written(rules) if where == [word, position, kind])
    return next(lines, rules.program.line_of(word))


def _not_declared(what: str, name: str) -> str:
    return f"The {what.lower()} {name[:100]} is not declared. Add a {_DECLARED_BY[what]} for it, or check its spelling."


def _undeclared(rules: Rules) -> Iterator[Problem]:
    """By name and length only: `energy(N-1)` may reach past the declared range in states that never arise."""
    written = list(_written(rules))
    for what, symbols in (("State", rules.states), ("Event", rules.events)):
        known = {_kind_of(one) for one in symbols.values()}
        known |= {kind for _, word, _, kind in written if word == _DECLARED_BY[what]}
        for word, entry in VOCABULARY.items():
            # `_incomplete` checks the start, term by term.
            if word == "initially":
                continue
            for position in (at for at, name in enumerate(entry.arguments) if name == what):
                used = {_kind_of(arguments[position]) for arguments in rules.ever(word)}
                used |= {kind for _, *where, kind in written if where == [word, position]}
                for name, count in sorted(filter(None, used - known))[:MOST_SHOWN]:
                    pattern = f"{name}({','.join('_' * count)})" if count else name
                    yield _line_naming(rules, word, position, (name, count)), _not_declared(what, pattern)


def _unknown_names(rules: Rules) -> Iterator[Problem]:
    program = rules.program
    defined = {head.signature for rule in program.rules for head in rule.heads}
    read = {atom.signature for rule in program.rules for atom in rule.body}
    states = {_kind_of(one) for one in rules.states.values()}
    names = sorted({*VOCABULARY, *(name for name, _ in defined)})
    for rule in program.rules:
        for name, count in (atom.signature for atom in rule.body):
            if name not in VOCABULARY and (name, count) not in defined:
                what = f"{name} with {count} in brackets" if name in names else name
                term = f"{name}(…)" if count else name
                hint = (
                    f" To ask about that state, write holds({term})."
                    if (name, count) in states
                    else _hint(name, names)
                )
                yield rule.line, f"Nothing defines {what}, so it is never true.{hint}"
        for name, count in (atom.signature for atom in rule.heads):
            hint = _hint(name, list(VOCABULARY))
            if name not in VOCABULARY and (name, count) not in read and (hint or name.startswith("ui_")):
                yield rule.line, f"{name} means nothing to Backtalk, and no rule reads it.{hint}"


def _hint(name: str, names: list[str]) -> str:
    close = get_close_matches(name, [one for one in names if one != name], n=1, cutoff=0.75)
    return f" Did you mean {close[0]}?" if close else ""


def _unbound(rules: Rules) -> Iterator[Problem]:
    if (line := rules.program.line_of("ui_triggers")) is None:
        return
    triggers = rules.ever("ui_triggers")
    if unbound := sorted({event for (event,) in rules.ever("_possible")} - {event for _, event in triggers}):
        more = f" and {len(unbound) - 1} more" if len(unbound) > 1 else ""
        yield line, f"No ui_triggers fires {unbound[0]}{more}, so only the solver can make that happen."
    inputs = {str(given) for given, _ in triggers}
    for given, clock in ((TICK, "ui_ticker"), (TIMEOUT, "ui_timer")):
        if given in inputs and not rules.ever(clock):
            yield line, f"{given} never comes, because there is no {clock}."
        elif given not in inputs and rules.ever(clock):
            yield rules.program.line_of(clock), f"{clock} does nothing until ui_triggers binds {given}."


def _bad_arithmetic(rules: Rules) -> Iterator[Problem]:
    for message in rules.messages:
        if found := re.match(r"<string>:(\d+):.*(?:operation|interval) undefined:\s+(.*)", message):
            yield (
                int(found[1]),
                f"{found[2][:100]} cannot be worked out, so the rule is skipped where it is so.",
            )


def _walk(sketch: Sketch, start: Json) -> list[Problem]:
    """A few short random plays, for faults that the first board does not show."""
    found: dict[Problem, int] = {}
    chance, deadline = Random(0), time.process_time() + WALKING_SECONDS
    for _ in range(WALKS):
        moment = start
        for number in range(1, STEPS_A_WALK + 1):
            if _is_over(moment) or not moment["board"]["inputs"] or time.process_time() > deadline:
                break
            try:
                moment = step(
                    sketch, moment["state"], chance.choice(sorted(moment["board"]["inputs"].values()))
                )
            except SketchError as error:
                found.setdefault((error.line, error.message), number)
                break
            for problem in _faults(moment):
                found.setdefault(problem, number)
    return [(line, f"At step {number} of a random play: {text}") for (line, text), number in found.items()]
