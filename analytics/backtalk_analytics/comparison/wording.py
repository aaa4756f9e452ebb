"""One measure's change, as numbers and as a sentence."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.text import capfirst

from backtalk_analytics.comparison.figures import Column, Compared
from backtalk_analytics.measures.catalogue import OF_A_CARD, OF_A_ROLE, family_of
from backtalk_analytics.measures.contrasts import VERDICTS, Contrast, Verdict
from backtalk_analytics.measures.measure import Described
from backtalk_analytics.measures.ratings import is_fun
from backtalk_analytics.presentation.numbers import fixed, places_within
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.verdicts import GROUPS, PLAYERS, TABLE

WORDS: dict[Verdict, str] = {verdict: word for word, verdict in VERDICTS.items()} | {
    Verdict.NO_INTERVAL: "Can’t tell yet",
    Verdict.ONE_VERSION: "One version only",
}
ALLOWED_FOR = {PLAYERS: "the number of players", GROUPS: "the group", TABLE: "who else was playing"}
NOTABLE = 0.2
"""An adjustment by more than this share of the change belongs in its first sentence."""


class Phrases(NamedTuple):
    moved: str = "“{label}” {sure} {way} in {version}"
    ways: tuple[str, str] = ("fell", "rose")
    level: str = "“{label}” is at {amount} in {version}"
    amount: str = "{}"

    @staticmethod
    def blanks(measure: Described) -> dict[str, str]:
        member = measure.label.partition("“")[2][:-1] or measure.key.rpartition(".")[2]
        return {"label": measure.label, "member": member}


LENGTH = Phrases("{version} is {sure} {way}", ("shorter", "longer"), "{version} takes {amount}")
FUN = Phrases("{version} is {sure} {way} fun", ("less", "more"), "{version} is rated {amount} for fun")


def _wins(who: str) -> Phrases:
    return Phrases(
        f"{who} {{sure}} wins {{way}} often in {{version}}",
        ("less", "more"),
        f"{who} wins {{amount}} of games in {{version}}",
    )


PHRASES = {
    "turns": LENGTH,
    "minutes": LENGTH,
    "margin": Phrases(
        LENGTH.moved,
        ("closer", "more one-sided"),
        "games end with {amount} in {version}",
        "a winning margin of {}",
    ),
    "lead_changes": Phrases(
        "the lead {sure} changes {way} often in {version}",
        ("less", "more"),
        "the lead changes {amount} in {version}",
        "{} times a game",
    ),
    "co_op": _wins("the table"),
    "wins.position": _wins("seat {member}"),
    "wins.side": _wins("“{member}”"),
    OF_A_ROLE: _wins("“{member}”"),
    **dict.fromkeys(OF_A_CARD.values(), _wins("a player with “{member}”")),
}


def phrases_of(measure: Described) -> Phrases:
    return PHRASES.get(family_of(measure.key), FUN if is_fun(measure.key, measure.label) else Phrases())


def spoken(version: str) -> str:
    """A version's name, so that it can stand in a sentence."""
    return (
        f"“{version}”"
        if " " in version or version.isalpha()
        else f"version {version}"
        if version[:1].isdigit()
        else version
    )


def roughly(count: int) -> int:
    """Upwards, to two figures: a plan is not exact."""
    step = 10 ** max(0, len(str(count)) - 2)
    return int(math.ceil(count / step) * step)


class Step:
    """One measure's change between two versions. Its numbers are written to the place that its interval warrants."""

    def __init__(self, measure: Described, found: Contrast) -> None:
        self.measure, self.found = measure, found
        self.means, ci = (found.first.mean, found.second.mean), found.adjusted_ci
        size = max(abs(mean or 0) for mean in self.means)
        self.places = places_within(measure.scale * (min(size, ci[1] - ci[0]) if ci else size / 3))
        self.constant = (
            found.difference == 0 and found.p is None and min(found.first.clusters, found.second.clusters) > 1
        )

    def _plain(self, value: float, sign: str = "") -> str:
        return fixed(value * self.measure.scale, self.places, f"{sign}z")

    def _level(self, mean: float | None) -> str:
        if mean is None:
            return "–"
        whole = all(round((one or 0) * self.measure.scale, 9) % 1 == 0 for one in self.means)
        text = self._plain(mean).partition(".")[0] if whole else self._plain(mean)
        return f"{text}%" if self.measure.in_percent else text

    def _signed(self, value: float) -> str:
        return self._plain(value, "+") if round(value * self.measure.scale, self.places) else self._plain(0)

    def with_unit(self, text: str, points: str = "points") -> str:
        unit = points if self.measure.in_percent else self.measure.unit
        return f"{text} {unit.removesuffix('s') if text.lstrip('+−') == '1' else unit}".strip()

    def size(self, value: float, figures: int = 2) -> str:
        return self.with_unit(f"{float(f'{abs(value) * self.measure.scale:.{figures}g}'):,g}")

    def limit(self, value: float) -> str:
        return self.with_unit(self._plain(abs(value)), "percentage points")

    @property
    def likely(self) -> str:
        """The interval in words, such as "a fall of between 13 and 33 minutes"."""
        low, high = self.found.adjusted_ci or (0, 0)
        if round(low * self.measure.scale, self.places) < 0 < round(high * self.measure.scale, self.places):
            return f"anything from a fall of {self._plain(-low)} to a rise of {self.limit(high)}"
        least, most = sorted((abs(low), abs(high)))
        way = "rise" if low + high > 0 else "fall"
        return f"a {way} of between {self._plain(least)} and {self.limit(most)}"

    @property
    def levels(self) -> list[str]:
        return list(map(self._level, self.means))

    @property
    def change(self) -> str:
        """Where nothing is allowed for, it is the difference of the two levels as they are shown."""
        if (change := self.found.adjusted) is None or self.constant:
            return ""
        if self._signed(change) == self._signed(self.found.difference or 0):
            old, new = (round((one or 0) * self.measure.scale, self.places) for one in self.means)
            change = (new - old) / self.measure.scale
        return self.with_unit(self._signed(change))

    @property
    def interval(self) -> str:
        return "" if self.constant else " to ".join(map(self._signed, self.found.adjusted_ci or ()))

    @property
    def allowing(self) -> str:
        """Empty unless the adjustment shows in the figure."""
        found = self.found
        if not found.allowed_for or self._signed(found.adjusted or 0) == self._signed(found.difference or 0):
            return ""
        return f"allowing for {' and '.join(ALLOWED_FOR[one] for one in found.allowed_for)}"

    @property
    def verdict(self) -> str:
        return "Same in every game" if self.constant else WORDS[self.found.verdict]

    def statement(self, names: tuple[str, str], opening: str = "") -> str:
        """The change with its size, and how sure it is."""
        measure, found, (old, new) = self.measure, self.found, self.levels
        phrases = phrases_of(measure)
        amount = phrases.amount.format(new if measure.in_percent else self.with_unit(new))
        raw, adjusted = found.difference or 0, found.adjusted or 0
        notable = raw * adjusted <= 0 or abs(adjusted - raw) > NOTABLE * max(abs(adjusted), abs(raw))
        if not found.moved:
            form, rest = phrases.level, f", against {old} in {spoken(names[0])}."
            if self.constant:
                rest = ", as in every game of both versions."
            elif self.allowing and notable:
                rest += f" Can’t tell yet whether anything changed, {self.allowing}."
            else:
                rest += " Can’t tell yet whether anything changed."
        elif self.allowing and notable:
            form, rest = (
                phrases.moved,
                f": by {self.limit(adjusted)}, {self.allowing}. The plain figures are {amount} now and {old} before.",
            )
        else:
            form, rest = phrases.moved, f": {amount}, {'up' if found.rose else 'down'} from {old}."
        version = spoken(names[1])
        if not opening and version != names[1] and form.startswith("{version}"):
            version = capfirst(version)
        return (opening + form if opening else capfirst(form)).format(
            **phrases.blanks(measure),
            version=version,
            sure="clearly" if found.settled else "probably",
            way=phrases.ways[found.rose],
            amount=amount,
        ) + rest

    def still_to_play(self, names: tuple[str, str]) -> str:
        """Such as "about 30 more games of each version"."""
        first, second = map(roughly, self.found.plan.more if self.found.plan else (0, 0))
        if min(first, second) >= 0.8 * max(first, second):
            return f"about {counted(max(first, second), 'more game')} of each version"
        parts = zip((second, first), names[::-1], strict=True)
        return "about " + " and ".join(
            f"{counted(n, 'more game')} of {spoken(name)}" for n, name in parts if n
        )


class Cell(Step):
    """The step of people, or that of bots."""

    def __init__(self, measure: Compared, column: Column, found: Contrast) -> None:
        super().__init__(measure, found)
        self.column, self.most = column, 1 if measure.is_share else measure.most


def cells_of(measures: Iterable[Compared], *columns: Column) -> list[Cell]:
    """Those that are recorded."""
    return [
        Cell(measure, column, found)
        for measure in measures
        for column in columns
        if (found := measure.cell(column))
    ]
