"""The board that a state shows, as JSON, and what is amiss with it. Only for the sandbox."""

from collections import defaultdict
from functools import lru_cache

from clingo import Symbol, SymbolType

from backtalk_games.events import Json
from backtalk_games.sketches.inputs import CLICK_SPACE, CLICK_TOKEN, TICK, TIMEOUT
from backtalk_games.sketches.layout import lay_out
from backtalk_games.sketches.rules import Facts, Rules, name_of

MAX_SPACES, MAX_TOKENS = 100, 300
SHORTEST_WAIT_MS = 200
SHAPES = ("circle", "square", "diamond", "hexagon", "triangle", "star")
COLORS = ("blue", "orange", "green", "purple", "yellow", "red", "gray")
PRECEDENCE = (False, True, None)
"""Of outcomes that hold at once: a loss, a win, any other."""


@lru_cache(maxsize=20_000)
def words(term: Symbol) -> str:
    """A term as a player reads it: `("The", grey_wolf)` is "The grey wolf"."""
    if term.type == SymbolType.String:
        return term.string
    if term.type != SymbolType.Function:
        return str(term)
    return " ".join(filter(None, [term.name.replace("_", " "), *map(words, term.arguments)]))


def _sentence(term: Symbol) -> str:
    """`energy(7)` is "Energy: 7"."""
    if term.type != SymbolType.Function or not term.name:
        return words(term)
    name = term.name.replace("_", " ")
    return ": ".join(filter(None, [name[0].upper() + name[1:], " ".join(map(words, term.arguments))]))


class Board:
    def __init__(self, rules: Rules, facts: Facts) -> None:
        self._rules, self._facts = rules, facts
        self.faults: list[tuple[str, str]] = []
        """Each names the predicate to look at, and says what is wrong."""
        self._spaces = self._pieces("ui_space", MAX_SPACES)
        self._tokens = self._pieces("ui_token", MAX_TOKENS)
        self._labels = {name_of(thing): words(text) for thing, text in self._all("ui_label")}
        possible = [event for (event,) in self._all("_possible")]
        outcomes, score = [_outcome(one) for (one,) in self._all("ui_outcome")], self._number("ui_score")
        title, soundtrack = self._first("ui_title"), self._first("ui_soundtrack")
        paths = self._paths()
        self.drawn: Json = {
            "title": "" if title is None else _sentence(title),
            "instructions": self._texts("ui_instruction"),
            "details": self._texts("ui_details"),
            "score": score,
            "outcome": min(outcomes, key=lambda one: PRECEDENCE.index(one["won"]), default=None),
            "soundtrack": "" if soundtrack is None else words(soundtrack),
            "spaces": self._draw_spaces(paths),
            "paths": paths,
            "tokens": self._draw_tokens(),
            "places": self._places(),
            "possible": [name_of(event) for event in possible],
            "inputs": self._inputs(possible),
            "ticker": self._wait("ui_ticker"),
            "timer": self._wait("ui_timer"),
        }

    def _all(self, word: str) -> list[tuple[Symbol, ...]]:
        return sorted(self._facts[word])

    def _fault(self, word: str, message: str) -> None:
        self.faults.append((word, message))

    def _first(self, word: str) -> Symbol | None:
        found = [one for (one,) in self._all(word)]
        if len(found) > 1:
            self._fault(
                word, f"{word} has several values at once, so {found[0]} is used and {found[1]} is not."
            )
        return found[0] if found else None

    def _number(self, word: str) -> int | None:
        if (found := self._first(word)) is None:
            return None
        if found.type == SymbolType.Number:
            return found.number
        self._fault(word, f"{word} needs a number, and {found} is not one.")
        return None

    def _wait(self, word: str) -> int | None:
        if (wait := self._number(word)) is not None and wait < SHORTEST_WAIT_MS:
            self._fault(word, f"{word} is in milliseconds, and needs at least {SHORTEST_WAIT_MS}.")
            return None
        return wait

    def _texts(self, word: str) -> list[str]:
        """In the order in which they are written, since that is the order in which they are meant to be read."""
        terms = sorted((one for (one,) in self._all(word)), key=lambda one: self._written_at(word, one))
        return [_sentence(term) for term in terms]

    def _written_at(self, word: str, term: Symbol) -> int:
        while term.type == SymbolType.Function and not term.name and term.arguments:
            term = term.arguments[0]
        source = self._rules.source
        opening = term.name if term.type == SymbolType.Function else name_of(term)
        return source.find(opening, source.find(word))

    def _pieces(self, word: str, most: int) -> dict[str, Symbol]:
        return self._rules.by_name(word, [one for (one,) in self._facts[word]], most)

    def _is_space(self, word: str, space: Symbol) -> bool:
        if not (known := name_of(space) in self._spaces):
            self._fault(word, f"{word} names {space}, which no ui_space declares.")
        return known

    def _paths(self) -> list[list[str]]:
        pairs = (pair for pair in self._all("ui_path") if all(self._is_space("ui_path", end) for end in pair))
        return [[name_of(start), name_of(end)] for start, end in pairs if start != end]

    def _draw_spaces(self, paths: list[list[str]]) -> list[Json]:
        given = {}
        for space, *point in self._all("ui_layout"):
            numbers = [one.number for one in point if one.type == SymbolType.Number]
            if len(numbers) < 2 or not all(0 <= one <= 100 for one in numbers):
                self._fault("ui_layout", f"The ui_layout of {space} needs two numbers from 0 to 100.")
            elif self._is_space("ui_layout", space):
                given[name_of(space)] = numbers[0], numbers[1]
        places = lay_out(list(self._spaces), paths, given)
        return [
            {"id": name, "label": self._labels.get(name, words(space)), "at": list(places[name])}
            for name, space in self._spaces.items()
        ]

    def _looks(self, word: str, choices: tuple[str, ...]) -> dict[str, str]:
        looks = {name_of(token): words(look).replace("grey", "gray") for token, look in self._all(word)}
        for look in sorted(set(looks.values()) - set(choices)):
            self._fault(word, f"{word} cannot be {look}. Choose from {', '.join(choices)}.")
        return {token: look for token, look in looks.items() if look in choices}

    def _draw_tokens(self) -> list[Json]:
        """Tokens of one name, such as coin(1) and coin(2), look alike unless the sketch says otherwise."""
        shapes, colors = self._looks("ui_shape", SHAPES), self._looks("ui_color", COLORS)
        drawn = []
        for name, token in self._tokens.items():
            family = self._rules.families[name.partition("(")[0]]
            drawn.append(
                {
                    "id": name,
                    "label": self._labels.get(name, words(token)),
                    "shape": shapes.get(name, SHAPES[family % len(SHAPES)]),
                    "color": colors.get(name, COLORS[family % len(COLORS)]),
                }
            )
        return drawn

    def _places(self) -> dict[str, str]:
        places: dict[str, str] = {}
        for token, space in self._all("ui_location"):
            if (name := name_of(token)) not in self._tokens:
                self._fault("ui_location", f"ui_location places {name}, which no ui_token declares.")
            elif name in places:
                self._fault("ui_location", f"The token {name} is in two places: {places[name]} and {space}.")
            elif self._is_space("ui_location", space):
                places[name] = name_of(space)
        for name in self._tokens:
            if name not in places:
                self._fault("ui_token", f"The token {name} has no place. Give it a ui_location.")
        return places

    def _inputs(self, possible: list[Symbol]) -> dict[str, list[str]]:
        """What each input would fire. A sketch that binds no input gets a button for each event."""
        if self._rules.program.line_of("ui_triggers") is None:
            return {f"ui_button({name_of(event)})": [name_of(event)] for event in possible}
        fired: dict[str, list[Symbol]] = defaultdict(list)
        allowed = set(possible)
        for given, event in sorted(pair for pair in self._facts["ui_triggers"] if pair[1] in allowed):
            if not self._is_input(name := name_of(given)):
                continue
            if fired[name] and self._rules.conflict([*fired[name], event]):
                self._fault(
                    "ui_triggers", f"{name} fires {fired[name][0]}, and not {event}, which conflicts."
                )
            else:
                fired[name].append(event)
        return {name: [name_of(event) for event in events] for name, events in fired.items()}

    def _is_input(self, name: str) -> bool:
        kind, _, piece = name.removesuffix(")").partition("(")
        pieces = {CLICK_SPACE: self._spaces, CLICK_TOKEN: self._tokens}.get(kind, {})
        if not (known := name in (TICK, TIMEOUT) or piece in pieces):
            self._fault("ui_triggers", f"{name} is not a click on a space or token, {TICK} or {TIMEOUT}.")
        return known


def _outcome(term: Symbol) -> Json:
    """`win` and `lose`, alone or around a text, say which it is."""
    if term.type == SymbolType.Function and term.name in ("win", "lose"):
        won = term.name == "win"
        return {"text": " ".join(map(words, term.arguments)) or f"You {term.name}.", "won": won}
    return {"text": _sentence(term), "won": None}
