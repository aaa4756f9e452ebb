from datetime import datetime

from django.utils import timezone

from backtalk import log, sessions
from backtalk.participants import consent, people
from backtalk.records import SeatRecord
from tests.analytics.problems.flagging import played, say
from tests.makers import SEATS, add_member, entry, finish, make_version, pages_for
from tests.surveys.makers import definition, item, publish, respond

URL = "/studies/night/"


def test_the_list_says_who_played_what_and_keeps_names_and_secrets(study, owner):
    people.edit_participant(people.create_participant(study, "Amber Owl"), {}, name="Zoë", contact="")
    version, evening = (
        make_version(study),
        datetime(2026, 3, 6, 20, 15, tzinfo=timezone.get_current_timezone()),
    )
    seats = [SeatRecord("Red", 1, role="Fox"), SeatRecord("Blue", 2, "Amber Owl", role="Bear")]
    game = sessions.start_session(version, seats, played_at=evening, note="Dragged <b>")
    results = {"Red": {"score": -2.5, "won": False}, "Blue": {"score": 1200, "won": True}}
    log.append_all(game, [entry("result", data={"seats": results, "minutes": 45})])
    sessions.start_session(version, SEATS, note="Red is the mole")

    def listed(member):
        page = pages_for(member).get(f"{URL}sessions/")
        assert not any(secret in page.text for secret in ("mole", "guard", "Dragged <b>"))
        return {one.session.running: one for one in page.context["results"]}

    over, running = listed(owner)[False], listed(owner)[True]
    assert [tuple(vars(one).values()) for one in over.players] == [
        ("Zoë", "Bear", "1,200", True),
        ("Red", "Fox", "−2.5", False),
    ]
    assert (over.when, over.length, over.note) == ("Fri 6 Mar 2026, 20:15", "45 min", "Dragged <b>")
    assert (running.players, running.others) == ([], "3 players")
    assert listed(add_member(study, "designer"))[False].players[0].name == "Amber Owl"


def test_one_search_finds_notes_answers_and_interviews_but_nothing_of_a_running_game(study, owner, session):
    game = played(session.version, note="The ÉCLAIR card dragged")
    log.append_all(game, [entry("note", key="old", data={"text": "éclair dragged, misheard"})])
    log.append_all(game, [entry("note", corrects="old", reason="Slip", data={"text": "Dragged by éclair"})])
    log.append_all(session, [entry("note", data={"text": "éclair dragged the spy out"})])
    respond(publish(study, definition([item("remark", "long_text")])), game, "Red", remark="éclairs dragged")
    say(game, "Blue", "It dragged until the Éclair", quote=False)
    say(game, "Green", "It dragged", quote=False)

    found = pages_for(owner).get(f"{URL}search/", {"q": " dragged Éclair"}).context["found"]
    assert {title: [hit.text for hit in hits] for title, hits, _ in found} == {
        "Notes": ["The ÉCLAIR card dragged", "Dragged by éclair"],
        "Answers and interviews": ["It dragged until the Éclair", "éclairs dragged"],
    }


def test_the_search_leaves_out_what_someone_said_who_declined_analysis(study, owner):
    shy = people.create_participant(study, "Amber Owl")
    game = sessions.start_session(
        make_version(study), [SeatRecord("Red", 1, "Amber Owl"), SeatRecord("Blue", 2)]
    )
    log.append_all(
        game, [entry("quote", seat=one, data={"text": f"{one} was bored"}) for one in ("Red", "Blue")]
    )
    finish(game, "Red")
    consent.record_consent(shy, consent.current_text(study), analysis=False, quotation=False)

    [(_, hits, _)] = pages_for(owner).get(f"{URL}search/", {"q": "bored"}).context["found"]
    assert [hit.text for hit in hits] == ["Blue was bored"]


def test_two_people_of_one_name_are_told_apart_in_the_list(study, owner):
    for pseudonym in ("Amber Owl", "Grey Fox"):
        people.edit_participant(people.create_participant(study, pseudonym), {}, name="Sam", contact="")
    seats = [SeatRecord("Red", 1, "Amber Owl"), SeatRecord("Blue", 2, "Grey Fox")]
    finish(sessions.start_session(make_version(study), seats), "Red")

    [result] = pages_for(owner).get(f"{URL}sessions/").context["results"]
    assert [one.name for one in result.players] == ["Sam (Amber Owl)", "Sam (Grey Fox)"]
