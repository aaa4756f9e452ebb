"""A study's Play tab: starting games, handing out their links, and sharing a solo link."""

from itertools import count
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from backtalk import limits
from backtalk.members.access import Right
from backtalk.members.visibility import may_host
from backtalk.models import Game, Membership, RuleVersion, Study
from backtalk.pages import stale
from backtalk.pages.base import posted, refusals_shown, show, study_page
from backtalk.plugins import asked_after
from backtalk.records import Status, folded
from backtalk.studies import games, lock_study
from backtalk.studies.codes import code_card
from backtalk.studies.links import public_url
from backtalk_games.registry import engines
from backtalk_games.web import drawings, running, seating
from backtalk_games.web.access import installed_engine, require_host, screens_to_hand_out
from backtalk_games.web.folding import engine_of, parameters_of
from backtalk_games.web.models import Device, Play, Screen, SoloLink

RUNNING_SHOWN = 50
FLAGSHIP = "sneak"


class TableForm(forms.Form):
    device = forms.ChoiceField(
        label="How will they play?",
        widget=forms.RadioSelect,
        initial=Device.OWN,
        choices=[(Device.OWN, "A phone each, by QR code"), (Device.SHARED, "One device, passed around")],
    )
    group = forms.CharField(
        required=False,
        max_length=limits.NAME_CHARACTERS,
        help_text="Optional. If the same people play again, use the same group name.",
    )
    pilot = forms.BooleanField(required=False, label="A pilot (trial run): leave it out of the figures")

    def __init__(self, version: RuleVersion, data: Any) -> None:
        super().__init__(data)
        bots = [(name, f"Bot: {label.lower()}") for name, label, _ in drawings.bots_of(engine_of(version))]
        self.seats = [f"player_{player}" for player in range(1, parameters_of(version).players + 1)]
        for name in self.seats:
            self.fields[name] = forms.ChoiceField(choices=[(seating.PERSON, "A person"), *bots])
        if not engine_of(version).info.one_device:
            del self.fields["device"]
        self.order_fields(self.seats)


def _version(study: Study, pk: int) -> RuleVersion:
    return get_object_or_404(games.study_versions(study).filter(game__engine__in=list(engines())), pk=pk)


def way_in(member: Membership, play: Play) -> tuple[str, str]:
    """The button that takes a member to a running game."""
    screens = {screen.kind: screen for screen in play.screens.all()}
    if play.solo and play.started_by_id == member.user_id:
        return "Continue", screens[Screen.Kind.PLAYER].get_absolute_url()
    if may_host(member):
        return "Links and codes", reverse("play-host", args=[member.study.slug, play.session_id])
    return "Watch", screens[Screen.Kind.SPECTATOR].get_absolute_url()


@study_page()
def lobby(request: HttpRequest, member: Membership) -> HttpResponse:
    study = member.study
    versions = list(games.study_versions(study))
    links = {link.version_id: link for link in SoloLink.objects.filter(version__in=versions)}
    shelf: list[dict[str, Any]] = [
        {
            "info": engine.info,
            "bots": drawings.bots_of(engine),
            "cover": drawings.drawing_of(engine)["cover"],
            "versions": [(one, links.get(one.pk)) for one in versions[::-1] if one.game.engine == key],
        }
        for key, engine in engines().items()
    ]
    shelf.sort(key=lambda game: (not game["versions"], game["info"].key != FLAGSHIP, not game["cover"]))
    plays = Play.objects.filter(session__in=study.sessions.filter(status=Status.RUNNING))
    plays = plays.select_related("session__version__game").prefetch_related("screens").order_by("-moved_at")
    rows = [(play, way_in(member, play)) for play in plays[:RUNNING_SHOWN]]
    context = {"shelf": shelf, "rows": rows, "host": may_host(member), "asked": asked_after(study, None)}
    return show(request, member, "backtalk_play/lobby.html", **context)


def _starting_version(game: Game, start: str, parameters: dict[str, Any]) -> RuleVersion:
    """The version that has these rules, made on first use under a name that is free."""
    wanted, versions = games.check_parameters(game.engine, parameters), list(game.versions.all())
    taken = {folded(one.name) for one in versions}
    names = (f"with {start}" + f" ({number})" * (number > 1) for number in count(1))
    return next((one for one in versions if one.parameters == wanted), None) or games.save_version(
        RuleVersion(game=game, name=next(name for name in names if name not in taken), parameters=wanted)
    )


@study_page(Right.DESIGN)
@require_POST
def add_game(request: HttpRequest, member: Membership, game: str) -> HttpResponse:
    """Add an installed game with its default rules, and go straight on to play it."""
    study, engine = member.study, installed_engine(game)
    with refusals_shown(request):
        with transaction.atomic():
            lock_study(study)
            added = study.games.filter(engine=game).first() or games.save_game(
                Game(study=study, name=engine.info.title, engine=game)
            )
            if (start := request.POST.get("solo", "")) in engine.info.starts:
                version = _starting_version(added, start, dict(engine.info.starts[start]))
            else:
                version = added.versions.last() or games.save_version(RuleVersion(game=added, name="v1"))
        if "solo" in request.POST:
            return redirect(seating.start_solo(version, request.POST.get("bot", ""), started_by=member.user))
        return (
            redirect("play-new", study.slug, version.pk) if may_host(member) else redirect("play", study.slug)
        )
    return redirect("play", study.slug)


@study_page()
@require_POST
def play_solo(request: HttpRequest, member: Membership, version: int) -> HttpResponse:
    with refusals_shown(request):
        rules, bot = _version(member.study, version), request.POST.get("bot", "")
        return redirect(seating.start_solo(rules, bot, started_by=member.user))
    return redirect("play", member.study.slug)


@study_page(Right.LOG)
def new_play(request: HttpRequest, member: Membership, version: int) -> HttpResponse:
    require_host(member)
    rules = _version(member.study, version)
    engine = engine_of(rules)
    with refusals_shown(request):
        form = TableForm(rules, posted(request))
        if form.is_valid():
            with refusals_shown(form):
                seats = [form.cleaned_data.pop(name) for name in form.seats]
                play = seating.start_play(rules, seats, **form.cleaned_data, started_by=member.user)
                return redirect("play-host", member.study.slug, play.session_id)
        return show(
            request,
            member,
            "backtalk_play/new.html",
            form=form,
            version=rules,
            players=len(form.seats),
            counts=range(engine.info.min_players, engine.info.max_players + 1),
            bots=drawings.bots_of(engine),
            asked=asked_after(member.study, rules.game),
        )
    return redirect("play", member.study.slug)


@study_page(Right.DESIGN)
@require_POST
def other_count(request: HttpRequest, member: Membership, version: int, players: int) -> HttpResponse:
    """The number of players is a rule, so another number means a sister version, made on first use."""
    rules = _version(member.study, version)
    with refusals_shown(request):
        wanted = games.check_parameters(rules.game.engine, rules.parameters | {"players": players})
        sister = next((one for one in rules.game.versions.all() if one.parameters == wanted), None)
        family = rules.name.removesuffix(f" for {rules.parameters.get('players')}")
        rules = sister or games.save_version(
            RuleVersion(
                game=rules.game,
                name=f"{family[:150]} for {players}",
                parameters=wanted,
                note=f"As {rules.name}, for {players} players.",
            )
        )
    return redirect("play-new", member.study.slug, rules.pk)


@study_page(Right.LOG)
def host(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    require_host(member)
    study = member.study
    play = get_object_or_404(Play, session__in=study.sessions.all(), session=pk)
    if request.method == "POST":
        running.abandon(play)
        return redirect(play.session)
    screens = screens_to_hand_out(play)
    return show(
        request,
        member,
        "backtalk_play/host.html",
        play=play,
        cards=[(screen, code_card(request, study, screen.get_absolute_url())) for screen in screens],
        spectator=screens[-1],
        awaited=play.session.running and any(screen.player and not screen.opened for screen in screens),
        has_aids=drawings.has_file(engine_of(play.session.version), "aids.html"),
    )


@study_page(Right.RESEARCH)
def share(request: HttpRequest, member: Membership, version: int) -> HttpResponse:
    rules = _version(member.study, version)
    link = SoloLink.objects.filter(version=rules).first()
    shown = {"the link": link and link.token}
    if request.method == "POST":
        if "revoke" not in request.POST:
            SoloLink.objects.get_or_create(version=rules)
        elif link:
            with refusals_shown(request):
                stale.check(request.POST, shown)
                seating.revoke(link)
        return redirect("play-share", member.study.slug, rules.pk)
    rivals = engine_of(rules).info.max_players > 1
    context: dict[str, Any] = {"version": rules, "most": seating.PLAYS_AN_HOUR, "rivals": rivals}
    if link:
        path = link.get_absolute_url()
        context["seen"] = stale.stamp(shown)
        context |= {"url": public_url(request, path), "card": code_card(request, member.study, path)}
    return show(
        request, member, "backtalk_play/share.html", asked=asked_after(member.study, rules.game), **context
    )
