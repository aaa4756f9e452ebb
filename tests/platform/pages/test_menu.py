import re
from datetime import UTC, datetime

import pytest

from backtalk import sessions
from backtalk.jobs.runner import run_due_jobs
from backtalk.models import Game, RuleVersion
from backtalk.studies.current_game import OFFERED
from tests.makers import SEATS, add_member, finish, make_version, pages_for

URL = "/studies/night/"
SECTIONS = ["Home", "Sessions", "Playtest", "Findings", "Feedback", "Workshop", "Share", "Settings"]


def play(version, day=1):
    finish(sessions.start_session(version, SEATS, played_at=datetime(2026, 1, day, 20, tzinfo=UTC)), "Red")


def titles(page, part):
    return [one.title for one in page.context[part]]


def test_the_menu_has_eight_entries_and_each_leads_where_the_member_may_go(study, owner):
    for member, expected in ((owner, SECTIONS), (add_member(study, "observer"), [*SECTIONS[:6], "Settings"])):
        pages = pages_for(member)
        menu = pages.get(URL).context["menu"]
        assert [one.title for one in menu] == expected
        for entry in menu:
            opened = pages.get(entry.url)
            assert [one.title for one in opened.context["menu"] if one.current] == [entry.title]


def test_only_findings_with_data_are_listed_and_a_line_says_how_to_get_the_rest(study, owner):
    play(make_version(study))
    run_due_jobs()
    page = pages_for(owner).get(f"{URL}findings/")
    assert titles(page, "pages_beside") == ["All findings", "Strength", "Wins and length", "Versions"]
    assert f'log who suspects whom (<a href="{URL}findings/detection/">Detection' in page.text
    assert "Detection" in titles(pages_for(owner).get(f"{URL}findings/detection/"), "pages_beside")


def test_pages_follow_the_game_played_last_until_the_member_chooses(study, owner):
    spies, dice = make_version(study), make_version(study, game="Dice")
    play(spies, 1), play(dice, 2), play(dice, 3), play(spies, 4), play(dice, 2)
    pages, other = pages_for(owner), pages_for(add_member(study, "designer"))

    def followed(client):
        selection = client.get(f"{URL}findings/strength/").context["form"].selection()
        return client.get(f"{URL}sessions/").context["page"].paginator.count, selection.get("game")

    assert followed(pages) == (2, str(spies.game_id))
    answer = pages.post(f"{URL}working-on/", {"working_on": dice.game_id, "next": "//elsewhere.test/"})
    assert answer.url == URL
    assert (followed(pages), followed(other)) == ((3, str(dice.game_id)), (2, str(spies.game_id)))
    assert pages.get(f"{URL}record/").context["setup"]["games"][0]["name"] == "Dice"
    assert pages.get(f"{URL}sessions/?version={spies.pk}").context["page"].paginator.count == 2
    pages.post(f"{URL}working-on/", {"working_on": 0})
    assert followed(pages) == (5, None)
    pages.post(f"{URL}working-on/", {"working_on": 10**9})
    assert followed(pages) == (2, str(spies.game_id))


@pytest.mark.parametrize("page", ["sessions/", "findings/strength/", "compare/", "plan/"])
def test_a_page_lists_few_of_many_games_and_still_takes_any(study, owner, page):
    games = Game.objects.bulk_create(Game(study=study, name=f"Game {n:03}") for n in range(5 * OFFERED))
    versions = RuleVersion.objects.bulk_create(
        RuleVersion(game=game, name=f"v{rank}", rank=rank) for game in games for rank in (1, 2)
    )
    play(chosen := versions[2 * OFFERED + 1])
    text = pages_for(owner).get(f"{URL}{page}?version={chosen.pk}&second={chosen.pk}").text
    listed = set(re.findall(r"Game \d+", text))
    assert chosen.game.name in listed
    assert len(listed) <= 2 * OFFERED + 1
    assert "errorlist" not in text
