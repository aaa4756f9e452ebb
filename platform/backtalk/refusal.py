"""The one way in which Backtalk says no."""

import re
from collections.abc import Callable

from pydantic import ValidationError


class Refusal(Exception):
    """A request that changed nothing. The text names the cause and the mend; the code is stable."""

    def __init__(self, message: str, code: str = "invalid") -> None:
        super().__init__(message)
        self.code = code


def quoted(value: object) -> str:
    """A user's text, fit to stand in a one-line message."""
    text = "".join(char if char.isprintable() else " " for char in str(value)[:61])
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


Place = tuple[int | str, ...]
IN_WORDS = {
    "missing": "it is missing",
    "extra_forbidden": "there is no such setting",
    "too_short": "give at least {min_length}",
    "too_long": "give at most {max_length}",
    "string_too_short": "it must not be empty",
    "string_too_long": "it can have at most {max_length} characters",
    "string_pattern_mismatch": "it has a character that is not allowed there",
    "greater_than": "it must be more than {gt}",
    "greater_than_equal": "it must be {ge} or more",
    "less_than": "it must be less than {lt}",
    "less_than_equal": "it must be {le} or less",
    "int_parsing": "it must be a whole number",
    "int_type": "it must be a whole number",
    "int_from_float": "it must be a whole number",
    "bool_type": "it must be yes or no",
    "bool_parsing": "it must be yes or no",
    "string_type": "it must be text",
    "list_type": "it must be a list",
    "tuple_type": "it must be a list",
    "finite_number": "it must be a finite number",
    "float_type": "it must be a number",
    "float_parsing": "it must be a number",
}
"""By pydantic's type of error."""


def _path(place: Place) -> str:
    # An unknown key is the user's own text, of any length and with any characters.
    return ".".join(quoted(part)[1:-1] for part in place)


def last_part(place: Place) -> str:
    """For a form, whose fields know nothing of lists and underscores."""
    return _path(tuple(one for one in place if isinstance(one, str))[-1:]).replace("_", " ")


def in_words(place: Place) -> str:
    """As in "Path sets, number 2"."""
    parts = (
        f"number {one + 1}" if isinstance(one, int) else _path((one,)).replace("_", " ") for one in place
    )
    return (said := ", ".join(parts))[:1].upper() + said[1:]


def causes(error: ValidationError, called: Callable[[Place], str] = _path) -> str:
    """The first few findings of a failed validation, on one line."""
    lines = []
    for found in error.errors()[:3]:
        said = IN_WORDS.get(found["type"], "").format(**found.get("ctx", {}))
        said = said or found["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        lines.append(": ".join(filter(None, [called(found["loc"]), said])))
    return "; ".join(lines)


def without_flags(text: str) -> str:
    """For a page. A message names a command's flags only in brackets, after saying the same in words."""
    return re.sub(r" \(--[^()]*\)", "", text)
