from playwright.sync_api import expect

from backtalk.jobs.runner import run_due_jobs
from tests.browser_fixtures import PHONE, check_page, sign_in


def test_from_the_form_through_progress_to_a_plot_and_a_replay(live_server, device, combat):
    page = device(PHONE)
    sign_in(page, live_server.url, "owner")
    page.goto(f"{live_server.url}/studies/night/experiments/")
    page.get_by_role("link", name="New experiment").click()
    page.get_by_label("Games for each variant").fill("10")
    page.get_by_label("HP", exact=True).fill("4-12 step 4")
    page.get_by_label("HP", exact=True).press("Enter")
    expect(page.locator("#estimate")).to_contain_text("30 games, in about 10 seconds")
    check_page(page, "experiment-new")
    page.get_by_role("button", name="Start").click()

    # No worker runs, so the test says when the games are played.
    expect(page.get_by_text("0 of 30 games played.")).to_be_visible()
    run_due_jobs()
    expect(page.locator("#plot .point")).to_have_count(3)
    page.get_by_label("Measure").select_option(label="Wins by position 1")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#plot h2")).to_have_text("How does “Wins by position 1” depend on HP?")
    expect(page.locator("#plot .errorbar")).to_have_count(3)
    check_page(page, "experiment-plot")

    longest = page.get_by_role("link", name="The longest")
    turns = longest.locator("p").first.inner_text().rpartition(" ")[2]
    longest.click()
    expect(page.locator("#turn")).to_have_text("Set-up")
    page.get_by_role("button", name="Step forward").click()
    expect(page.locator("#turn")).to_have_text(f"Turn 1 of {turns}")
    expect(page.locator("#game svg").first).to_be_visible()
