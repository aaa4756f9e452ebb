import psutil
import pytest

from backtalk import studies
from backtalk.jobs import queue
from backtalk.jobs.runner import Stopped, run_due_jobs, run_job
from backtalk.models import Study
from backtalk.studies import games
from backtalk_analytics.solver import queries
from backtalk_analytics.solver.forms import patterns_for
from backtalk_analytics.solver.models import SketchAnswer
from backtalk_games.sketches import sandbox
from backtalk_games.sketches.search.query import Query
from tests.analytics.solver.ferries import ACROSS, SOURCE, WIN, answered, ferry
from tests.makers import add_member, api_for, make_user, pages_for

pytestmark = pytest.mark.slow

API = "/api/v1/studies/night/sketch-queries/"
FORM = {"steps": 7, "traces": 1, "seconds": 300, "condition-TOTAL_FORMS": 2, "condition-INITIAL_FORMS": 0}


def form_url(version):
    return f"/studies/night/machine-play/versions/{version.pk}/"


def test_one_query_on_two_versions_over_the_api_and_on_its_page(owner):
    first, second = ferry(owner.study), ferry(owner.study, "hurried", max_steps=4)
    body = {
        "version": first.pk,
        "second_version": second.pk,
        "query": {"steps": 9, "goal": ACROSS, "seconds": 300},
    }
    api = api_for(owner)
    made = api.post(API, body)
    assert (made.status_code, made.json()["job"]["state"]) == (202, "queued")
    run_due_jobs()
    answers = api.get(f"{API}{made.json()['id']}/").json()["answers"]
    assert [
        (one["version"], one["status"], one["value"], len(one["trace"]), one["notes"]) for one in answers
    ] == [
        (first.pk, "optimal", 3, 7, []),
        (second.pk, "optimal", 2, 3, ["This rule version ends every game after step 4."]),
    ]
    second.parameters["max_steps"] = 5
    games.save_version(second)
    page = pages_for(owner).get(owner.study.sketch_queries.get().get_absolute_url()).text
    assert "The best is 3 in “v1” and 2 in “hurried”. Both are proved." in page
    assert page.count("The rule version has changed since this search.") == 1
    assert owner.study.sessions.count() == 0


def test_the_checks_find_a_dead_end_that_opens_in_the_replay(owner):
    source = 'game_state(fell; "<b>"). game_event(jump; fly). possible(jump) :- not holds(fell). initiates(jump,fell).'
    pages = pages_for(owner)
    url = pages.post(form_url(ferry(owner.study, source=source)), FORM | {"checks": ""}).url
    run_due_jobs()
    page = pages.get(url)
    found = [(finding.answer, check.terms) for finding, check, _ in page.context["answers"][0]["checks"]]
    assert found == [
        ("1 of the 2 events cannot happen within 7 steps. A longer playthrough may differ.", ["fly"]),
        ("1 of the 2 states cannot be reached within 7 steps. A longer playthrough may differ.", ['"<b>"']),
        ("Yes: play can reach a state where no event is possible and no outcome holds.", []),
        ("No two events can share a step within 7 steps. That is proved.", []),
    ]
    assert "<b>" not in page.text
    traces = f"/studies/night/machine-play/answers/{SketchAnswer.objects.get().pk}/traces"
    assert pages.get(f"{traces}/1/?start=0").json()[-1]["result"]["ending"] == "nothing left to do"
    assert pages.get(f"{traces}/2/").status_code == 404


def test_the_form_names_what_is_wrong_and_can_start_from_an_earlier_query(owner):
    pages, url = pages_for(owner), form_url(ferry(owner.study))
    row = {"condition-0-term": "row", "condition-0-rule": "happens_at"}
    for given, cause in [
        (row, "Say which step."),
        (row | {"condition-0-step": 8}, "is past the last step, 7."),
        (row | {"condition-0-rule": "end"}, "Choose one of the states."),
        ({"aim": "most events", "term": "at(_,_)"}, "Choose one of the events."),
        ({"aim": "most end", "term": "x). y :- (z"}, "Select a valid choice."),
    ]:
        assert cause in pages.post(url, FORM | given).text
    pages.post(url, FORM | row | {"condition-0-step": 2, "aim": "least events", "term": "ferry(_)"})
    stored = owner.study.sketch_queries.get()
    assert str(stored) == (
        "Find the lowest possible number of times that “ferry” happens, within 7 steps, "
        "where “row” happens in step 2 "
        "and no natural event happens"
    )
    form = pages.get(f"{url}?like={stored.pk}").context["form"]
    assert (form["aim"].value(), form.rows[0]["step"].value()) == ("least events", 2)


def test_the_lists_offer_each_kind_its_groups_and_its_terms():
    assert patterns_for(
        ["lit", "at(a,x)", "at(a,y)", "at(b,x)", "end(win(1))", "end(win(2))", "end(lose)"]
    ) == [
        *("lit", "at(_,_)", "at(a,_)", "at(_,x)", "at(_,y)", "at(b,_)", "at(a,x)", "at(a,y)", "at(b,x)"),
        *("end(_)", "end(win(_))", "end(win(1))", "end(win(2))", "end(lose)"),
    ]


def test_a_search_can_be_cancelled_run_again_and_deleted(owner, monkeypatch):
    stored, pages = queries.submit(owner.study, Query(steps=7), ferry(owner.study)), pages_for(owner)
    pages.post(f"/studies/night/jobs/{stored.job_id}/cancel/")
    run_due_jobs()
    assert "The search was cancelled." in pages.get(stored.get_absolute_url()).text
    for _ in range(2):
        pages.post(stored.get_absolute_url())
    assert owner.study.jobs.filter(kind="sketch_query", state="queued").count() == 1
    children, start = [], sandbox.Child
    monkeypatch.setattr(sandbox, "Child", lambda: children.append(start()) or children[-1])

    def cancelled(share, step):
        raise Stopped

    with pytest.raises(Stopped):
        queries.search(stored, cancelled)
    assert [psutil.pid_exists(child.pid) for child in children] == [False]
    pages.post(stored.get_absolute_url(), {"delete": ""})
    assert not owner.study.sketch_queries.exists()
    assert not owner.study.jobs.filter(kind="sketch_query", state="queued").exists()


def test_the_api_refuses_bad_queries_and_too_many(owner):
    api, version = api_for(owner), ferry(owner.study)
    for body, cause in [
        ({"query": []}, "valid dictionary"),
        ({"query": {"steps": 3, "goal": {"term": "a\0"}}}, "null or broken"),
        ({"query": {"steps": 3, "goal": ACROSS, "checks": True}}, "nothing to maximise"),
        ({"query": {"steps": 3}, "second_version": version.pk}, "two different rule versions"),
    ]:
        answer = api.post(API, {"version": version.pk} | body)
        assert (answer.status_code, cause in answer.text) == (400, True)
    body = {"version": version.pk, "query": {"steps": 3}}
    assert [api.post(API, body).status_code for _ in range(11)] == [202] * 10 + [429]
    assert owner.study.sketch_queries.count() == 10


def test_observers_only_read_and_other_studies_see_nothing(owner):
    version = ferry(owner.study)
    stored = answered(version, steps=7, conditions=[WIN])
    observer = add_member(owner.study, "observer")
    assert pages_for(observer).get(stored.get_absolute_url()).status_code == 200
    assert pages_for(observer).post(stored.get_absolute_url(), {"delete": ""}).status_code == 403
    assert api_for(observer).post(API, {"version": version.pk, "query": {"steps": 1}}).status_code == 403
    other = studies.create_study(make_user("other"), "Other")
    stranger, own = other.members.get(), ferry(other)
    for path in (
        f"versions/{version.pk}/",
        f"versions/{own.pk}/?like={stored.pk}",
        f"queries/{stored.pk}/",
        f"answers/{stored.answers.get().pk}/traces/1/",
    ):
        assert pages_for(stranger).get(f"/studies/other/machine-play/{path}").status_code == 404
    api, theirs = api_for(stranger), API.replace("night", "other")
    assert api.get(f"{theirs}{stored.pk}/").status_code == 404
    assert api.post(theirs, {"version": version.pk, "query": {"steps": 1}}).status_code == 400


def test_queries_come_back_from_an_export_once(study, command, tmp_path):
    versions = ferry(study), ferry(study, "v2", SOURCE + "% Again.")
    query = Query(steps=7, conditions=[WIN])
    for second in (None, None, versions[1]):
        queries.submit(study, query, versions[0], second)
    assert command("export_study", "night", tmp_path / "night.zip")[0] == 0
    for _ in range(2):
        assert command("import_study", tmp_path / "night.zip", "--study", "copy")[0] == 0
    copies = Study.objects.get(slug="copy").sketch_queries.order_by("pk")
    assert [(one.asked, [version.name for version in one.versions]) for one in copies] == [
        (query, ["v1"]),
        (query, ["v1"]),
        (query, ["v1", "v2"]),
    ]


def test_figures_do_not_wait_for_a_search(owner, monkeypatch):
    stored = queries.submit(owner.study, Query(steps=7), ferry(owner.study))
    figures, later = (queue.enqueue(owner.study, kind) for kind in ("stocktake", "export"))
    monkeypatch.setattr(queries, "LOOK_SECONDS", 0)
    run_job(stored.job_id)
    jobs = owner.study.jobs.in_bulk()
    assert [jobs[pk].state for pk in (figures.pk, stored.job_id, later.pk)] == ["done", "done", "queued"]
