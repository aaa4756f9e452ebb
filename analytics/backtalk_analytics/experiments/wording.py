"""A metric's numbers as text."""

from collections.abc import Iterable

from backtalk_analytics.experiments.columns import describe
from backtalk_analytics.experiments.plans import Target
from backtalk_analytics.statistics.intervals import Interval


def in_percent(metric: str) -> bool:
    return describe(metric).unit == "%"


def amount(value: float, percent: bool, sign: str = "", beside: float = 0) -> str:
    """To the place that suits it, or the larger number that it stands `beside`."""
    if percent:
        text = f"{value * 100:{sign}.1f}{'' if sign else '%'}"
    else:
        size = max(abs(value), abs(beside))
        places = 0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 1 else 3
        text = f"{value:{sign},.{places * (value % 1 != 0)}f}"
    return text.replace("-", "−")


def span(ci: Interval | None, percent: bool, sign: str = "") -> str:
    return " to ".join(amount(end, percent, sign, max(ci, key=abs)) for end in ci) if ci else "no interval"


def change(value: float, percent: bool) -> str:
    return amount(value, percent, "+") + " percentage points" * percent


def bots_caution(names: Iterable[str]) -> str:
    bots = f" ({listed})" if (listed := ", ".join(sorted(set(filter(None, names))))) else ""
    return f"Bots’ figures partly measure the bots{bots}: people may take to a rule quite differently."


def target_value(target: Target) -> str:
    return f"{target.value * 100:g}%" if in_percent(target.metric) else f"{target.value:g}"


def target_text(target: Target) -> str:
    return f"{describe(target.metric, target.turn).label}: {target.aim} {target_value(target)}"
