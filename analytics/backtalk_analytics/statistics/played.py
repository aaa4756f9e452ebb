"""What a statistic is given for each session."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from backtalk.records import CO_OPERATIVE, SessionRecord, Source, Status, folded
from backtalk.spelling.flags import FLAGS

T = TypeVar("T")
S_co = TypeVar("S_co", covariant=True)

ENOUGH_GROUPS = 5
"""So many speak for players in general. Fewer speak for themselves."""


@dataclass(frozen=True)
class Played(Generic[S_co]):
    """A session that is over, with one analysis's summary of its seats and log."""

    key: str
    summary: S_co
    game: str = ""
    version: str = ""
    group: str = ""
    source: str = Source.IMPORTED
    status: str = Status.FINISHED
    players: int = 0
    turns: int | None = None
    minutes: float | None = None
    ending: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    version_order: tuple[int, ...] = ()
    """Sorts versions by game, the oldest first."""
    few_groups: bool = False
    """Set by `in_units`."""

    @cached_property
    def cluster(self) -> str:
        """The unit of an interval: its group where there are enough groups, and else the session itself."""
        return f"group {folded(self.group)}" if self.group and not self.few_groups else f"session {self.key}"

    def with_summary(self, summary: T) -> "Played[T]":
        return replace(cast("Played[T]", self), summary=summary)


def versions_in_order(sessions: Iterable[Played[Any]]) -> list[str]:
    return list(dict.fromkeys(one.version for one in sorted(sessions, key=lambda one: one.version_order)))


def unit_of(sessions: Sequence[Played[T]]) -> str | None:
    groups = {folded(one.group) for one in sessions if one.group}
    return "group" if len(groups) >= ENOUGH_GROUPS else "session" if sessions else None


def in_units(sessions: Sequence[Played[T]]) -> list[Played[T]]:
    """With the `cluster` that suits these sessions. A part that is reported by itself needs this again."""
    few = unit_of(sessions) != "group"
    return [replace(one, few_groups=few) if one.group else one for one in sessions]


def is_co_operative(session: SessionRecord) -> bool:
    return any(
        FLAGS.get(folded(text)) for name, text in session.fields.items() if folded(name) == CO_OPERATIVE
    )


class Spellings:
    """Gives names that differ only in letter case the spelling that was met first."""

    def __init__(self) -> None:
        self.known: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        return self.known.setdefault(folded(name), name)
