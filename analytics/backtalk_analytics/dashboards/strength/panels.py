"""The kinds of panel on the strength dashboard."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from backtalk.plugins import Bar
from backtalk.records import DEFAULT_VERSION
from backtalk.refusal import quoted
from backtalk_analytics.dashboards.strength import charts
from backtalk_analytics.dashboards.strength.sentences import (
    FEWEST_GAMES,
    Claim,
    Subject,
    by_weight,
    listed,
    name_of,
    percent,
    range_of,
    stands_out,
    versions_in_words,
)
from backtalk_analytics.presentation.lines import DASHES
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import counted, rows_of
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.strength.figures import Card, Level, Outcome, Point, Strength
from backtalk_analytics.statistics.strength.reading import Basis
from backtalk_analytics.statistics.strength.shifts import shift

COLUMNS = ("n", "wins", "chance", "effect", "ci", "points", "verdict")
MOST_BARS = 6
MOST_DRAWN, MOST_MARKED_LINES, MOST_IN_GRID = 12, 3, 12
MANY = 20
"""Of so many equal levels, one is likely to be called Probably."""
JUDGED_BY = {
    Outcome.SCORES: "scores",
    Outcome.PLACES: "places",
    Outcome.WINNERS: "who won",
    Outcome.TOGETHER: "whether the table won",
}
CHOSEN = "Whoever is ahead may take more of a card, so this shows a link and not a cause."
UNSAID = "Nothing says that these cards were dealt at random, so this shows a link and not a cause."


def _basis(found: Strength) -> str:
    of = f" of {quoted(found.game)}" * (len(found.games) > 1)
    of += f" in {versions_in_words(found.versions)}" * (found.versions != [DEFAULT_VERSION])
    return f"From {counted(found.sessions, 'game')}{of}, by {JUDGED_BY[found.outcome or Outcome.WINNERS]}."


def _definition(subject: Subject, drawn: int) -> str:
    found = subject.found
    said = (
        "The table’s chance to win with it"
        if found.outcome is Outcome.TOGETHER
        else (f"The chance to win with {counted(found.players, 'player')}, all else being equal")
    )
    people = bool(found.factors.participant) and subject.claim is not Claim.SKILL
    said += f"{', apart from who played it' * people}. Bars are 95% intervals."
    if found.points_of and found.points_of != found.versions:
        said += f" Points are those of {versions_in_words(found.points_of)}."
    return said + f" The chart has {drawn} of {len(subject.levels):,}." * (drawn < len(subject.levels))


def _drawn(subject: Subject) -> list[Level]:
    """In their order: those that stand out, and then the furthest from fair among cards, or else the most played."""
    rest = [one for one in subject.levels if not stands_out(one)]
    rest.sort(key=lambda one: -abs(one.effect) if subject.noun == "card" else -one.n)
    most = MOST_DRAWN if len(subject.levels) > MOST_DRAWN + 4 else len(subject.levels)
    kept = set(map(id, [*by_weight(subject.levels), *rest][:most]))
    return [one for one in subject.levels if id(one) in kept]


def _label(subject: Subject, level: Level | Point) -> str:
    return f"Seat {level.level}" if subject.claim is Claim.SEAT else str(level.level)


def _caveat(subject: Subject) -> str:
    if not (flagged := by_weight(subject.levels)):
        return ""
    if not flagged[0].verdict.clear and len(subject.levels) >= MANY:
        count = len(subject.levels)
        return f" We checked {count:,}, so about {round(count / MANY)} may stand out by luck alone."
    basis = getattr(flagged[0], "basis", Basis.DEALT)
    return {Basis.CHOSEN: f" {CHOSEN}", Basis.UNKNOWN: f" {UNSAID}"}.get(basis, "")


def effects_panel(key: str, question: str, subject: Subject) -> Panel:
    drawn, flagged = _drawn(subject), by_weight(subject.levels)
    fault = flagged and subject.claim is not Claim.SKILL
    return Panel(
        key,
        question,
        subject.answer() + _caveat(subject),
        _basis(subject.found),
        _definition(subject, len(drawn)),
        charts.effects(subject, drawn, [_label(subject, one) for one in drawn]),
        rows_of(subject.levels, "level", *COLUMNS),
        problem=subject.verdict(flagged[:1]).replace(" clearly ", " ").replace(" probably ", " ")
        if fault
        else "",
        bars=[] if subject.claim is Claim.SKILL else chance_bars(subject),
    )


def chance_bars(subject: Subject, most: int = MOST_BARS) -> list[Bar]:
    """The strongest and the weakest, each with its chance to win."""
    levels = list(subject.levels)
    shown = levels if len(levels) <= most else levels[: most // 2] + levels[-most // 2 :]
    if subject.claim is Claim.SEAT:
        shown = sorted(levels, key=lambda one: one.level)[:most]
    top = min(1, 1.1 * max(subject.fair, *(one.chance for one in shown))) or 1
    return [
        Bar(
            _label(subject, one), one.chance / top, percent(one.chance), subject.fair / top, one.verdict.clear
        )
        for one in shown
    ]


def _point_rows(levels: Sequence[Level], points: str, within: str) -> list[list[Any]]:
    records = [as_json(one) | {within: one.within} for level in levels for one in getattr(level, points)]
    return rows_of(records, "level", within, *COLUMNS)


def over_versions_panels(key: str, subject: Subject) -> list[Panel]:
    """Factions have lines once there are games enough; cards once one stands out; and the rest once one moves."""
    lined = [one for one in subject.levels if len(one.by_version) > 1]
    told = [one for one in lined if sum(point.n >= FEWEST_GAMES for point in one.by_version) > 1]

    def weight(level: Level) -> tuple[bool, bool, float]:
        notable = stands_out(level) or any(one.verdict.clear for one in level.by_version)
        # Among many cards, a few would seem to move by luck.
        moved = (notable or len(lined) < MANY) and shift(level.by_version) is not None
        return moved, notable, max(abs(one.effect) for one in level.by_version)

    ranked = sorted(told, key=weight, reverse=True)
    notable = [one for one in ranked if any(weight(one)[:2])]
    if not ranked or not (
        subject.noun == "faction" or (notable and (isinstance(ranked[0], Card) or weight(ranked[0])[0]))
    ):
        return []
    marked = ranked if len(ranked) <= len(DASHES) else (notable or ranked)[:MOST_MARKED_LINES]
    others = sorted((one for one in lined if one not in marked), key=lambda one: -one.n)
    panel = Panel(
        f"{key}-versions",
        f"How did each {subject.noun} change over the versions?",
        subject.over_versions(marked[0]) if notable else "None has clearly changed.",
        _basis(subject.found),
        f"The band is the 95% interval of {subject.name(marked[0])}."
        + " Faint lines are the others." * bool(others),
        charts.over_versions(subject, marked, others),
        _point_rows(subject.levels, "by_version", "version"),
    )
    return [panel]


def by_field_panels(key: str, subject: Subject) -> list[Panel]:
    points = sorted((one for level in subject.levels for one in level.by_field), key=lambda one: -one.effect)
    if not points:
        return []
    field = subject.found.split_by
    weighty = sorted(points, key=lambda one: (not one.verdict.clear, not stands_out(one), -abs(one.effect)))
    drawn = [one for one in points if one in weighty[:MOST_DRAWN]]
    answer = f"No {subject.noun} stands out with any one {field}."
    if stands_out(first := weighty[0]):
        answer = f"With {field} {quoted(first.within)}, {subject.finding(first)}"
        elsewhere = [one for one in points if one.level == first.level and one is not first]
        if least := min(elsewhere, key=lambda one: one.effect * first.effect, default=None):
            low, high = map(percent, range_of(least))
            answer += f" With {quoted(least.within)}, its chance is somewhere from {low} to {high}."
    panel = Panel(
        f"{key}-field",
        f"Does a {subject.noun}’s strength depend on {quoted(field)}?",
        answer,
        _basis(subject.found),
        "Bars are 95% intervals."
        + f" The chart has {len(drawn)} of {len(points):,}." * (len(drawn) < len(points)),
        charts.effects(subject, drawn, [f"{_label(subject, one)}, {one.within}" for one in drawn]),
        _point_rows(subject.levels, "by_field", "value"),
    )
    return [panel]


def matchups_panels(found: Strength, levels: Sequence[Level]) -> list[Panel]:
    roles = sorted(str(one.level) for one in sorted(levels, key=lambda one: -one.n)[:MOST_IN_GRID])
    met = {(one.role, one.against): one.n for one in found.matchups}
    pairs = sorted(combinations(roles, 2), key=lambda pair: met.get(pair, 0))
    if len(roles) < 3 or not any(pair in met for pair in pairs):
        return []
    named = [f"{name_of(role)} against {name_of(against)}" for role, against in pairs]
    if never := sum(pair not in met for pair in pairs):
        answer = f"{never} of {len(pairs)} pairs {'have' if never > 1 else 'has'} never met: {listed(named[:never])}."
    else:
        answer = f"Every pair has met, in {counted(met[pairs[0]], 'game')} or more."
    cells = "in how many games the row finished ahead of the column, out of" * (
        len(roles) <= charts.MOST_WITH_RESULTS
    )
    panel = Panel(
        "matchups",
        "Which match-ups have been played?",
        f"Of the {len(roles)} most played, {answer[0].lower()}{answer[1:]}"
        if len(roles) < len(levels)
        else answer,
        _basis(found),
        f"A cell says {cells + ' those in which' if cells else 'in how many games'} they met. These are raw counts.",
        charts.matchups(roles, found.matchups),
        rows_of(found.matchups, "role", "against", "n", "wins", "ahead"),
    )
    return [panel]
