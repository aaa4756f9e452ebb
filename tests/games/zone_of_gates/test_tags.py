"""Races on the server, moved by the addresses that tags hold."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client

from backtalk.models import Knowledge
from backtalk.refusal import Refusal
from tests.games.web.plays import Phone
from tests.games.zone_of_gates.staging import TO_E5
from tests.makers import make_version, pages_for


class Racer(Phone):
    """A phone that has opened its player's link."""

    def __init__(self, play, player, browser=None):
        super().__init__(play, player)
        self.browser = browser or Client()
        self.browser.get(self.screen.get_absolute_url())

    def load(self, square, board=1):
        """Opens a tag's page, and returns what its script does once the page is visible."""
        url = f"/g/{board}/{square}"
        point = re.search(r'name="point" value="(.*?)"', self.browser.get(url).text)[1]
        return lambda: self.browser.post(url, {"point": point}, follow=True)

    def scan(self, *squares, board=1):
        return [self.load(square, board)() for square in squares][-1]

    def state(self):
        runner = self.look()["view"]["runners"][self.screen.player - 1]
        return runner["square"], runner["moves"], runner["fouls"]


def set_off(play, clock):
    racers = [Racer(play, player) for player in play.people]
    for racer in racers:
        racer.move("ready")
    clock.seconds += 1
    assert racers[0].look()["view"]["countdown"] == 0
    return racers


@pytest.fixture
def racers(new_race, clock):
    return set_off(new_race(), clock)


def test_the_phone_and_not_the_tag_says_who_moves(racers):
    first, second = racers
    page = first.scan("C4", "c5/", board=2)
    second.scan("D3", board=1)
    assert page.redirect_chain == [(first.screen.get_absolute_url(), 302)]
    assert (first.state(), second.state()) == (("C5", 2, 0), ("D3", 1, 0))


def test_a_fetch_alone_moves_nothing_and_raises_no_alarm(racers):
    first, _ = racers
    for url in ("/g/1/C4", "/g/1/A1"):
        assert [first.browser.get(url).status_code, first.browser.head(url).status_code] == [200, 200]
        assert "this browser is not in a game" in Client().post(url).text
    assert first.state() == ("C3", 0, 0)
    assert [first.browser.get(url).status_code for url in ("/g/3/C4", "/g/1/F1")] == [404, 404]


def test_a_double_scan_or_a_resent_form_moves_once(racers):
    first, _ = racers
    one, two = first.load("C4"), first.load("C4")
    pages = [one(), two(), one(), first.scan("C4")]
    assert (first.state(), [list(page.context["messages"]) for page in pages]) == (("C4", 1, 0), [[]] * 4)


def test_a_page_left_open_cannot_move_later_or_in_another_game(racers, new_race, clock):
    first, _ = racers
    forgotten = first.load("D3")
    first.scan("C4")
    assert "An old scan of D3 was ignored." in forgotten().text
    assert first.state() == ("C4", 1, 0)

    first.post("abandon")
    next_game = Racer(set_off(new_race(), clock)[0].screen.play, 1, first.browser)
    forgotten()
    first.browser.get(first.screen.get_absolute_url())
    first.scan("C4")
    assert next_game.state() == ("C4", 1, 0)


def test_scans_before_the_countdown_ends_are_ignored(new_race, clock):
    play = new_race(countdown=2)
    first, second = Racer(play, 1), Racer(play, 2)
    first.scan("A1")
    first.move("ready")
    second.move("ready")
    clock.seconds = 1.9
    assert [one.look()["view"]["countdown"] for one in (first, second)] == [1, 1]
    first.scan("C4", "A1")
    early = first.load("C4")
    clock.seconds = 2
    assert [one.look()["view"]["countdown"] for one in (first, second)] == [0, 0]
    early()
    assert first.state() == ("C3", 0, 0)


def test_one_missed_scan_sets_off_one_alarm(racers):
    first, second = racers
    first.scan("C5", "D5", "D4", "C4")
    assert first.state() == ("C3", 0, 1)
    assert first.look()["decisions"][0]["prompt"] == "Go back to C3."
    assert (
        second.look()["story"][-1]["text"] == "Player 1 makes an illegal move to C5, and must go back to C3."
    )
    first.scan("C3", "C4")
    assert first.state() == ("C4", 1, 1)


def test_a_tag_of_the_other_board_is_no_move_and_no_foul(racers):
    first, _ = racers
    first.scan("C4")
    for square in ("C5", "A1"):
        assert "on board 2. You are playing on board 1." in first.scan(square, board=2).text
    assert first.state() == ("C4", 1, 0)


def test_clues_are_stored_as_knowledge_that_the_rival_never_gets(racers):
    first, second = racers
    first.scan(*TO_E5, "A5")
    assert list(Knowledge.objects.values_list("fact", "turn")) == [("their goal has petals", 5)]
    watching = Phone(first.screen.play, "spectator")
    assert ["petals" in one.get().text for one in (first, second, watching)] == [True, False, False]


def test_a_bot_races_at_the_pace_of_the_rule_version(new_race, clock):
    racer = Racer(new_race(["person", "careful"], bot_pace_ms=500), 1)
    racer.move("ready")
    clock.seconds = 1.5
    assert (racer.look()["view"]["countdown"], racer.look()["poll_ms"]) == (0, 250)
    clock.seconds = 3.1
    assert racer.look()["view"]["runners"][1]["moves"] == 3


def test_a_race_cannot_be_played_on_one_passed_device(new_race):
    with pytest.raises(Refusal, match="each player needs a device"):
        new_race(device="shared")


def test_setting_up_a_race_offers_no_passed_device(study, owner):
    version = make_version(study, "Gates", engine="zone_of_gates")
    pages, url = pages_for(owner), f"/studies/night/play/versions/{version.pk}/"
    assert "One device" not in pages.get(url).text
    pages.post(url, {"player_1": "person", "player_2": "person"})
    assert study.sessions.get().play.device == "own"


def at_once(*acts):
    barrier = Barrier(len(acts))

    def run(act):
        try:
            barrier.wait()
            return act()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(run, acts))


@pytest.mark.django_db(transaction=True)
def test_two_wins_at_once_have_one_winner_and_two_scans_at_once_make_one_move(new_race, clock):
    for _ in range(3):
        play = new_race()
        first, second = set_off(play, clock)
        twin = Racer(play, 1)
        at_once(first.load("C4"), twin.load("C4"), second.load("C4"))
        for racer in (first, second):
            for square in TO_E5[1:]:
                racer.move(f"step:{square}")
        assert first.state() == second.state() == ("E5", 4, 0)

        answers = at_once(
            *(lambda one=one: one.post("moves", decision="move-4", action="open") for one in (first, second))
        )
        codes = [answer.status_code for answer in answers]
        assert sorted(codes) == [200, 409]
        winner = codes.index(200) + 1
        assert list(play.session.seats.filter(won=True).values_list("position", flat=True)) == [winner]
        assert [one.look()["result"]["winners"] for one in (first, second)] == [[winner]] * 2
        assert play.session.events.filter(kind__in=["opened", "result"]).count() == 2


def test_the_boards_and_the_tag_list_have_every_square_at_the_public_address(db, client, settings):
    settings.BACKTALK_URL = "http://192.168.1.20:8000"
    rows = list(csv.reader(client.get("/gates/tags.csv").content.decode("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]) == (51, ["board", "square", "code", "url"])
    assert rows[-1] == ["2", "E5", "2E5", "http://192.168.1.20:8000/g/2/E5"]
    page = client.get("/gates/boards/").text
    assert re.findall(r"<code>(http.*?)</code>", page) == [row[3] for row in rows[1:]]
    assert (page.count('class="qr"'), "no other device can reach" in page) == (50, False)
    settings.BACKTALK_URL = ""
    assert "Backtalk stays at http://testserver.</p>" in client.get("/gates/boards/").text
    settings.BACKTALK_URL = "http://127.0.0.1:8000"
    assert "no other device can reach" in client.get("/gates/boards/").text
