"""The problem list, one problem, and adding evidence to it."""

from itertools import groupby
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from backtalk.limits import NAME_CHARACTERS, TEXT_CHARACTERS
from backtalk.members.access import Right
from backtalk.models import Membership
from backtalk.pages import stale
from backtalk.pages.base import posted, refusals_shown, show, study_page
from backtalk.refusal import Refusal, quoted
from backtalk.studies.current_game import current_game, of_current_game
from backtalk.studies.links import local_path
from backtalk_analytics.problems import evidence, tracking
from backtalk_analytics.problems.citations import PARTS, read_citation
from backtalk_analytics.problems.cited_panels import game_of_panel
from backtalk_analytics.problems.models import Cited, Problem, State
from backtalk_analytics.tallies.counting import latest_rates

VERSIONS_IN_THE_LIST = 4


class ProblemForm(forms.ModelForm[Problem]):
    class Meta:
        model = Problem
        fields = ["title", "game", "description", "moment", "tag"]
        labels = {"title": "What is wrong?", "description": "Details", "moment": "Moment code"}
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            "moment": forms.TextInput({"list": "moments", "autocapitalize": "none"}),
            "tag": forms.TextInput({"list": "tags", "autocapitalize": "none"}),
        }
        help_texts = {
            "description": "Optional. Don’t paste players’ words: as evidence, they go if the player withdraws.",
            "moment": "Optional. The button that observers tap for it, such as “bored”.",
            "tag": "Optional. Your tag for answers and interview notes about it. Its uses are counted.",
        }

    def __init__(self, problem: Problem, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, instance=problem, initial=initial)
        game = self.fields["game"]
        assert isinstance(game, forms.ModelChoiceField)
        games = problem.study.games.all()
        game.empty_label, game.queryset = "Choose a game" if games.count() > 1 else None, games


class EditProblemForm(stale.Guarded, ProblemForm):
    clear_statuses = forms.BooleanField(
        required=False,
        label="If the game changes, clear the statuses and their notes",
        help_text="They are about this game’s versions. The evidence stays.",
    )
    field_order = ["title", "game", "clear_statuses"]

    def __init__(self, problem: Problem, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(problem, data, initial)
        if not problem.statuses.exists() or problem.study.games.count() == 1:
            del self.fields["clear_statuses"]


class StatusForm(stale.Guarded, forms.Form):
    state = forms.ChoiceField(label="Status", required=False, choices=[("", "–"), *State.choices])
    note = forms.CharField(required=False, max_length=TEXT_CHARACTERS)


def _suggestions(member: Membership) -> dict[str, list[str]]:
    versions = latest_rates(member.study)[0].values()
    return {
        name: sorted({code for one in versions for code in getattr(one, name)})
        for name in ("moments", "tags")
    }


def _problem(member: Membership, pk: int) -> Problem:
    return get_object_or_404(tracking.study_problems(member.study), pk=pk)


@study_page()
def problem_list(request: HttpRequest, member: Membership) -> HttpResponse:
    rates, updating = latest_rates(member.study)
    followed = tracking.follow(
        list(tracking.study_problems(member.study).filter(of_current_game(member, "game"))), rates
    )
    followed.sort(key=lambda one: (one.game, not one.open))
    games = [
        (game, [(one, one.stages[-VERSIONS_IN_THE_LIST:]) for one in some])
        for game, some in groupby(followed, lambda one: one.game)
    ]
    return show(request, member, "problems/problems.html", games=games, updating=updating)


@study_page(Right.DESIGN)
def edit_problem(request: HttpRequest, member: Membership, pk: int | None = None) -> HttpResponse:
    study = member.study
    if not study.games.exists():
        messages.info(request, "A problem belongs to a game, so add your game first.")
        return redirect("games", study.slug)
    problem = _problem(member, pk) if pk else Problem(study=study)
    if not pk and (game := current_game(member)):
        problem.game = game
    initial = {
        name: request.GET[name][:NAME_CHARACTERS] for name in request.GET.keys() & {"game", "moment", "tag"}
    }
    form = (EditProblemForm if pk else ProblemForm)(problem, posted(request), initial)
    if form.is_valid():
        with refusals_shown(form):
            clear = form.cleaned_data.get("clear_statuses", False)
            return redirect(tracking.save_problem(problem, clear_statuses=clear))
    return show(
        request,
        member,
        "problems/edit_problem.html",
        form=form,
        title="Edit the problem" if pk else "Add a problem",
        back=problem.get_absolute_url() if pk else reverse("problems", args=[study.slug]),
        suggestions=_suggestions(member),
    )


@study_page(post=Right.DESIGN)
def problem_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    problem = _problem(member, pk)
    rates, updating = latest_rates(member.study)
    [followed] = tracking.follow([problem], rates)
    rows = [
        (stage, StatusForm(posted(request), prefix=f"v{stage.version_id}", initial=vars(stage)))
        for stage in followed.stages
    ]
    if request.method == "POST" and not any(form.errors for _, form in rows):
        versions = problem.game.versions.in_bulk()
        with refusals_shown(request):
            with transaction.atomic():
                for stage, form in rows:
                    if form.has_changed() and form.add_prefix("state") in request.POST:
                        tracking.set_status(problem, versions[stage.version_id], **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect(problem)
    context = {"followed": followed, "rows": rows, "evidence": evidence.shown_evidence(problem, member)}
    return show(request, member, "problems/problem.html", problem=problem, updating=updating, **context)


@study_page(Right.DESIGN)
@require_POST
def delete_problem(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    (problem := _problem(member, pk)).delete()
    messages.success(request, f"{quoted(problem)} is deleted.")
    return redirect("problems", member.study.slug)


@study_page(Right.DESIGN)
@require_POST
def remove_evidence(request: HttpRequest, member: Membership, pk: int, row: int) -> HttpResponse:
    problem = _problem(member, pk)
    problem.evidence.filter(pk=row).delete()
    return redirect(f"{problem.get_absolute_url()}#evidence")


def _came_from(request: HttpRequest, otherwise: str) -> str:
    referrer = request.headers.get("Referer", "").removeprefix(f"{request.scheme}://{request.get_host()}")
    return local_path(request.POST.get("back") or referrer) or otherwise


@study_page(Right.DESIGN)
def add_evidence(request: HttpRequest, member: Membership) -> HttpResponse:
    """The query names the evidence. A POST chooses its problem, or describes a new one."""
    try:
        citation = read_citation({name: request.GET[name] for name in request.GET.keys() & PARTS})
        exhibit = evidence.find_exhibit(member, citation)
    except Refusal as refusal:
        raise Http404(str(refusal)) from None
    study, back, chosen = member.study, _came_from(request, exhibit.url), request.POST.get("problem")
    game = exhibit.version.game_id if exhibit.version else None
    if citation.kind is Cited.PANEL:
        game = game_of_panel(study, citation)
    initial = {"game": game, "moment": exhibit.moment, "title": request.GET.get("title")}
    form = ProblemForm(Problem(study=study), None if chosen else posted(request), initial)
    known = {str(one.pk): one for one in tracking.study_problems(study)}
    if chosen and chosen not in known:
        messages.error(request, "That problem has been deleted. Choose another.")
    elif chosen or form.is_valid():
        with refusals_shown(request):
            with transaction.atomic():
                problem = known[chosen] if chosen else tracking.save_problem(form.instance)
                evidence.add_evidence(problem, member, citation)
            messages.success(request, f"Added as evidence of {quoted(problem)}.")
            return redirect(back)
    return show(
        request,
        member,
        "problems/add_evidence.html",
        exhibit=exhibit,
        problems=sorted(known.values(), key=lambda one: (one.game_id != game, -one.pk)),
        form=form,
        back=back,
        suggestions=_suggestions(member),
    )
