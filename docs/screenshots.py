"""Retakes the manual's pictures, of simulated games: `uv run python -m docs.screenshots`."""

import csv
import html
import io
import os
import secrets
import shutil
import tempfile
from pathlib import Path
from random import Random

from playwright.sync_api import Page, expect, sync_playwright

from tests.serving import serve

IMAGES = Path(__file__).parent / "images"
DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 390, "height": 800}
PATIENCE_MS = 120_000
SLIP_MS = 320


def press(page: Page, name: str, role: str = "button", group: str = "") -> None:
    page.wait_for_timeout(SLIP_MS)
    within = page.get_by_role("group", name=group, exact=True) if group else page
    within.get_by_role(role, name=name, exact=True).first.click()  # type: ignore[arg-type]


def settle(page: Page) -> None:
    """A page polls while games or figures are on their way."""
    page.wait_for_load_state()
    expect(page.locator("[hx-trigger*=every]")).to_have_count(0)


def photograph(page: Page, name: str, part: str = "") -> None:
    settle(page)
    page.mouse.move(0, 0)
    (page.locator(part).first if part else page).screenshot(path=IMAGES / f"{name}.png")


def work_on(page: Page, study: str, game: str) -> None:
    page.goto(f"{study}games/")
    press(page, f"Work on {game}")
    page.wait_for_url(study)
    settle(page)


def open_example(page: Page, first_link: str) -> str:
    password = secrets.token_urlsafe()
    page.goto(first_link)
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password", exact=True).fill(password)
    page.get_by_label("Password again").fill(password)
    press(page, "Create account")
    page.get_by_role("link", name="Example study").click()
    expect(page.locator("#learned")).to_be_visible()
    settle(page)
    return page.url


def made_up_sheet() -> list[list[object]]:
    chance, rows = Random(4), [["Date", "Rules", "Player", "Faction", "VP"]]
    for day in range(1, 25):
        for at, faction in enumerate(chance.sample(["Fox", "Owl", "Bear", "Hare"], 4)):
            game = [f"2026-03-{day:02}", "v1"] if at == 0 else ["", ""]
            rows.append(
                [*game, f"Bot {'ABCD'[at]}", faction, round(chance.gauss(40 + 8 * (faction == "Fox"), 6))]
            )
    return rows


def photograph_own_games(desk: Page, phone: Page, address: str) -> None:
    rows, text = made_up_sheet(), io.StringIO()
    csv.writer(text).writerows(rows)
    cells = "".join("<tr>" + "".join(f"<td>{html.escape(str(one))}" for one in row) for row in rows[:10])
    paper = desk.context.new_page()
    paper.set_content(
        "<style>table{border-collapse:collapse;font:15px sans-serif}td{padding:5px 12px;border:1px solid #ccc}"
        f"tr:first-child{{font-weight:bold;background:#eee}}</style><table>{cells}</table>"
    )
    photograph(paper, "sheet", "table")
    desk.goto(address)
    file = {"name": "Simulated games.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode()}
    desk.get_by_label("Drop your spreadsheet").set_input_files(file)  # type: ignore[arg-type]
    expect(desk.get_by_role("button", name="Import").first).to_be_visible()
    photograph(desk, "preview")
    desk.get_by_role("button", name="Import").first.click()
    desk.wait_for_url("**/findings/strength/")
    press(desk, "Home", "link")
    wide = desk.viewport_size
    desk.set_viewport_size({"width": 400, "height": 800})
    photograph(desk, "answer", ".finding")
    desk.set_viewport_size(wide)  # type: ignore[arg-type]

    phone.goto(f"{desk.url}record/")
    phone.locator(".who").first.click()
    for name in ("Owl", "Fox", "Hare", "Bear", "3", "1", "Plus", "8"):
        press(phone, name)
    photograph(phone, "record")

    desk.goto(f"{desk.url}blind-tests/new/")
    press(desk, "Next: files and groups")
    rules = {"name": "Rulebook.txt", "mimeType": "text/plain", "buffer": b"Simulated rules. " * 900}
    desk.get_by_label("Drop the rulebook").set_input_files(rules)  # type: ignore[arg-type]
    expect(desk.get_by_role("link", name="Rulebook.txt")).to_be_visible()
    desk.get_by_label("Their name").fill("A made-up club")
    press(desk, "Make a link")
    expect(desk.get_by_role("link", name="Save as one file")).to_be_visible()
    desk.screenshot(path=IMAGES / "blind-test.png", full_page=True)


def photograph_findings(page: Page, study: str) -> None:
    work_on(page, study, "Thornwood (made up)")
    photograph(page, "home")
    for kind in ("strength", "versions"):
        page.goto(f"{study}findings/{kind}/")
        expect(page.locator(".chart .scatterlayer .trace").first).to_be_attached()
        page.evaluate("document.querySelector('.panel').scrollIntoView()")
        photograph(page, kind, ".panel" if kind == "strength" else "")
    work_on(page, study, "Saltmarket (made up)")
    photograph(page, "hidden-roles")
    press(page, "One page for a publisher")
    expect(page.locator(".one-page")).to_be_visible()
    photograph(page, "one-page", ".one-page")
    page.goto(f"{study}compare/")
    photograph(page, "comparison")
    page.goto(f"{study}sketches/")
    page.get_by_role("link", name="Pack your bag").click()
    page.get_by_role("button", name="rope").wait_for()
    photograph(page, "sketch")


def photograph_logger(page: Page, study: str) -> None:
    page.goto(f"{study}night/")
    press(page, "Open tables", "link")
    press(page, "Open")
    press(page, "Log", "link")
    press(page, "Start turn 1")
    for seat, group, name in (
        ("Red", "Told", "Green"),
        ("Blue", "Moments", "confused"),
        ("Green", "Moments", "great moment"),
        ("Yellow", "Suspects", "Red"),
    ):
        press(page, seat, group="Who")
        press(page, name, group=group)
    press(page, "Blue", group="Who")
    expect(page.locator("#saved")).to_have_text("All saved")
    page.screenshot(path=IMAGES / "logger.png")


def main() -> None:
    expect.set_options(timeout=PATIENCE_MS)
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder) / "home") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        desk = browser.new_context(viewport=DESKTOP).new_page()
        study = open_example(desk, server.first_link)
        phone = browser.new_page(viewport=PHONE, storage_state=desk.context.storage_state())
        photograph_own_games(desk, phone, server.address)
        photograph_findings(desk, study)
        photograph_logger(phone, study)


if __name__ == "__main__":
    main()
