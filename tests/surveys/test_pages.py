"""The builder, and who may see what on the pages and over the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from backtalk import studies
from backtalk.jobs.runner import run_due_jobs
from backtalk.models import Suspicion, Upload
from backtalk_surveys import interviews
from backtalk_surveys.models import Form, InterviewNote, Response
from tests.makers import add_member, api_for, finish, make_user, pages_for
from tests.surveys.makers import DEBRIEF, consent, publish, respond, send, table


@pytest.fixture
def form(study):
    return publish(study)


@pytest.fixture
def game(study, form):
    game = table(study)
    red = respond(form, game, "Red", fun=5, cover="I feigned sleep", email="red@example.org")
    interviews.add_note(
        red.seat, "owner", key="n", text="My own words", quote=True, tags="", turn=1, question=""
    )
    return game


def url(name, *arguments):
    return reverse(name, args=["night", *arguments])


def everything_seen(member, form, game):
    pages, api, response = pages_for(member), api_for(member), Response.objects.first()
    paths = [
        url("form", form.pk),
        url("response", response.pk),
        url("session-answers", game.pk),
        url("texts"),
    ]
    paths += [
        url("answers-file", form.pk) + "?personal=1",
        url("observations", "survey"),
        url("interview", response.seat_id),
    ]
    texts = [pages.get(path).text for path in paths]
    pages.get(url("dashboard", "survey"))
    run_due_jobs()
    routes = ("responses", f"responses/{response.pk}", "answers", "interview-notes", "reports/survey")
    text = " ".join(texts + [api.get(f"/api/v1/studies/night/{route}/").text for route in routes])
    return [secret for secret in ("feigned", "Red of t1", "red@example", "My own words") if secret in text]


def test_a_running_game_and_personal_data_are_kept_from_those_who_may_not_see_them(
    study, owner, blind, form, game
):
    designer = add_member(study, "designer")
    assert everything_seen(designer, form, game) == everything_seen(blind, form, game) == []
    assert everything_seen(owner, form, game) == ["feigned", "Red of t1", "red@example", "My own words"]
    finish(game)
    assert everything_seen(designer, form, game) == ["feigned", "Red of t1", "My own words"]
    assert "red@example" not in json.dumps(list(study.reports.values_list("figures", "dashboard")))
    person = game.seats.get(name="Red").participant
    consent(person, quotation=False)
    assert everything_seen(designer, form, game) == ["feigned", "Red of t1"]
    consent(person, analysis=False)
    assert everything_seen(owner, form, game) == ["Red of t1"]


def test_ids_of_another_study_are_not_found(form, game):
    other = studies.create_study(make_user("other"), "Other").members.get()
    response, note, pages = Response.objects.get(), InterviewNote.objects.get(), pages_for(other)
    named = {
        **dict.fromkeys(
            ("form", "build-form", "form-file", "answers-file", "type-in-answers", "form-sheet"), (form.pk,)
        ),
        **dict.fromkeys(("tag-note", "erase-note"), (note.pk,)),
        "response": (response.pk,),
        "tag-answer": (response.pk, "cover"),
        "session-answers": (game.pk,),
        "interview": (response.seat_id,),
        "save-notes": (response.seat_id, 0),
    }
    assert {pages.post(reverse(name, args=["other", *ids])).status_code for name, ids in named.items()} == {
        404
    }
    routes = (f"forms/{form.pk}", f"responses/{response.pk}")
    assert {api_for(other).delete(f"/api/v1/studies/other/{route}/").status_code for route in routes} == {404}


def test_a_published_item_keeps_its_key_until_its_range_changes(owner, form):
    pages, fields = pages_for(owner), {"text": "Fun?", "low": 1, "high": 5}
    pages.post(url("edit-item", form.pk, "fun"), fields)
    assert Form.objects.get().working.items["fun"].text == "Fun?"
    pages.post(url("edit-item", form.pk, "fun"), fields | {"high": 7})
    assert Form.objects.get().working.scales[0].items == ("fun_2", "dull")
    assert (
        "highest value must be above"
        in pages.post(url("edit-item", form.pk, "dull"), fields | {"high": 0}).text
    )
    pages.post(url("build-form", form.pk), {"discard": ""})
    assert Form.objects.get().draft is None


def test_a_form_goes_out_and_comes_back_as_json(owner, form):
    pages = pages_for(owner)
    spoiled = b"not json", b'{"title": 1, "what": 2}', rb'{"title": "a\u0000"}'
    for content in (pages.get(url("form-file", form.pk)).content, *spoiled):
        pages.post(url("forms"), {"file": SimpleUploadedFile("form.json", content)})
    assert [(one.key, one.working.as_json()) for one in Form.objects.all()[1:]] == [
        ("debrief-2", DEBRIEF.as_json())
    ]


def test_wording_is_pasted_one_line_an_item(owner):
    pages = pages_for(owner)
    pages.post(url("forms"), {"ready_made": "tlx"})
    path = url("form-wording", Form.objects.get().pk)
    assert "2 lines for 6 questions" in pages.post(path, {"wording": "a\nb"}).text
    pages.post(path, {"wording": "\n".join(f"{n}. Line {n}" for n in range(1, 7))})
    assert Form.objects.get().working.items["frustration"].text == "Line 6"


def test_paper_answers_may_have_gaps_and_their_suspects_are_scored(study, owner, form, game):
    finish(game)
    path, seats = (
        url("type-in-answers", form.pk) + f"?session={game.pk}",
        {one.name: one.pk for one in game.seats.all()},
    )
    assert (
        "answered already"
        in pages_for(owner).post(path, {"seat": seats["Red"], "occasion": "after play"}).text
    )
    pages_for(owner).post(path, {"seat": seats["Blue"], "occasion": "after play"})
    send(typed := Response.objects.last(), "finish", suspects=["Red"])
    assert (typed.finished, typed.via) == (True, "paper")
    assert list(Suspicion.objects.values_list("seat", "target", "late")) == [("Blue", "Red", False)]
    pages_for(add_member(study, "designer")).post(path, {"seat": seats["Green"], "occasion": "after play"})
    assert (Response.objects.count(), Response.objects.last().seat) == (3, None)


def test_the_questions_after_play_come_first_once_the_game_is_over(owner, game):
    def moments():
        return [board[1] for board in pages_for(owner).get(url("session-answers", game.pk)).context["boards"]]

    assert moments() == ["Before the reveal", "After play"]
    finish(game, "Red")
    assert moments() == ["After play", "Before the reveal"]


def test_a_printed_form_says_where_to_stop_until_the_reveal(owner, form):
    text = pages_for(owner).get(url("form-sheet", form.pk)).text
    assert text.count("Stop here") == 1
    assert text.index("why?") < text.index("Stop here") < text.index("fun?")


def test_the_table_is_polled_by_cursor(owner, form, game):
    path = url("session-answers", game.pk)
    cursor = pages_for(owner).get(path).context["cursor"]
    assert pages_for(owner).get(path, {"cursor": cursor}).status_code == 204
    respond(form, game, "Blue", fun=1)
    assert "2 of 3 finished" in pages_for(owner).get(path, {"cursor": cursor}).text


def test_a_quote_needs_consent_and_a_note_sent_twice_is_stored_once(owner, game):
    seat = game.seats.get(name="Blue")
    consent(seat.participant, quotation=False)
    note = {"key": "a", "text": "Unsure of doors", "turn": 2, "tags": "Rules; #doors,rules"}

    def outcomes(person, *events):
        sent = pages_for(owner).post(
            url("save-notes", seat.pk, person), {"events": events}, content_type="application/json"
        )
        return [one["outcome"] for one in sent.json()["receipts"]]

    assert outcomes(seat.participant_id, note, note, note | {"key": "b", "quote": True}) == [
        "stored",
        "stored",
        "refused",
    ]
    assert outcomes(seat.participant_id + 99, note | {"key": "c"}) == ["refused"]
    assert list(InterviewNote.objects.filter(seat=seat).values_list("turn", "tags")) == [
        (2, ["doors", "rules"])
    ]


def test_text_is_found_by_word_and_by_tag(owner, game):
    pages = pages_for(owner)
    pages.post(url("tag-answer", Response.objects.get().pk, "cover"), {"tags": "Bluff"})

    def found(**query):
        return [one.text for one in pages.get(url("texts"), query).context["page"]]

    assert found(q="SLEEP feigned") == found(tag="bluff") == ["I feigned sleep"]
    assert found(quotable="on") == ["My own words", "I feigned sleep"]


def test_forms_and_imports_over_the_api(owner):
    api, base = api_for(owner), "/api/v1/studies/night"
    made = api.post(f"{base}/forms/", {"draft": DEBRIEF.as_json(), "when": "both"}).json()
    assert api.patch(f"{base}/forms/{made['id']}/", {"draft": [1]}).status_code == 400
    published = api.post(f"{base}/forms/{made['id']}/publish/").json()
    assert (published["open"], published["draft"], published["versions"][0]["number"]) == (True, None, 1)
    sent = {"file": SimpleUploadedFile("a.csv", b"fun,dull\n5,2\n"), "options": '{"form": "debrief"}'}
    assert api.post(f"{base}/answer-imports/", sent, format="multipart").status_code == 202
    run_due_jobs()
    (wide,) = api.get(f"{base}/responses/?form=debrief").json()["results"]
    assert (wide["answers"], wide["scores"], Upload.objects.count()) == (
        {"fun": 5, "dull": 2},
        {"Enjoyment": 4.5},
        0,
    )
    assert [row["answer"] for row in api.get(f"{base}/answers/").json()["results"]][2:4] == [5, 2]
    assert api.delete(f"{base}/forms/{made['id']}/").status_code == 409
