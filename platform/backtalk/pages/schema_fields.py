"""Form fields for an engine's parameters, made from their JSON schema."""

from typing import Any

from django import forms
from django.forms.fields import InvalidJSONInput
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from backtalk.pages.parameters import write_value


class TypedJSONField(forms.JSONField):
    """Django lets through the parser's errors for deep nesting and for numbers of thousands of digits."""

    def to_python(self, value: Any) -> Any:
        try:
            return super().to_python(value)
        except (ValueError, RecursionError):
            raise forms.ValidationError("This is nested too deeply, or holds too long a number.") from None

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data and InvalidJSONInput(data)  # It is shown again as it was typed.


class ScriptedTextarea(forms.Textarea):
    """With `data-editor`, it loads that module, which may put a richer editor beside it."""

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        area, module = super().render(*args, **kwargs), self.attrs.get("data-editor")
        return format_html('{}<script type="module" src="{}"></script>', area, module) if module else area


class RowsField(forms.CharField):
    """Text that is stored on one line, such as a board, or as a list, and edited with a line for each row."""

    def __init__(self, about: dict[str, Any]) -> None:
        attributes = {"rows": 9, "class": "code", "spellcheck": "false", "autocapitalize": "off"}
        if "editor" in about:
            route, *arguments = about["editor"]
            attributes["data-editor"] = reverse(route, args=arguments)
        super().__init__(max_length=about.get("maxLength"), widget=ScriptedTextarea(attributes))
        self.separator = about["rowSeparator"]

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, list):
            return "\n".join(value)
        on_one_line = isinstance(value, str) and "\n" not in value
        return value.replace(self.separator, "\n") if on_one_line else value


def typed_fields(schema: dict[str, Any], values: dict[str, Any]) -> dict[str, forms.Field]:
    """A field for each property of an engine's JSON schema. One that is left empty takes its default."""
    fields = {}
    for name, about in schema["properties"].items():
        if "$ref" in about:
            about = schema["$defs"][about["$ref"].rpartition("/")[2]] | about
        field = fields[name] = _typed_field(about)
        field.required, field.label = False, name.replace("_", " ").capitalize()
        field.initial = values.get(name, about.get("default"))
        field.help_text = " ".join(filter(None, [about.get("description"), _range_and_default(about)]))
    return fields


def _typed_field(about: dict[str, Any]) -> forms.Field:
    bounds: dict[str, Any] = {"min_value": about.get("minimum"), "max_value": about.get("maximum")}
    if "enum" in about:
        choices = {write_value(one): one for one in about["enum"]}
        return forms.TypedChoiceField(choices=[(one, one) for one in choices], coerce=choices.__getitem__)
    match about.get("type"):
        case "boolean":
            return forms.BooleanField()
        case "integer":
            return forms.IntegerField(**bounds)
        case "number":
            return forms.FloatField(**bounds)
        case "string" | "array" if "rowSeparator" in about:
            return RowsField(about)
        case "string" if about.get("format") == "multiline":
            widget = forms.Textarea({"rows": 18, "class": "code", "spellcheck": "false"})
            return forms.CharField(strip=False, widget=widget)
        case "string":
            return forms.CharField(max_length=about.get("maxLength"))
    return TypedJSONField(widget=forms.Textarea({"rows": 2, "class": "code"}))


def _range_and_default(about: dict[str, Any]) -> str:
    if about.get("type") == "boolean" or "default" not in about:
        return ""
    if "rowSeparator" in about:
        return "Leave it empty for the default."
    bounded = "minimum" in about and "maximum" in about
    if bounded and about["minimum"] == about["maximum"]:
        return ""
    span = f"From {about['minimum']:,} to {about['maximum']:,}; the" if bounded else "The"
    if (default := about["default"]) in ("", None, [], {}):
        return f"{span.removesuffix('; the')}. Optional." if bounded else "Optional."
    return f"{span} default is {default if isinstance(default, str) else write_value(default)}."
