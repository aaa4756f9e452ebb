"""Cells of a workbook that are merged down several rows, as a session's key often is beside its seats."""

import re
from collections import defaultdict
from typing import IO

from openpyxl.utils import column_index_from_string

from backtalk import limits
from backtalk.refusal import Refusal

_MERGE = re.compile(rb'<(?:\w{1,20}:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_LONGEST_MATCH = 100


def merged_down(xml: IO[bytes], name: str) -> dict[int, dict[int, int]]:
    """By first row, then by column from 0: the last row. Reading a sheet row by row, openpyxl skips them."""
    merges: set[tuple[bytes, bytes, bytes]] = set()
    text = b""
    while block := xml.read(limits.MB):
        text = text[-_LONGEST_MATCH:] + block
        merges.update(_MERGE.findall(text) if b"mergeCell" in text else ())
        if len(merges) > limits.MERGED_CELLS:
            raise Refusal(f"{name} has more than {limits.MERGED_CELLS:,} merged cells.", "too_large")
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for letters, first, last in merges:
        column = column_index_from_string(letters.decode()) - 1
        if int(last) > int(first) and column < limits.COLUMNS:
            found[int(first)][column] = int(last)
    return found
