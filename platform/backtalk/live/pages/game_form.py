"""What every way of starting a game asks."""

from typing import Any

from django import forms

from backtalk.limits import NAME_CHARACTERS
from backtalk.live import hosting
from backtalk.live.pasting import split_names
from backtalk.live.setups import current_version
from backtalk.models import RuleVersion, Study
from backtalk.refusal import Refusal
from backtalk.studies import games

DEALS = "Deal the roles to the players' phones"


class GameForm(forms.Form):
    version = forms.ModelChoiceField(RuleVersion.objects.none(), label="Rules", empty_label=None)
    seats = forms.CharField(
        initial="4", help_text="How many, or their names in turn order, such as: North, East, South, West"
    )
    pilot = forms.BooleanField(label="A pilot (trial run): leave it out of the figures", required=False)

    def __init__(self, study: Study, data: Any, **initial: Any) -> None:
        initial["version"] = initial.get("version") or current_version(study)
        super().__init__(data, initial=initial)
        version = self.fields["version"]
        assert isinstance(version, forms.ModelChoiceField)
        version.queryset = games.study_versions(study)

    def clean_seats(self) -> list[str]:
        typed = self.cleaned_data["seats"]
        try:
            names = hosting.seat_names(int(typed[:9])) if typed.isdecimal() else split_names(typed)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if any(len(name) > NAME_CHARACTERS for name in names):
            raise forms.ValidationError(f"A seat's name has up to {NAME_CHARACTERS} characters.")
        return names
