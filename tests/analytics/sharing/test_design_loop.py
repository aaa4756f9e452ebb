"""A designer's whole loop, in Chromium: two rule versions, an experiment, a comparison and a shared report."""

from playwright.sync_api import expect

from tests.browser_fixtures import PHONE, ROOM_HOST, check_page, sign_in
from tests.makers import make_version

GAMES = 30


def test_from_a_rule_change_to_a_link_for_a_publisher(site, study, device):
    make_version(study, "Duel", "Long", "micro_combat", {"hp": 21})
    page = device()
    sign_in(page, site, "owner")

    def tab(name):
        page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()

    def press(name, role="button"):
        page.get_by_role("main").get_by_role(role, name=name, exact=True).click()

    page.goto(f"{site}/studies/night/games/")
    press("Duel", "link")
    press("New rule version", "link")
    page.get_by_label("Name").fill("Short")
    page.locator("input[name$='hp']").fill("7")
    press("Save")

    press("Compare with Long", "link")
    expect(page.locator("#verdict h2")).to_have_text("There is no finished game of “Long” or “Short” yet.")
    press("Let bots play both", "link")
    page.get_by_label("Games for each variant").fill(str(GAMES))
    page.get_by_label("Seed").fill("1")
    press("Check and estimate")
    press("Start")
    expect(page.locator("main:not(:has(.working)) nav[aria-label='This experiment']")).to_be_visible()

    tab("Findings")
    tab("Compare versions")
    expect(page.locator("#verdict h2")).to_contain_text("experiment, “Short” is clearly shorter")
    finding = page.locator("#verdict h2").inner_text()

    press("Share this comparison", "link")
    page.get_by_label("Title").fill("A shorter duel")
    press("Choose what it shows")
    expect(page.get_by_role("link", name="Preview")).to_be_visible()
    press("Make a link")
    link = page.get_by_label("Anyone with this link").input_value()
    check_page(page, "share-report")

    stranger = device(PHONE)
    stranger.goto(link.replace("localhost", ROOM_HOST))
    expect(stranger.get_by_role("heading", level=1)).to_have_text("A shorter duel")
    for words in (finding, "hp: 21 → 7", f"{GAMES} games before and {GAMES} after; the same deals"):
        expect(stranger.get_by_role("main")).to_contain_text(words)
    assert stranger.context.cookies() == []
    check_page(stranger, "shared-link")

    page.once("dialog", lambda dialog: dialog.accept())
    press("Revoke the link")
    expect(page.get_by_role("button", name="Make a link")).to_be_visible()
    assert stranger.reload().status == 404
    expect(stranger.get_by_role("heading", level=1)).to_have_text("There is no report here")
