"""A sketch unrolled over a number of steps, so that each model is one trace. Only for the sandbox.

Time 0 is the start. The events at time t make step t + 1. Once a time has no event, no later one has, and the
state stays as it is: so a model is a trace of at most that many steps, and the last time holds its end.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import clingo
from clingo import ast

from backtalk_games.sketches.rules import Rules
from backtalk_games.sketches.search.patterns import outcomes_of
from backtalk_games.sketches.search.timing import MOMENT, PREFIX, timed_program
from backtalk_games.sketches.syntax import explain
from backtalk_games.sketches.vocabulary import VOCABULARY

SHOWN = ("ui_outcome", "ui_score")
"""What a query may treat as a state, though the rules derive it."""
WAIT_SECONDS = 0.02
BRIEF_CONFLICTS = 3000

_MECHANICS = ("game_state", "game_event", "possible", "conflicts", "initiates", "terminates")
# Most games take one event at a time. Saying so once is far smaller than a rule for each pair.
_FIXED_CONFLICTS = """
_clash(E,F; F,E) :- conflicts(E,F), game_event(E), game_event(F), E != F.
_alone(E) :- game_event(E), _clash(E,F) : game_event(F), F != E.
_apart(E,F) :- _clash(E,F), E < F, not _alone(E), not _alone(F).
"""
_CHOICE = """
_over({t}) :- {ui_outcome}.
_can(E,{t}) :- {possible}, game_event(E).
_stuck({t}) :- not _over({t}), not _can(E,{t}) : _can(E,{t}).
"""
_EVENTS = """
{{ {happens} }} :- _can(E,{t}), not _over({t}).
_acts({t}) :- {happens}.
:- _acts({t}), not _acts({t}-1), {t} > 0.
_several({t}) :- #count {{ E : {happens} }} > 1.
:- {happens}, _alone(E), _several({t}).
:- {happens}, {also_happens}, {conflict}.
"""
_EFFECTS = """
_ended(S,{t}) :- {happens}, {terminates}, {holds}.
{holds_next} :- {happens}, {initiates}, game_state(S).
{holds_next} :- {holds}, not _ended(S,{t}).
"""


class TimeUp(Exception):
    """The solver gave up, and so proved nothing."""


class Model(NamedTuple):
    steps: list[list[str]]
    end: list[str]
    true: set[int]
    """Those of the watched literals that hold."""


class Unrolled:
    """`holds[t]` and `happens[t]` give the solver's literal for each term that is not plainly false at time t."""

    def __init__(
        self, rules: Rules, start: Collection[str], steps: int, progress: Callable[[int], None]
    ) -> None:
        self.steps, self.deadline = steps, float("inf")
        self._timed = {name for name, _ in rules.program.reads if name in VOCABULARY}
        self._control = clingo.Control(["--warn=none"], logger=lambda _, text: messages.append(text))
        messages: list[str] = []
        try:
            self._ground(rules, start, progress)
        except RuntimeError as error:
            raise explain([*messages, str(error)], rules.source) from None
        self.holds, self.happens = self._by_time("holds"), self._by_time("happens")
        for name in SHOWN:
            for held, shown in zip(self.holds, self._by_time(name), strict=True):
                held.update({f"{name}({text})": literal for text, literal in shown.items()})
        for held in self.holds:
            self._let_losses_beat_wins(held)
        self.acts = [self._literal("_acts", t) for t in range(steps + 1)]
        self.stuck = self._literal("_stuck", steps)

    def _atom(self, name: str, arguments: str, t: int) -> str:
        return f"{PREFIX}{name}({arguments},{t})" if name in self._timed else f"{name}({arguments})"

    def _add(self, name: str, text: str, t: int) -> tuple[str, list[clingo.Symbol]]:
        """The time is written in as a number, since a `#const` could replace any name for it."""
        atoms = {
            "ui_outcome": self._atom("ui_outcome", "_", t),
            "possible": self._atom("possible", "E", t),
            "happens": self._atom("happens", "E", t),
            "also_happens": self._atom("happens", "F", t),
            "conflict": f"{self._atom('conflicts', 'E,F', t)}, E != F"
            if "conflicts" in self._timed
            else "_apart(E,F)",
            "initiates": self._atom("initiates", "E,S", t),
            "terminates": self._atom("terminates", "E,S", t),
            "holds": self._atom("holds", "S", t),
            "holds_next": self._atom("holds", "S", t + 1),
        }
        self._control.add(f"{name}{t}", [], text.format(t=t, **atoms))
        return f"{name}{t}", []

    def _ground(self, rules: Rules, start: Collection[str], progress: Callable[[int], None]) -> None:
        control = self._control
        wanted = [(name, len(VOCABULARY[name].arguments)) for name in (*_MECHANICS, *SHOWN)]
        with ast.ProgramBuilder(control) as builder:
            for statement in timed_program(rules.program, wanted):
                builder.add(statement)
        control.add("base", [], "#show." + ("" if "conflicts" in self._timed else _FIXED_CONFLICTS))
        control.ground([("base", [])])
        with control.backend() as backend:
            for state in start:
                held = clingo.Function(f"{PREFIX}holds", [rules.states[state], clingo.Number(0)])
                backend.add_rule([backend.add_atom(held)])
        for t in range(self.steps + 1):
            progress(t)
            choice = self._add("choice", _CHOICE + (_EVENTS if t < self.steps else ""), t)
            control.ground([(MOMENT, [clingo.Number(t)]), choice])
            if t < self.steps:
                # Apart, or the grounder would take every count in the sketch for a recursive one.
                control.ground([self._add("effects", _EFFECTS, t)])

    def _by_time(self, name: str) -> list[dict[str, int]]:
        atoms = self._control.symbolic_atoms
        fixed = {
            str(one.symbol.arguments[0]): one.literal for one in atoms.by_signature(name, 1) if one.literal
        }
        found = [dict(fixed) for _ in range(self.steps + 1)]
        for atom in atoms.by_signature(PREFIX + name, 2):
            if literal := atom.literal:
                term, t = atom.symbol.arguments
                found[t.number][str(term)] = literal
        return found

    def _let_losses_beat_wins(self, held: dict[str, int]) -> None:
        """As in play, where a game that is both won and lost is lost."""
        if losses := [held[name] for name in outcomes_of("lose", held)]:
            for name in outcomes_of("win", held):
                held[name] = -self.any_of([-held[name], *losses])

    def _literal(self, name: str, t: int) -> int:
        atom = self._control.symbolic_atoms[clingo.Function(name, [clingo.Number(t)])]
        return atom.literal if atom and atom.literal else self.any_of([])

    def at_least(self, bound: int, weighted: Iterable[tuple[int, int]]) -> int:
        """A new literal that holds when the weights of the true literals add up to the bound."""
        pairs = list(weighted)
        bound -= sum(weight for _, weight in pairs if weight < 0)
        body = [(literal if weight > 0 else -literal, abs(weight)) for literal, weight in pairs if weight]
        with self._control.backend() as backend:
            head: int = backend.add_atom()
            backend.add_weight_rule([head], bound, body)
        return head

    def any_of(self, literals: Iterable[int]) -> int:
        return self.at_least(1, ((literal, 1) for literal in literals))

    def require(self, literal: int) -> None:
        with self._control.backend() as backend:
            backend.add_rule([], [-literal])

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """Work that is dropped once a question proves hard. Counting conflicts, not time, makes that repeatable."""
        settings: Any = self._control.configuration.solve
        usual, settings.solve_limit = settings.solve_limit, str(BRIEF_CONFLICTS)
        with suppress(TimeUp):
            yield
        settings.solve_limit = usual

    def solve(self, assumptions: Sequence[int] = (), watched: Iterable[int] = ()) -> Model | None:
        """A trace in which the assumptions hold. None proves that there is none; else TimeUp is raised."""
        found: list[Model] = []

        def read(model: clingo.Model) -> None:
            true = model.is_true
            steps = [sorted(name for name, one in events.items() if true(one)) for events in self.happens]
            end = sorted(name for name, one in self.holds[-1].items() if true(one))
            found.append(Model([step for step in steps if step], end, set(filter(true, watched))))

        if time.process_time() > self.deadline:
            raise TimeUp
        with self._control.solve(list(assumptions), on_model=read, async_=True) as solving:
            while not solving.wait(WAIT_SECONDS):
                if time.process_time() > self.deadline:
                    solving.cancel()
            proved_none = solving.get().unsatisfiable
        if not (found or proved_none):
            raise TimeUp
        return found[0] if found else None
