"""The main job on Windows Python, under Wine. `.ci/other-systems` sets that up and runs this."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

from tests.serving import eventually

SHEET = "Date;Version;Zoë ♠;Ben\n" + "".join(
    f"{day}.03.2026;v{1 + day // 9};{20 + day % 7};{23}\n" for day in range(1, 17)
)


class Windows:
    def __init__(self, python, folder):
        self.command = ["wine", python, "-c", "from backtalk.site.cli import main; main()"]
        self.folder = folder

    def start(self, home, *arguments):
        """Under Wine, Python dies if its output goes to a Unix file, so it goes to a pipe."""
        settings = os.environ | {
            "BACKTALK_HOME": f"Z:{self.folder / home}",
            "BACKTALK_TIME_ZONE": "Europe/Berlin",
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen([*self.command, *arguments], env=settings, cwd=self.folder, **pipes)

    def run(self, home, *arguments):
        process = self.start(home, *arguments)
        said = process.communicate(timeout=600)[0].decode()
        assert (process.returncode, "Traceback" in said) == (0, False), said
        return said


class Visitor(requests.Session):
    def __init__(self, site):
        super().__init__()
        self.site, self.trust_env = site, False

    def page(self, path, **options):
        answer = self.get(self.site + path, timeout=60, **options)
        answer.raise_for_status()
        return answer

    def submit(self, path, **options):
        answer = self.post(
            self.site + path, headers={"X-CSRFToken": self.cookies["backtalk_csrf"]}, **options
        )
        assert answer.ok, answer.text
        return answer

    def jobs(self, study):
        """Waits for them all."""

        def ended():
            time.sleep(2)
            listed = self.page(f"/api/v1/studies/{study}/jobs/?page_size=1000").json()["results"]
            return all(job["ended_at"] for job in listed) and listed

        jobs = eventually(ended, 900)
        assert [(job["kind"], job["error"]) for job in jobs if job["state"] != "done"] == []
        return jobs


def step(words):
    print(f"{time.strftime('%H:%M:%S')} {words}", flush=True)


def on_the_site(windows):
    server = windows.start("home", "serve", "--port", "0", "--lan")
    greeting = b""
    while b"Ctrl-C" not in greeting:
        greeting += (line := server.stdout.readline())
        assert line, greeting.decode()
    port, link = re.search(r":(\d+)(/invitations/\S+)", greeting.decode()).groups()
    owner = Visitor(f"http://127.0.0.1:{port}")
    owner.page(link)
    password = dict.fromkeys(("password1", "password2"), "a long password")
    owner.submit(link, data={"username": "owner", "example": "on", **password})
    example = owner.page("/api/v1/studies/").json()["results"][0]["slug"]
    step(f"The example study is made: {len(owner.jobs(example))} jobs")
    assert "Plotly" in owner.page("/static/plotly/plotly.min.js").text
    assert "chart" in owner.page(f"/studies/{example}/findings/detection/").text

    owner.submit("/api/v1/studies/", json={"name": "Own"})
    owner.submit("/api/v1/studies/own/imports/", files={"file": ("Runde ♠.csv", SHEET.encode("utf-8-sig"))})
    owner.jobs("own")
    assert owner.page("/api/v1/studies/own/reports/balance/").json()["sessions"] == 16
    export = owner.submit("/api/v1/studies/own/exports/", json={"format": "xlsx"}).json()["id"]
    owner.jobs("own")
    assert owner.page(f"/api/v1/studies/own/jobs/{export}/download/").content.startswith(b"PK")
    step("A sheet is imported, its dashboard is there, and it is exported")
    made = json.loads(windows.run("home", "backup", "backups/", "--json"))
    step("A backup is made while the site runs")
    return made, server


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        windows = Windows(sys.argv[1], Path(folder))
        try:
            made, server = on_the_site(windows)
        finally:
            subprocess.run(["wineserver", "-k"], check=False)
        assert "Traceback" not in (log := server.stdout.read().decode()), log
        restored = json.loads(windows.run("other", "restore", made["path"], "--json"))
        assert restored["contents"] == made["contents"]
        assert "16" in windows.run("other", "report", "own", "balance")
        step("It is restored into another folder")
        (windows.folder / "mine.csv").write_text(SHEET, "utf-8-sig")
        assert "Zoë ♠" in windows.run("other", "import_study", "mine.csv", "--study", "second")
        closed = windows.start("other", "odds", "--roll", "300d6")
        closed.stdout.close()
        assert closed.wait(120) == 0
        step("Commands write any letter to a pipe, and stop quietly at a closed one")
        played = windows.run("other", "simulate", "sneak", "--games", "1500", "--seed", "1", "--json")
        assert json.loads(played)["games"] == 1500
        step("A simulation is shared among processes")


if __name__ == "__main__":
    main()
