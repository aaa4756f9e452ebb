"""A made-up study: sessions of five seats and 100 events, under two rule versions of one game."""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

SEATS = ("Red", "Blue", "Green", "White", "Black")
EVENTS = 100


def sessions(count: int) -> Iterator[tuple[str, dict[str, list[dict[str, object]]]]]:
    """Each session's rows, by table."""
    chance = random.Random(1)
    for number in range(count):
        key, rows, spy = f"s{number}", defaultdict(list), chance.choice(SEATS)
        began, caught = (
            datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=50 * number),
            chance.random() < 0.6,
        )
        rows["sessions"].append(
            {"game": "Spies", "version": f"v{number % 2 + 1}", "played_at": began, "turns": 12}
        )
        for position, seat in enumerate(SEATS, 1):
            rows["seats"].append(
                {
                    "seat": seat,
                    "position": position,
                    "participant": f"p{(number * 5 + position) % (count // 2)}",
                    "side": "evil" if seat == spy else "good",
                    "score": chance.randrange(30),
                    "won": caught != (seat == spy),
                }
            )
        for move in range(65):
            data = json.dumps({"to": f"C{chance.randrange(9)}", "steps": chance.randrange(4)})
            at = began + timedelta(seconds=20 * move)
            rows["events"].append(
                {"turn": move // 6 + 1, "seat": SEATS[move % 5], "kind": "move", "data": data, "at": at}
            )
        for note in range(20):
            observer, target = chance.sample(SEATS, 2)
            claim = chance.choice(("good", "evil"))
            rows["suspicions"].append(
                {"turn": note // 2 + 1, "observer": observer, "target": target, "claim": claim}
            )
        for turn, seat in enumerate(chance.sample(SEATS, 5)):
            rows["knowledge"].append({"fact": "the plan", "turn": 2 * turn, "receiver": seat})
        for turn in range(10):
            rows["draws"].append(
                {"source": "die", "turn": turn + 1, "seat": SEATS[turn % 5], "value": chance.randint(1, 6)}
            )
        yield key, rows


def write_tables(folder: Path, count: int) -> Path:
    folder.mkdir()
    faces = "".join(f"die,{face},1,yes\n" for face in range(1, 7))
    (folder / "sources.csv").write_text(f"source,value,count,replace\n{faces}")
    with ExitStack() as files:
        writers = {}
        for key, tables in sessions(count):
            for table, rows in tables.items():
                if table not in writers:
                    writers[table] = csv.writer(
                        files.enter_context(open(folder / f"{table}.csv", "w", newline=""))
                    )
                    writers[table].writerow(["session", *rows[0]])
                writers[table].writerows([key, *row.values()] for row in rows)
    return folder
