"""States and events as a query names them, with `_` for anything.

A pattern is matched here against the sketch's own terms, so no text of a query ever reaches clingo.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

MAX_CHARACTERS = 500
MAX_NESTING = 100
ANYTHING = "_"
OUTCOME, SCORE = "ui_outcome(_)", "ui_score(_)"

_TOKEN = re.compile(r'\s*("(?:[^"\\]|\\.)*"|-?[0-9]{1,10}|-?[A-Za-z_#][A-Za-z0-9_\']*|\S)')
_NUMBER = re.compile(r"-?[0-9]+")
_NAME = re.compile(r"-?_*[a-z][A-Za-z0-9_']*|#inf|#sup")


class Term(NamedTuple):
    """A number or a string has its text as its name. A tuple has an empty name."""

    name: str
    arguments: tuple["Term", ...] = ()

    def __str__(self) -> str:
        if self.name and not self.arguments:
            return self.name
        lone = "," if not self.name and len(self.arguments) == 1 else ""
        return f"{self.name}({','.join(map(str, self.arguments))}{lone})"

    def matches(self, other: "Term") -> bool:
        if self.name == ANYTHING:
            return True
        alike = self.name == other.name and len(self.arguments) == len(other.arguments)
        return alike and all(map(Term.matches, self.arguments, other.arguments))

    @property
    def kind(self) -> "Term":
        """`mine(_)` for `mine(a1)`."""
        return Term(self.name, (Term(ANYTHING),) * len(self.arguments))

    @property
    def siblings(self) -> "Term":
        """`has(thief,_)` for `has(thief,gems)`."""
        return Term(self.name, (*self.arguments[:-1], Term(ANYTHING))) if self.arguments else self

    @property
    def amount(self) -> int | None:
        """Its last argument that is a number: 7 for `energy(7)`."""
        numbers = [int(one.name) for one in self.arguments if _NUMBER.fullmatch(one.name)]
        return numbers[-1] if numbers else None


def _read(tokens: list[str], depth: int) -> Term:
    """Takes one term off the end of the reversed tokens."""
    if depth > MAX_NESTING:
        raise ValueError(f"it is nested more than {MAX_NESTING} levels deep")
    if not tokens:
        raise ValueError("it ends too soon")
    name = "" if tokens[-1] == "(" else tokens.pop()
    if _NUMBER.fullmatch(name):
        return Term(str(int(name)))
    if name == ANYTHING or (len(name) > 1 and name.startswith('"')):
        return Term(name)
    if name.lstrip("_")[:1].isupper():
        raise ValueError("names start with a small letter, and _ stands for anything")
    if name and not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} is out of place")
    if tokens[-1:] != ["("]:
        return Term(name)
    tokens.pop()
    arguments, comma = [], True
    while tokens[-1:] != [")"]:
        if not comma:
            raise ValueError("a comma or a closing bracket is missing")
        arguments.append(_read(tokens, depth + 1))
        if comma := tokens[-1:] == [","]:
            tokens.pop()
    tokens.pop()
    return Term(name, tuple(arguments)) if name or comma or len(arguments) > 1 else arguments[0]


def _read_whole(text: str) -> Term:
    tokens = _TOKEN.findall(text.rstrip())[::-1]
    term = _read(tokens, 0)
    if tokens:
        raise ValueError(f"{tokens[-1][:20]!r} is out of place; give one state or event at a time")
    return term


def read_pattern(text: str) -> Term:
    """As a user types it: a full stop, or `holds(…)` around it as in a rule, does no harm."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"A state or event has at most {MAX_CHARACTERS} characters")
    shown = "".join(char if char.isprintable() else " " for char in text)
    try:
        if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
            raise ValueError("it holds a null or broken character")
        term = _read_whole(text.strip().removesuffix("."))
    except ValueError as error:
        raise ValueError(f"“{shown[:60]}” is not a state or event such as at(base): {error}") from None
    wrapped = term.name in ("holds", "happens") and len(term.arguments) == 1
    return term.arguments[0] if wrapped else term


@lru_cache(maxsize=50_000)
def term_of(text: str) -> Term:
    """A term as clingo prints it. One that cannot be taken apart matches only `_`."""
    try:
        return _read_whole(text)
    except ValueError:
        return Term(text)


def matching(pattern: str, terms: Iterable[str]) -> list[str]:
    wanted = term_of(pattern)
    return [text for text in terms if wanted.matches(term_of(text))]


def kind_of(text: str) -> str:
    return str(term_of(text).kind)


def outcomes_of(side: str, terms: Iterable[str]) -> list[str]:
    """Those that are a `win`, or a `lose`, with or without a text."""
    return [one for one in matching(OUTCOME, terms) if term_of(one).arguments[0].name == side]
