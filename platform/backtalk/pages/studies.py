"""The list of studies, and a study's front page and settings."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from backtalk import studies
from backtalk.jobs.queue import cancel, visible_jobs
from backtalk.members.access import Right
from backtalk.models import Job, Membership, Session, Study
from backtalk.pages import stale
from backtalk.pages.base import loggers_of, posted, refusals_shown, show, signed_in, study_page
from backtalk.pages.results import results_of
from backtalk.records import Status
from backtalk.studies import current_game
from backtalk.studies.front_page import news_for
from backtalk.studies.games import study_versions
from backtalk.studies.links import local_path

RECENT_SESSIONS = 3
FINDINGS_SHOWN = 3


class StudyForm(stale.Guarded, forms.ModelForm[Study]):
    class Meta:
        model = Study
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 3})}
        help_texts = {"description": "Optional. What do you want to find out?"}


@login_required
def study_list(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request), StudyForm(posted(request))
    if form.is_valid():
        with refusals_shown(form):
            return redirect(studies.create_study(user, **form.cleaned_data))
    members = user.memberships.filter(study__batch=None).select_related("study").order_by("study__name")
    sessions = Session.objects.filter(study__members__user=user).order_by()
    counts = dict(sessions.values_list("study").annotate(Count("pk")))
    context = {
        "form": form,
        "rows": [(member, counts.get(member.study_id, 0)) for member in members],
        "logging": loggers_of(user),
        "has_example": any(member.study.is_example for member in members),
    }
    return render(request, "backtalk/studies.html", context)


@login_required
@require_POST
def add_example(request: HttpRequest) -> HttpResponse:
    return redirect(studies.create_example(signed_in(request)))


@study_page()
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    study = member.study
    filling = visible_jobs(member).filter(kind__in=[studies.EXAMPLE, "import"], state__in=Job.ACTIVE)
    if request.method == "POST":
        for unwanted in filling.filter(kind=request.POST.get("cancel", "").replace("\0", "")):
            cancel(unwanted)
        return redirect(study)
    # Read before the news: should the job end in between, the page then asks once more.
    job, news = filling.last(), news_for(member)
    game = current_game.current_game(member)
    versions = study_versions(study).filter(game=game) if game else study_versions(study)
    sessions = study.sessions.filter(version__in=versions.values("pk")) if game else study.sessions.all()
    counts = {"sessions": sessions.count(), "versions": versions.count()}
    latest = sessions.order_by(F("played_at").desc(nulls_last=True), "-pk").values_list("pk", flat=True)
    ids = list(latest[:RECENT_SESSIONS])
    recent = Session.objects.select_related("study").in_bulk(ids)
    return show(
        request,
        member,
        "backtalk/overview.html",
        counts=counts | {"games": 1 if game else study.games.count()},
        running=study.sessions.filter(status=Status.RUNNING).count(),
        news=news,
        known=[one for one in news.findings if not (one.table or one.advice)][:FINDINGS_SHOWN],
        tables=[one for one in news.findings if one.table],
        advice=[one for one in news.findings if one.advice],
        recent=results_of(member, [recent[pk] for pk in ids if pk in recent]),
        job=job,
    )


class GameChoice(forms.Form):
    working_on = forms.IntegerField(min_value=current_game.ALL, max_value=10**17)


@study_page()
@require_POST
def choose_game(request: HttpRequest, member: Membership) -> HttpResponse:
    if (form := GameChoice(request.POST)).is_valid():
        current_game.choose_game(member, form.cleaned_data["working_on"])
    return redirect(local_path(request.POST.get("next", "")) or member.study)


@study_page(Right.ADMINISTER)
def study_settings(request: HttpRequest, member: Membership) -> HttpResponse:
    form = StudyForm(posted(request), initial=vars(member.study))
    if form.is_valid():
        studies.describe_study(member.study, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect(member.study)
    return show(request, member, "backtalk/settings.html", form=form)


@study_page(Right.ADMINISTER)
@require_POST
def delete_study(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.POST.get("slug", "").strip() != member.study.slug:
        messages.error(request, f"Nothing was deleted. To delete the study, type {member.study.slug}.")
        return redirect("study-settings", member.study.slug)
    studies.delete_study(member.study)
    messages.success(request, f"“{member.study.name}” is deleted.")
    return redirect("studies")
