"""Opening tables: several empty ones, or the one that a link fills in."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from backtalk.live import hosting, limits
from backtalk.live.line_up import LineUp, read_line_up, take_places
from backtalk.live.pages.game_form import DEALS, GameForm
from backtalk.live.setups import starting_version
from backtalk.members.access import Right
from backtalk.models import Membership
from backtalk.pages.base import posted, refusals_shown, show, study_page
from backtalk.participants.people import real_names
from backtalk.studies import games


class OpenForm(GameForm):
    tables = forms.IntegerField(
        label="How many tables", initial=1, min_value=1, max_value=limits.TABLES_AT_ONCE
    )
    deals = forms.BooleanField(
        label=DEALS, required=False, help_text="Leave this off if you deal real cards."
    )
    seat_people = forms.BooleanField(
        label="Seat these people now",
        required=False,
        initial=True,
        help_text="Turn this off if anyone will join with a phone that is new to this study.",
    )
    field_order = ["version", "tables", "seats", "seat_people", "deals", "pilot"]

    def __init__(self, member: Membership, data: Any, line_up: LineUp) -> None:
        super().__init__(member.study, data, version=line_up.version or starting_version(member))
        for name in ("tables", "seats") if line_up.places else ("seat_people",):
            del self.fields[name]
        if any(place.role for place in line_up.places):
            del self.fields["deals"]


@study_page(Right.RESEARCH)
def open_tables(request: HttpRequest, member: Membership) -> HttpResponse:
    if not games.study_versions(member.study).exists():
        return redirect("night-describe", member.study.slug)
    line_up = read_line_up(member.study, request.GET)
    form, places = OpenForm(member, posted(request), line_up), line_up.places
    seats = hosting.seat_names(len(places)) if places else []
    if form.is_valid():
        given: dict[str, Any] = {"seats": seats} | form.cleaned_data
        count, with_people = given.pop("tables", 1), given.pop("seat_people", False)
        with refusals_shown(form), transaction.atomic():
            for _ in range(count):
                table = hosting.open_table(member, **given)
                if places:
                    take_places(table.session, places, member, with_people)
            return redirect("night", member.study.slug)
    names = real_names(member) if places else {}
    rows = [
        (seat, names.get(one.person, one.person) or one.name, one.role)
        for seat, one in zip(seats, places, strict=True)
    ]
    context = {"form": form, "rows": rows, "back": reverse("night", args=[member.study.slug])}
    title = "Open this table" if places else "Open tables"
    return show(request, member, "live/open.html", title=title, submit="Open", **context)
