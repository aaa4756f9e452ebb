"""Every version on one page, and factions and cards as measures."""

import csv
import json
from statistics import fmean

import pytest
from playwright.sync_api import expect
from scipy import stats

from backtalk.jobs.progress import silent
from backtalk.jobs.runner import run_due_jobs
from backtalk.studies.current_game import choose_game
from backtalk_analytics.comparison.aims import Aim, set_aim
from backtalk_analytics.comparison.history.targets import Target, read_target, set_targets, targets_of
from backtalk_analytics.comparison.results import compare_versions
from backtalk_analytics.example.factions import fill_faction_game
from backtalk_analytics.results.analyses import ANALYSES
from backtalk_analytics.results.reports import compute_figures, present
from tests.analytics.sharing.making import frozen
from tests.browser_fixtures import DESKTOP, PHONE, check_page, sign_in
from tests.forms_on_pages import fields_of
from tests.makers import download, pages_for, write_tables

PAGE = "/studies/night/findings/versions/"
MINUTES = {"0.10": [44, 52, 47, 58, 41, 50], "0.9": [90, 84, 81, 72, 70, 61]}
PLAYERS = [2, 3, 2, 3, 2, 3]


@pytest.fixture
def docks(study, command, tmp_path):
    """The newer version comes first in the file, and a third has not been played."""
    sessions = "session,game,version,played_at,minutes,status,Fun (1-5)\n"
    seats = "session,seat,score,won\n"
    for month, (version, lengths) in zip((5, 4), MINUTES.items(), strict=True):
        for day, (minutes, players) in enumerate(zip(lengths, PLAYERS, strict=True), 1):
            key = f"{month}-{day}"
            sessions += f"{key},Docks,{version},2026-0{month}-0{day},{minutes},finished,{month - day % 2}\n"
            seats += "".join(f"{key},S{n},{20 - day * n},{'no' if n else 'yes'}\n" for n in range(players))
    sessions += "gave up,Docks,0.10,2026-05-20,5,abandoned,\nother,Chess,1,2026-05-21,9,finished,\n"
    tables = write_tables(tmp_path / "in", sessions=sessions, seats=seats)
    assert command("import_study", tables, "--study", "night")[0] == 0
    game = study.games.get(name="Docks")
    game.versions.create(name="0.11", note="One <b>round</b> fewer")
    study.refresh_from_db()
    return game


@pytest.fixture
def thornwood(study):
    fill_faction_game(study, silent)
    study.refresh_from_db()
    return study.games.get()


def dashboard(study, **chosen):
    return present(ANALYSES["versions"], compute_figures(study, ANALYSES["versions"], chosen))


def panels_of(study, **chosen):
    return {one.key: one for one in dashboard(study, **chosen).panels}


def test_a_row_for_each_version_in_its_true_order(docks, command):
    found = json.loads(command("report", "night", "versions", "--json")[1])
    old, new, unplayed = found["versions"]
    assert [(one["version"], one["sessions"]) for one in found["versions"]] == [
        ("0.9", 6),
        ("0.10", 6),
        ("0.11", 0),
    ]
    assert (unplayed["measures"], unplayed["changed"]) == ({}, "One <b>round</b> fewer")
    assert found["not_counted"] == {"abandoned": 1, "rule_changed": 0, "other_game": 1, "other_company": 0}
    for row in (old, new):
        means = [row["measures"][key]["mean"] for key in ("minutes", "margin", "rating.Fun (1-5)")]
        assert means == pytest.approx([fmean(MINUTES[row["version"]]), 3.5, 3.5 + (row is new)])
    assert [(one["players"], one["mean"]) for one in new["courses"]["minutes"]["by_players"]] == [
        (2, pytest.approx(fmean([44, 47, 41]))),
        (3, pytest.approx(fmean([52, 58, 50]))),
    ]
    only = json.loads(command("report", "night", "versions", "--json", "--rule-version", "0.10")[1])
    assert [one["version"] for one in only["versions"]] == ["0.10"]


def test_its_figures_are_those_of_the_other_pages(docks, command):
    _, new, _ = json.loads(command("report", "night", "versions", "--json")[1])["versions"]
    balance = json.loads(command("report", "night", "balance", "--json", "--rule-version", "0.10")[1])
    assert new["measures"]["minutes"]["ci"] == pytest.approx(balance["minutes"]["ci"])
    compared = json.loads(command("compare", "night", "0.9", "0.10", "--json")[1])
    steps = {one["key"]: one["people"] for one in compared["measures"]}
    assert {key: one["step"] for key, one in new["courses"].items()} == {
        key: steps[key] for key in ("minutes", "margin", "rating.Fun (1-5)")
    }


def test_practice_shows_as_a_trend_beside_the_step(docks, study):
    old = compute_figures(study, ANALYSES["versions"], {}).figures.versions[0].courses["minutes"]
    slopes = [stats.linregress(range(start, 6, 2), MINUTES["0.9"][start::2]).slope for start in (0, 1)]
    assert old.trend.slope == pytest.approx(fmean(slopes))
    panel = panels_of(study)["minutes"]
    assert panel.answer == (
        "Version 0.10 is probably shorter: 49 minutes, down from 76. "
        "It was already going that way during version 0.9, so practice may be part of it."
    )
    traces = {one["name"]: one for one in panel.chart["data"]}
    assert traces["A game"]["y"] == MINUTES["0.9"] + MINUTES["0.10"]
    assert traces["Trend"]["y"][0] - traces["Trend"]["y"][1] == pytest.approx(-5 * fmean(slopes))
    only = panels_of(study, version=str(docks.versions.get(name="0.9").pk))["minutes"]
    assert only.answer.endswith(
        "Within version 0.9, it probably went down by about 27 minutes from the first game to the latest, "
        "as happens with practice."
    )


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("45-60", (45, 60)),
        ("60 – 45 minutes", (45, 60)),
        ("Between 3,5 and 4.5", (3.5, 4.5)),
        ("-2 to 2", (-2, 2)),
        ("40%-60%", (40, 60)),
        ("4+", (4, None)),
        ("under 60 min", (None, 60)),
        ("at least 0", (0, None)),
    ],
)
def test_a_band_as_people_type_it(typed, ends):
    assert read_target(typed) == Target(*ends) == read_target(str(Target(*ends)))


@pytest.mark.parametrize(
    ("target", "said"),
    [
        (Target(45, 60), "49 minutes, within the target of 45 to 60. Of 6 games, 4 met it."),
        (Target(None, 30), "49 minutes, above the target of at most 30. Of 6 games, 0 met it."),
        (
            Target(49, 51),
            "48.7 minutes, below the target of 49 to 51, though that may be luck. Of 6 games, 1 met it.",
        ),
    ],
)
def test_where_the_game_stands(docks, study, target, said):
    set_targets(docks, {"minutes": target})
    assert dashboard(study).lead.answer == f"Version 0.10 takes {said}"


@pytest.mark.slow
def test_a_designer_sets_a_target_and_an_older_page_overwrites_nothing(docks, owner):
    pages = pages_for(owner)
    choose_game(owner, docks.pk)
    pages.get(PAGE), run_due_jobs()
    shown = pages.get(PAGE)
    assert "One &lt;b&gt;round&lt;/b&gt; fewer" in shown.text
    url = dict(shown.context["links"])["Set a target"]
    form = fields_of(pages.get(url), "seen")
    assert "Write two numbers" in pages.post(url, form | {"minutes": "an hour"}).text
    pages.post(url, form | {"minutes": "45–60", "rating.Fun (1-5)": "4+"})
    assert "out of date" in pages.post(url, form | {"minutes": "30-40"}).text
    docks.refresh_from_db()
    assert targets_of(docks) == {"minutes": Target(45, 60), "rating.Fun (1-5)": Target(4, None)}
    run_due_jobs()
    pages.get("/studies/night/"), run_due_jobs()
    assert "takes 49 minutes, within the target of 45 to 60" in pages.get("/studies/night/").text
    rows = csv.DictReader(download(pages, f"{PAGE}observations.csv").content.decode("utf-8-sig").splitlines())
    assert [float(row["total"]) for row in rows if row["measure"] == "minutes"] == MINUTES["0.9"] + MINUTES[
        "0.10"
    ]


@pytest.mark.slow
def test_a_factions_fix_is_judged_by_the_model_of_strength(thornwood, study):
    _, before, after = thornwood.versions.all()
    set_aim(after, Aim("wins.role.fox", "down"))
    figures = compare_versions(before, after)
    measures = {one.key: one.people for one in figures.measures}
    chosen = {"version": f"{before.pk},{after.pk}"}
    fox = compute_figures(study, ANALYSES["strength"], chosen).figures.factors.role
    was, now = next(one.by_version for one in fox if one.level == "Fox")
    found = measures["wins.role.fox"]
    assert found.difference == pytest.approx(now.wins / now.n - was.wins / was.n)
    assert found.adjusted == pytest.approx(now.chance - was.chance)
    assert figures.headline.startswith("“Fox” probably wins less often in v3")
    assert [key for key in measures if key.startswith("wins.held")] == ["wins.held.old crown"]
    study.refresh_from_db()
    step = compute_figures(study, ANALYSES["versions"], {"measure": "wins.role.fox"}).figures.versions[-1]
    assert step.courses["wins.role.fox"].step == found
    header, first, *_ = panels_of(study)["table"].rows
    assert dict(zip(header, first, strict=True))["Strongest"].startswith("Fox (")


@pytest.mark.slow
def test_a_data_set_has_the_same_versions_as_the_page(thornwood, study):
    shown = panels_of(study)
    [kept] = frozen(study, kinds=["versions"]).dashboards
    panels = {one["key"]: one for one in kept["panels"]}
    assert [row[:7] for row in panels["table"]["rows"]] == [row[:7] for row in shown["table"].rows]
    assert panels["margin"]["answer"] == shown["margin"].answer


def test_the_page_of_versions_in_chromium(transactional_db, thornwood, site, device):
    page = device(PHONE)
    sign_in(page, site, "owner")
    page.goto(site + PAGE)
    page.get_by_role("link", name="Change the targets").click(timeout=60_000)
    page.get_by_label("Length in minutes").fill("40-55")
    check_page(page, "targets")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#minutes")).to_contain_text("within the target of 40 to 55", timeout=60_000)
    expect(page.locator("#minutes .legendtext").last).to_have_text("Target")
    check_page(page, "versions")
    page.set_viewport_size(DESKTOP)
    check_page(page, "versions")
