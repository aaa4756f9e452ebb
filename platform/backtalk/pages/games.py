"""Games and their rule versions."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from backtalk import limits, plugins
from backtalk.members.access import Right
from backtalk.models import Game, Membership, RuleVersion, Study
from backtalk.pages import stale
from backtalk.pages.base import page_of, posted, refusals_shown, show, study_page
from backtalk.pages.parameters import ParametersField, changes, write_value
from backtalk.pages.schema_fields import typed_fields
from backtalk.studies import current_game, games
from backtalk.tidying.roles import role_counts

RULE = "rule-"


class GameForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARACTERS)
    engine = forms.ChoiceField(
        required=False,
        help_text="Choose an engine only if Backtalk is to run the game. A game on a real table needs none.",
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        engines = [(key, entry.title) for key, entry in plugins.engines().items()]
        self.fields["engine"].choices = [("", "None"), *engines]  # type: ignore[attr-defined]


class VersionForm(stale.Guarded, forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARACTERS)
    note = forms.CharField(
        label="What changed?",
        required=False,
        max_length=limits.TEXT_CHARACTERS,
        widget=forms.Textarea({"rows": 3}),
    )
    parameters = ParametersField()

    def use_schema(self, schema: dict[str, Any], values: dict[str, Any]) -> None:
        """An engine's parameters get a field each, in place of the lines of text."""
        del self.fields["parameters"]
        self.fields.update({RULE + name: field for name, field in typed_fields(schema, values).items()})

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if typed := {
            name.removeprefix(RULE): cleaned.pop(name) for name in list(cleaned) if name.startswith(RULE)
        }:
            cleaned["parameters"] = {name: value for name, value in typed.items() if value not in (None, "")}
        return cleaned

    def in_parts(self) -> dict[str, list[forms.BoundField]]:
        rules = [field for field in self if field.name.startswith(RULE)]
        return {
            "about": [field for field in self.visible_fields() if not field.name.startswith(RULE)],
            "switches": [field for field in rules if field.widget_type == "checkbox"],
            "numbers": [field for field in rules if field.widget_type != "checkbox"],
        }


def _explained(engine: plugins.EngineEntry | None, values: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each of an engine's parameters, with its value and its meaning."""
    known = engine.parameter_schema["properties"] if engine else {}
    return [
        (name, write_value(values.get(name, about.get("default"))), about.get("description", ""))
        for name, about in known.items()
    ]


def _session_counts(study: Study, versions: Iterable[RuleVersion]) -> dict[int, int]:
    """By rule version."""
    sessions = study.sessions.filter(version__in=list(versions)).order_by()
    return dict(sessions.values_list("version").annotate(Count("pk")))


@study_page(post=Right.DESIGN)
def game_list(request: HttpRequest, member: Membership) -> HttpResponse:
    study, form = member.study, GameForm(posted(request))
    if form.is_valid():
        with refusals_shown(form), transaction.atomic():
            game = games.save_game(Game(study=study, **form.cleaned_data))
            games.save_version(RuleVersion(game=game, name="v1"))
            current_game.follow(member, game.pk)
            return redirect("game", study.slug, game.pk)
    page = page_of(request, study.games.prefetch_related("versions"))
    counts = _session_counts(study, (one for game in page for one in game.versions.all()))
    rows = [
        (game, plugins.engines().get(game.engine), sum(counts.get(one.pk, 0) for one in game.versions.all()))
        for game in page
    ]
    return show(request, member, "backtalk/games.html", form=form, page=page, rows=rows)


@study_page()
def game_detail(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    game = get_object_or_404(member.study.games, pk=pk)
    versions = list(game.versions.all())
    counts = _session_counts(member.study, versions)
    engine = plugins.engines().get(game.engine)
    rows = [
        {
            "version": version,
            "explained": _explained(engine, version.parameters),
            "fields": version.fields.items(),
            "sessions": counts.get(version.pk, 0),
            "actions": plugins.version_links(member, version),
            "changes": changes(*map(games.parameters_in_force, (before, version))) if before else [],
            "parameters": ParametersField().prepare_value(version.parameters),
        }
        for before, version in zip([None, *versions], versions, strict=False)
    ]
    sources = member.study.sources.filter(Q(game=game) | Q(game=None)).select_related("version")
    context = {"game": game, "fields": game.fields.items(), "engine": engine, "sources": sources}
    return show(
        request, member, "backtalk/game.html", rows=rows[::-1], roles=role_counts(game).items(), **context
    )


@study_page(Right.DESIGN)
def edit_version(request: HttpRequest, member: Membership, game: int, pk: int | None = None) -> HttpResponse:
    """With no `pk`, a new version that starts from the latest one's parameters."""
    parent = get_object_or_404(member.study.games, pk=game)
    if pk:
        version = get_object_or_404(parent.versions, pk=pk)
    else:
        latest = parent.versions.last()
        name = f"v{parent.versions.count() + 1}"
        version = RuleVersion(game=parent, name=name, parameters=latest.parameters if latest else {})
    form, frozen = VersionForm(posted(request), initial=vars(version)), bool(pk and version.frozen)
    if frozen:
        del form.fields["name"], form.fields["parameters"]
    elif engine := plugins.engines().get(parent.engine):
        form.use_schema(engine.parameter_schema, version.parameters)
    if form.is_valid():
        for name, value in form.cleaned_data.items():
            setattr(version, name, value)
        with refusals_shown(form):
            games.save_version(version)
            messages.success(request, f"Saved {version}.")
            return redirect("game", member.study.slug, parent.pk)
    return show(
        request,
        member,
        "backtalk/version.html",
        form=form,
        parts=form.in_parts(),
        title=str(version) if pk else f"New rule version of {parent}",
        intro="Sessions use this version, so its rules cannot change." if frozen else "",
        back=reverse("game", args=[member.study.slug, parent.pk]),
    )
