from playwright.sync_api import expect

from backtalk_games.sketches.shipped import source_of
from tests.browser_fixtures import PHONE, check_page, sign_in
from tests.games.web.plays import start
from tests.surveys.makers import definition, likert, publish

TITLE = "<b>Größe</b>"


def test_a_sketch_goes_from_a_file_to_a_remote_testers_questionnaire(live_server, device, study):
    site = live_server.url  # With no worker, which would compute every dashboard when the game ends.
    publish(study, definition([likert("fun")], title="How was it"))
    page = device()
    sign_in(page, site, "owner")
    page.goto(f"{site}/studies/night/sketches/workbench/")
    text = f"{source_of('inventory')}ui_title(“{TITLE}”)."
    file = {
        "name": "bag.txt",
        "mimeType": "text/plain",
        "buffer": text.replace("\n", "\r\n").encode("utf-16"),
    }
    expect(page.locator("#problems")).to_contain_text("Type the rules or upload a file")
    expect(page.locator("#game")).to_be_hidden()
    page.locator("#file").set_input_files(file)
    expect(page.locator("#problems")).to_contain_text("Line 11 “ is a curly quote")
    mended = text.replace("“", '"').replace("”", '"')
    page.get_by_label("The sketch").fill(mended)
    page.reload()
    expect(page.get_by_label("The sketch")).to_have_value(mended)
    page.get_by_role("button", name="map in floor").click()
    expect(page.get_by_role("img", name="map in bag")).to_be_visible()
    check_page(page, "sketch-workbench")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="map in floor")).to_be_visible()
    page.get_by_role("button", name="Save as a version").click()
    page.get_by_role("textbox", name="Game").fill("Bag")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved Bag · v1.")).to_be_visible()
    check_page(page, "sketches")
    page.get_by_role("link", name="Link for testers").click()
    page.get_by_role("button", name="Make a link").click()

    phone = device(PHONE)
    phone.goto(page.get_by_label("Link", exact=True).input_value())
    expect(phone.get_by_role("heading", name="Bag")).to_be_visible()
    phone.get_by_role("button", name="Play", exact=True).click()
    expect(phone.get_by_role("heading", name=TITLE)).to_be_visible()
    check_page(phone, "sketch-play")
    phone.keyboard.press("Tab")
    phone.get_by_role("button", name="lamp in floor").focus()
    for thing in ("lamp", "map", "rope"):
        expect(phone.get_by_role("button", name=f"{thing} in floor")).to_be_focused()
        phone.keyboard.press("Enter")
    expect(phone.get_by_text("Nothing left to do.")).to_be_visible()
    expect(phone.get_by_role("link", name="How was it")).to_be_visible()
    assert (study.sessions.get().turns, study.sessions.get().status) == (3, "finished")

    drillbot = start(study, ["person"], engine="sketch", constants={"tick_ms": 0})
    phone.set_viewport_size({"width": 360, "height": 640})
    phone.goto(site + drillbot.screens.get(player=1).get_absolute_url())
    reach = phone.locator(".token.open > rect").first.bounding_box()
    assert round(min(reach["width"], reach["height"])) == 44
