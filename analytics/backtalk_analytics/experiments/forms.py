"""Designing an experiment, and saving one of its variants."""

from collections.abc import Sequence
from typing import Any

from django import forms

from backtalk import limits
from backtalk.models import RuleVersion
from backtalk.refusal import Refusal, quoted
from backtalk_analytics.experiments.design import design
from backtalk_analytics.experiments.lineups import engine_with_bots, read_lineups
from backtalk_analytics.experiments.models import Variant
from backtalk_analytics.experiments.plans import (
    MAX_GAMES_A_VARIANT,
    Plan,
    brief,
    setting_name,
)
from backtalk_analytics.experiments.rule_versions import playable_settings
from backtalk_analytics.experiments.values import Knob, knobs, read_axes, write_axes

SET = "set-"
DEFAULT_GAMES = 200
HINTS = {
    "boolean": "On, off or both.",
    "array": "JSON lists, with commas between them.",
    "object": "To vary them, write: name = 2-6; other = 3, 4",
}


def _hint(knob: Knob) -> str:
    about = knob.about
    if knob.kind == "enum":
        hint = f"Any of: {', '.join(map(brief, about['enum']))}."
    elif knob.kind == "string":
        hint = (
            f"To try several, put “{knob.separators[:2][-1]}” between them."
            if knob.separators
            else "One value."
        )
    elif "minimum" in about and "maximum" in about:
        hint = f"From {about['minimum']:,g} to {about['maximum']:,g}."
    else:
        hint = HINTS.get(knob.kind, "")
    return f"{about.get('description', '')} {hint}".strip()


class DesignForm(forms.Form):
    """A text field for each parameter: one value sets it, and several make variants."""

    versions = forms.TypedMultipleChoiceField(
        label="Rule versions",
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick several to compare them.",
        error_messages={"required": "Tick at least one rule version."},
    )
    bots = forms.CharField(required=False, max_length=2_000)
    games = forms.IntegerField(
        label="Games for each variant",
        initial=DEFAULT_GAMES,
        min_value=1,
        max_value=MAX_GAMES_A_VARIANT,
        help_text="With 200 games, a win rate of 50% could really be 43% to 57%. With 2,500, 48% to 52%.",
    )
    seed = forms.IntegerField(
        initial=1, min_value=0, max_value=2**53 - 1, help_text="The same seed gives the same games."
    )
    name = forms.CharField(required=False, max_length=limits.NAME_CHARACTERS, help_text="Optional.")

    def __init__(
        self, data: Any, versions: Sequence[RuleVersion], chosen: Sequence[RuleVersion], like: Plan | None
    ) -> None:
        self.engine = engine_with_bots(versions[0].game)
        super().__init__(
            data, initial={"versions": [one.pk for one in chosen], "bots": self.engine.info.default_bot}
        )
        self.known, self.like = {one.pk: one for one in versions}, like
        # A text of many lines, such as a sketch's source, is varied by comparing rule versions.
        self.knobs = {
            SET + path: knob
            for path, knob in knobs(self.engine, chosen[-1].parameters).items()
            if not (isinstance(knob.current, str) and "\n" in knob.current)
            and knob.about.get("minimum", 0) != knob.about.get("maximum")
        }
        self.fields["versions"].choices = [(one.pk, one.name) for one in versions]  # type: ignore[attr-defined]
        *others, last = bots = [name.replace("_", "-") for name in self.engine.bots]
        example = f", as in “{last}; {others[0]}, {last}”" if others else ""
        self.fields["bots"].help_text = (
            f"The bots are: {', '.join(bots)}. Name one for all players, or one for each. "
            f"To compare lineups, put ; between them{example}."
        )
        each = [knobs(self.engine, one.parameters) for one in chosen]
        for name, knob in self.knobs.items():
            path = name.removeprefix(SET)
            kept = " / ".join(dict.fromkeys(brief(own[path].current) for own in each if path in own))
            self.fields[name] = forms.CharField(
                label=knob.label,
                required=False,
                help_text=_hint(knob),
                widget=forms.TextInput({"placeholder": kept, "autocomplete": "off"}),
            )
        if like:
            self.initial.update(games=like.games, seed=like.seed, bots="; ".join(map(", ".join, like.bots)))
            axes = {axis.parameter: axis.values for axis in like.grid}
            self.initial.update({name: write_axes(knob, axes) for name, knob in self.knobs.items()})

    def parameters(self) -> list[forms.BoundField]:
        return [self[name] for name in self.knobs]

    def clean(self) -> None:
        typed = self.cleaned_data
        for name in [*self.knobs, "bots"]:
            try:
                if name == "bots":
                    read_lineups(self.engine, typed.get(name, ""))
                else:
                    read_axes(self.knobs[name], typed.get(name, ""))
            except Refusal as refusal:
                self.add_error(name, str(refusal))
        if self.errors:
            raise forms.ValidationError(
                f"Check {', '.join(quoted(self[name].label) for name in self.errors)} below."
            )

    def plan(self) -> Plan:
        typed = self.cleaned_data
        return design(
            [self.known[pk] for pk in typed["versions"]],
            {knob.path: typed[name] for name, knob in self.knobs.items() if typed[name]},
            typed["bots"],
            games=typed["games"],
            seed=typed["seed"],
            targets=self.like.targets if self.like else [],
        )


class SaveForm(forms.Form):
    name = forms.CharField(label="Name of the new version", max_length=limits.NAME_CHARACTERS)
    keep = forms.MultipleChoiceField(
        label="With these settings", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any, variant: Variant) -> None:
        self.settings = playable_settings(variant)
        name = f"v{variant.experiment.game.versions.count() + 1}"
        super().__init__(data, initial={"name": name, "keep": list(self.settings)})
        choices = [(path, setting_name(path, value)) for path, value in self.settings.items()]
        self.fields["keep"].choices = choices  # type: ignore[attr-defined]
        if not choices:
            del self.fields["keep"]

    def without(self) -> set[str]:
        return set(self.settings).difference(self.cleaned_data.get("keep", []))
