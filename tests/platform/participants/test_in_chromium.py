import re

from django.urls import reverse
from playwright.sync_api import expect

from backtalk import log
from backtalk.participants import people
from backtalk.participants.players import join_url, me_url
from tests.browser_fixtures import DESKTOP, PHONE, ROOM_HOST, check_page, sign_in
from tests.makers import add_member, entry, finish
from tests.platform.participants.joined import AGREE, joined_client


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_contain_text(text)


def test_a_player_joins_lends_their_phone_and_withdraws(site, device, study):
    room = re.sub(r"localhost|127\.0\.0\.1", ROOM_HOST, site)
    page = device({"width": 375, "height": 667})
    page.goto(room + join_url(study, me_url(study, "/j/")))
    expect(page.get_by_role("button", name="Neither")).to_be_in_viewport(ratio=1)
    check_page(page, "consent")
    press(page, AGREE)
    lender, code = study.participants.get(), page.locator(".own-code").inner_text()
    heading(page, lender.pseudonym)
    check_page(page, "me")

    press(page, "Lend this phone", "link")
    page.get_by_label("PIN").fill("4711")
    check_page(page, "lend")
    press(page, "Hide my pages and lend it")
    heading(page, "Before you play")
    for _ in range(2):
        page.go_back()
        heading(page, "Before you play")
        assert code not in page.content()
    press(page, "Analysis only: do not quote me")
    heading(page, "You are")
    borrowers_code = page.locator(".own-code").inner_text()
    assert borrowers_code != code
    check_page(page, "welcome")

    page.goto(room + me_url(study, "/j/"))
    press(page, "Hand this phone on, or back", "link")
    expect(page.get_by_role("link", name="This is my phone: take it back")).to_be_in_viewport(ratio=1)
    press(page, "This is my phone: take it back", "link")
    page.get_by_label("PIN").fill("4711")
    check_page(page, "take-back")
    press(page, "Take it back")
    heading(page, "Join a game")

    own = device(DESKTOP, color_scheme="dark")
    own.goto(room + join_url(study, me_url(study, "/j/")))
    check_page(own, "consent")
    press(own, "I have played before", "link")
    own.get_by_label("Your own code").fill(borrowers_code.lower())
    check_page(own, "own-code")
    press(own, "Continue")
    press(own, "Withdraw from the study", "link")
    check_page(own, "withdraw")
    press(own, "Withdraw and erase my data")
    heading(own, "You have withdrawn")
    assert list(study.participants.all()) == [lender]
    page.goto(room + me_url(study, "/j/"))
    heading(page, lender.pseudonym)


def test_a_researcher_after_the_night(site, device, study, running, ann):
    for marks in ("1b 2b 4c 5c 7g", "1b 4c 6c 7g 8b"):
        codes = {"b": "bored", "c": "confused", "g": "great moment"}
        said = [entry("moment", turn=int(turn), data={"code": codes[code]}) for turn, code in marks.split()]
        log.append_all(running, said, add_member(study, "observer"))
    finish(running, "Red", turns=9)
    joined_client(study, "analysis", people.create_participant(study, "Twin Tapir"))
    page, base = device(PHONE), f"{site}/studies/{study.slug}"
    sign_in(page, site, "owner")

    page.goto(f"{base}/consent/")
    page.get_by_text("Write a new version").click()
    page.get_by_label("Consent text").fill("We record your play.\n\nAsk us anything.")
    press(page, "Publish")
    expect(page.get_by_text("Version 2 is published.")).to_be_visible()
    check_page(page, "consent-texts")

    page.goto(f"{base}/participants/")
    check_page(page, "participants")
    press(page, "Quiet Quokka", "link")
    press(page, "Record consent given on paper", "link")
    page.get_by_role("group", name="analysis").get_by_label("Yes").check()
    page.get_by_role("group", name="quoted").get_by_label("No").check()
    check_page(page, "paper-consent")
    press(page, "Save")
    press(page, "Merge a duplicate", "link")
    page.get_by_label("also joined as").select_option(label="Twin Tapir")
    press(page, "Merge")
    press(page, "Show the code", "link")
    expect(page.get_by_text("Also known as Twin Tapir.")).to_be_visible()
    check_page(page, "participant")

    page.goto(site + running.get_absolute_url())
    press(page, "Lock")
    expect(page.get_by_text("This session is locked")).to_be_visible()
    expect(page.get_by_role("link", name="Correct entry")).to_have_count(0)

    page.goto(f"{base}/participants/{ann.pk}/withdraw/")
    check_page(page, "withdraw-participant")
    press(page, "Withdraw and erase")
    expect(page.get_by_text("They are withdrawn.")).to_be_visible()
    page.goto(site + running.get_absolute_url())
    check_page(page, "locked-session")
    press(page, "Unlock", "link")
    page.get_by_label("Why?").fill("A sheet turned up")
    press(page, "Unlock")
    expect(page.get_by_text("by owner: A sheet turned up")).to_be_visible()

    page.goto(site + reverse("dashboard", args=[study.slug, "agreement"]))
    expect(page.get_by_text("(kappa): 0.51")).to_be_visible()
    expect(page.get_by_text("Computing the figures")).to_have_count(0)
    page.wait_for_load_state()
    expect(page.locator("#by-code .chart svg").first).to_be_visible()
    check_page(page, "agreement")
