"""Importing a file or folder: the one path that the command, the upload page and the API share."""

import json
from itertools import islice
from pathlib import Path
from typing import Any

from backtalk import limits
from backtalk.jobs.progress import Progress, part, silent
from backtalk.models import Study
from backtalk.refusal import Refusal, quoted
from backtalk.tables.archives import File, open_files
from backtalk.tables.bgstats import read_bgstats
from backtalk.tables.cells import text_of
from backtalk.tables.dataset import Dataset
from backtalk.tables.importing import Outcome, import_dataset
from backtalk.tables.matching import Match, Options, header_score, is_about, match_sheets, squash
from backtalk.tables.reading import TableReader
from backtalk.tables.schema import FORMAT_VERSION
from backtalk.tables.sheets import JSON_SUFFIXES, TEXT_SUFFIXES, WORKBOOK_SUFFIXES, Package

SAMPLE_ROWS = 3


class FileImport:
    def __init__(self, path: Path, options: Options, name: str = "") -> None:
        self.path, self.options, self.name = path, options, name or path.name
        self.sheets: list[dict[str, Any]] = []
        """How each sheet was matched, for a preview. It is filled in even if the import is then refused."""

    def run(self, study: Study, *, dry_run: bool = False, progress: Progress = silent) -> Outcome:
        progress(0, "Opening the file")
        dataset = self.read(part(progress, 0, 0.3))
        return import_dataset(
            study, dataset, replace=self.options.replace, dry_run=dry_run, progress=part(progress, 0.3, 1)
        )

    def read(self, progress: Progress) -> Dataset:
        with open_files(self.path, self.name) as files:
            package = Package(files, self.options.encoding, header_score)
            matches = match_sheets(package.sheets, self.options)
            exports = [file for file in files if file.suffix in JSON_SUFFIXES and not is_about(file.stem)]
            if len(exports) == 1 and not any(match.table and match.headers for match in matches):
                return read_bgstats(exports[0])
            if not matches:
                raise Refusal(
                    f"{quoted(self.name)} holds nothing to import. Give a folder or zip of CSV files with a "
                    "sessions.csv, an .xlsx workbook, or one BG Stats export."
                )
            _check_format_version(package)
            self.sheets = [_describe(match) for match in matches]
            dataset = TableReader(matches, self.options).read(progress)
            dataset.notices += _unread_notice(files)
            return dataset


def _check_format_version(package: Package) -> None:
    stated: list[object] = []
    for file in package.files:
        if file.suffix == ".json" and file.stem.lower() == "manifest":
            try:
                stated.append(json.loads(limits.bounded_json(file.read(), file.name)).get("version", 1))
            except (ValueError, AttributeError, RecursionError):
                raise Refusal(f"{file.name} cannot be read. Mend it, or take it away.") from None
    for sheet in package.sheets:
        if squash(sheet.titles[0]) == "manifest":
            stated += [text_of(cells[-1]) for _, cells in islice(sheet.rows(), 20) if cells[0] == "version"]
    for version in stated:
        if str(version) not in map(str, range(1, FORMAT_VERSION + 1)):
            raise Refusal(
                f"These tables are in format version {quoted(version)}, and this Backtalk reads up to version "
                f"{FORMAT_VERSION}. Upgrade Backtalk."
            )


def _unread_notice(files: list[File]) -> list[str]:
    read = (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES)
    unread = [quoted(file.name) for file in files if file.suffix not in read and not is_about(file.stem)]
    names = ", ".join(unread[:5]) + ("…" if len(unread) > 5 else "")
    return [f"Only CSV files and workbooks are read as tables. Left out: {names}."] if unread else []


def _printable(text: str) -> str:
    return quoted(text)[1:-1]


def _describe(match: Match) -> dict[str, Any]:
    sample = [cells for _, cells in islice(match.rows(), SAMPLE_ROWS)] if match.headers else []
    return {
        "name": match.sheet.name,
        "table": match.table.name if match.table else "",
        "columns": [
            {
                "header": header if header.isprintable() else _printable(header),
                "target": target,
                "sample": [
                    _printable(text_of(cells[index])) if index < len(cells) else "" for cells in sample
                ],
            }
            for index, (header, target) in enumerate(zip(match.headers, match.targets, strict=True))
        ],
    }


def summarise(outcome: dict[str, Any]) -> str:
    """What an import adds, such as "20 sessions, 1 game, 120 seats"."""
    singular = {"knowledge": "knowledge row", "sources": "deck or die"}
    plural = {"knowledge": "knowledge rows", "sources": "decks or dice"}
    parts = [
        f"1 {singular.get(name, name[:-1])}" if count == 1 else f"{count:,} {plural.get(name, name)}"
        for name, count in outcome["added"].items()
        if count
    ]
    return ", ".join(parts).replace("_", " ") or "nothing"
