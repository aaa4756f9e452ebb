"""Measure this checkout beside release 1, which is cloned from the repository's history and installed with uv.

uv run python -m benchmarks.beside [--sessions 10000] [--only phones summaries report sneak appends games seats survey]
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.scale import made_up
from tests.serving import ROOT, environment

RELEASE_1 = "2c6776b"
TIME_A_REPORT = """
import io, time
from django.core.management import call_command
for slug in ("warm", "few", "many"):
    start = time.process_time()
    call_command("report", slug, {kind!r}, "--json", stdout=io.StringIO())
    print(time.process_time() - start)
"""
TIME_PAGES = """
import statistics, timeit
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from backtalk.models import Study
client, user = Client(SERVER_NAME="localhost"), User.objects.create(username="owner")
client.force_login(user)
for page in ("sessions/", "findings/balance/", "findings/detection/"):
    times = []
    for study in Study.objects.order_by("slug"):
        study.members.get_or_create(user=user, role="owner")
        url = f"/studies/{study.slug}/{page}"
        assert client.get(url).status_code == 200, url
        times.append(statistics.median(timeit.repeat(lambda: client.get(url), number=1, repeat=9)))
    print(f"{page} {times[1] / times[0]:.1f} times ({1000 * times[1]:.0f} ms);", end=" ")
"""


@dataclass(frozen=True)
class Release:
    name: str
    root: Path
    python: str
    scratch: Path

    def run(self, home: str, *arguments: object) -> str:
        settings = environment(self.scratch / self.name / home, program=())
        command = [self.python, *map(str, arguments)]
        done = subprocess.run(command, env=settings, cwd=self.root, capture_output=True, text=True)
        if "Traceback" in done.stderr or not done.stdout:  # A missed target only sets the exit code.
            sys.exit(done.stderr)
        return done.stdout.strip()

    def manage(self, home: str, *arguments: object) -> str:
        return self.run(home, "manage.py", *arguments)

    def shell(self, home: str, code: str) -> str:
        return self.manage(home, "shell", "--no-imports", "-c", f"exec({code!r}, {{}})")

    def tables(self, name: str, **tables: Iterable[str]) -> Path:
        (folder := self.scratch / self.name / f"{name}-tables").mkdir(parents=True)
        for table, lines in tables.items():
            (folder / f"{table}.csv").write_text("\n".join(lines))
        return folder

    def growth(self, home: str, kind: str) -> str:
        _, few, many = map(float, self.shell(home, TIME_A_REPORT.format(kind=kind)).split())
        return f"{kind} {many / few:.1f} times ({many:.1f} s)"


def made_up_study(release: Release, home: str, sessions: int) -> None:
    if not (folder := release.scratch / f"{sessions} sessions").exists():
        made_up.write_tables(folder, sessions)
    release.manage(home, "import_study", folder, "--study", "big")


def summaries(release: Release, sessions: int) -> str:
    made_up_study(release, "summaries", sessions)
    release.run("summaries", "-m", "benchmarks.scale.inside", "answer")
    return f"{float(release.run('summaries', '-m', 'benchmarks.scale.inside', 'recompute')):.0f} s"


def report(release: Release) -> str:
    made_up_study(release, "report", 20)
    times = []
    for _ in range(5):
        start = time.perf_counter()
        release.manage("report", "report", "big", "detection", "--json")
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times):.2f} s"


def sneak(release: Release) -> str:
    found = json.loads(release.manage("", "simulate", "sneak", "--games", 6_000, "--seed", 1, "--json"))
    return f"{found['turns'] / found['seconds']:,.0f} turns a second, {found['turns']:,} in all"


def games(release: Release) -> str:
    for slug, count in (("few", 200), ("many", 2_000)):
        rows = ["session,game,version", *(f"s{n},Game {n},v1" for n in range(count))]
        release.manage(
            "games", "import_study", release.tables(f"games-{slug}", sessions=rows), "--study", slug
        )
    return release.shell("games", TIME_PAGES)


def seats(release: Release) -> str:
    for slug, count in (("warm", 10), ("few", 300), ("many", 3_000)):
        places = [(session, seat) for session in range(3) for seat in range(count)]
        tables = release.tables(
            f"seats-{slug}",
            sessions=["session", "s0", "s1", "s2"],
            seats=[
                "session,seat,position,side,won",
                *(f"s{s},p{n},{n + 1},t{n // 2},{n == s}" for s, n in places),
            ],
            suspicions=[
                "session,observer,target,claim",
                *(f"s{s},p{n},p{(n + 1) % count},t1" for s, n in places),
            ],
        )
        release.manage("seats", "import_study", tables, "--study", slug)
    return "; ".join(release.growth("seats", kind) for kind in ("balance", "detection"))


def survey(release: Release) -> str:
    chance = random.Random(1)
    for slug, count in (("warm", 20), ("few", 300), ("many", 3_000)):
        rows = [",".join(["Timestamp", *(f"Question {n}" for n in range(200))])]
        rows += [
            ",".join(
                [f"2026-03-01 {n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}", *chance.choices("12345", k=200)]
            )
            for n in range(count)
        ]
        answers = release.tables(f"survey-{slug}", answers=rows) / "answers.csv"
        release.manage("survey", "import_answers", answers, "--study", slug)
    return release.growth("survey", "survey")


def main() -> None:
    works: dict[str, Callable[[Release], str]] = {
        "phones": lambda release: release.run("", "benchmarks/phones.py", "--seconds", 30),
        "summaries": lambda release: summaries(release, options.sessions),
        "report": report,
        "sneak": sneak,
        "appends": lambda release: release.run(
            "", "-m", "benchmarks.scale", "--postgresql", "--only", "appends"
        ),
        "games": games,
        "seats": seats,
        "survey": survey,
    }
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sessions", type=int, default=10_000, help="for the summaries")
    parser.add_argument("--only", nargs="+", choices=works, default=works)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, old = Path(folder), Path(folder) / "checkout"
        subprocess.run(["git", "clone", "-q", ROOT, old], check=True)
        subprocess.run(["git", "checkout", "-q", RELEASE_1], cwd=old, check=True)
        subprocess.run(["uv", "sync", "-q", "--compile-bytecode"], cwd=old, check=True)
        releases = [
            Release("release 1", old, str(old / ".venv/bin/python"), scratch),
            Release("this one", ROOT, sys.executable, scratch),
        ]
        for name in options.only:
            for release in releases:
                print(f"{name}, {release.name}:", works[name](release).replace("\n", "\n    "), flush=True)


if __name__ == "__main__":
    main()
