from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from backtalk import log, plugins, sessions
from backtalk.jobs.queue import enqueue
from backtalk.jobs.runner import run_due_jobs
from backtalk.models import Job
from backtalk.studies.current_game import choose_game
from backtalk_analytics.comparison.jobs import ComparisonReport
from backtalk_analytics.problems.models import Problem
from backtalk_analytics.problems.tracking import save_problem, set_status
from backtalk_analytics.results.analyses import ANALYSES
from tests.analytics.problems.flagging import played
from tests.makers import SEATS, add_member, entry, finish, make_version, pages_for, suspicion
from tests.surveys.makers import publish, respond, table

URL = "/studies/night/"


def news(member):
    pages_for(member).get(URL)  # It asks for the results that only it shows.
    run_due_jobs()
    return pages_for(member).get(URL).context["news"]


def concerns(member):
    return [(one.text, [url.removeprefix(URL) for _, url in one.links]) for one in news(member).concerns]


@pytest.mark.parametrize(
    ("role", "next_step"),
    [("owner", "Log a table"), ("designer", "Bring your spreadsheet"), ("observer", "See the tables")],
)
def test_an_empty_study_says_what_to_do_next(study, role, next_step):
    page = pages_for(add_member(study, role)).get(URL).text
    assert next_step in page
    assert "hx-get" not in page
    assert not Job.objects.exists()


def test_the_findings_are_of_the_member_s_game_and_real_play_comes_first(study, owner):
    spies, dice = make_version(study), make_version(study, game="Dice")
    played(spies), played(spies)
    for _ in range(3):
        rolled = sessions.start_session(dice, SEATS, source="simulated")
        log.append_all(rolled, [entry("draw", data={"source": "die", "value": "6"})])
        finish(rolled, "Blue")
    assert "hx-get" in pages_for(owner).get(URL).text
    [found] = news(owner).findings
    assert (found.answer.startswith("No side stands out after 2 games."), found.simulated) == (True, False)
    assert pages_for(owner).get(f"{URL}findings/draws/").context["form"].selection() == {}
    choose_game(owner, dice.game_id)
    assert [one.simulated for one in news(owner).findings if "draws" in one.url] == [True]
    assert "hx-get" not in pages_for(owner).get(URL).text
    asked = set(Job.objects.filter(kind="report").values_list("arguments__analysis", flat=True))
    assert asked == {kind for kind, analysis in ANALYSES.items() if not analysis.engine}


@pytest.mark.slow
def test_loose_ends_are_listed_until_they_are_mended(study, owner, session):
    form, game, version = publish(study), table(study), session.version
    respond(form, game, "Red", fun=3)
    log.append_all(game, [entry("result")])
    log.append(game, [suspicion("Blue", "Red", "spy")])
    study.sessions.filter(pk=session.pk).update(created_at=timezone.now() - timedelta(hours=7))
    failed = enqueue(study, "export", format="zip")
    Job.objects.filter(pk=failed.pk).update(state="failed")
    plugins.entries_refused.send(None, session=session, member=owner, keys=["again"])
    assert [(text.split(".")[0], urls) for text, urls in concerns(owner)] == [
        ("1 session has been running for over 6 hours", [f"sessions/{session.pk}/"]),
        ("Exporting failed", [f"jobs/{failed.pk}/"]),
        ("1 entry for “s1” was refused", [f"night/sessions/{session.pk}/"]),
        ("No result is recorded for 1 finished session", [f"night/sessions/{game.pk}/finish/"]),
        ("1 entry arrived late", [f"sessions/{game.pk}/"]),
        (
            "Players have yet to hand in 2 questionnaires from 1 recent session",
            [f"sessions/{game.pk}/answers/"],
        ),
        (
            "Spies · v1 has only 1 session: too few for a clear verdict on a change",
            [f"night/tables/new/?version={version.pk}"],
        ),
    ]
    assert [urls for _, urls in concerns(add_member(study, "designer"))] == [
        [f"sessions/?version={version.pk}"]
    ]

    log.append_all(session, [entry(key="again")])
    finish(session, "Red")
    finish(game, "Red")
    game.events.update(received_at=timezone.now() - timedelta(days=8))
    form.delete()
    enqueue(study, "export", format="xlsx")
    for _ in range(3):
        played(version)
    assert concerns(owner) == []


def test_a_recurring_moment_is_offered_as_a_problem_and_stays_open_until_it_is_gone(study, owner):
    version = make_version(study)
    for codes in (["bored", "confused"], ["Bored", "confused"], ["bored"], [], []):
        played(version, *codes, "great moment")
    assert concerns(owner) == [
        (
            "“bored” was flagged in 3 of 5 sessions of Spies · v1.",
            [f"problems/new/?game={version.game_id}&moment=bored"],
        )
    ]
    problem = save_problem(Problem(study=study, game=version.game, title="Drags", moment="bored"))
    assert concerns(owner) == [("1 design problem is open.", [f"problems/{problem.pk}/"])]
    set_status(problem, version, "gone")
    assert concerns(owner) == []


@pytest.mark.slow
def test_nothing_secret_in_a_running_game_changes_a_blind_member_s_page(study, owner, blind, session):
    played(session.version, "bored")
    before = news(blind)
    log.append_all(session, [suspicion("Blue", "Red", "spy"), entry("moment", data={"code": "bored"})], owner)
    plugins.entries_refused.send(None, session=session, member=owner, keys=["secret"])
    played(session.version, pilot=True)
    assert news(blind) == before
    assert len(before.findings) == 1


@pytest.mark.slow
def test_it_reads_no_log_and_no_dashboard_and_more_data_takes_no_more_queries(study, owner):
    version, pages = make_version(study), pages_for(owner)

    def queries():
        news(owner)
        with CaptureQueriesContext(connection) as seen:
            pages.get(URL)
        return [one["sql"] for one in seen]

    for _ in range(3):
        played(version, "bored")
    few = queries()
    for number in range(8):
        played(version, "bored", "confused")
        save_problem(Problem(study=study, game=version.game, title=f"Problem {number}"))
    many = queries()
    assert len(many) == len(few)
    assert [sql for sql in many if 'FROM "backtalk_event"' in sql.split("WHERE")[0]] == []
    assert sum('"figures"' in sql for sql in many) == 1  # What to play next.


@pytest.mark.slow
def test_the_last_two_versions_played_are_compared(study, owner):
    first, second, _ = (make_version(study, name=name) for name in ("v1", "v2", "unplayed"))
    made_up = [make_version(study, game="Later", name=name) for name in ("v1", "v2")]
    for version in (first, second, *made_up):
        played(version, source="simulated" if version in made_up else "table")
    assert news(owner).updating
    found = news(owner).findings[0]
    stored = ComparisonReport(owner.study, first, second, {}).stored().figures
    assert (found.about, found.simulated) == ("v1 → v2", False)
    assert found.url == f"{URL}compare/?first={first.pk}&second={second.pk}"
    assert found.answer == stored["headline"]
