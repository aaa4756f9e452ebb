"""From building a form, through a phone's answers, to the dashboard."""

import re

from django.urls import reverse
from playwright.sync_api import expect

from backtalk import log
from backtalk.models import Suspicion
from backtalk.plugins import Moment
from backtalk.records import SeatKind
from backtalk_surveys import questionnaires
from backtalk_surveys.models import InterviewNote, Response
from tests.browser_fixtures import DESKTOP, PHONE, ROOM_HOST, check_page, double_tap, sign_in
from tests.games.web.plays import Phone, start
from tests.makers import entry, finish
from tests.platform.participants.joined import AGREE
from tests.surveys.makers import begin, definition, item, likert, publish, respond, table, tasks


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def in_the_room(site):
    return re.sub(r"localhost|127\.0\.0\.1", ROOM_HOST, site)


def question(page, text):
    return page.get_by_role("group", name=text)


def add(page, kind, section=1, **fields):
    page.get_by_label(f"Kind of question for section {section}").select_option(label=kind)
    page.get_by_role("button", name="Add a question").nth(section - 1).click()
    for name, text in fields.items():
        page.locator(f"[name={name}]").fill(text)


def build_a_form(page):
    page.get_by_label("Title").fill("After the heist")
    press(page, "Start building")
    add(page, "Suspects", claim="spy")
    press(page, "Save")
    press(page, "Add a section", "link")
    press(page, "Save")
    add(page, "Likert grid", 2, rows="It was fun.\nIt <b>dragged</b>.")
    page.get_by_label("An answer is required").check()
    press(page, "Save")
    add(page, "Long text", 2, text="What dragged?")
    page.get_by_text("Show it only if").click()
    page.get_by_label("This earlier question").select_option(label="It <b>dragged</b>.")
    page.get_by_label("with at least").fill("4")
    check_page(page, "form-item")
    press(page, "Save")
    press(page, "Add a scale", "link")
    page.get_by_label("Name").fill("Enjoyment")
    page.get_by_label("It was fun.").select_option("counts")
    page.get_by_label("dragged").select_option("reversed")
    press(page, "Save")
    check_page(page, "form-builder")
    press(page, "Preview", "link")
    expect(page.get_by_label("Second seat")).to_be_visible()
    check_page(page, "form-preview")
    page.go_back()
    press(page, "Publish")


def test_from_building_a_form_through_a_phone_to_the_dashboard(site, device, study):
    desk, phone, game = device(DESKTOP), device(PHONE), table(study)
    sign_in(desk, site, "owner")
    desk.goto(site + reverse("forms", args=["night"]))
    check_page(desk, "forms")
    build_a_form(desk)
    desk.goto(site + reverse("session-answers", args=["night", game.pk]))
    check_page(desk, "who-has-answered-covered")
    press(desk, "Show the secrets", "link")

    phone.goto(in_the_room(site) + tasks(game, "Blue", Moment.BEFORE_REVEAL)[0].url)
    phone.get_by_label("Red").check()
    check_page(phone, "answer-suspects")
    press(phone, "Finish")
    expect(phone.get_by_text("Your answers are saved.")).to_be_visible()
    assert list(Suspicion.objects.values_list("seat", "target", "late")) == [("Blue", "Red", False)]
    finish(game, "Red")

    phone.goto(in_the_room(site) + tasks(game, "Blue", Moment.AFTER_PLAY)[0].url)
    press(phone, "Finish")
    expect(phone.get_by_text("Please answer this one.")).to_have_count(2)
    phone.keyboard.press("ArrowRight")
    expect(desk.get_by_text("2 answered")).to_be_visible()
    phone.route("**/save/", lambda route: route.abort())
    expect(question(phone, "What dragged?")).to_be_hidden()
    question(phone, "It <b>dragged").get_by_label("5, Strongly agree").check()
    phone.get_by_role("textbox", name="What dragged?").fill("The long wait")
    phone.reload()
    expect(phone.get_by_role("textbox", name="What dragged?")).to_have_value("The long wait")
    expect(phone.get_by_text("Kept on this phone")).to_be_visible()
    check_page(phone, "answer-grid")
    press(phone, "Finish")
    expect(phone.get_by_text("Some answers are still on this phone")).to_be_visible()
    phone.unroute("**/save/")
    expect(phone.get_by_text("Your answers are saved.")).to_be_visible()
    expect(desk.get_by_text("1 of 3 finished.")).to_have_count(2)
    check_page(desk, "who-has-answered")

    respond(study.forms.get(), game, "Red", it_was_fun=5, it_b_dragged_b=2)
    desk.goto(site + reverse("dashboard", args=["night", "survey"]))
    expect(desk.get_by_text("Enjoyment averages 3.00 on a scale of 1 to 5.")).to_be_visible()
    expect(desk.locator("#ratings .chart").get_by_text("It <b>dragged</b>.")).to_be_visible()
    expect(desk.locator("#won")).to_contain_text("4.50 for “won” and 1.50 for “lost”")
    check_page(desk, "survey-dashboard")
    press(desk, "Search and tag the text answers", "link")
    desk.get_by_label("Tags").fill("Downtime")
    desk.keyboard.press("Enter")
    expect(desk.get_by_text("saved", exact=True)).to_be_visible()
    desk.reload()
    press(desk, "downtime (1)", "link")
    expect(desk.get_by_text("The long wait")).to_be_visible()
    check_page(desk, "texts")


EVERY_KIND = definition(
    [
        likert("seven", low=-3, high=3, labels=["Not at all", "Entirely"]),
        item("luck", "slider", low=0, high=100, step=5, labels=["None", "All"]),
        item("order", "ranking", options=["Theme", "Pace", "Art"], required=True),
        item("cues", "multiple", options=["Eyes", "Voice"], most=1),
    ],
    [
        item("age", "number", low=0, high=120),
        item("clear", "turn"),
        item("taught", "single", options=["Demo", "Blind"]),
    ],
)


def test_every_kind_is_answered_by_keyboard_from_the_forms_own_link(site, device, study):
    form, page = publish(study, EVERY_KIND), device(PHONE, color_scheme="dark")
    page.goto(in_the_room(site) + reverse("form-link", args=[form.token]))
    press(page, AGREE)

    def key(control, *keys):
        for one in keys:
            control.press(one)

    key(question(page, "seven?").get_by_label("-3, Not at all"), "Space")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")
    key(page.get_by_role("slider"), "ArrowRight", "ArrowRight")
    for option in ("Art", "Theme", "Voice"):
        key(page.get_by_label(option), "Space")
    expect(page.get_by_label("Eyes")).to_be_disabled()
    key(page.get_by_role("button", name="Next"), "Enter")
    expect(page.get_by_text("Please put them all in order.")).to_be_visible()
    check_page(page, "answer-kinds")
    key(page.get_by_label("Pace"), "Space")
    key(page.get_by_role("button", name="Next"), "Enter")
    page.get_by_role("textbox", name="age?").fill("300")
    page.get_by_role("textbox", name="clear?").fill("6")
    key(page.get_by_label("Demo"), "Space")
    key(page.get_by_role("button", name="Clear: taught?"), "Enter")
    key(page.get_by_role("button", name="Finish"), "Enter")
    expect(page.get_by_role("textbox", name="age?")).to_be_focused()
    page.keyboard.press("Backspace")
    key(page.get_by_role("button", name="Finish"), "Enter")
    expect(page.get_by_text("Your answers are saved.")).to_be_visible()
    response = Response.objects.get()
    assert response.answers == {
        "seven": -3,
        "luck": 60,
        "order": ["Art", "Theme", "Pace"],
        "cues": ["Voice"],
        "age": 30,
        "clear": 6,
    }
    assert (response.finished, response.participant) == (True, study.participants.get())


def test_an_upload_paper_and_an_interview_beside_the_timeline(site, device, study, tmp_path):
    page, game = device(PHONE), table(study)
    log.append_all(game, [entry("vote", seat="Red", turn=2)])
    finish(game, "Red")
    sign_in(page, site, "owner")
    (path := tmp_path / "night.csv").write_text("id;Fun;Dull;Nick\n1;Often;Never;Zed\n2;Never;Often;Yan\n")
    page.goto(site + reverse("import-answers", args=["night"]))
    page.locator("input[type=file]").set_input_files(path)
    press(page, "Upload and preview")
    page.get_by_label("Scales of a new form").fill("Joy=Fun,-Dull")
    page.get_by_label("Scales of words").fill("Never,Sometimes,Often")
    page.get_by_label("Read Nick as").select_option("personal")
    press(page, "Update the preview")
    expect(page.get_by_text("Kept as personal data: Nick.")).to_be_visible()
    check_page(page, "answers-preview")
    press(page, "Import")
    press(page, "See the responses", "link")
    expect(page.get_by_role("row", name="2 – 1")).to_be_visible()
    check_page(page, "form")

    questionnaires.publish(form := questionnaires.add_ready_made(study, "table-feedback"))
    page.goto(site + reverse("form-sheet", args=["night", form.pk]))
    check_page(page, "form-sheet")
    page.goto(site + reverse("type-in-answers", args=["night", form.pk]) + f"?session={game.pk}")
    page.get_by_label("Seat").select_option(label="Green")
    press(page, "Start typing")
    page.get_by_label("Pride").check()
    question(page, "My choices mattered").get_by_label("4, Agree").check()
    press(page, "Finish")
    expect(page.get_by_text("Your answers are saved.")).to_be_visible()
    assert form.responses.get().answers == {"emotions": ["Pride"], "meaningful": 4}

    page.goto(site + reverse("interviews", args=["night"]))
    press(page, "Blue · Blue of t1", "link")
    press(page, "Pin to turn 2")
    page.get_by_label("What did they say?").fill("That vote gave her away")
    page.get_by_label("Tags").fill("tells")
    page.reload()
    press(page, "Keep as a quote")
    expect(page.locator("#notes")).to_contain_text("That vote gave her away")
    check_page(page, "interview-timeline")
    page.get_by_role("link", name="Correct: That vote").click()
    page.get_by_label("What they said").fill("That vote gave him away")
    check_page(page, "interview-correction")
    press(page, "Save")
    expect(page.locator("#notes")).to_contain_text("That vote gave him away")
    assert list(InterviewNote.objects.values_list("turn", "quote", "tags")) == [(2, True, ["tells"])]


def test_an_interview_pins_its_notes_to_the_turn_of_the_replay(site, device, study):
    play, page = start(study, ("person", "mimic")), device(DESKTOP)
    phone = Phone(play, 1)
    phone.post("ready")
    for _ in range(2):
        phone.move(phone.look()["decisions"][-1]["actions"][0]["id"])
    phone.post("abandon")
    sign_in(page, site, "owner")
    page.goto(site + reverse("interview", args=["night", play.session.seats.get(kind=SeatKind.HUMAN).pk]))
    expect(page.get_by_label("Turn", exact=True)).to_have_value("0")
    page.frame_locator("#replay").get_by_role("slider").fill("1")
    expect(page.get_by_label("Turn", exact=True)).to_have_value("1")
    expect(page.get_by_role("button", name="Keep as a quote")).to_be_disabled()
    check_page(page, "interview-replay")


def test_a_double_tap_turns_one_screen_and_a_closed_form_keeps_what_was_typed_in_time(site, device, study):
    hours = item("hours", "number")
    form = publish(study, definition([likert("a")], [item("b", "single", options=list("stuvwxyz"))], [hours]))
    page, game = device(PHONE), table(study)
    response = begin(form, game, "Red")
    page.goto(in_the_room(site) + reverse("answer", args=[response.token]))
    expect(page.get_by_text("These questions open when the game is over.")).to_be_visible()
    check_page(page, "answer-not-yet")
    finish(game)
    press(page, "Check again", "link")
    double_tap(page.get_by_role("button", name="Next"))
    expect(question(page, "b?")).to_be_visible()
    expect(page.locator("input:checked")).to_have_count(0)
    double_tap(page.get_by_role("button", name="Next"))
    field = page.get_by_role("textbox", name="hours?")
    field.press_sequentially("2,500")
    press(page, "Finish")
    expect(page.get_by_text("Please write 2500 or 2.500")).to_be_visible()
    check_page(page, "answer-number")

    page.route("**/save/", lambda route: route.abort())
    field.clear()
    field.press_sequentially("2,5")
    expect(page.get_by_text("Kept on this phone")).to_be_visible()
    questionnaires.offer(form, "after", None, open=False)
    page.reload()
    expect(page.get_by_text("Some answers are still on this phone")).to_be_visible()
    check_page(page, "answer-closed")
    page.unroute("**/save/")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert list(Response.objects.values_list("answers", "finished")) == [({"hours": 2.5}, False)]


def test_the_dashboard_says_what_it_has_not_pooled(site, device, study):
    questions = [likert("fun"), likert("dull"), item("order", "ranking", options=["Art", "Pace"])]
    form, game = (
        publish(study, definition(questions, scales=[{"name": "Joy", "items": ["fun"]}])),
        table(study),
    )
    finish(game, "Red")
    respond(form, game, "Red", fun=5, dull=1, order=["Art", "Pace"])
    page = device(PHONE)
    sign_in(page, site, "owner")
    page.goto(site + reverse("edit-item", args=["night", form.pk, "order"]))
    page.get_by_label("Options").fill("Looks\nPace")
    check_page(page, "form-item-published")
    double_tap(page.get_by_role("button", name="Save"))
    expect(page.get_by_text("Earlier answers will count under the new names")).to_be_visible()
    press(page, "Joy", "link")
    page.get_by_label("dull?").select_option("reversed")
    press(page, "Save")
    double_tap(page.get_by_role("button", name="Publish as version 2"))
    expect(page.get_by_text("Version 2 is published.")).to_be_visible()
    respond(study.forms.get(), game, "Blue", fun=2, dull=2, order=["Looks"])
    page.goto(site + reverse("dashboard", args=["night", "survey"]))
    expect(page.get_by_text("“Joy” changed after people had answered")).to_be_visible()
    expect(page.get_by_text("Joy (form version 1) averages 5.00")).to_be_visible()
    expect(page.get_by_text("“Looks” comes first, with an average place of 1.0.")).to_be_visible()
    check_page(page, "survey-dashboard-versions")
