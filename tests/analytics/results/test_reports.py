import csv
import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from backtalk import log, sessions
from backtalk.jobs import queue
from backtalk.jobs.runner import run_due_jobs
from backtalk.models import Job
from backtalk_analytics.results.analyses import ANALYSES
from backtalk_analytics.results.reports import compute_figures, present
from backtalk_analytics.statistics.figures import as_json
from tests.analytics.statistics.references import count_limits
from tests.makers import SEATS, api_for, entry, finish, make_version, pages_for, suspicion, write_tables

URL = "/studies/night/findings/detection/"


@pytest.fixture
def report(command, tmp_path):
    """Seven sessions, each set apart in one way, and a function that reports on them."""
    listed = """session,game,version,played_at,status,pilot,source,turns,ending
        1,Spies,v1,2025-01-10,,,table,4,caught
        2,Spies,v2,2025-02-10 23:30,,,online,6,Caught
        3,Spies,v2,2025-03-10,,,,11,escaped
        pilot,Spies,v1,,,yes,,1,
        simulated,Spies,v1,,,,simulated,1,
        running,Spies,v1,,running,,,1,
        abandoned,Spies,v1,,abandoned,,,1,
        bot,Other,v1,,,,,1,"""
    seats = """session,seat,position,kind,side,won
        1,A,1,,evil,yes
        1,B,2,,good,
        1,decoy,,npc,good,
        2,A,1,,Evil,no
        2,B,2,,good,yes
        2,C,3,,good,yes
        3,A,1,,evil,
        bot,A,1,bot,evil,yes
        bot,B,2,,good,no"""
    command("import_study", write_tables(tmp_path, sessions=listed, seats=seats), "--study", "mixed")

    def run(kind, *flags):
        code, out, error = command("report", "mixed", kind, "--json", *flags)
        return error if code else json.loads(out)

    return run


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        ("", 5),
        ("--pilots", 6),
        ("--source simulated", 1),
        ("--source table", 1),
        ("--rule-version V2", 2),
        ("--game spies --rule-version v1", 2),
        ("--players 2", 2),
        ("--since 2025-02-10", 2),
        ("--until 2025-02-10", 2),
        ("--players 9", 0),
    ],
)
def test_filters(report, flags, count):
    assert report("detection", *flags.split())["sessions"] == count


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("luck", "The reports are"),
        ("balance --rule-version v1", "Add --game"),
        ("balance --since 03/04/2025", "since: Enter a valid date"),
        ("balance --since 2025-03-04 --until 2025-01-02", "4 Mar 2025, comes after the last, 2 Jan 2025"),
        ("balance --by role", "not an option"),
        ("detection --split seat.hat", "must be one of"),
    ],
)
def test_a_wrong_filter_is_refused(report, arguments, said):
    assert said in report(*arguments.split())


def test_a_date_filter_says_how_many_sessions_have_no_date(report, command):
    assert report("balance", "--since", "2025-02-01")["left_out"]["undated"] == 2
    assert (
        report("balance", "--until", "2025-02-01", "--pilots", "--game", "Spies")["left_out"]["undated"] == 2
    )
    assert report("balance", "--since", "2025-01-01", "--source", "table")["left_out"]["undated"] == 0
    said = command("report", "mixed", "balance", "--since", "2025-02-01")[1]
    assert "Left out: 2 sessions with no date." in said


@pytest.mark.parametrize("kind", ANALYSES)
def test_a_filter_that_fits_nothing_is_given_as_the_reason(report, command, kind):
    assert command("report", "mixed", kind, "--players", "9")[1].splitlines()[1:] == [
        "",
        "Why is there nothing here?",
        "  No finished session fits these filters.",
    ]
    assert report(kind, "--players", "9")["no_session_fits"]
    assert "No finished session fits" not in command("report", "mixed", kind, "--players", "2")[1]


def test_the_session_list_and_the_api_account_for_dates(study, owner):
    version = make_version(study)
    for key, played_at in (("dated", datetime(2025, 2, 1, 12, tzinfo=UTC)), ("undated", None)):
        finish(sessions.start_session(version, SEATS, key=key), "Red")
        study.sessions.filter(key=key).update(played_at=played_at)
    pages, api, listed = pages_for(owner), api_for(owner), "/studies/night/sessions/"
    assert "1 session with no date" in pages.get(listed, {"since": "2025-01-01"}).text
    assert "with no date" not in pages.get(listed, {"since": "2025-01-01", "players": 9}).text
    assert [one.key for one in pages.get(listed, {"undated": "true"}).context["page"]] == ["undated"]
    backwards = {"since": "2025-03-01", "until": "2025-01-01"}
    answers = [pages.get(url, backwards) for url in (listed, URL)]
    answers += [
        api.get(f"/api/v1/studies/night/{url}/", backwards) for url in ("sessions", "reports/balance")
    ]
    assert [(one.status_code, "Swap them" in one.text, "fits" in one.text) for one in answers] == [
        *[(200, True, False)] * 2,
        *[(400, True, False)] * 2,
    ]


def test_wins_and_length(report):
    found = report("balance")
    assert found["left_out"] == {"running": 1, "other_sources": 1, "pilots": 1}
    assert [found[key] for key in ("sessions", "sessions_with_result", "abandoned", "other_company")] == [
        3,
        2,
        1,
        1,
    ]
    assert [(one["side"], one["wins"], one["n"]) for one in found["by_side"]] == [
        ("evil", 1, 2),
        ("good", 1, 2),
    ]
    assert [(one["position"], one["wins"], one["n"], one["fair"]) for one in found["by_position"]] == [
        (1, 1, 2, pytest.approx(7 / 12)),
        (2, 1, 2, pytest.approx(7 / 12)),
        (3, 1, 1, pytest.approx(2 / 3)),
    ]
    assert [(one["players"], one["wins"], one["n"]) for one in found["by_players"]] == [
        (1, 0, 0),
        (2, 1, 2),
        (3, 2, 3),
    ]
    assert (found["turns"]["mean"], found["turns"]["median"], found["turns"]["ci"][0]) == (7, 6, 0)
    assert [(one["ending"], one["sessions"]) for one in found["endings"]] == [("caught", 2), ("escaped", 1)]
    assert report("balance", "--company", "mixed")["by_side"][0]["wins"] == 1


@pytest.mark.parametrize(
    ("groups", "units", "whom"), [(1, 10, "these players"), (4, 10, "these players"), (5, 5, "in general")]
)
def test_the_unit_is_the_session_until_there_are_five_groups(session, groups, units, whom):
    turns = [4, 9, 5, 7, 12, 6, 5, 8, 20, 7]
    for n, count in enumerate(turns):
        sessions.start_session(
            session.version, SEATS, status="finished", turns=count, group=f"club {n % groups}"
        )
    computed = compute_figures(session.study, ANALYSES["balance"], {})
    expected = count_limits([sum(turns[n::units]) / (10 / units) for n in range(units)])
    assert as_json(computed)["turns"]["ci"] == pytest.approx(expected)
    assert whom in present(ANALYSES["balance"], computed).speaks_for


def test_only_changed_sessions_are_summarised_again(session):
    read = []
    analysis = ANALYSES["detection"]
    watched = replace(
        analysis, summarise=lambda record: read.append(record.key) or analysis.summarise(record)
    )
    other = sessions.start_session(session.version, SEATS, key="s2", status="finished")
    finish(session, "Red")
    compute_figures(session.study, watched, {})
    log.append(other, [suspicion("Blue", "Red", "spy", transcribed=True)])
    assert as_json(compute_figures(session.study, watched, {}))["uninformed"]["hits"] == 1
    assert read == ["s1", "s2", "s2"]


@pytest.mark.slow
def test_a_change_queues_a_job_and_the_page_says_that_it_is_stale(session, owner):
    pages, wrong = pages_for(owner), suspicion("Blue", "Green", "spy")
    log.append(session, [wrong])
    assert not Job.objects.exists()
    finish(session, "Red")
    queued = Job.objects.filter(state="queued", kind="report").values_list("arguments__analysis", flat=True)
    assert sorted(queued) == sorted(kind for kind, analysis in ANALYSES.items() if not analysis.engine)
    assert "Computing the figures" in pages.get(URL).text
    run_due_jobs()
    assert "0 of 1 time " in pages.get(URL).text
    assert not Job.objects.filter(state="queued").exists()

    log.append(
        session, [suspicion("Blue", "Red", "spy", corrects=wrong["key"], reason="Misheard"), entry()], owner
    )
    stale = pages.get(URL).text
    assert "0 of 1 time " in stale
    assert "The data has changed" in stale
    run_due_jobs()
    assert "1 of 1 time " in pages.get(URL).text
    [row] = csv.DictReader(pages.get(f"{URL}observations.csv").content.decode("utf-8-sig").splitlines())
    assert (row["target"], row["standing"], row["hit"], row["chance"]) == ("Red", "scored", "1", "0.5")


def test_a_cancelled_computation_waits_to_be_asked_for_again(session, owner):
    pages = pages_for(owner)
    finish(session, "Red")
    queue.cancel(pages.get(URL).context["job"])
    assert "cancelled" in pages.get(URL).text
    pages.post(URL)
    run_due_jobs()
    assert pages.get(URL).context["job"] is None


@pytest.mark.parametrize("kind", list(ANALYSES))
def test_a_study_with_nothing_to_count_still_reports(command, study, kind):
    code, out, _ = command("report", "night", kind)
    assert (code, out.splitlines()[0]) == (0, f"Night: {ANALYSES[kind].question}")


def test_one_session_is_not_called_unbalanced(session, command):
    finish(session, "Blue", "Green")
    assert (
        command("report", "night", "balance")[1].count(
            "Seat 1 won 0 of 1 session (0%), where its fair share is 67%.\n"
        )
        == 1
    )
    assert "No side stands out after 1 game." in command("report", "night", "strength")[1]


def test_a_dashboard_says_what_it_left_out(report, command):
    said = command("report", "mixed", "balance")[1]
    assert "Left out: 1 abandoned session.\n" in said
    assert "not pooled. Shown: people only. Choose under Filters to see the other 1 session.\n" in said
