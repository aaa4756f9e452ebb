"""The experiment of “Drawing without Replacement as a Game Mechanic”, worked out exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from backtalk_analytics.lab.panels import combat_panels
from backtalk_analytics.lab.questions import LabComparison
from backtalk_analytics.lab.starting_points import CLASSICS
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.statistics.odds.profile import Profile
from backtalk_analytics.statistics.odds.sequences import RUNS, WINDOWS

# As de Mesentier Silva, Salge, Isaksen, Togelius and Nealen printed them (FDG 2018), row for row.
PRINTED_RUNS = {
    "die": (0.1677, 0.0283, 0.0048, 0.0008, 0.0002, 0),
    "deck": (0.0283, 0, 0, 0, 0, 0),
    "reshuffle": (0.0977, 0.0026, 0.0001, 0, 0, 0),
    "copies": (0.0463, 0.0013, 0, 0, 0, 0),
    "belt-1": (0, 0, 0, 0, 0, 0),
}
PRINTED_SALIENCY = {
    "die": (0.403, 0.271, 0.187, 0.046),
    "deck": (0.194, 0.089, 0.042, 0.003),
    "reshuffle": (0.264, 0.165, 0.110, 0.026),
    "copies": (0.299, 0.137, 0.065, 0.004),
    "belt-1": (0.327, 0.220, 0.152, 0.038),
    "belt-4": (0.099, 0.068, 0.048, 0.012),
}
FIGHTERS = tuple(PRINTED_RUNS)
BEYOND_SAMPLING = 0.005

Printed = Mapping[str, Sequence[float]]


class Cell(NamedTuple):
    ours: str
    printed: str
    differs: bool


class Table(NamedTuple):
    panel: Panel
    columns: Sequence[int]
    rows: list[tuple[str, list[Cell]]]


@cache
def _ours() -> dict[str, Profile]:
    comparison = LabComparison(mechanics=[CLASSICS[key] for key in PRINTED_SALIENCY], hp="1-100")
    return dict(zip(PRINTED_SALIENCY, comparison.answer().mechanics, strict=True))


def _cells(figure: str, columns: Sequence[int], printed: Printed) -> list[tuple[str, int, float, float]]:
    return [
        (_ours()[key].name, column, getattr(_ours()[key], figure)[str(column)], value)
        for key, values in printed.items()
        for column, value in zip(columns, values, strict=True)
    ]


def _largest_gap(figure: str, columns: Sequence[int], printed: Printed) -> float:
    return max(abs(ours - theirs) for _, _, ours, theirs in _cells(figure, columns, printed))


def _table(panel: Panel, columns: Sequence[int], digits: int) -> Table:
    rows: dict[str, list[Cell]] = {}
    for name, _, ours, theirs in panel.rows[1:]:
        cell = Cell(f"{ours:.{digits}f}", f"{theirs:.{digits}f}", abs(ours - theirs) > BEYOND_SAMPLING)
        rows.setdefault(name, []).append(cell)
    return Table(panel, columns, list(rows.items()))


def tables() -> list[Table]:
    swapped = PRINTED_RUNS | {"reshuffle": PRINTED_RUNS["copies"], "copies": PRINTED_RUNS["reshuffle"]}
    runs = Panel(
        "table-1",
        "Table 1: how often do so many equal draws come in a row?",
        "The paper has the rows for the reshuffle card and for two copies the wrong way round. With those swapped "
        f"back, no figure is more than {_largest_gap('runs', RUNS, swapped):.4f} from ours.",
        definition="A face repeats with chance 7/72 from two copies, and 1/21 with a reshuffle card. "
        "The small differences left are luck in the paper’s simulation.",
        rows=[["mechanic", "length", "exact", "printed"], *map(list, _cells("runs", RUNS, PRINTED_RUNS))],
    )
    saliency = Panel(
        "table-2",
        "Table 2: how clumpy does a stretch of draws look?",
        f"No figure is more than {_largest_gap('saliency', WINDOWS, PRINTED_SALIENCY):.4f} from ours, but the paper's "
        "printed equation does not give its table.",
        definition="That equation sums signed gaps, which cancel. The table follows from the absolute gaps between "
        "each face's share and its probability, times k/(2(k − 1)) for a window of k.",
        rows=[
            ["mechanic", "window", "exact", "printed"],
            *map(list, _cells("saliency", WINDOWS, PRINTED_SALIENCY)),
        ],
    )
    return [_table(runs, RUNS, 4), _table(saliency, WINDOWS, 3)]


def figures() -> list[Panel]:
    panels = combat_panels([_ours()[key] for key in FIGHTERS])
    note = "Exact. The paper simulated 100,000 fights a point, so its curves carry a little noise that these lack."
    return [
        replace(
            panel,
            question=f"Figure {number}: {panel.question[0].lower()}{panel.question[1:]}",
            basis=note,
            wide=True,
        )
        for number, panel in enumerate(panels, 1)
    ]
