import csv
import json
import re
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from playwright.sync_api import expect

from backtalk import log
from backtalk.jobs.runner import run_due_jobs
from backtalk.records import EventRecord, SessionRecord
from backtalk.tables.dataset import Dataset, GameRecord, VersionRecord
from backtalk.tables.importing import import_dataset
from backtalk_analytics.dashboards.draws import analysis as dashboard
from backtalk_analytics.statistics.draws import chance as draws_chance
from backtalk_analytics.statistics.draws.reading import marked_partial, read_draws
from backtalk_games.simulation import play_game, read_lineup
from backtalk_games.web.recording import session_record
from tests.browser_fixtures import DESKTOP, PHONE, check_page, sign_in
from tests.makers import add_member, download, entry, finish, pages_for, real_data, write_tables

URL = "/studies/night/findings/draws/"
FATE = {
    "Black": (331, 9.327186),
    "Blue": (522, 26.316016),
    "Red": (282, 10.772179),
    "White": (139, 19.079965),
}
CARDS = {
    "Forest": (8, "Land"),
    "Island": (6, "Land"),
    "Wolf": (7, "Beast"),
    "Dragon": (1, "Beast"),
    "<b>Bolt": (8, "Spell"),
}


@pytest.fixture
def report(command, study, tmp_path, monkeypatch):
    """Import the tables, if any are given, and report on the study."""
    monkeypatch.setattr(draws_chance, "MOST_REDEALS", 999)

    def run(*flags, **tables):
        if tables:
            assert (
                command("import_study", write_tables(tmp_path / "in", **tables), "--study", "night")[0] == 0
            )
        code, out, error = command("report", "night", "draws", *flags)
        return error if code else json.loads(out) if "--json" in flags else out

    return run


def clumpy_deck():
    """Twelve games with a deck whose lands stick together, in which whoever draws the dragon wins."""
    stream, seats, draws = Random(4), ["session,seat,participant,won"], ["session,source,turn,seat,value"]
    for key in range(12):
        packets = [[card] for card, (count, kind) in CARDS.items() if kind != "Land" for _ in range(count)]
        lands = stream.sample(["Forest"] * 8 + ["Island"] * 6, 14)
        packets += [lands[:4], lands[4:8], lands[8:11], lands[11:]]
        cards = [card for packet in stream.sample(packets, len(packets)) for card in packet][:27]
        winner = cards.index("Dragon") % 2 if "Dragon" in cards else 0
        seats += [f"g{key},{'NS'[seat]},P{(key + seat) % 4},{seat == winner}" for seat in (0, 1)]
        draws += [
            f"g{key},Wilds,{place // 2 + 1},{'NS'[place % 2]},{card}" for place, card in enumerate(cards)
        ]
    return {
        "sessions": "session\n" + "\n".join(f"g{key}" for key in range(12)),
        "seats": "\n".join(seats),
        "draws": "\n".join([*draws, "g3,Wilds,14,S,Wyvern", "g3,Omens,14,S,Storm"]),
        "sources": "source,value,count,Type\n"
        + "\n".join(f"Wilds,{card},{n},{kind}" for card, (n, kind) in CARDS.items()),
    }


def test_the_fate_dice_give_their_author_s_chi_squares(command, report, owner):
    command("import_study", real_data("fate-dice"), "--study", "night")
    found = {
        one["source"]: (one["n"], round(one["chi2"], 6), one["df"]) for one in report("--json")["sources"]
    }
    assert found == {name: (*figures, 8) for name, figures in FATE.items()}
    run_due_jobs()
    page = pages_for(owner).get(URL).text
    assert all(f"χ² = {float(chi2):.2f}, df 8" in page for _, chi2 in FATE.values())
    assert "Some things came up too often from “Blue” for it to be luck." in page


def test_the_opening_answer_names_impossible_draws_even_when_the_counts_look_fair(report):
    said = report(
        sessions="session\n1",
        sources="source,value,count\nBag,A,1\nBag,B,2\nBag,C,3",
        draws="session,source,value\n1,Bag,C\n1,Bag,Z\n1,Bag,B",
    )
    assert "Is anything off?\n  1 draw could not have come from that deck or die. The counts from" in said


def test_the_most_specific_declaration_wins(report):
    found = report(
        "--json",
        sessions="session,game,version\n1,G,v1\n2,G,v2\n3,H,v1\n4,G,v3",
        sources="source,value,count,game,version\nBag,A,1,,\nBag,A,2,G,\nbag,A,3,G,v2\nBag,A,2,G,v3",
        draws="session,source,value\n1,Bag,A\n2,BAG,A\n3,Bag,A\n4,Bag,A",
    )
    assert [(one["label"], one["size"], one["n"]) for one in found["sources"]] == [
        ("Bag (G · v1)", 2, 2),
        ("bag (G · v2)", 3, 1),
        ("Bag (H · v1)", 1, 1),
    ]


def test_an_engine_declares_its_own_decks(report, study):
    lineup = read_lineup(
        "micro_combat", ["mechanic=deck, 1 reshuffle card", "second_mechanic=belt of 2"], None
    )
    games = [
        session_record(lineup, play_game(lineup, seed), key=str(seed), version="v1") for seed in range(30)
    ]
    version = VersionRecord("Micro Combat", "v1", lineup.parameters.model_dump(mode="json"))
    import_dataset(
        study, Dataset(lambda: iter(games), 30, [GameRecord("Micro Combat", "micro_combat")], [version])
    )
    found = report("--json")
    assert [(one["source"], one["mechanic"], one["test"]) for one in found["sources"]] == [
        ("Player 1's deck", "Deck, 1 reshuffle card", "shuffles"),
        ("Player 2's deck", "Belt of 2", "shuffles"),
    ]
    assert (found["draws"], found["flagged"]) == (sum(game.turns for game in games), 0)


def test_someone_who_refused_analysis_is_not_named(report, study, monkeypatch):
    tables = {
        "sessions": "session\n1",
        "seats": "session,seat,participant\n1,N,Ana\n1,S,Bo",
        "draws": "session,source,seat,value\n1,d6,N,1\n1,d6,S,6",
    }
    assert [row["player"] for row in report("--json", **tables)["sources"][0]["luck"]["rows"]] == [
        "Ana",
        "Bo",
    ]
    monkeypatch.setattr(dashboard, "declining", lambda study: study.participants.filter(pseudonym="Bo"))
    assert [row["player"] for row in report("--json")["sources"][0]["luck"]["rows"]] == ["Ana", "S"]


def test_an_impossible_declaration_and_no_draws_are_explained(report):
    assert "These sessions have no draws." in report(sessions="session\n0")
    said = report(
        sessions="session\n1",
        sources="source,value,count,held_out\nBelt,A,2,2\nCoin,H,1,0\nCoin,T,1,0",
        draws="session,source,value\n1,Belt,A\n1,Coin,edge",
    )
    assert "A belt that holds out 2 of 2 cards leaves nothing to draw." in said
    assert "Its draws were not tested. 1 roll could not have come from it." in said


@pytest.mark.parametrize(
    "marked",
    [
        {"sessions": "session,Partial\n1,Yes"},
        {"sessions": "session,partial\n1,Other; deck"},
        {"sources": "source,value,count,partial\nDeck,A,1,x\nDeck,B,1,"},
        {"draws": "session,source,value,partial\n1,Deck,A,\n1,Deck,A,true"},
    ],
)
def test_a_log_is_marked_as_partial_in_any_table(report, marked):
    tables = {
        "sessions": "session\n1",
        "sources": "source,value,count\nDeck,A,1\nDeck,B,1",
        "draws": "session,source,value\n1,Deck,A\n1,Deck,A",
    }
    (deck,) = report("--json", **tables | marked)["sources"]
    assert (deck["partial_logs"], deck["flagged"], deck["types"]) == (1, 0, [])
    assert report("--json", "--partial", "out")["sources"] == []


def test_a_mark_names_whole_sources():
    marks = ("no", "Deck two", "Old deck", "Fire, ice", "")
    assert [mark for mark in marks if marked_partial({"partial": mark}, "Deck")] == []
    assert marked_partial({"partial": "Deck; Fire, ice"}, "Fire, ice")


def test_a_draw_that_two_observers_log_counts_once_and_corrections_keep_their_place():
    start = datetime(2025, 1, 1, tzinfo=UTC)
    logged = [("a", 0, "6"), ("a", 4, "6"), ("a", 90, "2"), ("b", 1, "6"), ("b", 50, "3"), ("b", 200, "2")]
    events = [
        EventRecord(
            "draw", number, data={"source": "d6", "value": value}, author=author, at=start + timedelta(0, at)
        )
        for number, (author, at, value) in enumerate(logged, 1)
    ]
    events.append(
        EventRecord("draw", 7, data={"source": "D6", "value": "4"}, corrects=5, at=start + timedelta(1))
    )
    (found,) = read_draws(SessionRecord("1", events=events)).sources
    assert ([one.value for one in found.draws], found.logged_twice) == (["6", "6", "4", "2", "2"], 1)


def test_a_running_session_s_draws_are_secret_and_only_researchers_mark_a_log(session, owner, blind, report):
    log.append_all(session, [entry("draw", data={"source": "X", "value": "Trap"})])
    url, designer = f"{session.get_absolute_url()}draws/", pages_for(add_member(session.study, "designer"))
    assert [client.get(url).status_code for client in (designer, pages_for(blind))] == [404, 404]
    assert url not in designer.get(session.get_absolute_url()).text
    assert report("--json")["sources"] == []
    log.append_all(session, [entry("draw", data={"source": "Y", "value": "1"})])
    finish(session, "Red")
    assert "Trap" in designer.get(url).text
    assert designer.post(url, {"partial": "X"}).status_code == 403
    pages_for(owner).post(url, {"partial": "X"})
    assert [one["partial_logs"] for one in report("--json")["sources"]] == [1, 0]


def test_the_figures_survive_export_and_the_rows_are_all_there(report, command, owner, tmp_path):
    before = report("--json", **clumpy_deck())
    command("export_study", "night", tmp_path / "out")
    command("import_study", tmp_path / "out", "--study", "copy")
    assert json.loads(command("report", "copy", "draws", "--json")[1]) == before
    rows = list(
        csv.DictReader(
            download(pages_for(owner), f"{URL}observations.csv").text.lstrip("\ufeff").splitlines()
        )
    )
    assert len(rows) == before["draws"] == 12 * 27 + 2
    assert [(row["session"], row["value"], row["participant"]) for row in rows if row["flag"]] == [
        ("g3", "Wyvern", "P0")
    ]
    assert "--cards must be one of: card, type." in report("--cards", "colour")


@pytest.mark.django_db(transaction=True)
def test_a_designer_finds_the_clumps_and_marks_a_log(report, site, device):
    report(**clumpy_deck())
    page = device(DESKTOP)
    sign_in(page, site, "owner")
    page.goto(site + URL)
    expect(page.locator("#source-2-runs")).to_contain_text("That is clumpier than luck explains.")
    expect(page.locator("#source-2-wins .answer")).to_contain_text(
        re.compile("“Dragon”.*unlikely to be luck")
    )
    expect(page.locator("#source-2 .ytick").last).to_contain_text("Wyvern")
    expect(page.locator("#source-2 .ytick", has_text="<b>Bolt")).to_have_count(1)
    check_page(page, "draws")
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.reload()
    expect(page.locator("#source-2-wins .ytick")).to_have_count(5)
    check_page(page, "draws")
    page.goto(f"{site}/studies/night/sessions/")
    page.get_by_role("link", name="g3", exact=True).click()
    page.get_by_role("link", name="Draws", exact=True).click()
    page.get_by_role("link", name="Show only those").click()
    expect(page.locator("tbody tr")).to_contain_text(["No such card or face is declared"])
    page.get_by_label("Wilds").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Wilds")).to_be_checked()
    check_page(page, "session-draws")
    page.goto(site + URL)
    expect(page.get_by_text("1 log is marked as partial")).to_be_visible()
