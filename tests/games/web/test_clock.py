import pytest

from tests.games.web.plays import Phone, start

pytestmark = pytest.mark.usefixtures("duel")


def test_the_clock_and_a_real_time_bot_keep_their_own_paces(study, clock):
    phone = Phone(start(study, ["person", "puller"], engine="duel"), 1)
    assert (phone.look()["poll_ms"], phone.look()["table_decisions"]) == (400, [])
    clock.seconds = 0.9
    assert phone.move("pull", {"force": 5})["view"] == {"pulls": [5, 2], "ticks": 0}
    clock.seconds = 2.1
    assert phone.look()["view"] == {"pulls": [5, 5], "ticks": 2}
    assert phone.post("moves", table=True, decision="tick-2", action="tick").status_code == 400
    clock.seconds = 3.1
    assert [one["id"] for one in phone.look()["table_decisions"]] == ["toss"]
    assert phone.post("moves", table=True, decision="toss", action="toss:2").json()["stage"] == "finished"
    assert list(study.sessions.get().seats.values_list("score", flat=True)) == [5, 7]


def test_the_clock_waits_for_everyone_and_stands_still_while_nobody_looks(study, clock):
    play = start(study, engine="duel", ticks=100)
    Phone(play, 1).look()
    clock.seconds = 50
    assert Phone(play, 1).look()["view"]["ticks"] == Phone(play, 2).look()["view"]["ticks"] == 0
    clock.seconds = 3600
    assert Phone(play, 1).look()["view"]["ticks"] == 3
