"""The pages of machine play."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from backtalk.members.access import Right
from backtalk.models import Membership
from backtalk.pages.base import page_of, posted, refusals_shown, show, study_page
from backtalk_analytics.solver import queries
from backtalk_analytics.solver.forms import MOST_CHOICES, Offer, QueryForm
from backtalk_analytics.solver.models import SketchAnswer, SketchQuery
from backtalk_games.sketches.engine import SketchGame, SketchParameters
from backtalk_games.sketches.search import wording
from backtalk_games.sketches.search.answers import Status
from backtalk_games.sketches.search.asking import terms_of
from backtalk_games.sketches.search.query import Query, within
from backtalk_games.sketches.web.versions import sketch_versions
from backtalk_games.web.replay import replay_unstored


def _stored(member: Membership, pk: int) -> SketchQuery:
    return get_object_or_404(queries.study_queries(member.study), pk=pk)


@study_page()
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    page = page_of(request, queries.study_queries(member.study), 20)
    listed = list(page)
    answers = SketchAnswer.objects.filter(query__in=listed).defer("result", "parameters")
    found = {(one.query_id, one.version_id): one for one in answers}
    rows = [(one, [(version, found.get((one.pk, version.pk))) for version in one.versions]) for one in listed]
    versions = sketch_versions(member.study).defer("parameters")
    return show(request, member, "solver/overview.html", page=page, rows=rows, versions=versions)


@study_page(Right.DESIGN)
def new_query(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    version = get_object_or_404(sketch_versions(member.study), pk=pk)
    typed = request.GET.get("like", "")
    like = _stored(member, int(typed)) if typed.isdecimal() and len(typed) < 18 else None
    with refusals_shown(request):
        with queries.faults_refused(version):
            offer = Offer(terms_of(SketchParameters.model_validate(version.parameters).sketch))
        form = QueryForm(posted(request), version, offer, like)
        if form.is_bound and form.is_valid():
            with refusals_shown(form):
                return redirect(
                    queries.submit(member.study, form.query(), version, form.cleaned_data["second"])
                )
        most = offer.cut_short and MOST_CHOICES
        return show(request, member, "solver/new.html", form=form, version=version, most=most)
    return redirect("machine-play", member.study.slug)


def _shown(query: Query, stored: SketchAnswer) -> dict[str, Any]:
    answer = stored.found
    traces = list(enumerate(answer.traces, 1))
    return {
        "stored": stored,
        "verdict": wording.verdict(query, answer),
        "remarks": wording.remarks(query, answer),
        "traces": [] if query.checks else traces,
        "checks": [
            (wording.finding(check, answer.steps), check, [traces[place] for place in check.traces])
            for check in answer.checks
        ],
    }


def _difference(query: Query, first: SketchAnswer, second: SketchAnswer) -> str:
    names, statuses = (first.version.name, second.version.name), {first.status, second.status}
    if first.version.game != second.version.game:
        names = (str(first.version), str(second.version))
    if Status.UNPROVED in statuses or query.checks:
        return ""
    if statuses == {Status.IMPOSSIBLE}:
        return f"Neither version has such a playthrough {within(query.steps)}."
    if Status.IMPOSSIBLE in statuses:
        return (
            f"Only “{names[first.status == Status.IMPOSSIBLE]}” has such a playthrough {within(query.steps)}."
        )
    if not query.goal:
        return "Both versions have such a playthrough."
    proof = "Both are proved." if statuses == {Status.OPTIMAL} else "Without both proofs, that may mislead."
    if first.value == second.value:
        return f"The best is {first.value} in both versions. {proof}"
    return f"The best is {first.value} in “{names[0]}” and {second.value} in “{names[1]}”. {proof}"


@study_page(post=Right.DESIGN)
def query_page(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    stored = _stored(member, pk)
    if request.method == "POST":
        if "delete" in request.POST:
            queries.delete(stored)
            return redirect("machine-play", member.study.slug)
        with refusals_shown(request):
            queries.run(stored)
        return redirect(stored)
    query, answers = stored.asked, list(stored.answers.select_related("version__game"))
    return show(
        request,
        member,
        "solver/query.html",
        stored=stored,
        query=query,
        job=stored.job,
        answers=[_shown(query, one) for one in answers],
        unanswered=len(answers) < len(stored.versions),
        difference=_difference(query, *answers) if len(answers) == 2 else "",
    )


@study_page()
def trace_page(request: HttpRequest, member: Membership, pk: int, number: int) -> HttpResponse:
    stored = get_object_or_404(SketchAnswer.objects.filter(query__study=member.study), pk=pk)
    traces = stored.found.traces
    if not 1 <= number <= len(traces):
        raise Http404("This answer has no such playthrough.")
    trace = traces[number - 1]
    with refusals_shown(request), queries.faults_refused(stored.version):
        game = SketchGame.follow(SketchParameters.model_validate(stored.parameters), trace.steps, trace.start)
        return replay_unstored(
            request,
            member,
            SketchGame,
            game.parameters,
            game.log,
            name=f"playthrough {number}",
            about=f"The solver found it in {stored.version}. {trace.about or stored.query}.",
            back=("Back to the query", reverse("sketch-query", args=[member.study.slug, stored.query_id])),
        )
    return redirect(stored.query)
