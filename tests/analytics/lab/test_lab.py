import csv

import pytest

from backtalk import studies
from backtalk.jobs.queue import cancel
from backtalk.jobs.runner import run_due_jobs
from backtalk.models import DrawSource
from backtalk.studies import games
from backtalk_analytics.lab import jobs
from backtalk_analytics.lab.predictions import hit_rates
from tests.games.web.plays import Phone, start
from tests.makers import add_member, api_for, download, make_user, make_version, pages_for

LAB = "/studies/night/lab/"
SWEEP = {"faces": "1-6", "hp": 21, "copies": 1, "reshuffle_cards": 1, "held_out": 1}


def rows(response):
    return list(csv.reader(response.content.decode("utf-8-sig").splitlines()))


def test_another_member_gets_the_same_comparison_from_its_link(owner, study):
    query = {"faces1": "1-6", "kind1": "die", "faces2": "1-6", "kind2": "belt", "held_out2": "1", "hp": "21"}
    link = pages_for(owner).get(LAB, query).context["link"]
    assert link == f"http://testserver{LAB}compare/?faces1=1-6&kind1=die&faces2=1-6&kind2=belt&hp=21"
    page = pages_for(add_member(study, "observer")).get(link.replace("compare/", ""))  # As links once were.
    assert (
        "At 21 HP, the first player&#x27;s chance to win is 61.6% with Die, and 63.5% with Belt of 1."
        in page.text
    )
    table = rows(pages_for(owner).get(f"{LAB}fairness.csv", query))
    assert [(row[0], row[2][:7], row[3]) for row in table[1:]] == [
        ("Die", "0.61606", "exact"),
        ("Belt of 1", "0.63546", "exact"),
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"faces1": ""}, "at least one face"),
        (
            {"faces1": "1", "faces2": "1-6", "kind2": "belt", "held_out2": "6"},
            "Mechanic 2: A belt that holds out 6",
        ),
        ({"faces1": "1-6", "copies1": "many"}, "copies: it must be a whole number"),
        ({"faces1": "1-6", "name1": "\0"}, "name"),
        ({"hp": "0"}, "Starting HP"),
    ],
)
def test_a_refusal_keeps_what_was_typed(owner, query, cause):
    page = pages_for(owner).get(LAB, query)
    assert cause in str(page.context["refusal"])
    assert page.context["rows"][0]["faces"] == query.get("faces1", "1-6")


def test_names_stay_text(owner):
    query = {"faces1": "<b>a</b>, b", "name1": "=<i>x</i>"}
    page = pages_for(owner).get(LAB, query)
    assert "<i>" not in page.text
    assert "<b>" not in page.text
    assert page.context["panels"][0].chart["data"][0]["name"] == "=&lt;i&gt;x&lt;/i&gt;"
    assert rows(pages_for(owner).get(f"{LAB}runs.csv", query))[1][0] == "'=<i>x</i>"


def test_only_the_studys_own_decks_are_starting_points(owner, study):
    faces = [{"value": "Draw 2, then pass", "count": 3}, {"value": "Miss", "count": 1}]
    other = studies.create_study(make_user("other"), "Other")
    mine, theirs = (
        games.save_source(DrawSource(study=one, name="Events", faces=faces)) for one in (study, other)
    )
    version = make_version(study, "Duel", "v1", "micro_combat", {"second_mechanic": "belt of 2"})

    def started(key):
        page = pages_for(owner).get(LAB, {"faces1": "1-3", "start": key, "do": "restart"}, follow=True)
        return [(one.name, one.mechanic, one.cards) for one in page.context["profiles"]]

    assert started(f"source-{mine.pk}") == [("Events", "Deck", 4), ("Die", "Die", 4)]
    assert started(f"version-{version.pk}-1")[0] == ("Player 2's deck · Duel · v1", "Belt of 2", 6)
    assert started(f"source-{theirs.pk}") == [("Deck", "Deck", 3)]


def test_long_work_is_one_job_that_can_be_cancelled_and_tried_again(owner, study):
    pages, address = pages_for(owner), f"{LAB}?faces1=1-15&hp=5"
    job = pages.get(address).context["job"]
    cancel(job)
    assert pages.get(address).context["job"] == job
    assert pages.post(address, follow=True).context["job"].state == "queued"
    run_due_jobs()
    page = pages.get(address)
    assert "simulated (seed 0, 95% intervals): Deck, 50,000 fights" in page.text
    assert study.jobs.filter(kind="odds").count() == 2


def test_too_many_waiting_jobs_are_refused(owner, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_WAITING", 1)
    answers = [
        api_for(owner).post("/api/v1/studies/night/odds/sweep/", {"hp": hp}, format="json") for hp in (1, 2)
    ]
    assert (answers[0].status_code, answers[1].json()["code"]) == (202, "too_fast")


def test_the_paper_is_reproduced_with_its_swapped_rows_marked(owner):
    page = pages_for(owner).get(f"{LAB}paper/")
    runs, saliency = (
        {name: [cell.differs for cell in cells] for name, cells in table.rows}
        for table in page.context["tables"]
    )
    assert [name for name, cells in runs.items() if any(cells)] == [
        "Deck, 1 reshuffle card",
        "Deck, 2 copies",
    ]
    assert list(saliency.values()) == [[False] * 4] * 6
    assert [len(panel.rows) for panel in page.context["panels"]] == [501, 501]
    assert rows(pages_for(owner).get(f"{LAB}paper/table-1.csv"))[1][::3] == ["Die", "0.1677"]


def test_the_api_compares_and_sweeps(study):
    api, address = api_for(add_member(study, "observer")), "/api/v1/studies/night/odds/"
    found = api.post(address, {"mechanics": [{"faces": "1-6", "copies": 2}], "hp": 50}, format="json").json()
    assert round(found["mechanics"][0]["combat"][0]["fairness"], 6) == 0.695006
    refused = api.post(address, {"mechanics": [{"faces": ""}]}, format="json")
    assert (refused.status_code, "at least one face" in refused.text) == (400, True)
    assert api.post(f"{address}sweep/", SWEEP, format="json").status_code == 202
    run_due_jobs()
    swept = api.post(f"{address}sweep/?fairness=1&disparity=1", SWEEP, format="json").json()
    assert (len(swept["points"]), swept["points"][0]["name"], swept["points"][0]["distance"]) == (
        5,
        "Deck",
        0,
    )


def test_a_sweep_that_is_too_wide_is_refused(owner):
    page = pages_for(owner).get(f"{LAB}sweep/", {"copies": 20, "reshuffle_cards": 20})
    assert "at most 300" in str(page.context["refusal"])


def test_peoples_predictions_are_counted_and_bots_are_not(study):
    play = start(
        study,
        ("person", "card_counter"),
        engine="micro_combat",
        faces="1-2",
        mechanic="deck",
        hp=3,
        predict=True,
    )
    phone = Phone(play, 1)
    phone.move("predict:1")
    assert hit_rates(study) == []
    phone.move("predict:1")
    [rate] = hit_rates(study)
    assert [getattr(rate, name) for name in ("mechanic", "n", "hit_rate", "best", "entropy")] == [
        "Deck",
        2,
        0.5,
        0.75,
        0.5,
    ]
    pages, url = pages_for(study.members.get()), f"{LAB}predictions/"
    assert "Counting the predictions" in pages.get(url).text
    assert "Deck" in download(pages, f"{url}predictions.csv").text
    assert "people predicted 50% of their draws" in pages.get(url).text
