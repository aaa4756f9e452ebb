"""Phrases and tables that dashboards share."""

import re
from collections.abc import Iterable
from typing import Any, Protocol

from backtalk.spelling.plurals import counted as counted
from backtalk_analytics.statistics.figures import as_json

SOME_INTERVALS = "Bars are 95% intervals; a pale point has too little data for one."


def interval(ci: list[float] | None, form: str = ".0%") -> str:
    return f"95% interval {ci[0]:{form}} to {ci[1]:{form}}".replace(" -", " −") if ci else "no interval"


class Estimate(Protocol):
    @property
    def n(self) -> int: ...
    @property
    def clusters(self) -> int: ...
    @property
    def ci(self) -> list[float] | None: ...


def sample(n: int, clusters: int, noun: str, then: str = ".") -> str:
    """The n of a figure that is clustered by session or group."""
    text = f"From {counted(n, noun)}"
    if n != clusters:
        unit = ("group", "groups") if noun == "session" else ("game or group", "games or groups")
        text += f" {'by' if noun == 'session' else 'in'} {counted(clusters, *unit)}"
    return text + then


def in_unit(text: str, unit: str | None) -> str:
    """A panel does not know whether its clusters are groups or sessions. Its dashboard does."""
    noun = "group" if unit == "group" else "game"
    return re.sub(r"(?<=\d )game(s?) or groups?", rf"{noun}\1", text) if unit else text


def basis(estimate: Estimate, noun: str, form: str = ".0%") -> str:
    """Its n and its interval, or why it has no interval."""
    why = ". They vary too little to give a range." if estimate.clusters > 1 else "."
    return sample(
        estimate.n, estimate.clusters, noun, f"; {interval(estimate.ci, form)}." if estimate.ci else why
    )


def foremost(scores: Iterable[tuple[str, float]]) -> str:
    """The name with the highest score, or all that share it."""
    scored = list(scores)
    best = max(score for _, score in scored)
    first, *others = (name for name, score in scored if score == best)
    return (
        first if not others else f"{first} and {others[0] if len(others) == 1 else f'{len(others):,} others'}"
    )


def against_luck(rate: float, ci: list[float] | None, fair: float) -> str:
    """The verdict on a win rate beside its fair share."""
    if not ci:
        return "That is too few sessions to tell from luck."
    if ci[0] <= fair <= ci[1]:
        return "That could be luck."
    return f"That is too {'high' if rate > fair else 'low'} to put down to luck."


def not_pooled(shown: str, others: int, noun: str) -> list[str]:
    """A caution, if there are `others`."""
    how = f"Choose under Filters to see the other {counted(others, noun)}."
    return [f"People and bots are not pooled. Shown: {shown}. {how}"] if others else []


def pooled(count: int, noun: str) -> list[str]:
    """A caution, if there are several games or rule versions."""
    return [f"These figures pool {counted(count, noun)}. Filter by {noun} to judge one."] if count > 1 else []


def left_out(count: int, noun: str, why: str = "", plural: str = "") -> list[str]:
    """A caution, if there are any."""
    return [f"Left out: {counted(count, noun, plural)} {why}".rstrip() + "."] if count else []


def rows_of(records: Iterable[object], *columns: str) -> list[list[Any]]:
    """A header and rows, by the keys of the figures. The column `ci` becomes two."""
    header = [part for name in columns for part in (("ci_low", "ci_high") if name == "ci" else (name,))]
    return [header] + [
        [
            part
            for name in columns
            for part in ((record["ci"] or (None, None)) if name == "ci" else (record[name],))
        ]
        for record in map(as_json, records)
    ]
