import argparse
import os
from pathlib import Path
from typing import Any

from backtalk.backups.saving import back_up
from backtalk.management.base import BacktalkCommand


def in_words(contents: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in contents.items())


class Command(BacktalkCommand):
    help = "Copy everything into one file, also while Backtalk is serving."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("path", help="a new file, or a folder to put a dated one in")
        parser.add_argument("--json", action="store_true")

    def run(self, **options: Any) -> None:
        made = back_up(Path(options["path"]), as_folder=options["path"].endswith(("/", os.sep)))
        if options["json"]:
            self.write_json(made)
        else:
            self.stdout.write(f"Wrote {made['path']}. It holds: {in_words(made['contents'])}.")
