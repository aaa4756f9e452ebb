from playwright.sync_api import expect

from tests.analytics.solver.ferries import ferry
from tests.browser_fixtures import PHONE, check_page, sign_in


def test_from_the_form_to_a_replayed_trace(study, site, device):
    ferry(study)
    page = device(PHONE)
    sign_in(page, site, "owner")
    page.goto(f"{site}/studies/night/machine-play/")
    page.get_by_role("link", name="Ferry · v1").click()
    page.get_by_label("Look for").select_option(label="Any playthrough that meets the conditions")
    page.get_by_label("State or event").select_option(label="a win")
    page.get_by_role("button", name="Add a condition").click()
    second = page.locator(".condition").last
    second.get_by_label("State or event").select_option("ferry(cabbage)")
    second.get_by_label("Condition").select_option(label="happens in step …")
    second.get_by_label("Step", exact=True).fill("3")
    page.get_by_label("Different playthroughs").fill("2")
    check_page(page, "machine-play-form")
    page.get_by_role("button", name="Search", exact=True).click()

    expect(page.get_by_text("The shortest such playthrough has 7 steps.")).to_be_visible()
    expect(page.get_by_text("The game ends in a win")).to_be_visible()
    crossings = ["goat", "row", "cabbage", "goat", "wolf", "row", "goat"]
    expect(page.locator(".trace[open] li")).to_have_text(
        [one if one == "row" else f"ferry {one}" for one in crossings]
    )
    expect(page.locator(".trace")).to_have_count(2)
    check_page(page, "machine-play-answer")
    page.get_by_role("link", name="Replay playthrough 1").click()

    expect(page.get_by_role("heading", name="Replay of playthrough 1")).to_be_visible()
    expect(page.locator("#turn")).to_have_text("Set-up")
    page.get_by_role("slider").fill("7")
    expect(page.locator("#game").get_by_text("Everyone is across.").first).to_be_visible()
