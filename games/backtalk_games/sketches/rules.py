"""What a sketch means. It is ground once, with `holds` and `happens` as switches. Only for the sandbox."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import permutations

import clingo
from clingo import Symbol, ast

from backtalk_games.sketches.language import Sketch, SketchError
from backtalk_games.sketches.loops import LoopFinder, loop_error, suspect_rules
from backtalk_games.sketches.syntax import explain, parse
from backtalk_games.sketches.vocabulary import VOCABULARY

MAX_ATOMS = 200_000
MAX_DECLARED = 10_000
MAX_NAME_CHARACTERS = 150

_SHOWN = [name for name in VOCABULARY if name.startswith("ui_")] + ["design_error"]
_FRAME = """
#external holds(S) : game_state(S).
#external happens(E) : game_event(E).
_possible(E) :- possible(E), game_event(E).
_initiated(S) :- happens(E), initiates(E,S).
_terminated(S) :- happens(E), terminates(E,S).
#show _possible/1. #show _initiated/1. #show _terminated/1.
""" + "".join(f"#show {name}/{len(VOCABULARY[name].arguments)}." for name in _SHOWN)

Facts = defaultdict[str, list[tuple[Symbol, ...]]]
"""By predicate, the arguments of each true atom, in no order."""

name_of = lru_cache(maxsize=20_000)(str)
"""clingo is slow to print a symbol, and every step prints the same ones."""


class Rules:
    """Raises SketchError unless the sketch has exactly one meaning in every state."""

    def __init__(self, sketch: Sketch) -> None:
        self.source, self.program = sketch.checked().source, parse(sketch)
        self.messages: list[str] = []
        self._control = clingo.Control(logger=lambda _, text: self.messages.append(text), message_limit=200)
        self._ground()
        self.states, self.events = self._declared("game_state"), self._declared("game_event")
        self.initial = sorted(self._declared("initially").keys() & self.states.keys())
        self._switches = {
            (name, str(atom.symbol.arguments[0])): atom.literal
            for name in ("holds", "happens")
            for atom in self._control.symbolic_atoms.by_signature(name, 1)
        }
        kinds = sorted({str(token).partition("(")[0] for (token,) in self.ever("ui_token")})
        self.families = {kind: number for number, kind in enumerate(kinds)}
        self._on: set[tuple[str, str]] = set()
        self._parts: dict[Symbol, tuple[str, tuple[Symbol, ...]]] = {}

    def _ground(self) -> None:
        control, suspects = self._control, suspect_rules(self.program)
        finder = LoopFinder(suspects)
        if suspects:
            control.register_observer(finder)
        try:
            with ast.ProgramBuilder(control) as builder:
                for statement in self.program.statements:
                    builder.add(statement)
            control.add("base", [], _FRAME)
            control.ground([("base", [])])
        except RuntimeError as error:
            raise explain([*self.messages, str(error)], self.source) from None
        if (size := len(control.symbolic_atoms)) > MAX_ATOMS:
            raise SketchError(f"The rules expand to {size:,} statements. The most is {MAX_ATOMS:,}.")
        finder.check(control)

    def _declared(self, name: str) -> dict[str, Symbol]:
        return self.by_name(name, [one for (one,) in self.ever(name)], MAX_DECLARED)

    def by_name(self, word: str, symbols: Collection[Symbol], most: int) -> dict[str, Symbol]:
        """The things that a word lists, in clingo's order, unless they are too many or too long."""
        if len(symbols) > most:
            raise SketchError(f"{word} lists more than {most:,} things.", self.program.line_of(word))
        named = {name_of(symbol): symbol for symbol in sorted(symbols)}
        if any(len(name) > MAX_NAME_CHARACTERS for name in named):
            message = f"{word} has a name of more than {MAX_NAME_CHARACTERS} characters."
            raise SketchError(message, self.program.line_of(word))
        return named

    def ever(self, name: str) -> list[list[Symbol]]:
        """The arguments of each atom of a vocabulary word that some state might make true."""
        count = len(VOCABULARY[name.removeprefix("_")].arguments)
        atoms = self._control.symbolic_atoms.by_signature(name, count)
        return [atom.symbol.arguments for atom in atoms if atom.literal]

    def facts(self, state: Iterable[str], events: Iterable[str] = ()) -> Facts:
        """What is true in a state while those events happen."""
        wanted = {("holds", one) for one in state} | {("happens", one) for one in events}
        if unknown := wanted - self._switches.keys():
            raise SketchError(f"The sketch does not declare {min(unknown)[1][:MAX_NAME_CHARACTERS]}.")
        for switch in wanted ^ self._on:
            self._control.assign_external(self._switches[switch], switch in wanted)
        self._on = wanted
        found: Facts = defaultdict(list)
        for symbol in self._model():
            if (parts := self._parts.get(symbol)) is None:
                parts = self._parts[symbol] = symbol.name, tuple(symbol.arguments)
            found[parts[0]].append(parts[1])
        return found

    def _model(self) -> list[Symbol]:
        with self._control.solve(yield_=True) as models:
            for model in models:
                return list(model.symbols(shown=True))
        raise loop_error("a rule", None)

    def conflict(self, events: Collection[Symbol]) -> bool:
        """Whether two of the events conflict, in the state that `facts` was last asked about."""
        atoms = self._control.symbolic_atoms
        found = (atoms[clingo.Function("conflicts", pair)] for pair in permutations(events, 2))
        if not (literals := [atom.literal for atom in found if atom and atom.literal]):
            return False
        with self._control.solve(yield_=True) as models:
            return any(model.is_true(literal) for model in models for literal in literals)

    def after(self, state: Collection[str], happened: Facts) -> list[str]:
        """What was initiated, plus what held and was not terminated. Only a declared state can hold."""
        initiated = {str(one) for (one,) in happened["_initiated"]} & self.states.keys()
        return sorted(initiated | set(state) - {str(one) for (one,) in happened["_terminated"]})
