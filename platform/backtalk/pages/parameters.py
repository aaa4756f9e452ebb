"""A rule version's parameters as lines that a designer can type: `hand size = 5`."""

import json
import re
from typing import Any

from django import forms

from backtalk.refusal import quoted

_LINE = re.compile(r"([^=:\t]+)[=:\t](.*)")


def _read_value(text: str) -> Any:
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        return text


def write_value(value: Any) -> str:
    plain = isinstance(value, str) and value.isprintable() and value == value.strip() == _read_value(value)
    return value if plain else json.dumps(value, ensure_ascii=False)


def changes(before: dict[str, Any], after: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each parameter that differs, with its old and new value."""
    return [
        (name, *(write_value(side[name]) if name in side else "not set" for side in (before, after)))  # type: ignore[misc]
        for name in after | before
        if name not in before or name not in after or before[name] != after[name]
    ]


class ParametersField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            required=False,
            widget=forms.Textarea({"rows": 8, "class": "code", "spellcheck": "false"}),
            help_text="The numbers and switches of the rules, one to a line, such as: hand size = 5",
        )

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if any(re.search(r"[=:{\t\n]|^\s|\s$|^$", name) for name in value):
            return json.dumps(value, indent=2, ensure_ascii=False)
        return "\n".join(f"{name} = {write_value(one)}" for name, one in value.items())

    def clean(self, value: Any) -> dict[str, Any]:
        text = super().clean(value)
        if isinstance(whole := _read_value(text), dict):
            return whole
        parameters: dict[str, Any] = {}
        for number, line in enumerate(text.split("\n"), 1):
            if not line.strip():
                continue
            if not (found := _LINE.fullmatch(line.strip())):
                raise forms.ValidationError(
                    f"Line {number}, {quoted(line.strip())}, is not like: name = value"
                )
            if (name := found[1].strip()) in parameters:
                raise forms.ValidationError(f"Line {number} sets {quoted(name)} a second time.")
            parameters[name] = _read_value(found[2].strip())
        return parameters
