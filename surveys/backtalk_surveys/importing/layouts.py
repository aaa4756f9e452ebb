"""Opening a survey tool's export: where its headers end, and which of its rows are not responses."""

import re
from itertools import islice, takewhile
from pathlib import Path

from openpyxl.utils import get_column_letter

from backtalk.records import folded
from backtalk.refusal import Refusal, quoted
from backtalk.tables import dates, numbers
from backtalk.tables.cells import checked_text, text_of
from backtalk.tables.matching import distinct_headers, squash
from backtalk.tables.sheets import HEADER_SEARCH_ROWS, Cell, Package, Row, Sheet, encoding_notice, open_files
from backtalk_surveys.forms.definition import WORDING_CHARACTERS
from backtalk_surveys.importing.export import Column, Export, Tool
from backtalk_surveys.importing.options import AnswerOptions
from backtalk_surveys.importing.uses import KNOWN_HEADERS, assign_uses

MOST_RESPONSES = 50_000


SUMMARY_LABELS = ("total", "totals", "sum", "average", "avg", "mean", "median", "sd", "stdev", "count")
QUALTRICS_SKIPPED = "-99"
QUALTRICS_NOT_REAL = ("surveypreview", "surveytest", "spam", "1", "2", "8")


def read_export(path: Path, name: str, options: AnswerOptions) -> Export:
    wanted = KNOWN_HEADERS | {
        squash(one) for one in re.split("[,;=]", ",".join([options.columns, *options.scales]))
    }

    def header_score(cells: list[Cell]) -> int:
        return len({squash(cell) for cell in cells} & wanted - {""})

    with open_files(path, name) as files:
        sheets = [
            sheet
            for sheet in Package(files, options.encoding, header_score).sheets
            if any(islice(sheet.rows(), 1))
        ]
        if not sheets:
            raise Refusal(f"{quoted(name)} holds no table. Give a CSV file or an .xlsx workbook of answers.")
        chosen = [
            one for one in sheets if folded(options.sheet) in ("", *map(folded, (one.name, *one.titles)))
        ]
        if not chosen:
            raise Refusal(
                f"There is no sheet {quoted(options.sheet)}. Found: {', '.join(one.name for one in sheets)}."
            )
        sheet = max(chosen, key=lambda one: max((header_score(row), len(row)) for _, row in _top(one)))
        export = _read_sheet(sheet)
        export.notices += encoding_notice(sheet)
    if len(chosen) > 1:
        export.notices.append(
            f"Only the sheet {quoted(sheet.name)} was read. To read another, name it (--sheet)."
        )
    assign_uses(export, options)
    return export


def _top(sheet: Sheet) -> list[Row]:
    return list(islice(sheet.rows(), HEADER_SEARCH_ROWS))


def _header_place(top: list[Row]) -> int:
    """Titles may stand above the header, but they are far narrower than the table."""
    filled = [sum(bool(text_of(cell)) for cell in cells) for _, cells in top]
    return next(place for place, count in enumerate(filled) if count > max(filled) / 2)


def _is_time(cell: Cell) -> bool:
    text = text_of(cell)
    return len(text) < 60 and bool(re.search(r"\d:\d\d", text) and dates.readings(text))


def _tool(header: list[Cell], below: list[list[Cell]]) -> tuple[Tool, int]:
    """The tool, and how many more header rows it has."""
    names = [squash(cell) for cell in header]
    for place, cells in enumerate(below[:2], 1):
        if any(re.match(r"\{\W?ImportId", text_of(cell)) for cell in cells):
            return Tool.QUALTRICS, place
    first = below[0] if below else []
    if {"startdate", "enddate"} <= set(names):  # Its workbooks have the wording but no row of ids.
        start = first[names.index("startdate") :][:1]
        return Tool.QUALTRICS, int(bool(start) and not re.search(r"\d", text_of(start[0])))
    if {"submitdate", "datesubmitted", "lastpage", "startlanguage"} & set(names):
        return Tool.LIME, 0
    if names[0] == "id" and ("completiontime" in names or sum(map(_is_time, first[1:3])) == 2):
        return Tool.MICROSOFT, 0
    return Tool.GOOGLE if "timestamp" in names or any(map(_is_time, first[:1])) else Tool.OTHER, 0


def _read_sheet(sheet: Sheet) -> Export:
    top = _top(sheet)
    place = _header_place(top)
    header = top[place][1]
    tool, more = _tool(header, [cells for _, cells in top[place + 1 :]])
    heads = [cells for _, cells in top[place : place + more + 1]]
    rows = list(
        islice(
            (row for row in islice(sheet.rows(), place + more + 1, None) if row[1] not in heads),
            MOST_RESPONSES + 1,
        )
    )
    if len(rows) > MOST_RESPONSES:
        raise Refusal(f"Import up to {MOST_RESPONSES:,} responses at a time.", "too_large")
    for number, cells in rows:
        if len(cells) > len(header):
            raise Refusal(
                f"{sheet.name}, row {number}, column {get_column_letter(len(cells))}: "
                f"{quoted(text_of(cells[-1]))} stands under no header. Give the column a header, or put text "
                "that holds the separator in quotation marks."
            )
    wording = heads[1] if more and "ImportId" not in text_of(heads[1][0]) else header
    columns = []
    for index, name in enumerate(distinct_headers(header)):
        text = (
            " ".join(text_of(wording[index]).split())
            if wording is not header and index < len(wording)
            else ""
        )
        cells = [row[index] if index < len(row) else None for _, row in rows]
        if tool is Tool.QUALTRICS:
            cells = [None if text_of(cell) == QUALTRICS_SKIPPED else cell for cell in cells]
        columns.append(
            Column(
                checked_text(name, WORDING_CHARACTERS), checked_text(text or name)[:WORDING_CHARACTERS], cells
            )
        )
    export = Export(sheet.name, tool, sheet.delimiter, [number for number, _ in rows], columns)
    # Only at the end, and not under a column of words: "Average" is also a point on many scales.
    tail = len(list(takewhile(_is_summary, (cells for _, cells in reversed(rows)))))
    if tool is not Tool.OTHER or all(
        numbers.readings(text_of(cell)) for cell in columns[0].cells[: -tail or None]
    ):
        _drop_rows(export, [False] * (len(rows) - tail) + [True] * tail, "Totals and averages")
    if tool is Tool.QUALTRICS and (status := export.called("status")):
        unreal = [squash(text_of(cell)) in QUALTRICS_NOT_REAL for cell in status.cells]
        _drop_rows(export, unreal, "Rows that Qualtrics marks as previews, tests or spam")
    return export


def _is_summary(cells: list[Cell]) -> bool:
    """People work out totals under a response sheet: a label, then nothing but numbers."""
    label, *rest = list(filter(None, map(text_of, cells))) or [""]
    return squash(label) in SUMMARY_LABELS and bool(rest) and all(map(numbers.readings, rest))


def _drop_rows(export: Export, unwanted: list[bool], what: str) -> None:
    if any(unwanted):
        dropped = [str(row) for row, drop in zip(export.rows, unwanted, strict=True) if drop]
        export.notices.append(
            f"{what} were left out: row {', '.join(dropped[:20])}{'…' * (len(dropped) > 20)}."
        )
        export.rows = [row for row, drop in zip(export.rows, unwanted, strict=True) if not drop]
        for column in export.columns:
            column.cells = [cell for cell, drop in zip(column.cells, unwanted, strict=True) if not drop]
