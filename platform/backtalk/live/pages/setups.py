"""Describing a game, and its paper log sheet."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from backtalk.limits import NAME_CHARACTERS
from backtalk.live import limits, setups
from backtalk.live.description import Description, Scoring, read_description
from backtalk.live.models import Setup
from backtalk.live.pasting import read_faces, split_names, write_faces
from backtalk.members.access import Right, may
from backtalk.models import DrawSource, Game, Membership, RuleVersion
from backtalk.pages import stale
from backtalk.pages.base import posted, refusals_shown, show, study_page
from backtalk.records import folded
from backtalk.refusal import Refusal, quoted
from backtalk.spelling.plurals import counted
from backtalk.studies import games, lock_study

NOBODY = "nobody"
SETUPS_OFFERED = 30
SHEET_ROWS = 20
PARTS = {
    "roles": "Roles",
    "facts": "Facts",
    "events": "Events",
    "moments": "Moments",
    "scoring": "Running score",
}
DECKS = "Decks and dice"
RESULT_ROWS = ("Seat", "Player", "Role", "Score", "Won")


def _text(label: str, hint: str = "", required: bool = False) -> forms.CharField:
    widget = forms.TextInput({"placeholder": hint})
    return forms.CharField(label=label, max_length=NAME_CHARACTERS, required=required, widget=widget)


def _lines(label: str, help_text: str, rows: int = 4) -> forms.CharField:
    return forms.CharField(
        label=label,
        help_text=help_text,
        required=False,
        strip=False,
        max_length=limits.PASTED_CHARACTERS,
        widget=forms.Textarea({"rows": rows}),
    )


class SetupForm(forms.Form):
    game = _text("Game", required=True)
    version = _text("Rule version", required=True)
    events = _lines("Events", "Things that players do, one to a line, such as: votes no")
    moments = _lines("Moments", "What you see in their faces, one to a line.")
    scoring = forms.ChoiceField(
        label="Running score",
        required=False,
        choices={"": "None", Scoring.HIGHEST: "The highest wins", Scoring.LOWEST: "The lowest wins"},
        help_text="Log scores as they change, to see who led when and whether an early lead wins.",
    )


class RoleForm(forms.Form):
    name = _text("Role", required=True)
    side = _text("Side")
    count = forms.IntegerField(
        label="How many",
        required=False,
        min_value=0,
        max_value=limits.SEATS,
        widget=forms.NumberInput({"placeholder": "the rest"}),
    )
    informed = forms.BooleanField(label="Starts informed", required=False)


class FactForm(forms.Form):
    name = _text("Fact", required=True)
    known_by = forms.CharField(
        label="Known at the start by", required=False, widget=forms.TextInput({"placeholder": "the informed"})
    )


class SourceForm(forms.Form):
    name = _text("Deck or die", required=True)
    replace = forms.BooleanField(label="It is a die", required=False)
    faces = _lines("Cards or faces", "", rows=5)


def _formset(data: Any, form: type[forms.Form], prefix: str, rows: list[Any], blank: int) -> Any:
    most = limits.LIST_ITEMS
    factory = forms.formset_factory(form, extra=0 if rows else blank, max_num=most, validate_max=True)
    # With no initial values a row that was emptied counts as unused, which is how one is removed.
    return factory(
        data, prefix=prefix, initial=rows if data is None else None, form_kwargs={"empty_permitted": True}
    )


def _filled(formset: Any) -> list[dict[str, Any]]:
    return [row for row in formset.cleaned_data if row]


def _known_by(typed: str) -> list[str] | None:
    return [] if folded(typed) in (NOBODY, "none", "no one", "-") else split_names(typed) or None


def _sources(rows: list[dict[str, Any]], before: list[DrawSource]) -> list[DrawSource]:
    old, sources = {folded(source.name): source for source in before}, []
    for row in rows:
        source = old.get(folded(row["name"])) or DrawSource()
        source.name, source.faces = row["name"], read_faces(row["faces"], row["name"])
        source.replace = row["replace"] or not row["faces"].strip()
        sources.append(source)
    return sources


def _copyable(member: Membership) -> QuerySet[Setup]:
    mine = Setup.objects.filter(
        version__game__study__members__user=member.user, version__game__study__batch=None
    )
    return mine.select_related("version__game__study").order_by("-pk")


def _version_named(member: Membership, game: str, name: str) -> RuleVersion:
    """A version that was imported or recorded gets the set-up. Any other name makes a new one."""
    known = next((one for one in member.study.games.all() if folded(one.name) == folded(game)), None)
    parent = known or games.save_game(Game(study=member.study, name=game))
    if version := next((one for one in parent.versions.all() if folded(one.name) == folded(name)), None):
        if Setup.objects.filter(version=version).exists():
            raise Refusal(
                f"{quoted(version)} has a set-up already. Edit that one, or name a new version.", "exists"
            )
        return version
    latest = parent.versions.last()
    return games.save_version(
        RuleVersion(game=parent, name=name, parameters=latest.parameters if latest else {})
    )


def _starting_point(
    member: Membership, version: RuleVersion | None, like: str
) -> tuple[Setup | None, list[DrawSource]]:
    """The set-up that the form starts from, with its decks and dice."""
    if like.isdecimal():
        chosen = get_object_or_404(_copyable(member), pk=like[:18])
        return chosen, list(chosen.version.sources.all())
    if version is None:
        return None, []
    nearest = setups.nearest_setup(version)
    found = [*(nearest.version.sources.all() if nearest else ()), *version.sources.all()]
    return nearest, list({folded(source.name): source for source in found}.values())


def _setup_form(
    data: Any, member: Membership, version: RuleVersion | None, model: Setup | None, described: Description
) -> SetupForm:
    game = model.version.game.name if model else ""
    initial = {
        "game": game,
        "version": f"v{games.study_versions(member.study).filter(game__name=game).count() + 1}",
        "events": "\n".join(described.events),
        "moments": "\n".join(described.moments),
        "scoring": described.scoring,
    }
    current = None if model or version else setups.current_version(member.study)
    if current and not hasattr(current, "setup"):
        initial |= {"game": current.game.name, "version": current.name}
    form = SetupForm(data, initial=initial)
    if version:
        del form.fields["game"], form.fields["version"]
    return form


def _formsets(data: Any, described: Description, sources: list[DrawSource]) -> dict[str, Any]:
    known = [
        {"name": fact.name, "known_by": "" if fact.known_by is None else ", ".join(fact.known_by) or NOBODY}
        for fact in described.facts
    ]
    pasted = [{"name": one.name, "replace": one.replace, "faces": write_faces(one.faces)} for one in sources]
    return {
        "roles": _formset(data, RoleForm, "roles", [role.model_dump() for role in described.roles], 2),
        "facts": _formset(data, FactForm, "facts", known, 1),
        "sources": _formset(data, SourceForm, "sources", pasted, 1),
    }


def _description(given: dict[str, Any], formsets: dict[str, Any]) -> Description:
    return read_description(
        {
            "roles": _filled(formsets["roles"]),
            "facts": [row | {"known_by": _known_by(row["known_by"])} for row in _filled(formsets["facts"])],
            "events": split_names(given["events"]),
            "moments": split_names(given["moments"]),
            "scoring": given["scoring"] or None,
        }
    )


def _parts(described: Description, sources: list[DrawSource]) -> dict[str, Any]:
    """By label: what two people can change without undoing each other's work."""
    decks = {folded(one.name): (one.name, one.replace, one.faces) for one in sources}
    return {PARTS[name]: value for name, value in described.model_dump().items()} | {DECKS: decks}


def _saved(member: Membership, version: RuleVersion | None) -> tuple[Description, list[DrawSource]]:
    setup, sources = _starting_point(member, version, "")
    return setup.described if setup else Description(), sources


def _merged(
    seen: str, typed: tuple[Description, list[DrawSource]], saved: tuple[Description, list[DrawSource]]
) -> tuple[Description, list[DrawSource]]:
    """What is saved, with the parts that this user changed in their place."""
    edited = {label for label, part in _parts(*typed).items() if stale.stamp({label: part}) not in seen}
    own = {name: getattr(typed[0], name) for name, label in PARTS.items() if label in edited}
    return saved[0].model_copy(update=own), typed[1] if DECKS in edited else saved[1]


def _size_in_words(source: DrawSource) -> str:
    """So that a paste which was misread is seen."""
    total = sum(face["count"] for face in source.faces)
    return f"{source.name} has {counted(total, 'face' if source.replace else 'card')}."


def _save(
    request: HttpRequest,
    member: Membership,
    version: RuleVersion,
    described: Description,
    sources: list[DrawSource],
) -> HttpResponse:
    setups.save_setup(version, described)
    setups.replace_sources(version, sources)
    messages.success(request, " ".join([f"Saved the set-up of {version}.", *map(_size_in_words, sources)]))
    if may(member, Right.RESEARCH) and not version.game.engine and not member.study.tables.exists():
        return redirect(f"{reverse('night-open', args=[member.study.slug])}?version={version.pk}")
    return redirect("night", member.study.slug)


@study_page(Right.DESIGN)
def describe(request: HttpRequest, member: Membership, pk: int | None = None) -> HttpResponse:
    """With no `pk`, it asks for the game and its rule version. `?like=` starts from another set-up."""
    version = get_object_or_404(games.study_versions(member.study), pk=pk) if pk else None
    model, before = _starting_point(member, version, request.GET.get("like", ""))
    described = model.described if model else Description()
    data, seen = posted(request), stale.stamp(_parts(*_saved(member, version)))
    form, formsets = _setup_form(data, member, version, model, described), _formsets(data, described, before)
    if form.is_valid() and forms.all_valid(list(formsets.values())):
        given = form.cleaned_data
        with refusals_shown(form), transaction.atomic():
            lock_study(member.study)
            typed = _description(given, formsets), _sources(_filled(formsets["sources"]), before)
            saved = _saved(member, version)
            try:
                stale.check(data, _parts(*saved))
            except Refusal as refusal:
                messages.error(request, f"{refusal} What you typed is still here.")
                described, sources = _merged(data[stale.SEEN], typed, saved)
                data, seen = None, stale.stamp(_parts(*saved))
                form = _setup_form(None, member, version, model, described)
                formsets = _formsets(None, described, sources)
            else:
                target = version or _version_named(member, given["game"], given["version"])
                described, sources = typed
                # The form did not show the decks and dice of a version that was named in it, so they stay.
                unseen = [] if version else target.sources.all()
                own = {folded(one.name): one for one in (*unseen, *sources)}
                return _save(request, member, target, described, sources if version else list(own.values()))
    # A page that comes back with a mistake marked is as old as it was.
    seen = data.get(stale.SEEN, seen) if data else seen
    others = _copyable(member).exclude(version=version)[:SETUPS_OFFERED]
    copied = model if model and model.version != version else None
    context = {"form": form, "seen": seen, "version": version, "copied": copied, "others": others}
    return show(request, member, "live/setup.html", **context, **formsets)


@study_page()
def log_sheet(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    version = get_object_or_404(games.study_versions(member.study), pk=pk)
    context = {"described": setups.description_of(version), "sources": setups.sources_of(version)}
    return show(
        request,
        member,
        "live/sheet.html",
        version=version,
        rows=range(SHEET_ROWS),
        result_rows=RESULT_ROWS,
        **context,
    )
