"""A comparison as questions, sentences and rows, for reports that show any dashboard."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import plotly.graph_objects as go

from backtalk_analytics.comparison.conclusions import MOST_NAMED, findings_among, opening
from backtalk_analytics.comparison.figures import Bots, Column, Compared, Comparison
from backtalk_analytics.comparison.rules import changes_in_words
from backtalk_analytics.comparison.wording import cells_of
from backtalk_analytics.experiments.lineups import bots_caution
from backtalk_analytics.measures.measure import Area
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.differences import Gap

LEFT_OUT = {
    "pilots": ("pilot", ""),
    "running": ("running session", ""),
    "abandoned": ("abandoned session", ""),
    "rule_changed": ("session", " whose rule changed in mid-game"),
    "people": ("session", " of people only"),
    "mixed": ("session", " of people against bots"),
    "bots": ("other game", " by bots (the experiment is shown instead)"),
    "simulated": ("simulated session", ""),
}
QUESTIONS = {
    Area.LENGTH: "Did the length change?",
    Area.BALANCE: "Did the balance change?",
    Area.LEAD: "Did the race for the lead change?",
    Area.DETECTION: "Did detection change?",
    Area.DIFFUSION: "Did the spread of information change?",
    Area.DRAWS: "Did the draws change?",
    Area.ANSWERS: "Did what players said change?",
    Area.GAME: "Did the game’s own measures change?",
}


def column_basis(column: Column) -> str:
    """Whose games they are and how many. Empty if there are none."""
    if not any(column.clusters):
        return ""
    counts = {"games": column.games, "responses": column.responses}
    parts = [
        f"{n[0]:,} {noun[:-1] if n[0] == 1 else noun} before and {n[1]:,} after"
        for noun, n in counts.items()
        if any(n)
    ]
    if isinstance(column, Bots):
        if column.origin == "experiment":
            parts.append(f"the same deals for both, played by {column.lineups[0][0].replace('_', ' ')}")
    elif column.groups:
        parts.append(counted(column.groups, "group"))
    return "; ".join(parts)


def method(figures: Comparison) -> str:
    text = (
        "Beside each change is its 95% interval: the range that the true change is likely to be in. You can trust "
        "“Clear”, even if you check after every game. “Probably” is a hint: where nothing changed, it still shows "
        "about one time in five."
    )
    if figures.comparisons > 1:
        text += " Check enough things, and one will change by luck."
        text += " So apart from length, margin, fun and your aim, we ask for more evidence."
    if any(figures.people.games) and not figures.people.simulated:
        text += " Another group may play differently."
    return text


def cautions(figures: Comparison) -> Iterator[str]:
    people, aim = figures.people, figures.aim
    if people.simulated:
        yield "No person played these games: they are simulated."
    if left_out := [
        counted(sum(counts), noun) + more
        for why, (noun, more) in LEFT_OUT.items()
        if any(counts := figures.left_out[why])
    ]:
        yield f"Left out: {', '.join(left_out)}."
    if len(set(abandoned := figures.left_out["abandoned"])) > 1:
        each = (f"{count} of “{name}”" for count, name in zip(abandoned, figures.names, strict=True))
        yield f"Abandoned: {' and '.join(each)}. If the worst games get abandoned, the rest flatter a version."
    if all(lineups := figures.bots.lineups) and lineups[0] != lineups[1]:
        yield "Different bots played the two versions, so a change may be theirs. An experiment gives both the same."
    if all(lineups) and any(one.bots for one in figures.measures):
        yield bots_caution(name for side in lineups for lineup in side for name in lineup.split(", "))
    if figures.chosen.get("unit") == "game":
        yield "These figures take no account of which group played."
    if aim and aim.games_before_naming:
        yield (
            f"The aim was named after {counted(aim.games_before_naming, 'game')} of "
            f"“{figures.second.name}”. If it was picked for its result, that result proves less."
        )


def _table(figures: Comparison, measures: list[Compared]) -> list[list[Any]]:
    rows = [["Measure", "Played by", *figures.names, "Change", "95% interval", "Verdict"]]
    for cell in cells_of(measures, *figures.columns):
        about = [cell.measure.label, cell.column.name, *cell.levels]
        rows.append(
            [
                *about,
                ", ".join(filter(None, [cell.change, cell.allowing])) or "–",
                cell.interval or "–",
                cell.verdict,
            ]
        )
    return rows


def _chart(figures: Comparison, measure: Compared) -> charts.Chart | None:
    shown = [cell for cell in cells_of([measure], *figures.columns) if cell.interval]
    if not shown:
        return None
    cells = [Gap(cell.found.adjusted or 0, cell.found.adjusted_ci) for cell in shown]
    dots = go.Scatter(
        x=[cell.difference for cell in cells],
        y=list(range(len(cells))),
        mode="markers",
        marker={"size": 13, "color": charts.MAIN},
        error_x=charts.error_bars(cells, "difference"),
        hoverinfo="x",
    )
    xaxis = {
        "title": f"Change ({measure.unit})".removesuffix(" ()"),
        "rangemode": "tozero",
        "zeroline": True,
    }
    xaxis |= {"zerolinecolor": charts.REFERENCE} | ({"tickformat": "+.1~%"} if measure.in_percent else {})
    names = [cell.column.name.capitalize() for cell in shown]
    return charts.figure([dots], xaxis=xaxis, yaxis=charts.categories(names), height=180)


def _verdict(figures: Comparison) -> Panel:
    named = [one for one in figures.measures if figures.is_the_aim(one)]
    bases = [(column.name, column_basis(column)) for column in figures.columns]
    return Panel(
        "verdict",
        "Did the rule change work?",
        " ".join([figures.headline, *(one.text for one in figures.findings)]).strip(),
        " ".join(f"{name.capitalize()}: {basis}." for name, basis in bases if basis),
        method(figures),
        _chart(figures, named[0]) if named else None,
        _table(figures, named) if named else [],
        wide=True,
    )


def _rules(figures: Comparison) -> Panel:
    rules, note = figures.rules, figures.second.note
    rows = [[one.part, one.name, one.first, one.second] for one in rules.values]
    for text in rules.texts:
        for line in text.changed:
            cells = ("", line.text) if line.kind == "added" else (line.text, "")
            rows.append([text.part, text.name, *cells])
    sentences = [f"“{note}”" if note else "", changes_in_words(rules)]
    answer = " ".join(sentences).strip() or "The change is not described here."
    header = ["Part", "Rule", *figures.names]
    return Panel(
        "rules", "What changed in the rules?", answer, rows=[header, *rows] if rows else [], wide=True
    )


def _area(figures: Comparison, area: Area, measures: list[Compared]) -> Panel:
    sentences = []
    for column in figures.columns:
        cells = [one for one in cells_of(measures, column) if one.found.difference is not None]
        surest = sorted(cells, key=lambda one: (one.constant, one.found.p or 1))
        sentences += [
            one.statement(figures.names, opening(column))
            for one in findings_among(cells)[:MOST_NAMED] or surest[:1]
        ]
    return Panel(
        area.name.lower(),
        QUESTIONS[area],
        " ".join(sentences) or "Only one version records this.",
        rows=_table(figures, measures),
        wide=True,
    )


def present(figures: Comparison) -> Dashboard:
    panels = [_verdict(figures), _rules(figures)]
    for area, measures in groupby(figures.measures, lambda one: one.area):
        panels.append(_area(figures, area, list(measures)))
    counts = [
        (f"{'game' if count == 1 else 'games'} of {name} by {column.name}", count)
        for column in figures.columns
        if any(column.games)
        for name, count in zip(figures.names, column.games, strict=True)
    ]
    return Dashboard(counts, panels, list(cautions(figures)))
