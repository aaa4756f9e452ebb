"""Who is coming; and the groups of a counterbalanced study."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from backtalk.limits import TEXT_CHARACTERS, WHOLE_NUMBER
from backtalk.models import RuleVersion
from backtalk_analytics.next_tables.plans import MOST_GAMES, MOST_GROUPS
from backtalk_analytics.statistics.next_tables.tested import MOST_PEOPLE, MOST_SEATS, Tested

SENT = "sent"
"""In the query of a form that was filled in, so that no ticks at all is not taken for the defaults."""


def _count(
    label: str, most: int, least: int = 1, *, required: bool = False, usual: str = ""
) -> forms.IntegerField:
    widget = forms.NumberInput({"placeholder": usual} if usual else {})
    return forms.IntegerField(label=label, required=required, min_value=least, max_value=most, widget=widget)


class _Ticks(forms.MultipleChoiceField):
    """What is no longer on offer stays ticked, since a link to a plan outlives a renaming or a withdrawal."""

    widget = forms.CheckboxSelectMultiple

    def valid_value(self, value: str) -> bool:
        return True


class Sizes(forms.Form):
    """The numbers that the page and the command both take."""

    games = _count("Games", MOST_GAMES, usual="about 3")
    seats = _count("Seats at a table", MOST_SEATS, usual="as so far")
    copies = _count("Copies of the game", MOST_PEOPLE, usual="enough")


class PlanForm(Sizes):
    player = _Ticks(label="Who is coming?", required=False)
    others = forms.CharField(
        label="Anyone else",
        required=False,
        max_length=TEXT_CHARACTERS,
        help_text="Separate the names with commas.",
    )
    role = _Ticks(label="Factions in the box", required=False)
    more_roles = forms.CharField(label="Other factions", required=False, max_length=TEXT_CHARACTERS)

    def __init__(self, query: QueryDict, tested: Tested, people: Mapping[str, str]) -> None:
        """Until it is sent, those who played last time are ticked. `people` are labels by pseudonym."""
        roles = sorted((one.role for one in tested.roles), key=str.casefold)
        last = [one for one in tested.last_table if one in people]
        super().__init__(query if SENT in query else {"player": last, "role": roles})
        for name, choices in {"player": people, "role": dict(zip(roles, roles, strict=True))}.items():
            self.fields[name].choices = list(choices.items())  # type: ignore[attr-defined]
        if not people:
            self.fields["others"].label = "Who is coming?"
        if not roles:
            self.fields["more_roles"].label = "Factions to hand out"


class Design(forms.Form):
    """The numbers of a counterbalanced study, which the page and the command both take."""

    groups = _count("Groups", MOST_GROUPS, required=True)
    seats = _count("People in a group", MOST_SEATS, required=True)
    games = _count("Games of each version", MOST_GAMES, required=True)
    seed = _count("Seed", WHOLE_NUMBER, 0, required=True)


class ScheduleForm(Design):
    versions = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    roles = forms.CharField(
        required=False,
        max_length=TEXT_CHARACTERS,
        help_text="Separate them with commas. Leave it empty if roles are hidden, or if there are none.",
    )

    def __init__(self, data: Mapping[str, Any], versions: Sequence[RuleVersion]) -> None:
        super().__init__(data)
        self.fields["versions"].choices = [(one.pk, one.name) for one in versions]  # type: ignore[attr-defined]
