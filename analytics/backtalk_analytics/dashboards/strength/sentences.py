"""What the figures of one factor come to, in words. No sentence names a player, but those about people."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from backtalk.records import CUSTOM_PREFIX
from backtalk.refusal import quoted
from backtalk_analytics.presentation.numbers import fixed
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.strength.figures import (
    PARTICIPANT,
    POSITION,
    ROLE,
    SIDE,
    Card,
    Estimate,
    Level,
    Name,
    Outcome,
    Point,
    Strength,
    Term,
    Verdict,
)
from backtalk_analytics.statistics.strength.shifts import Shift, shift

MOST_NAMED = 3
FEWEST_GAMES, FEWEST_TO_EXPLAIN = 3, 5
EVEN = 0.1
"""Levels look even if every interval stays within so much of the fair chance."""
OFTEN = 0.1
"""A raw win rate is worth explaining if it is so far from its fair share."""
MOSTLY = 0.4
"""A cause is named if it was there in this share of the games."""


class Claim(Enum):
    """What may be said of a level that stands out: for one, then for several; above fair, then below."""

    CAUSE = ("is {} too strong", "is {} too weak", "are {} too strong", "are {} too weak")
    SEAT = (
        "{} has an advantage",
        "is {} at a disadvantage",
        "{} have an advantage",
        "are {} at a disadvantage",
    )
    SKILL = (
        "is {} stronger than the others",
        "is {} weaker than the others",
        "are {} stronger than the others",
        "are {} weaker than the others",
    )
    LINK = ("{} goes with winning", "{} goes with losing", "{} go with winning", "{} go with losing")


def name_of(level: Name | None) -> str:
    """A name with a capital reads as a name without quotation marks."""
    text = quoted(level)
    return text[1:-1] if text[1:2].isupper() and len(text) < 30 else text


def listed(names: Sequence[str]) -> str:
    more = [counted(len(names) - MOST_NAMED, "other")] * (len(names) > MOST_NAMED)
    *first, last = [*names[:MOST_NAMED], *more]
    return f"{', '.join(first)} and {last}" if first else last


def versions_in_words(versions: Sequence[str]) -> str:
    return (
        listed(versions) if len(versions) <= MOST_NAMED else f"{len(versions)} versions up to {versions[-1]}"
    )


def range_of(one: Estimate) -> tuple[float, float]:
    """The interval of its chance to win."""
    low, high = (min(1, max(0, one.chance - one.effect + end)) for end in one.ci)
    return low, high


def percent(share: float, beside: float | None = None) -> str:
    """With the decimals that it takes to tell it from the share `beside` it. Nothing is ever certain."""
    places = next((n for n in (0, 1, 2) if beside is None or f"{share:.{n}%}" != f"{beside:.{n}%}"), 0)
    return f"{min(0.99, max(0.01, share)) if places == 0 else share:.{places}%}"


def a_chance(text: str) -> str:
    whole = text.rstrip("%").partition(".")[0]
    return f"{'an' if whole.startswith('8') or whole in ('11', '18') else 'a'} {text} chance"


def points_of(points: float) -> str:
    size = abs(points)
    text = fixed(size, 0) if size >= 2 else f"{size:.2g}" if size < 0.1 else fixed(size, 1).removesuffix(".0")
    return f"{text} point{'s' * (text != '1')}"


def stands_out(one: Estimate) -> bool:
    return one.verdict is not Verdict.OPEN


def by_weight(levels: Sequence[Level]) -> list[Level]:
    """Those that stand out: the sure before the likely, and too strong before too weak."""
    flagged = filter(stands_out, levels)
    return sorted(flagged, key=lambda one: (not one.verdict.clear, one.effect < 0, -abs(one.effect)))


@dataclass(frozen=True)
class Subject:
    """The levels of one factor, and how to speak of them."""

    found: Strength
    levels: Sequence[Level]
    noun: str
    claim: Claim
    form: str = ""
    """Of a level's name in a sentence, such as "Seat {}"."""

    @property
    def fair(self) -> float:
        return self.found.fair or 0

    def name(self, one: Estimate) -> str:
        if self.claim is Claim.SKILL:
            return quoted(one.level)
        return self.form.format(quoted(one.level)[1:-1]) if self.form else name_of(one.level)

    def verdict(self, some: Sequence[Estimate]) -> str:
        """Of levels with the same verdict, which is not open."""
        phrase = self.claim.value[2 * (len(some) > 1) + (some[0].effect < 0)]
        sure = "clearly" if some[0].verdict.clear else "probably"
        return f"{listed([self.name(one) for one in some])} {phrase.format(sure)}"

    def chance(self, one: Estimate) -> str:
        apart = stands_out(one)
        own, fair = (
            percent(one.chance, self.fair if apart else None),
            percent(self.fair, one.chance if apart else None),
        )
        usual = (
            f"an average table has {fair}" if self.found.outcome is Outcome.TOGETHER else f"{fair} is fair"
        )
        return f"{a_chance(own)} to win where {usual}"

    def finding(self, one: Estimate) -> str:
        size = f"all else being equal, {self.chance(one)}"
        if one.points:
            size += f", and about {points_of(one.points)} a game {'less' if one.points < 0 else 'more'}"
        return f"{self.verdict([one])}: {size}."

    def latest(self, one: Level) -> Point | None:
        """Its figures in the newest version, if there are several."""
        last = one.by_version[-1] if len(one.by_version) > 1 else None
        return last if last and last.within == self.found.versions[-1] else None

    def faded(self, one: Level) -> Shift | None:
        """A step after which less than half is left of what stands out over all versions."""
        step = shift(one.by_version) if stands_out(one) else None
        if step is None or (was := step.before - self.fair) * one.effect <= 0:
            return None
        return step if (step.after - self.fair) / was < 0.5 else None

    def _step(self, step: Shift) -> str:
        return (
            f"is probably {'stronger' if step.after > step.before else 'weaker'} from {step.since} on: "
            f"{a_chance(percent(step.after, step.before))} to win, "
            f"{'up' if step.after > step.before else 'down'} from {percent(step.before, step.after)}"
        )

    def dated(self, one: Level, count: str = "") -> str:
        """A finding, and whether a later version may have undone it. The `count` is said only if none has."""
        if step := self.faded(one):
            fair = "" if self.found.outcome is Outcome.TOGETHER else f", where {percent(self.fair)} is fair"
            return f"Over all versions, {self.verdict([one])}. But it {self._step(step)}{fair}."
        if (last := self.latest(one)) and not stands_out(last) and last.effect / one.effect < 0.5:
            return (
                f"Over all versions, {self.finding(one)} In {last.within} alone it is {percent(last.chance)}, "
                "but it is too soon to call that a change."
            )
        return f"{self.finding(one)} {count}".strip()

    def newly_clear(self) -> list[str]:
        """What only the newest version shows."""
        points = [last for one in self.levels if not stands_out(one) and (last := self.latest(one))]
        return [f"In {one.within} alone, {self.finding(one)}" for one in points if one.verdict.clear][:1]

    def _came_with(self, term: Term) -> str:
        if term.factor == PARTICIPANT:
            return "one player"
        if term.factor.startswith(CUSTOM_PREFIX):
            field = term.factor.removeprefix(CUSTOM_PREFIX)
            return f"{field} {quoted(term.level)}" if field else "one scenario"
        return f"seat {term.level}" if term.factor == POSITION else name_of(term.level)

    def _cause(self, one: Level, flatters: bool) -> str:
        because = one.because
        if not because or because.flatters is not flatters or because.n < MOSTLY * one.n:
            return ""
        people = self.claim is Claim.SKILL
        whose = "their" if people else "its"
        games = f"{because.n:,} of {whose} {counted(one.n, 'game')}"
        games = f"all {one.n:,} of {whose} games" if because.n == one.n else games
        if because.factor == PARTICIPANT:
            return f"one player {'played' if self.noun == 'faction' else 'had it in'} {games}"
        verb = {ROLE: "played", SIDE: "played for"}.get(because.factor, "had") if people else "came with"
        return f"{'they' if people else 'it'} {verb} {self._came_with(because)} in {games}"

    def _count(self, one: Level) -> str:
        """The raw count, and why if it points the other way."""
        who = "They" if self.claim is Claim.SKILL else "It"
        count = f"{one.wins:,} of {one.n:,}"
        if (one.wins / one.n - one.fair) * one.effect > 0:
            return f"{who} won {count}."
        richer = {Outcome.SCORES: "scores say", Outcome.PLACES: "places say"}.get(
            self.found.outcome or Outcome.WINNERS
        )
        why = self._cause(one, one.effect < 0) or (
            f"{richer} more than wins do" if richer else "the rest of the table explains that"
        )
        return f"{who} {'still won' if one.effect < 0 else 'won only'} {count}, but {why}."

    def _misleading(self) -> Level | None:
        """The open level whose raw count would mislead most, where something else accounts for it."""
        fewest = FEWEST_TO_EXPLAIN * (2 if isinstance(self.levels[0], Card) else 1)
        gaps = [(one.wins / one.n - one.fair, one) for one in self.levels if one.n >= fewest]
        for gap, one in sorted(gaps, key=lambda pair: (pair[0] < 0, -abs(pair[0]) * pair[1].n ** 0.5)):
            fair_enough = not stands_out(one) and not one.tangled_with
            if abs(gap) >= OFTEN and fair_enough and self._cause(one, gap > 0):
                return one
        return None

    def explained_away(self) -> list[str]:
        if not (one := self._misleading()):
            return []
        often = one.wins / one.n > one.fair
        return [
            f"{self.name(one)} {'wins often' if often else 'rarely wins'}, but there may be another reason: "
            f"{self._cause(one, often)}."
        ]

    def tangles(self) -> list[str]:
        knotted = [one for one in self.levels if one.tangled_with and not stands_out(one)]
        if not knotted:
            return []
        one = max(knotted, key=lambda one: abs(one.effect))
        term = one.tangled_with[0]
        other = "one particular player" if term.factor == PARTICIPANT else self._came_with(term)
        rest = [self.name(its) for its in knotted if its is not one and self.name(its) != other]
        more = f" Nor can we judge {listed(rest)}." if rest else ""
        return [
            f"{self.name(one)} and {other} nearly always go together, so we can’t say which one matters.{more}"
        ]

    def _nothing_yet(self) -> str:
        widest = max(abs(end) for one in self.levels for end in one.ci)
        if widest <= EVEN:
            low, high = (
                min(range_of(one)[0] for one in self.levels),
                max(range_of(one)[1] for one in self.levels),
            )
            return f"No {self.noun} stands out: each one’s chance to win is between {percent(low)} and {percent(high)}."
        said = f"No {self.noun} stands out after {counted(self.found.sessions, 'game')}."
        best = max(self.levels, key=lambda one: one.effect)
        ahead = best.chance > self.fair + 0.02 and best.wins / best.n > best.fair and best.ci[0] <= 0
        if not ahead or best.n < FEWEST_GAMES or best.tangled_with or best is self._misleading():
            return said
        low, high = range_of(best)
        return (
            f"{said} {self.name(best)} is ahead so far, with {counted(best.wins, 'win')} in {best.n:,} where "
            f"{round(best.fair * best.n, 1):,g} would be usual. That could be luck: "
            f"{'their' if self.claim is Claim.SKILL else 'its'} chance to win could be anything "
            f"from {percent(low)} to {percent(high)}."
        )

    def answer(self) -> str:
        why = self.tangles() or self.explained_away()
        if not (flagged := by_weight(self.levels)):
            return " ".join([*(self.newly_clear() or [self._nothing_yet()]), *why])
        first, *others = flagged
        said = [self.dated(first, self._count(first))]
        for verdict in dict.fromkeys(one.verdict for one in others):
            said.append(f"{self.verdict([one for one in others if one.verdict is verdict])}.")
        return " ".join([*said, *self.newly_clear(), *why])

    def news(self) -> list[str]:
        """Its weightiest Clear finding, if it has one."""
        clear = [self.dated(one) for one in by_weight(self.levels) if one.verdict.clear]
        return [*self.newly_clear(), *clear][:1]

    def in_brief(self) -> list[str]:
        """`news`, with no figures."""
        if said := self.newly_clear():
            return [f"{said[0].rpartition(': ')[0]}."]
        for one in [one for one in by_weight(self.levels) if one.verdict.clear][:1]:
            dated = self.dated(one) != self.finding(one)
            return [f"{'Over all versions, ' * dated}{self.verdict([one])}."]
        return []

    def over_versions(self, one: Level) -> str:
        """Of a level with a line: its step if it has one, and where it stands in its last version."""
        *_, previous, last = one.by_version
        low, high = range_of(last)
        said = (
            f"{self.name(one)} went from {a_chance(percent(previous.chance))} to win in {previous.within} "
            f"to {percent(last.chance)} in {last.within}, but that may be luck."
        )
        if step := shift(one.by_version):
            said = f"{self.name(one)} {self._step(step)}."
        elif abs(last.chance - previous.chance) < EVEN:
            said = f"{self.name(one)} is about as strong in {last.within} as in {previous.within}."
        if stands_out(last):
            return f"{said} In {last.within} alone, {self.verdict([last])}, with {self.chance(last)}."
        if last.n < FEWEST_TO_EXPLAIN and not step:
            return f"{self.name(one)} has only {counted(last.n, 'result')} in {last.within}: too few to show a change."
        return (
            f"{said} In {last.within} alone, going by {counted(last.n, 'result')}, it could be anything "
            f"from {percent(low)} to {percent(high)}."
        )
