"""The command and the pages."""

import json
from html import unescape
from re import findall

import pytest
from django.http import QueryDict

from backtalk.jobs.runner import run_due_jobs
from backtalk.live.description import Description, GameRole
from backtalk.live.line_up import read_line_up
from backtalk.live.setups import save_setup
from backtalk.models import Identity, Job
from backtalk_analytics.next_tables.coverage import Coverage
from tests.makers import add_member, make_version, pages_for
from tests.serving import ROOT

PLAN = "/studies/night/plan/"


@pytest.fixture
def foxes(study, command):
    """Eight games of AK, BL, CM and DN. Their pseudonyms, by name."""
    command("import_study", ROOT / "tests/platform/tables/cases/row-per-player.csv", "--study", "night")
    Job.objects.all().delete()
    return dict(Identity.objects.values_list("name", "participant__pseudonym"))


def test_the_command_takes_names_pseudonyms_and_newcomers(foxes, command):
    people = f"ak, {foxes['BL'].upper()},CM,Eve"
    found = json.loads(command("plan", "night", "--players", people, "--games", 2, "--json")[1])
    assert (found["version"], found["newcomers"], len(found["tables"])) == ("0.10", ["Eve"], 2)
    for table in found["tables"]:
        assert {seat["participant"] for seat in table["seats"]} == {
            foxes["AK"],
            foxes["BL"],
            foxes["CM"],
            None,
        }
        assert {seat["role"] for seat in table["seats"]} == {"Fox", "Owl", "Bear", "Hare"}
        assert [seat["position"] for seat in table["seats"]] == [1, 2, 3, 4]
    assert found["under_tested"]["seats"] == "Bear and Hare have never gone first."
    assert "Sitting out: " in command("plan", "night", "--players", "AK,BL,CM,DN,Eve", "--copies", 1)[1]

    order = json.loads(command("plan", "night", "--groups", 2, "--seed", 3, "--seats", 4, "--json")[1])
    assert sorted([game["version"] for game in group["games"]] for group in order["groups"]) == [
        *(["0.10", "0.9"], ["0.9", "0.10"])
    ]
    Identity.objects.filter(name="DN").update(name="cm")
    for arguments, cause in {
        "--games 2": "Say who is coming",
        "--players AK": "at least two",
        "--players AK,ak": "named twice",
        "--players AK,CM": "Several people are called “CM”",
        "--players AK,BL --games 0": "--games: Ensure",
        "--players AK,BL --rule-version 7": "no rule version called",
        "--players AK,BL --seed 1": "go with --groups",
        "--groups 200 --games 30": "up to 2,000 games",
    }.items():
        code, out, error = command("plan", "night", *arguments.split())
        assert (code, out, cause in error) == (1, "", True), error


def test_a_set_up_gives_the_factions_unless_they_are_hidden(study, command):
    assert "no game with a rule version" in command("plan", "night", "--players", "A,B")[2]
    version = make_version(study)

    def roles(*described):
        save_setup(version, Description(roles=list(described)))
        found = json.loads(command("plan", "night", "--players", "A,B,C", "--json")[1])
        return {seat["role"] for table in found["tables"] for seat in table["seats"]}

    assert roles(*(GameRole(name=one) for one in "WXYZ")) == set("WXYZ")
    assert roles(GameRole(name="Spy", count=1, informed=True), GameRole(name="Guard")) == {None}


def test_the_page_plans_from_the_stored_result_and_links_to_the_form(foxes, study, owner):
    pages = pages_for(owner)
    assert "Who is coming" not in pages.get(PLAN).text
    assert [job.kind for job in Job.objects.all()] == [Coverage.kind]
    run_due_jobs()
    query = {
        "sent": 1,
        "player": [foxes["AK"], foxes["BL"], "Gone"],
        "others": "cm, <b>Eve",
        "role": ["Fox", "Owl"],
    }
    query |= {"more_roles": "Lynx; Mole, the elder", "games": 1}
    page = pages.get(PLAN, query)
    [link] = findall(r'/record/\?([^"]+)', page.text)
    line_up = read_line_up(study, QueryDict(unescape(link)))
    assert line_up.version.name == "0.10"
    assert {one.person or one.name for one in line_up.places} == {
        *map(foxes.get, ("AK", "BL", "CM")),
        "<b>Eve",
    }
    assert {one.role for one in line_up.places} == {"Fox", "Owl", "Lynx", "Mole, the elder"}
    assert "<li>AK " in page.text
    assert "<b>Eve" not in page.text

    # A member who may not see names cannot learn them by typing them either.
    theirs = pages_for(add_member(study, "designer")).get(PLAN, query)
    assert {seat.player: seat.participant for seat in theirs.context["plan"].tables[0].seats} == {
        **{foxes[name]: foxes[name] for name in ("AK", "BL")},
        **dict.fromkeys(("cm", "<b>Eve")),
    }
    assert "at least two players" in pages.get(PLAN, {"sent": 1}).text
    assert "You have played with 2 or 3 players only once each." in pages.get("/studies/night/").text

    form = pages.get(f"{PLAN}groups/").context["form"]
    rows = pages.get(f"{PLAN}groups/", {**form.data, "sent": 1, "csv": 1}).text.splitlines()
    assert rows[0].endswith("Group,Game,Version,Person 1,Person 2,Person 3,Person 4")
    assert len(rows) == 1 + 4 * 2
