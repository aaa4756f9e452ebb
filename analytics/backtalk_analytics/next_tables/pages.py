"""The page that plans the next tables, the one that counterbalances groups, and a line for the front page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from backtalk.models import Membership, RuleVersion
from backtalk.pages.base import View, csv_response, refusals_shown, show, study_page
from backtalk.plugins import Finding, News
from backtalk.studies import is_being_filled
from backtalk.studies.current_game import of_current_game, versions_on_offer
from backtalk.studies.games import study_versions
from backtalk_analytics.models import Report
from backtalk_analytics.next_tables.coverage import Coverage, current_version, stored_tested
from backtalk_analytics.next_tables.forms import SENT, PlanForm, ScheduleForm
from backtalk_analytics.next_tables.plans import Person, find_people, make_plan, split_names
from backtalk_analytics.next_tables.schedules import balance_in_words, make_schedule, schedule_rows
from backtalk_analytics.results.real_names import real_names
from backtalk_analytics.statistics.next_tables.counterbalance import williams
from backtalk_analytics.statistics.next_tables.tested import MOST_PEOPLE, MOST_ROLES, Tested

Context = dict[str, Any]
Planning = Callable[[HttpRequest, Membership, RuleVersion, Report], Context | HttpResponse]


def _of_a_version(template: str) -> Callable[[Planning], View]:
    """The view is called once what the chosen version has tested is stored."""

    def decorate(view: Planning) -> View:
        @study_page()
        @wraps(view)
        def page(request: HttpRequest, member: Membership) -> HttpResponse:
            study = member.study
            usual = current_version(study, study_versions(study).filter(of_current_game(member, "game")))
            offered = versions_on_offer(study, None, request.GET.get("version"), usual and usual.pk)
            listed = {str(one.pk): one for one in offered.defer("parameters", "note", "fields")}
            if (asked := request.GET.get("version")) and asked not in listed:
                raise Http404("That rule version has been merged or deleted.")
            if not (version := listed[asked] if asked else usual):
                return show(request, member, template)
            if request.method == "POST":
                Coverage(study, version).queue()
                return redirect(request.get_full_path())
            report, job = Coverage(study, version).latest()
            shown = view(request, member, version, report) if report else {}
            if isinstance(shown, HttpResponse):
                return shown
            shown |= {"version": version, "versions": listed.values(), "report": report, "job": job}
            return show(request, member, template, sent=SENT, **shown)

        return page

    return decorate


def _to_tick(member: Membership, tested: Tested, names: dict[str, str]) -> dict[str, str]:
    """Labels by pseudonym: this game's latest players, and then the study's newest people."""
    everybody = member.study.participants.order_by("-pk").values_list("pseudonym", flat=True)
    offered = [*everybody.filter(pseudonym__in=tested.people), *everybody[:MOST_PEOPLE]]
    labels = {one: names.get(one, one) for one in list(dict.fromkeys(offered))[:MOST_PEOPLE]}
    return dict(sorted(labels.items(), key=lambda pair: pair[1].casefold()))


@_of_a_version("backtalk_analytics/plan.html")
def plan(request: HttpRequest, member: Membership, version: RuleVersion, report: Report) -> Context:
    tested, names = stored_tested(report), real_names(member)
    labels = _to_tick(member, tested, names)
    form = PlanForm(request.GET, tested, labels)
    context: Context = {"form": form, "gaps": report.dashboard["panels"], "games": tested.sessions}
    if form.is_valid() and (SENT in request.GET or len(form.cleaned_data["player"]) > 1):
        given = form.cleaned_data
        with refusals_shown(form):
            ticked = find_people(member.study, given["player"], {})
            people = [Person(names.get(one.key, one.key), one.key) for one in ticked if one.participant]
            typed = find_people(member.study, split_names(given["others"], MOST_PEOPLE, "players"), names)
            roles = [*given["role"], *split_names(given["more_roles"], MOST_ROLES, "factions")]
            sizes = {name: given[name] for name in ("games", "seats", "copies")}
            context["plan"] = make_plan(version, tested, people + typed, names, roles=roles, **sizes)
    return context


@_of_a_version("backtalk_analytics/schedule.html")
def schedule(
    request: HttpRequest, member: Membership, version: RuleVersion, report: Report
) -> Context | HttpResponse:
    tested, versions = stored_tested(report), list(version.game.versions.all())
    last = [one.pk for one in (*version.earlier().reverse()[:1], version)]
    roles = sorted(one.role for one in tested.roles)
    usual = {"groups": 2 * len(williams(len(last))), "games": 1, "seed": 1, "versions": last}
    usual |= {"seats": tested.usual_players}
    usual |= {"roles": ("; " if "," in "".join(roles) else ", ").join(roles)}
    form = ScheduleForm(request.GET if SENT in request.GET else usual, versions)
    if form.is_valid():
        given = form.cleaned_data
        with refusals_shown(form):
            made = make_schedule(
                [one for one in versions if str(one.pk) in given["versions"]],
                split_names(given["roles"], MOST_ROLES, "roles"),
                people=given["seats"],
                **{name: given[name] for name in ("groups", "games", "seed")},
            )
            if "csv" in request.GET:
                return csv_response(f"{member.study.slug}-order-{made.seed}", schedule_rows(made))
            return {"form": form, "rows": list(schedule_rows(made)), "balance": balance_in_words(made)}
    return {"form": form}


def what_to_play_next(member: Membership) -> News:
    study = member.study
    if is_being_filled(study) or not study.sessions.exists():
        return News()
    if not (
        version := current_version(
            study, study_versions(study).filter(of_current_game(member, "game"), game__engine="")
        )
    ):
        return News()
    report, job = Coverage(study, version).latest()
    url = f"{reverse('plan', args=[study.slug])}?version={version.pk}"
    gaps = report.dashboard["panels"][:1] if report else []
    findings = [
        Finding(
            "What to play next",
            gap["answer"],
            url,
            "Tick who is coming, and get a plan for each table.",
            str(version),
            advice=True,
        )
        for gap in gaps
    ]
    return News(findings, updating=bool(job and job.active))
