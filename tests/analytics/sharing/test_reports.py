import json
import re
from dataclasses import asdict, replace

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from backtalk import sessions, studies
from backtalk.jobs import queue
from backtalk.jobs.progress import silent
from backtalk.jobs.runner import run_job
from backtalk.models import Job
from backtalk.participants import people
from backtalk.participants.withdrawal import withdraw
from backtalk.records import SeatRecord
from backtalk.refusal import Refusal
from backtalk.studies import games
from backtalk.tables.dataset import Dataset
from backtalk.tables.importing import import_dataset
from backtalk_analytics.comparison.aims import Aim, set_aim
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.problems.models import Problem
from backtalk_analytics.problems.tracking import save_problem, set_status
from backtalk_analytics.results.analyses import ANALYSES, Shareable
from backtalk_analytics.results.reports import compute_figures, present
from backtalk_analytics.sharing.models import Choice
from backtalk_analytics.sharing.reports import building, editing
from backtalk_analytics.sharing.reports.anonymise import anonymous_record
from backtalk_analytics.sharing.reports.dashboards import anonymous_dashboard
from backtalk_analytics.sharing.reports.quotes import quotes_by_id
from backtalk_analytics.sharing.reports.vocabulary import NOTE, Vocabulary, label_id
from backtalk_games.simulation import play_game, read_lineup
from backtalk_games.web.recording import session_record
from tests.analytics.problems.flagging import say
from tests.analytics.sharing.making import ANN, BOB, CAT, MARK, person, play, run_own_jobs, shared
from tests.makers import add_member, api_for, finish, make_user, make_version, pages_for
from tests.surveys.makers import consent

GENERAL = ("detection", "diffusion", "draws", "survey", "balance")
API = "/api/v1/studies/night/shared-reports/"


def marks_in(text):
    return set(re.findall(rf"\w*{MARK}\w*", text, re.IGNORECASE))


def seen(report):
    return Client().get(report.link_path).text


@pytest.mark.slow
def test_no_name_and_no_free_text_reaches_a_visitor(marked):
    first, second = marked.games.get().versions.all()
    problem = Problem(
        study=marked, game=first.game, title=f"{BOB} is bored", description="zqstory", moment="zqcode"
    )
    set_status(save_problem(problem), second, "fix_tried", "zqverdict")
    report = shared(
        marked,
        "Zqannah's game",
        f"From zqobserver1 and {CAT}, of zqgroup zqsession1",
        dashboards=[{"kind": kind} for kind in GENERAL]
        + [{"kind": "diffusion", "filters": {"fact": f"{CAT} is the spy", "version": second.pk}}]
        + [{"kind": "draws", "filters": {"deck": "zqbag"}}],
        comparisons=[{"first": first.pk, "second": second.pk}],
        problems=[problem.key],
        quotes=list(quotes_by_id(marked)),
        labels=[label_id(text) for text in ("the plan", f"{CAT} is the spy", "zqsecret")],
    )
    page = seen(report)
    assert marks_in(page.replace(report.token, "")) == set()
    assert re.findall(r'(?:href|src|action)="(?!#|/static/|data:)([^"]*)', page) == ["report.html"]
    wanted = (
        "<h1>[name]&#x27;s game</h1>",
        "They fell most on “spy”",
        "Spies: from “v1” to “[name]&#x27;s”",
        "hand: 5 → 6",
        "“Player 1” passed it on most",
        "100% of the table knew “the plan”",
        "33% of the table knew “Fact #1”",
        "What came from “Deck or die #1”?",
        "Enjoyment averages 2.75",
        "Chosen most: “Yes”, by 6 of 6",
        "[name] is bored",
        "2 sessions. Flagged 2.0 times a session (no interval).",
        "I knew that [name] lied in game 3",
        "Best game all year",
    )
    assert [text for text in wanted if text not in page] == []
    assert "Filters" not in page
    file = Client().get(f"{report.link_path}report.html").text
    assert report.page in file
    assert marks_in(re.sub(r"(?s)<script>.*</script>|sha256-\S+", "", file)) == set()


@pytest.mark.slow
def test_members_own_dashboards_do_hold_the_marks_and_no_split_lets_one_out(marked):
    words = Vocabulary(marked)
    for kind in ("detection", "diffusion", "draws", "survey", "balance", "agreement"):
        own = present(ANALYSES[kind], compute_figures(marked, ANALYSES[kind], {}))
        assert marks_in(json.dumps(asdict(own))), kind
    for kind in {kind for kind, one in ANALYSES.items() if one.shareable}.difference(GENERAL):
        assert marks_in(repr(anonymous_dashboard(marked, kind, {}, words, silent))) == set()
    for split in ANALYSES["detection"].shared_options["split"]:
        assert (
            marks_in(repr(anonymous_dashboard(marked, "detection", {"split": split}, words, silent))) == set()
        )


def test_the_figures_are_those_of_the_dashboards(marked):
    words = Vocabulary(marked, [label_id("the plan")])
    for kind, key in (
        ("detection", "accuracy"),
        ("diffusion", "reach"),
        ("survey", "scales"),
        ("balance", "by-position"),
    ):
        own = present(ANALYSES[kind], compute_figures(marked, ANALYSES[kind], {}))
        theirs = anonymous_dashboard(marked, kind, {}, words, silent)
        assert theirs.counts == own.counts
        assert [one for one in theirs.panels if one.key == key] == [
            next(p for p in own.panels if p.key == key)
        ]


def test_only_an_engine_that_wrote_the_log_is_trusted_with_names(study):
    make_version(study, "Zone of Gates", engine="zone_of_gates")
    lineup = read_lineup("zone_of_gates")
    raced = session_record(lineup, play_game(lineup, 1), key="zqrace", version="v1")
    raced.group, raced.note = "zqgroup", "zqnote"
    typed = replace(raced, key="zqpaper", ending="zqending", seats=[SeatRecord(ANN, 1)], events=[])
    import_dataset(study, Dataset(lambda: iter([raced, typed]), 2))
    words, analysis = Vocabulary(study), ANALYSES["zone_of_gates"]
    kept, renamed = (anonymous_record(record, words) for record in (raced, typed))
    assert ([seat.name for seat in kept.seats], kept.ending) == (
        [seat.name for seat in raced.seats],
        raced.ending,
    )
    assert ([seat.name for seat in renamed.seats], renamed.ending) == (["Player 1"], "Ending #1")
    shown = anonymous_dashboard(study, analysis.kind, {}, words, silent)
    assert (shown, shown.counts[0][1]) == (present(analysis, compute_figures(study, analysis, {})), 1)
    assert marks_in(repr(shown)) == set()


def test_a_later_dashboard_cannot_be_shared_and_once_listed_has_no_name_to_print(marked, monkeypatch):
    tattler = replace(
        ANALYSES["balance"],
        kind="tattler",
        options=(),
        shareable=None,
        event_kinds=None,
        summary_type=str,
        summarise=repr,
        compute=lambda study, sessions, chosen: {"all": repr(sessions)},
        present=lambda figures: Dashboard([], [Panel("all", "Everything?", figures["all"], wide=True)]),
    )
    monkeypatch.setitem(ANALYSES, "tattler", tattler)
    for kind in ("tattler", "agreement"):
        with pytest.raises(Refusal, match=f"A report cannot show “{kind}”"):
            shared(marked, dashboards=[{"kind": kind}])
    monkeypatch.setitem(ANALYSES, "tattler", replace(tattler, shareable=Shareable()))
    report = shared(marked, dashboards=[{"kind": "tattler"}])
    assert report.page.count("SessionRecord(") == 3
    assert marks_in(report.page) == set()


def test_a_report_outlives_the_package_that_brought_one_of_its_dashboards(marked, monkeypatch):
    report = shared(marked, dashboards=[{"kind": "balance"}])
    monkeypatch.delitem(ANALYSES, "balance")
    page = pages_for(marked.members.get(role="owner")).get(report.get_absolute_url())
    assert "left out, because its game is not installed" in page.text


@pytest.mark.slow
def test_consent_and_withdrawal_reach_the_link_before_any_job_runs(marked):
    report = shared(marked, dashboards=[{"kind": "detection"}], quotes=list(quotes_by_id(marked)))
    assert ("Best game all year" in seen(report), "6 of 12 times" in seen(report)) == (True, True)

    for change, quoted, notes in (
        (lambda: consent(person(marked, ANN), quotation=False), False, "6 of 12 times"),
        (lambda: consent(person(marked, BOB), analysis=False, quotation=False), False, "3 of 6 times"),
        (lambda: withdraw(person(marked, ANN)), False, "no suspicion on record that can be checked"),
    ):
        change()
        for path in (report.link_path, f"{report.link_path}report.html"):
            answer = Client().get(path)
            assert (answer.status_code, "being updated" in answer.text, " times" in answer.text) == (
                503,
                True,
                False,
            )
        run_own_jobs()
        assert ("Best game" in seen(report), notes in seen(report)) == (quoted, True)


@pytest.mark.slow
def test_a_name_stays_off_the_link_once_its_bearer_has_withdrawn(marked):
    first = marked.games.get().versions.first()
    first.note = "Zqdora's idea"
    games.save_version(first)
    dora = people.create_participant(marked, "Heron")
    people.edit_participant(dora, name="Zqdora")
    say(marked.sessions.first(), ANN, "Zqdora would love this")
    report = shared(
        marked,
        "For Zqdora",
        "Thanks, Zqdora",
        comparisons=[{"first": marked.games.get().versions.last().pk, "second": first.pk}],
        quotes=list(quotes_by_id(marked)),
        labels=[key for key, (kind, _) in Vocabulary(marked).tickable.items() if kind == NOTE],
    )
    assert ("would love this" in report.page, "s idea" in report.page) == (True, True)
    withdraw(dora)
    run_own_jobs()
    page = seen(report).replace(report.token, "")
    assert (marks_in(page), "Thanks, (withdrawn)" in page, "Best game" in page) == (set(), True, True)

    withdraw(person(marked, ANN))  # A version is called after her.
    run_own_jobs()
    page = seen(report).replace(report.token, "")
    assert (marks_in(page), "from “[name]&#x27;s” to “v1”" in page) == (set(), True)


def test_a_comparison_names_nobody_in_a_parameter_or_as_a_bot(study):
    people.create_participant(study, "Zqann")
    first, second = (make_version(study, name=f"v{n}", parameters={"Zqann's bonus": n}) for n in (1, 2))
    for version in (first, second):
        seats = [SeatRecord("A", 1, kind="bot", fields={"bot": "zqbot"})]
        finish(sessions.start_session(version, seats), "A", turns=3)
    page = shared(study, comparisons=[{"first": first.pk, "second": second.pk}]).page
    assert (marks_in(page), "bonus: 1 → 2" in page, "(Line-up #1)" in page) == (set(), True, True)


def test_a_comparison_names_an_imported_card_only_once_it_is_ticked(study):
    first, second = (make_version(study, name=name) for name in ("v1", "v2"))
    for version in (first, second) * 3:
        seats = [SeatRecord("A", 1, cards=["Zqcard"]), SeatRecord("B", 2, cards=["Axe"])]
        finish(sessions.start_session(version, seats), "A")
    set_aim(second, Aim("wins.held.zqcard"))
    pair = [{"first": first.pk, "second": second.pk}]
    assert marks_in(shared(study, comparisons=pair).page) == set()
    assert "“Zqcard”" in shared(study, "Ticked", comparisons=pair, labels=[label_id("Zqcard")]).page


@pytest.mark.slow
def test_the_choices_are_read_without_the_log_and_never_out_of_date(marked, owner):
    api, session = api_for(owner), marked.sessions.first()

    def quotes():
        assert api.get(f"{API}choices/").status_code == 202
        run_own_jobs()
        with CaptureQueriesContext(connection) as queries:
            found = api.get(f"{API}choices/").json()["results"]
        assert not re.search("backtalk_(event|seat|participant)", str(queries.captured_queries))
        return [one["text"] for one in found if one["part"] == "quotes"]

    assert quotes()[0] == "“Best game all year” Zqannah's"
    say(session, ANN, "Dora cheats")
    assert quotes()[1] == "“Dora cheats” v1"
    people.edit_participant(person(marked, CAT), name="Dora")
    assert quotes()[1] == "“[a player] cheats” v1"
    consent(person(marked, ANN), quotation=False)
    assert not Choice.objects.exists()
    assert quotes() == []


def test_a_build_that_a_withdrawal_overtakes_stores_nothing(marked, monkeypatch):
    report = shared(marked, quotes=list(quotes_by_id(marked)))
    render = building.render_to_string

    def withdraw_meanwhile(*arguments):
        withdraw(person(marked, ANN))
        return render(*arguments)

    monkeypatch.setattr(building, "render_to_string", withdraw_meanwhile)
    run_job(building.SharedPage(report).queue().pk)
    assert Client().get(report.link_path).status_code == 503
    monkeypatch.undo()
    queue.cancel(building.SharedPage(report).queue())
    building.mend_links()
    run_own_jobs()
    assert ("Spies so far" in seen(report), "Best game" in seen(report)) == (True, False)


def test_a_link_follows_the_study_and_a_visit_only_reads(marked, owner, django_assert_num_queries):
    version = marked.games.get().versions.first()
    problem = save_problem(Problem(study=marked, game=version.game, title="Too slow"))
    report = shared(marked, dashboards=[{"kind": "balance"}], problems=[problem.key])
    assert pages_for(owner).get(f"{report.get_absolute_url()}preview/").text == seen(report)
    play(version, "later")
    Job.objects.all().delete()
    with django_assert_num_queries(1):
        answer = Client().get(report.link_path, {"version": "1"})
    assert ("“evil” won 3 of 3" in answer.text, "Too slow" in answer.text, answer.cookies) == (True, True, {})
    problem.delete()
    run_own_jobs()
    assert ("“evil” won 4 of 4" in seen(report), "Too slow" in seen(report)) == (True, False)


def test_revoked_deleted_and_unknown_links_look_alike(study):
    def look(path):
        answer = Client().get(path)
        return answer.status_code, answer.text, dict(answer.headers)

    report, other = (shared(study, title, dashboards=[{"kind": "balance"}]) for title in "AB")
    path, unknown = report.link_path, look("/shared/unknown/")
    for status, text, headers in (look(path), unknown):
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store"), status
        assert headers["X-Robots-Tag"] == "noindex, nofollow, noarchive"
        assert '<meta name="robots" content="noindex' in text
    stale = type(report).objects.get(pk=report.pk)
    editing.revoke_link(report)
    editing.save_report(stale)
    assert look(path) == look(f"{path}report.html") == unknown
    editing.give_link(report)
    assert (look(path), unknown[0]) == (unknown, 404)
    studies.delete_study(study)
    assert look(other.link_path) == unknown


def test_the_pages_put_a_report_together(marked):
    pages = pages_for(add_member(marked, "designer"))
    url = pages.post("/studies/night/share/new-report/", {"title": "Pitch"}).url
    assert "shows nothing yet" in pages.post(url, {"link": ""}, follow=True).text
    for kind in ("balance", "detection", "detection"):
        pages.post(f"{url}dashboards/{kind}/", {"players": "3", "pilots": "on"})
    assert "must be one of" in pages.post(f"{url}dashboards/detection/", {"split": "seat.participant"}).text
    pages.post(url, {"remove": pages.get(url).context["listed"][0][0]})
    bar = re.search(r'hx-get="([^"]*)"', pages.get(f"{url}labels/").text)[1]
    studies.mark_changed(marked)
    assert pages.get(bar)["HX-Refresh"] == "true"
    assert "<progress" in pages.get(f"{url}labels/").text
    run_own_jobs()
    labels, quotes = (pages.get(f"{url}{part}/") for part in ("labels", "quotes"))
    assert [text for _, text in labels.context["page"]] == [
        *(f"Ending: zqending zqsession{n}" for n in "123"),
        *("Fact: the plan", "Channel: zqchat", "Deck or die: zqbag", "Deck or die: zqspinner"),
        *(f"Card: zqtile {n}" for n in "146"),
        "Claim: zqliar",
        "Note on a version: zqreason",
    ]
    ids = [key for key, _ in quotes.context["page"]]
    assert len(ids) == 4
    pages.post(f"{url}quotes/", {"shown": ids, f"tick-{ids[0]}": "on", f"tick-{ids[1]}": "on"})
    pages.post(f"{url}quotes/", {"shown": ids[1:], f"tick-{ids[3]}": "on"})
    contents = marked.shared_reports.get().contents
    assert contents["dashboards"] == [{"kind": "detection", "filters": {"players": "3", "pilots": "True"}}]
    assert contents["quotes"] == [ids[0], ids[3]]
    assert pages_for(add_member(marked, "observer")).get(url).status_code == 403


def test_the_api(study, owner):
    api, version = api_for(owner), make_version(study)
    theirs = make_version(studies.create_study(make_user("other"), "Other"))
    for contents, cause in (
        ({"dashboards": [{"kind": "balance", "filters": {"version": theirs.pk}}]}, "version: Select a valid"),
        ({"dashboards": [{"kind": "diffusion", "filters": {"session": "s1"}}]}, "has no filter “session”"),
        ({"dashboards": [{"kind": "balance"}] * 13}, "at most 12"),
        ({"comparisons": [{"first": version.pk, "second": theirs.pk}]}, "two different rule versions"),
        ({"quotes": ["\0"]}, "null or broken character"),
        ({"dashboards": [{"kind": "balance", "filters": {"since": True}}]}, "since: Enter a valid date"),
        ({"charts": []}, "charts: there is no such setting"),
    ):
        answer = api.post(API, {"title": "Pitch", "contents": contents})
        assert (answer.status_code, cause in answer.json()["detail"]) == (400, True), answer.text

    made = api.post(API, {"title": "Pitch", "contents": {"dashboards": [{"kind": "balance"}]}}).json()
    url = f"{API}{made['id']}/"
    assert (made["link"], api.get(f"{url}download/").status_code) == (None, 202)
    link = api.post(f"{url}link/").json()["link"]
    assert api.patch(url, {"title": "Second pitch"}).json()["link"] == link
    assert api.get(f"{API}choices/").status_code == 202
    run_own_jobs()
    assert api.get(f"{url}download/")["Content-Disposition"] == 'attachment; filename="second-pitch.html"'
    assert api.get(f"{API}choices/").json()["results"] == []
    outsider = api_for(theirs.game.study.members.get())
    for path in (f"/api/v1/studies/other/shared-reports/{made['id']}/{end}" for end in ("", "download/")):
        assert outsider.get(path).status_code == 404
    assert Client().get(link).status_code == 200
    assert (api.post(f"{url}revoke/").json()["link"], Client().get(link).status_code) == (None, 404)
