import csv
import html
import json
import re

import pytest
from playwright.sync_api import expect

from backtalk.jobs.progress import silent
from backtalk.jobs.runner import run_due_jobs
from backtalk.models import Identity, Participant
from backtalk_analytics.example.factions import faction_games, fill_faction_game
from backtalk_analytics.models import Headline, Report, SessionSummary
from backtalk_analytics.problems.models import Problem
from backtalk_analytics.results.analyses import ANALYSES
from backtalk_analytics.results.reports import compute_figures, present
from backtalk_analytics.sharing.reports.dashboards import anonymous_dashboard
from backtalk_analytics.sharing.reports.vocabulary import Vocabulary
from tests.browser_fixtures import DESKTOP, PHONE, check_page, sign_in
from tests.forms_on_pages import fields_of
from tests.makers import add_member, api_for, download, pages_for, write_tables
from tests.surveys.makers import consent

PAGE = "/studies/night/findings/strength/"
BEST = "Simulated player 31"


@pytest.fixture
def thornwood(study):
    fill_faction_game(study, silent)
    study.refresh_from_db()
    return study


def panels_of(study, **chosen):
    analysis = ANALYSES["strength"]
    return {one.key: one for one in present(analysis, compute_figures(study, analysis, chosen)).panels}


@pytest.mark.slow
def test_the_example_game_shows_what_was_planted_in_it(thornwood, command):
    def report(*flags):
        return json.loads(command("report", "night", "strength", "--json", *flags)[1])

    before, after = report("--rule-version", "v1", "--rule-version", "v2"), report("--rule-version", "v3")
    verdicts = {one["level"]: one["verdict"] for levels in before["factors"].values() for one in levels}
    assert [verdicts[one] for one in ("Fox", "Owl", 1, "Old Crown", BEST)] == [
        "strong",
        "open",
        *["strong"] * 3,
    ]
    assert {one["level"]: one["verdict"] for one in after["factors"]["role"]}["Fox"] == "open"
    assert (before["sessions"], before["left_out"]["running"], before["not_fitted"]) == (46, 0, {})
    owls = [seat for one in faction_games() for seat in one.seats if seat.role == "Owl"]
    theirs, panels = sum(one.participant == BEST for one in owls), panels_of(thornwood)
    assert "weaker from v3 on" in panels["role"].answer
    assert panels["role"].answer.endswith(
        f"Owl wins often, but there may be another reason: one player played {theirs} of its {len(owls)} games."
    )
    seats = [seat for one in faction_games() for seat in one.seats]
    header, crown = ([text for text, _ in row] for row in panels["card-table"].table[:2])
    row = dict(zip(header, crown, strict=True))
    for column, held in (("Won with", True), ("Won without", False)):
        some = [seat.won for seat in seats if ("Old Crown" in seat.cards) is held]
        assert row[column] == f"{sum(some) / len(some):.0%} of {len(some)}"
    assert (row["Card"], row["Type"], row["Cost"], row["Verdict"]) == (
        "Old Crown",
        "relic",
        "4",
        "Clearly too strong",
    )
    assert panels_of(thornwood, cards="type")["card-dealt"].answer.count("A card of type “relic” is") == 1
    assert [one[1] for one in panels_of(thornwood, field="MAP")["role-field"].rows if one[0] == "Fox"] == [
        "Glade",
        "Marsh",
    ]


@pytest.mark.slow
def test_a_report_has_the_members_figures_and_nothing_of_any_person(thornwood):
    own, shared = (
        panels_of(thornwood),
        anonymous_dashboard(thornwood, "strength", {}, Vocabulary(thornwood), silent),
    )
    assert BEST in own.pop("participant").answer
    assert {one.key: one.answer for one in shared.panels} == {key: one.answer for key, one in own.items()}
    assert not re.search("Simulated player|thornwood-|Glade", repr(shared))


@pytest.mark.slow
def test_strength_leads_the_home_page_and_a_finding_is_filed_as_a_problem(thornwood, owner):
    pages = pages_for(owner)
    run_due_jobs()
    first, *others = pages.get("/studies/night/").context["news"].findings
    assert first.url == PAGE
    assert re.search(
        "Fox is clearly too strong.*Owl wins often.*Seat 1 clearly.*“Old Crown” is", first.answer
    )
    assert not any(" won " in one.answer or " wins " in one.answer for one in others)
    assert (
        api_for(owner).get("/api/v1/studies/night/reports/strength/").json()["factors"]["role"][0]["level"]
        == "Fox"
    )
    link = html.unescape(re.search(r'href="([^"]*key=role)"', pages.get(PAGE).text)[1])
    pages.post(link, fields_of(pages.get(link), "title"))
    problem = Problem.objects.get()
    assert problem.title == "Fox is too strong"
    assert "Fox is clearly too strong" in pages.get(problem.get_absolute_url()).text


SEATS = """session,seat,participant,role,won,Plan,cards
1,A,Ann,Fox,yes,rush,Axe
1,B,Bob,Owl,no,wait,Bow
1,C,Cy,Hare,no,Rush,Bow
2,A,Ann,Owl,yes,wait,Axe
2,B,Bob,Fox,no,wait,Bow
3,A,Ann,Owl,yes,rush,Axe
3,B,Cy,Fox,no,wait,Bow
"""


@pytest.fixture
def small(study, command, tmp_path):
    def load(seats=SEATS, sessions="session\n1\n2\n3\n"):
        tables = write_tables(tmp_path / "in", sessions=sessions, seats=seats)
        assert command("import_study", tables, "--study", "night")[0] == 0
        study.refresh_from_db()
        return study

    return load


def test_a_seats_field_is_a_filter_or_a_factor(small, command):
    study = small()
    found = json.loads(command("report", "night", "strength", "--json", "--seats", "plan = RUSH")[1])
    counts = {one["level"]: (one["wins"], one["n"]) for some in found["factors"].values() for one in some}
    assert counts == {"Fox": (1, 1), "Hare": (0, 1), "Owl": (1, 1), "Axe": (2, 2), "Bow": (0, 1)}
    assert "must be one of" in command("report", "night", "strength", "--field", "hat")[2]
    panels = panels_of(study, field="Plan")
    assert [row[:3] for row in panels["field-1"].rows[1:]] == [["rush", 3, 2], ["wait", 4, 1]]
    assert panels["card-held"].question == "Does any card go with winning?"


def test_the_grid_shows_who_never_met(small):
    panel = panels_of(small(SEATS + "4,A,Ann,Fox,no,,\n4,B,Cy,Stag,yes,,\n", "session\n1\n2\n3\n4\n"))[
        "matchups"
    ]
    assert panel.answer == "2 of 6 pairs have never met: Hare against Stag and Owl against Stag."
    assert panel.chart["data"][0]["text"][2] == ["2<br>of 3", "0<br>of 1", "", "<b>0</b>"]


def test_a_report_does_not_show_a_co_operative_games_typed_scenario(small):
    sessions = "session,co-operative,scenario\n" + "".join(f"{n},yes,zq{n % 2}\n" for n in range(12))
    seats = "session,seat,role,won\n" + "".join(
        f"{n},{seat},{role},{'yes' if n % 2 else 'no'}\n"
        for n in range(12)
        for seat, role in (("A", "Medic"), ("B", ["Scout", "Pilot"][n % 2]))
    )
    study = small(seats, sessions)
    assert "zq" in panels_of(study)["role"].answer
    shared = anonymous_dashboard(study, "strength", {}, Vocabulary(study), silent)
    assert "and one scenario nearly always go together" in shared.headline.answer
    assert "zq" not in repr(shared)


@pytest.mark.slow
def test_names_are_on_a_researchers_page_only_and_one_who_declined_is_nowhere(small, owner, command):
    seats = "".join(f"{n},A,Ann,yes\n{n},B,Bob,no\n{n},C,Cy,no\n" for n in range(9))
    study = small("session,seat,participant,won\n" + seats, "session\n" + "\n".join("012345678"))
    Identity.objects.create(participant=Participant.objects.get(pseudonym="Ann"), name="Zq<b>ann")
    consent(Participant.objects.get(pseudonym="Bob"), analysis=False)
    researcher, designer = pages_for(owner), pages_for(add_member(study, "designer"))
    for url in (PAGE, "/studies/night/"):
        researcher.get(url), run_due_jobs()
        assert "“Zq&lt;b&gt;ann” is clearly stronger" in (text := researcher.get(url).text)
        assert "Bob" not in text
        assert "“Ann” is clearly stronger" in (text := designer.get(url).text)
        assert "Zq" not in text
    for name, column in (("charts/participant", "level"), ("observations", "participant")):
        rows = csv.DictReader(
            download(researcher, f"{PAGE}{name}.csv").content.decode("utf-8-sig").splitlines()
        )
        assert {row[column] for row in rows} - {""} == {"Ann", "Cy"}
    stored = [list(model.objects.values()) for model in (Report, Headline, SessionSummary)]
    assert "Zq<b>" not in repr([stored, command("report", "night", "strength", "--json")])
    assert not re.search(
        "Ann|Cy", repr(anonymous_dashboard(study, "strength", {}, Vocabulary(study), silent))
    )


def test_a_designer_picks_versions_and_sorts_the_cards(transactional_db, thornwood, site, device):
    page = device(PHONE)
    sign_in(page, site, "owner")
    page.goto(site + PAGE)
    page.get_by_text("Filters").click()
    page.locator(".several summary").click()
    for version in ("v1", "v2"):
        page.get_by_label(version, exact=True).check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#role")).to_contain_text("From 46 games in v1 and v2", timeout=60_000)
    cards = page.locator("[data-sortable] tbody th")
    for heading, first in (("Card", "Bone Flute"), ("Card", "Wren Scout"), ("Effect", "Old Crown")):
        page.get_by_role("button", name=re.compile(f"^{heading}")).click()
        expect(cards.first).to_have_text(first)
    check_page(page, "strength")
    page.set_viewport_size(DESKTOP)
    expect(page.locator("#role .chart")).to_contain_text("Fair: 25%")
