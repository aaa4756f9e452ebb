"""From the first start to the detection dashboard, in Chromium, against real processes."""

import csv
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser_fixtures import PHONE, check_page
from tests.makers import PASSWORD, real_data
from tests.serving import ROOT, need, serve


def source_files():
    """What the four packages hold, read from the disk: the build leaves out whatever git ignores."""
    return {
        path.relative_to(package.parent).as_posix()
        for root in ("platform", "games", "surveys", "analytics")
        for package in (ROOT / root).glob("backtalk*")
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


def uv(*arguments, **more):
    program = need(shutil.which("uv"), "uv is not on PATH")
    # Compiling every module of every dependency would take longer than the test.
    env = {name: value for name, value in os.environ.items() if name != "UV_COMPILE_BYTECODE"}
    subprocess.run([program, "-q", *arguments], check=True, env=env, **more)


def install_wheel(folder):
    uv("build", "--wheel", "-o", folder / "dist", ROOT)
    [built] = (folder / "dist").glob("*.whl")
    with zipfile.ZipFile(built) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == source_files()
    uv("venv", "--python", sys.executable, folder / "env")
    uv("pip", "install", "--python", folder / "env", built, cwd=folder)
    return (
        shutil.which("backtalk", path=folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")),
    )


def test_an_install_from_a_git_url_has_every_committed_file(tmp_path):
    need((ROOT / ".git").exists(), "this is not a git checkout")
    uv("pip", "install", "--no-deps", "--target", tmp_path, f"git+{ROOT.as_uri()}", cwd=tmp_path)
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "platform", "games", "surveys", "analytics"]
    committed = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    assert len(committed) > 500
    assert [name for name in committed if not (tmp_path / name.partition("/")[2]).is_file()] == []


def upload_to_new_study(page, address, name, file):
    page.goto(address)
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create study").click()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("heading", name="Ready to import")).to_be_visible()


@pytest.mark.own_database
def test_real_playtests_reach_the_detection_dashboard_of_an_installed_wheel(device, tmp_path):
    avalon = shutil.make_archive(tmp_path / "avalon", "zip", real_data("avalon").parent, "avalon")
    with serve(tmp_path / "home", program=install_wheel(tmp_path)) as server:
        page = device()
        page.goto(server.first_link)
        page.get_by_label("Username").fill("owner")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_label("Add an example study").uncheck()  # It is costly, and has a test of its own.
        page.get_by_role("button", name="Create account").click()
        expect(page.get_by_role("button", name="Add the example study")).to_be_visible()

        upload_to_new_study(page, server.address, "Avalon", avalon)
        expect(page.get_by_text("120 seats, 54 winners, 926 events, 485 suspicions")).to_be_visible()
        page.get_by_role("button", name="Import", exact=True).click()
        page.get_by_role("link", name="See the findings").click()
        page.get_by_role("link", name="Can players tell who is who?").click()
        answer = "Uninformed players named the right side 115 of 162 times (71%),"
        answer += " where a blind guess gets 52%."
        expect(page.get_by_text(answer)).to_be_visible()
        expect(page.locator("#by-turn .scatterlayer .trace").first.locator(".point")).to_have_count(6)

        with page.expect_download() as download:
            page.locator("#by-turn").get_by_role("button", name="SVG").click()
        drawn = download.value.path().read_text("utf-8")
        assert all(words in drawn for words in ("Chance</text>", "Do they get better", "From 162 notes"))
        with page.expect_download() as download:
            page.locator("#by-turn").get_by_role("link", name="CSV").click()
        rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        assert [f"{row['hits']}/{row['n']}" for row in rows] == [
            "2/4",
            "15/28",
            "48/71",
            "37/41",
            "11/16",
            "2/2",
        ]

        page.goto(f"{server.address}/api/v1/docs/")
        # A long list of routes is drawn only as far as it is scrolled.
        expect(page.locator(".opblock-summary-path").first).to_contain_text("/api/v1/")

        page.goto(f"{server.address}/studies/avalon/findings/detection/")
        check_page(page, "avalon-detection")
        page.set_viewport_size(PHONE)
        page.reload()
        check_page(page, "avalon-detection")

        upload_to_new_study(page, server.address, "Club", real_data("bgstats") / "BGStatsExport.json")
        page.get_by_role("button", name="Import", exact=True).click()
        page.get_by_role("link", name="See the findings").click()
        page.get_by_role("link", name="Wins and length").click()
        expect(page.locator(".stats dd")).to_have_text(["596", "146", "1,468", "643"])
    assert "Traceback" not in server.output
