"""A query put together from lists of the sketch's own states and events."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django import forms

from backtalk.models import RuleVersion
from backtalk_analytics.solver.models import SketchQuery
from backtalk_analytics.solver.queries import read_query
from backtalk_games.sketches.search import query as limits
from backtalk_games.sketches.search.asking import Terms
from backtalk_games.sketches.search.naming import label
from backtalk_games.sketches.search.patterns import ANYTHING, OUTCOME, SCORE, Term, kind_of, term_of
from backtalk_games.sketches.search.query import (
    ABOUT_A_STEP,
    ABOUT_EVENTS,
    WORDING,
    Measure,
    Query,
    Rule,
)
from backtalk_games.sketches.web.versions import sketch_versions

MOST_CHOICES = 1000

AIMS = {
    "": "Any playthrough that meets the conditions",
    "most end": "The most of these states at the end",
    "least end": "The fewest of these states at the end",
    "most amount": "The highest number in this state at the end",
    "least amount": "The lowest number in this state at the end",
    "most ever": "The most different of these states along the way",
    "least ever": "The fewest different of these states along the way",
    "most events": "The most uses of this event",
    "least events": "The fewest uses of this event",
}
RULE_GROUPS = {
    "States": set(Rule) - ABOUT_EVENTS - limits.SCENARIO,
    "Events": ABOUT_EVENTS,
    "Scenario": limits.SCENARIO,
}


def _wider(term: Term) -> list[Term]:
    """Patterns that cover a term: for `ui_outcome(win("…"))`, any win."""
    if not term.arguments:
        return []
    blanks = term.kind.arguments[1:]
    by_first, by_last = (term.arguments[0].kind, *blanks), (*blanks, term.arguments[-1])
    return [Term(term.name, by_first), term.siblings, Term(term.name, by_last)]


def patterns_for(terms: Sequence[str]) -> list[str]:
    """Each kind, then groups within it, then single terms. Past the limit, single terms are left out first."""
    kinds = Counter(map(kind_of, terms))
    groups = Counter(str(wider) for one in terms for wider in dict.fromkeys(_wider(term_of(one))))
    declared = set(terms)
    narrower = [one for one, size in groups.items() if one not in declared and size < kinds[kind_of(one)]]
    offered = list(dict.fromkeys([*kinds, *narrower, *terms]))[:MOST_CHOICES]
    order = {kind: place for place, kind in enumerate(kinds)}
    return sorted(offered, key=lambda one: order[kind_of(one)])


def _option(pattern: str) -> str:
    """A kind stands above its single terms, and says that it covers them."""
    covers = pattern.endswith(f"{ANYTHING})") and pattern == kind_of(pattern)
    return f"{label(pattern)} (any)" if covers and pattern not in (OUTCOME, SCORE) else label(pattern)


class Offer:
    """What the lists of a form hold."""

    def __init__(self, terms: Terms) -> None:
        self.states, self.events = patterns_for(terms.states), patterns_for(terms.events)
        self.cut_short = MOST_CHOICES in (len(self.states), len(self.events))

    def choices(self) -> list[Any]:
        groups = (("States", self.states), ("Events", self.events))
        return [("", "Choose…")] + [(name, [(one, _option(one)) for one in some]) for name, some in groups]

    def check(self, form: forms.Form, term: str, about_events: bool) -> None:
        if "term" not in form.errors and term not in (self.events if about_events else self.states):
            form.add_error("term", f"Choose one of the {'events' if about_events else 'states'}.")


class ConditionForm(forms.Form):
    term = forms.ChoiceField(label="State or event", required=False)
    rule = forms.ChoiceField(
        label="Condition",
        choices=[
            (name, [(rule, WORDING[rule].format(term="", step="…").strip()) for rule in Rule if rule in some])
            for name, some in RULE_GROUPS.items()
        ],
        initial=Rule.END,
        required=False,
    )
    step = forms.IntegerField(required=False, min_value=0, max_value=limits.MAX_STEPS)

    def __init__(self, *args: Any, offer: Offer, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.offer = offer
        self.fields["term"].choices = offer.choices()  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        """A row with no state or event is no condition."""
        rule, term, step = (self.cleaned_data.get(name) for name in ("rule", "term", "step"))
        if not term:
            return {}
        self.offer.check(self, term, rule in ABOUT_EVENTS)
        if rule in ABOUT_A_STEP and step is None and "step" not in self.errors:
            self.add_error("step", "Say which step.")
        return {"rule": rule, "term": term, "step": step if rule in ABOUT_A_STEP else None}


ConditionRows = forms.formset_factory(
    ConditionForm,
    extra=1,
    max_num=limits.MAX_CONDITIONS,
    absolute_max=limits.MAX_CONDITIONS,
    validate_max=True,
)


class QueryForm(forms.Form):
    aim = forms.ChoiceField(label="Look for", choices=list(AIMS.items()), required=False)
    term = forms.ChoiceField(label="Of", required=False)
    steps = forms.IntegerField(label="Steps, at most", initial=14, min_value=0, max_value=limits.MAX_STEPS)
    traces = forms.IntegerField(
        label="Different playthroughs", initial=1, min_value=1, max_value=limits.MAX_TRACES
    )
    seconds = forms.IntegerField(
        label="Seconds, at most",
        initial=limits.DEFAULT_SECONDS,
        min_value=1,
        max_value=limits.MAX_SECONDS,
    )
    natural_events = forms.BooleanField(
        label="Let the game’s own events happen, such as a timer", initial=True, required=False
    )
    second = forms.ModelChoiceField(
        RuleVersion.objects.none(), label="Side by side with", required=False, empty_label="No other version"
    )

    def __init__(self, data: Any, version: RuleVersion, offer: Offer, earlier: SketchQuery | None) -> None:
        like = earlier.asked if earlier else None
        initial: dict[str, Any] = {"aim": "most amount", "term": SCORE} if SCORE in offer.states else {}
        if like:
            initial = like.model_dump(include={"steps", "traces", "seconds", "natural_events"})
        if goal := like and like.goal:
            initial |= {"aim": f"{'most' if goal.maximize else 'least'} {goal.measure}", "term": goal.term}
        super().__init__(data, initial=initial | {"second": earlier and earlier.second_version_id})
        self.offer, self.checks = offer, bool(data and "checks" in data)
        self.fields["term"].choices = offer.choices()  # type: ignore[attr-defined]
        others = sketch_versions(version.game.study).exclude(pk=version.pk).defer("parameters")
        self.fields["second"].queryset = others  # type: ignore[attr-defined]
        # Posted rows are never compared with initial ones, or a row left as it was shown could be skipped.
        rows = [one.model_dump() for one in like.conditions] if like and data is None else None
        self.rows = ConditionRows(data, initial=rows, prefix="condition", form_kwargs={"offer": offer})

    def clean(self) -> dict[str, Any]:
        if (aim := self.cleaned_data.get("aim")) and not self.checks:
            self.offer.check(self, self.cleaned_data.get("term", ""), aim.endswith(Measure.EVENTS))
        return self.cleaned_data

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.rows.is_valid()])

    def query(self) -> Query:
        given = self.cleaned_data
        values = {name: given[name] for name in ("steps", "traces", "seconds", "natural_events")}
        if given["aim"] and not self.checks:
            direction, measure = given["aim"].split()
            values["goal"] = {"term": given["term"], "maximize": direction == "most", "measure": measure}
        return read_query(
            values | {"checks": self.checks, "conditions": list(filter(None, self.rows.cleaned_data))}
        )
