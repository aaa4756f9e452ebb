"""The values of a parameter as designers type them: "2, 3, 4", "2-6", "on, off"."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile
from typing import Any

from pydantic_core import to_jsonable_python

from backtalk.refusal import Refusal, quoted
from backtalk_analytics.experiments.plans import MAX_VARIANTS, factor_title, spelled
from backtalk_games.contract import Engine
from backtalk_games.events import Json

MAX_TYPED = 20_000
SWITCHES: dict[str, tuple[bool, ...]] = {
    **dict.fromkeys(("off", "no", "n", "false", "0", "without"), (False,)),
    **dict.fromkeys(("on", "yes", "y", "true", "1", "with"), (True,)),
    **dict.fromkeys(("both", "all"), (False, True)),
}

_NEXT_KEY = r"[;,\n](?=\s*[A-Za-z_]\w*\s*[=:])"
_NUMBER = r"-?(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})(?!\d)%?"
_ITEM = re.compile(
    rf"(?P<first>{_NUMBER})(?:(?:- ?| - | ?(?:–|—|\.\.+|…|to) ?)(?P<last>{_NUMBER})"
    rf"(?:,? ?(?:step|by|in steps of|:) ?(?P<step>{_NUMBER}))?)?(?:(?:[ ,;|/]|and|or)+|$)"
)


@dataclass(frozen=True)
class Knob:
    """A parameter that an experiment can set."""

    path: str
    about: Json
    """Its JSON schema."""
    current: Any

    @property
    def label(self) -> str:
        """Its name in words, or its title where that is an abbreviation such as HP."""
        title: str = self.about.get("title", "")
        return title if title.isupper() else factor_title(self.path)

    @property
    def kind(self) -> str:
        return "enum" if "enum" in self.about else self.about.get("type", "")

    @property
    def separators(self) -> str:
        """For texts. A mark that the present value holds is taken to belong inside a value."""
        now = self.current if isinstance(self.current, str) else ""
        return "".join(takewhile(lambda mark: mark not in now, "|;,"))


def knobs(engine: type[Engine[Any]], parameters: Json) -> dict[str, Knob]:
    schema, found = engine.parameter_model.model_json_schema(), {}
    values = engine.parameter_model.model_construct(**parameters).__dict__
    for name, about in schema["properties"].items():
        if "$ref" in about:
            about = schema["$defs"][about["$ref"].rpartition("/")[2]] | about
        found[name] = Knob(name, about, to_jsonable_python(values.get(name)))
    return found


def read_axes(knob: Knob, given: Any) -> dict[str, list[Any]]:
    """The values by path. The keys of an object are varied one by one, as in "depth = 2-6; fuel = 3"."""
    if isinstance(given, str) and len(given) > MAX_TYPED:
        raise Refusal(f"The values of one parameter can be up to {MAX_TYPED:,} characters.", "too_large")
    if knob.kind == "object" and isinstance(given, str) and not given.lstrip().startswith("{"):
        parts = [
            re.fullmatch(r"(\w+)\s*[=:]([^=]+)", part.strip())
            for part in re.split(_NEXT_KEY, given)
            if part.strip()
        ]
        if not all(parts):
            raise Refusal("Write each name with its values, like: depth = 2-6; fuel = 3, 4")
        given = {part[1]: part[2] for part in parts if part}
    if knob.kind == "object" and isinstance(given, dict):
        keys = [Knob(f"{knob.path}.{key}", {"type": _kind_of(typed)}, None) for key, typed in given.items()]
        return {key.path: read_values(key, typed) for key, typed in zip(keys, given.values(), strict=True)}
    return {knob.path: values} if (values := read_values(knob, given)) else {}


def write_axes(knob: Knob, axes: Mapping[str, Sequence[Any]]) -> str:
    """As `read_axes` reads them."""
    if knob.path not in axes:
        keys = {
            path.partition(".")[2]: values
            for path, values in axes.items()
            if path.startswith(f"{knob.path}.")
        }
        return "; ".join(f"{key} = {', '.join(map(spelled, values))}" for key, values in keys.items())
    if knob.kind != "string":
        return ", ".join(map(spelled, axes[knob.path]))
    texts = [
        '"{}"'.format(one.replace('"', '""')) if re.search(r'[|;,"]|^$', one) else one
        for one in map(str, axes[knob.path])
    ]
    return " | ".join(texts)


def _kind_of(typed: Any) -> str:
    """For a key of an object, which has no schema."""
    text = str(typed).strip()
    if not re.match(r"[-−]?[\d.]", text):
        return "string"
    return "number" if re.search(r"(?<!\.)\.\d", text) else "integer"


def read_values(knob: Knob, given: Any) -> list[Any]:
    """From typed text, a list of values or one value; each value once, in the order given."""
    if isinstance(given, str):
        given = _read_text(knob, given.strip()) if given.strip() else []
    values: list[Any] = []
    for value in given if isinstance(given, list | Iterator) else [given]:
        if value not in values:
            values.append(value)
        if len(values) > MAX_VARIANTS:
            raise Refusal(
                f"That is over {MAX_VARIANTS} values, the most variants that an experiment can have.",
                "too_large",
            )
    return values


def _read_text(knob: Knob, text: str) -> Iterator[Any]:
    match knob.kind:
        case "integer" | "number":
            yield from _numbers(" ".join(text.lower().replace("−", "-").split()), knob.kind == "integer")
        case "boolean":
            for word in re.findall(r"\w+", text.lower()) or [text]:
                if word not in (*SWITCHES, "and", "or"):
                    raise Refusal(f"{quoted(word)} is not on, off or both.")
                yield from SWITCHES.get(word, [])
        case "enum":
            choices = {spelled(one).casefold(): one for one in knob.about["enum"]}
            words = [text.casefold()] if text.casefold() in choices else re.split(r"[,;|\n]", text.casefold())
            for word in filter(None, map(str.strip, words)):
                if word not in (*choices, "all", "both"):
                    raise Refusal(f"{quoted(word)} is not one of: {', '.join(choices)}.")
                yield from [choices[word]] if word in choices else choices.values()
        case "string":
            yield from _texts(text, knob.separators)
        case _:
            try:
                yield from json.loads(f"[{text}]")
            except (ValueError, RecursionError):
                raise Refusal("Write each value as JSON, with commas between them.") from None


def _texts(text: str, separators: str) -> list[str]:
    outside_quotes = re.sub(r'"[^"]*"', "", text)
    separator = next((mark for mark in separators if mark in outside_quotes), None)
    if separator is None:
        return [text[1:-1].replace('""', '"') if len(text) > 1 and not outside_quotes else text]
    cells = next(csv.reader([" ".join(text.splitlines())], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip() or '""' in text]


def _with_points(text: str, whole: bool) -> str:
    """A comma between digits may part two values, mark thousands or mark decimals."""
    otherwise_parted = re.search(r"[ ;|-]", text) and not re.search(r"\d,\d+,\d", text)
    if whole:
        return re.sub(r"(?<=\d),(?=\d{3}\b)" if otherwise_parted else r"(?<=\d),(?=0\d\d\b)", "", text)
    if "." in text.replace("..", ""):
        return text
    if re.fullmatch(r"-?\d+,\d+", text):
        raise Refusal(
            f"{quoted(text)} could be one value or two. Write {text.replace(',', '.')} or {text.replace(',', ', ')}."
        )
    return re.sub(r"(?<=\d),(?=\d)", ".", text) if otherwise_parted else text


def _decimal(text: str) -> Decimal:
    return Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _numbers(text: str, whole: bool) -> Iterator[int | float]:
    text, at = _with_points(text, whole).strip("[](){} ,;"), 0
    while at < len(text) or not at:
        if not (item := _ITEM.match(text, at)):
            raise Refusal(
                f"{quoted(text[at:])} is not a number or a range. Write values like 2, 3, 4 or 2-6 or 10-50 step 10."
            )
        at, first, last = item.end(), _decimal(item["first"]), _decimal(item["last"] or item["first"])
        span = abs(last - first)
        by_ones = not span or whole or (span > 1 and first % 1 == last % 1 == 0)
        step = abs(_decimal(item["step"])) if item["step"] else Decimal(1) if by_ones else span / 4
        if not step:
            raise Refusal("A step must be more than 0.")
        if whole and (first % 1 or last % 1 or step % 1):
            raise Refusal(f"This takes whole numbers, which {quoted(item[0].strip(' ,;'))} does not give.")
        for count in range(min(int(span / step), MAX_VARIANTS) + 1):
            value = first + count * step.copy_sign(last - first)
            yield int(value) if whole else float(value)
