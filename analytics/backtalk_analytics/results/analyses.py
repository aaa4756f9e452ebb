"""What an analysis is. Registering one gives it a dashboard, an API route, a job and a `report` kind."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from backtalk import plugins
from backtalk.models import Study
from backtalk.records import SessionRecord
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.statistics.played import Played
from backtalk_games.contract import Engine

logger = logging.getLogger(__name__)

S = TypeVar("S")
F = TypeVar("F")
Choices = Mapping[str, str]


@dataclass(frozen=True)
class Option(Generic[F]):
    """A choice beside the filters. Left empty, the analysis takes its default."""

    name: str
    label: str
    choices: Choices = field(default_factory=dict)
    choices_in: Callable[[F], Choices] | None = None
    """For choices that depend on the data."""


@dataclass(frozen=True)
class Summariser(Generic[S]):
    """Reads each session once: its summary is stored until the session changes."""

    kind: str
    event_kinds: tuple[str, ...] | None
    """The kinds of event that `summarise` reads; None for all."""
    summary_type: type[S]
    summarise: Callable[[SessionRecord], S]
    with_engine: Callable[[S, Engine[Any]], S] | None = field(default=None, kw_only=True)
    """For a session that an engine played to its end: completes the summary from the replayed game."""
    depends_on: int = field(default=0, kw_only=True)
    """A digest of whatever `summarise` reads besides the session."""
    kinds_in: Callable[[Collection[int]], Collection[str] | None] | None = field(default=None, kw_only=True)
    """In place of `event_kinds`, where they depend on the sessions, which are given by id. Moves are most of a log."""


@dataclass(frozen=True)
class Shareable(Generic[F]):
    """Lets a shared report show a dashboard, whose `compute` is then given only anonymous sessions.

    Check first what that reads from the study itself, which passes by the anonymous sessions.
    """

    options: Mapping[str, Collection[str] | None] = field(default_factory=dict)
    """Those that a report may set, each with its values, or None for any that the dashboard offers."""
    compute: Callable[[Study, Sequence[Played[Any]], Choices, Callable[[str], bool]], F] | None = None
    """For data that is not in the log, with an allow-list of its own.

    It is given the sessions' real keys, and a test of whether a text holds a name.
    """


@dataclass(frozen=True)
class Analysis(Summariser[S], Generic[S, F]):
    title: str
    question: str
    order: int
    compute: Callable[[Study, Sequence[Played[S]], Choices], F]
    present: Callable[[F], Dashboard]
    observations: Callable[[Study, Sequence[Played[S]], Choices], Iterable[Sequence[Any]]]
    """The single observations behind the figures: a header, then the rows."""
    options: tuple[Option[F], ...] = ()
    has_data: Callable[[Study], bool] | None = None
    """For an analysis of data that need not belong to a session."""
    links: Callable[[Study, F | None, Choices], Sequence[tuple[str, str]]] | None = None
    """Buttons above the panels, each as a label and a URL. With no figures, there is no data yet."""
    engine: str = ""
    """For an analysis of one game: the key of its engine."""
    needs: str = ""
    """What to record in order to get it, as in "log who suspects whom"."""
    section: plugins.Section = plugins.Section.FINDINGS
    shareable: Shareable[F] | None = None
    with_names: Callable[[Mapping[str, Any], Mapping[str, str]], Sequence[Panel]] | None = None
    """Makes the panels about people again, from the figures as JSON and the real names by pseudonym."""

    @property
    def tab(self) -> plugins.Tab:
        place = ("dashboard", self.order, self.section, (self.kind,))
        return plugins.Tab(self.title, *place, engine=self.engine, shows_results=self.kind == "strength")

    @property
    def shared_options(self) -> Mapping[str, Collection[str] | None]:
        return self.shareable.options if self.shareable else {}


ANALYSES: dict[str, Analysis[Any, Any]] = {}


def option_help() -> dict[str, str]:
    """Each option of any analysis, with what it takes in each of them."""
    uses: dict[str, list[str]] = {}
    for analysis in ANALYSES.values():
        for option in analysis.options:
            takes = ", ".join(option.choices) or option.label.lower()
            uses.setdefault(option.name, []).append(f"{analysis.kind}: {takes}")
    return {name: "; ".join(some) for name, some in uses.items()}


def register(*analyses: Analysis[Any, Any]) -> None:
    for analysis in analyses:
        if ANALYSES.setdefault(analysis.kind, analysis) is not analysis:
            logger.error("Skipped the dashboard %s: another has the kind %s.", analysis.title, analysis.kind)
