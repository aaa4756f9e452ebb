from playwright.sync_api import expect

from tests.browser_fixtures import PHONE, check_page, sign_in


def test_a_designer_compares_changes_and_sweeps(site, study, device):
    page = device()
    sign_in(page, site, "owner")
    page.goto(f"{site}/studies/night/lab/")
    deck = page.get_by_role("group", name="Mechanic 2")
    deck.get_by_label("Copies").fill("2")
    deck.get_by_label("Copies").blur()
    expect(page.get_by_role("row", name="Deck, 2 copies 12 9.7%")).to_be_visible()
    page.wait_for_url("**/lab/?*copies2=2*")
    expect(page.locator(".chart .main-svg").first).to_be_visible()
    page.get_by_label("Another mechanic").select_option(label="Belt of 1")
    page.get_by_role("button", name="Add it").click()
    expect(page.locator("#fairness .legendtext")).to_have_count(4)
    with page.expect_download() as download:
        page.locator("#runs").get_by_role("button").click()
    assert download.value.suggested_filename == "night-runs.svg"

    page.get_by_role("link", name="Sweep").click()
    page.get_by_label("Most reshuffle cards").fill("1")
    page.get_by_label("Most copies").fill("1")
    page.get_by_label("Most held out").fill("2")
    page.get_by_role("button", name="Sweep").click()
    expect(page.locator("#sweep .legendtext")).to_have_count(7)
    check_page(page, "lab-sweep")
    page.get_by_role("link", name="The paper").click()
    expect(page.locator("#fairness .legendtext")).to_have_count(5)
    check_page(page, "lab-paper")

    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.go_back()
    page.get_by_role("link", name="Compare them side by side").click()
    page.get_by_role("button", name="Remove mechanic 1").click()
    expect(page.locator("#fairness .legendtext")).to_have_count(4)
    check_page(page, "lab")
