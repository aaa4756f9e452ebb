"""What a dashboard shows, whatever it is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from backtalk.plugins import Bar

Cell = tuple[str, float | None]
"""What a table shows, and the number to sort it by if it has one."""


@dataclass(frozen=True)
class Panel:
    """One question, and its answer as a sentence, a chart and rows."""

    key: str
    question: str
    answer: str
    basis: str = ""
    """Its n and its interval."""
    definition: str = ""
    """Its method, and any test statistic. A page shows it one tap away."""
    chart: dict[str, Any] | None = None
    rows: list[list[Any]] = field(default_factory=list)
    """A header, then the rows."""
    wide: bool = False
    table: list[list[Cell]] = field(default_factory=list)
    """To be read and sorted in place of a chart: a header, then the rows."""
    problem: str = ""
    """If the answer is a fault of the game: the title under which it may be filed."""
    bars: Sequence[Bar] = ()
    """The small chart that stands for it on the front page."""


@dataclass(frozen=True)
class Dashboard:
    counts: list[tuple[str, int]]
    panels: list[Panel]
    cautions: list[str] = field(default_factory=list)
    choices: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """For each option whose choices depend on the data: their values and labels."""
    links: Sequence[tuple[str, str]] = ()
    speaks_for: str = ""
    """Whom its intervals are about."""
    lead: Panel | None = None
    """What the front page says in place of the headline. With no answer, it says nothing."""

    @property
    def headline(self) -> Panel | None:
        """The first panel that has data."""
        return next((panel for panel in self.panels if panel.chart or len(panel.rows) > 1), None)
