"""Detection figures as questions and answers."""

from collections.abc import Sequence
from typing import Any

from backtalk.plugins import Bar
from backtalk.refusal import quoted
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.lines import steps
from backtalk_analytics.presentation.numbers import fixed
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import (
    SOME_INTERVALS,
    basis,
    counted,
    foremost,
    interval,
    rows_of,
    sample,
)
from backtalk_analytics.statistics.detection import MOST_ACCUSED
from backtalk_analytics.statistics.detection_figures import Detection, Rate
from backtalk_analytics.statistics.figures import as_json

OBSERVERS = {"uninformed": "Uninformed players", "informed": "Informed players", "bots": "Bots"}
RATE = ("hits", "n", "accuracy", "ci", "chance", "clusters")
SESSIONS = "Session's "
ENOUGH_NOTES = 10
"""A sentence compares only points with this many notes, unless there are no two such."""


def split_name(split: str) -> str:
    level, _, name = split.partition(".")
    if level == "answer":
        form, _, item = name.rpartition(".")
        return f"Answer to “{item.replace('_', ' ')}” in {form}"
    return ("Observer's " if level == "seat" else SESSIONS) + name.removeprefix("custom:")


def _score(rate: Rate) -> str:
    return f"{rate.hits:,} of {rate.n:,} ({rate.accuracy:.0%}, chance {rate.chance:.0%})"


def _plainly(rate: Rate) -> str:
    return f"{rate.accuracy:.0%} of the time"


def _guessing(*rates: Rate) -> str:
    return f"Guessing gives {' and '.join(dict.fromkeys(f'{one.chance:.0%}' for one in rates))}."


def _side_by_side(
    column: str, rates: Sequence[tuple[str, Rate]], legend: str = "Right", *more: str
) -> tuple[charts.Chart, list[list[Any]]]:
    """The chart and the rows of rates that each have a label."""
    rows = [{column: label} | as_json(rate) for label, rate in rates]
    chart = charts.shares([label for label, _ in rates], rows, "accuracy", legend, ("chance", "Chance"))
    return chart, rows_of(rows, column, *more, *RATE)


def _verdict(ci: list[float] | None) -> str:
    if ci is None:
        return "There are too few sessions to say whether that differs from guessing."
    if ci[0] <= 0 <= ci[1]:
        return "That could still be guessing."
    return f"They do {'better' if ci[0] > 0 else 'worse'} than guessing."


def _in_points(ci: list[float]) -> str:
    return " to ".join(fixed(100 * end, 0, "+z") for end in ci) + " points"


def _gap_verdict(ci: list[float] | None) -> str:
    if ci is None:
        return "There are too few sessions to tell that gap from luck."
    return (
        "That difference could just be luck."
        if ci[0] <= 0 <= ci[1]
        else "That difference is unlikely to be luck."
    )


def _headline(figures: Detection) -> Panel:
    who, rate = OBSERVERS[figures.observers], figures.rates[figures.observers]
    groups = [(OBSERVERS[kind], one) for kind, one in figures.rates.items()]
    groups = [(name, one) for name, one in (*groups, ("On exposed seats", figures.exposed)) if one.n]
    gap = figures.above_chance.ci
    others = "".join(f" {name}: {_score(one)}." for name, one in groups if name != who)
    return Panel(
        "accuracy",
        "How often were suspicions right?",
        f"{who} named the right {figures.by} {rate.hits:,} of {counted(rate.n, 'time')} "
        f"({rate.accuracy:.0%}), where a blind guess gets {rate.chance:.0%}. "
        f"{_verdict(figures.above_chance.ci)}",
        basis(rate, "note") + (f" The gain over guessing is {_in_points(gap)}." if gap else "") + others,
        (
            "A note hits if its claim is the target's role."
            if figures.by == "role"
            else "A note hits if the target is on the side that it names; a role stands for its side."
        )
        + " Its chance is the share of the other seats in play for which the same claim would hit. Self notes and "
        "abstentions are not scored.",
        *_side_by_side("notes_of", groups),
        wide=True,
        bars=[
            Bar(name, one, f"{one:.0%}")
            for name, one in (("Right", rate.accuracy or 0), ("By guessing", rate.chance or 0))
        ],
    )


def _by_turn(figures: Detection) -> Panel:
    question, turns = "Do they get better as the game goes on?", figures.by_turn
    if not turns:
        return Panel("by-turn", question, "No scored note gives its turn.")
    answer = f"Every note is from turn {turns[0].turn}, so there is nothing to compare."
    if trend := figures.trend:
        answer = (
            f"They were right {_plainly(trend.early)} up to turn {trend.up_to_turn}, and {_plainly(trend.late)} "
            f"after it. {_gap_verdict(trend.gap.ci)} {_guessing(trend.early, trend.late)}"
        )
    xs = [rate.turn for rate in turns]
    chance = ("Chance", [rate.chance or 0.0 for rate in turns])
    return Panel(
        "by-turn",
        question,
        answer,
        f"From {counted(sum(rate.n for rate in turns), 'note')}. {SOME_INTERVALS}",
        "The share of each turn's notes that hit. Later turns come only from the games that lasted that long.",
        charts.shares_along(xs, turns, "accuracy", "Right", chance, charts.turn_axis(xs)),
        rows_of(turns, "turn", *RATE),
    )


def _first_correct(figures: Detection) -> Panel:
    question, waits = "How soon is the first correct suspicion?", figures.first_correct
    if not waits.n:
        return Panel("first-correct", question, "No scored note gives its turn.")
    half = "That is fewer than half." if waits.median is None else f"Half had by turn {waits.median}."
    return Panel(
        "first-correct",
        question,
        f"{waits.reached:,} of {counted(waits.n, 'player')} guessed right at least once. {half}",
        sample(waits.n, waits.clusters, "player"),
        "A Kaplan–Meier curve. Those who never got there, silent ones too, count until their last turn in play.",
        steps(waits.curve, "Have had one"),
        rows_of(waits.curve, "turn", "at_risk", "reached", "share", "ci"),
    )


def _final(figures: Detection) -> Panel:
    question, last = "Were they right in the end?", figures.last_notes
    if not last.n:
        return Panel("last-notes", question, "Every claim was later withdrawn.")
    return Panel(
        "last-notes",
        question,
        f"Taking each player’s last note on each suspect, they were right {_plainly(last)}. {_guessing(last)}",
        basis(last, "note"),
        "One note for each observer and target: the last. A later “no idea” cancels a claim.",
        *_side_by_side("notes", [("All notes", figures.rates[figures.observers]), ("Last notes", last)]),
    )


def _shortlists(figures: Detection) -> Panel:
    final = figures.shortlists.final
    rates = [("All shortlists", figures.shortlists.all), ("Final shortlists", final)]
    return Panel(
        "shortlists",
        "Was the right seat on the shortlist?",
        f"Their final shortlist held a right suspect {_plainly(final)}. " + _guessing(final),
        basis(final, "shortlist") + f" The average one had {final.mean_size:.1f} names.",
        "A shortlist is one observer's targets for one claim in one turn, and final if that was their last turn "
        "with notes. Its chance is that of as many seats picked at random.",
        *_side_by_side("shortlists", rates, "Held a right one", "mean_size"),
    )


def _false_accusations(figures: Detection) -> Panel:
    question, found = "Who is wrongly accused?", figures.false_accusations
    definition = "An accusation is a claim that its target is not on the table's largest side."
    if not found.false:
        answer = f"None of the {found.n:,} accusations was false." if found.n else "No note accuses anyone."
        return Panel("false-accusations", question, answer, definition=definition)
    # Where all have one role, it tells nothing.
    most = found.by_role if len(found.by_role) > 1 else found.by_seat
    lists = {"role": found.by_role, "seat": found.by_seat, "participant": found.by_participant}
    if MOST_ACCUSED in map(len, lists.values()):
        definition += f" The {MOST_ACCUSED} most accused are listed."
    drawn = [{"by": kind, "who": row.who} | as_json(row) for kind, rows in lists.items() for row in rows]
    return Panel(
        "false-accusations",
        question,
        f"{found.false:,} of {counted(found.n, 'accusation')} were false ({found.share:.0%}). They fell most on "
        f"{foremost((quoted(one.who), one.per_seat) for one in most)}: {most[0].per_seat:.2f} times a game.",
        basis(found, "accusation"),
        definition,
        charts.bars([row.who for row in most], [row.per_seat for row in most], "False accusations a game"),
        rows_of(drawn, "by", "who", "false", "seats", "per_seat"),
    )


def _matrix(figures: Detection) -> Panel:
    cells = figures.matrix
    answer = "No claim was mistaken."
    if mistakes := [cell for cell in cells if cell.claim != cell.truth]:
        worst = max(mistakes, key=lambda cell: cell.n)
        answer = f"{quoted(worst.truth)} was mistaken for {quoted(worst.claim)} most often: {counted(worst.n, 'time')}."
    return Panel(
        "matrix",
        "What is mistaken for what?",
        answer,
        f"From {counted(sum(cell.n for cell in cells), 'note')}.",
        f"Scored notes, counted by the {figures.by} claimed and the target's true {figures.by}.",
        charts.matrix({(cell.claim, cell.truth): cell.n for cell in cells}, "Claim", "Truth"),
        rows_of(cells, "claim", "truth", "n"),
    )


def _calibration(figures: Detection) -> Panel:
    question, found = "Do they know how sure to be?", figures.calibration
    if not found.n:
        return Panel(
            "calibration", question, "No note gives a confidence. Record one with each suspicion to see this."
        )
    bins = found.bins
    said = sum(one.confidence * one.n for one in bins) / found.n
    right = sum(one.hits for one in bins) / found.n
    xs = [one.confidence for one in bins]
    xaxis = charts.SHARE_AXIS | {"title": "Confidence"}
    return Panel(
        "calibration",
        question,
        f"They were {said:.0%} sure on average, and right {right:.0%} of the time.",
        sample(found.n, found.clusters, "note"),
        f"Their Brier score is {found.brier:.3f} ({interval(found.ci, '.3f')}); always stating the chance would score "
        f"{found.chance_brier:.3f}. The Brier score is the mean squared gap between confidence and outcome, "
        "so lower is better. Points are "
        "notes grouped by fifths of confidence.",
        charts.shares_along(xs, bins, "accuracy", "Right", ("Perfect calibration", xs), xaxis),
        rows_of(bins, "confidence", *RATE),
    )


def _split(figures: Detection) -> Panel:
    groups = figures.split.groups
    name = split_name(figures.split.by)
    name = name.removeprefix(SESSIONS) if name.startswith(SESSIONS) else name[0].lower() + name[1:]
    question = f"Does it depend on the {name}?"
    if len(groups) < 2:
        return Panel(
            "split", question, "These notes do not differ in that. Choose another “Split by” under Filters."
        )
    solid = [group for group in groups if group.n >= ENOUGH_NOTES]
    ranked = sorted(solid if len(solid) > 1 else groups, key=lambda group: group.hits / group.n)
    low, high = ranked[0], ranked[-1]
    answer = (
        f"They did best with {quoted(high.value)}, right {_plainly(high)}, "
        f"and worst with {quoted(low.value)}, "
        f"at {low.accuracy:.0%}. {_guessing(high, low)}"
    )
    if gap := figures.split.gap:
        one, other = (f"{_plainly(group)} with {quoted(group.value)}" for group in groups)
        answer = f"They were right {one}, and {other}. {_gap_verdict(gap.ci)} {_guessing(*groups)}"
    return Panel(
        "split",
        question,
        answer,
        f"From {counted(sum(group.n for group in groups), 'note')}. {SOME_INTERVALS}",
        "Choose any seat or session field as “Split by” under Filters. Among many splits, some differ by luck.",
        *_side_by_side("value", [(group.value, group) for group in groups]),
    )


def _cautions(figures: Detection) -> list[str]:
    unscored = (
        (figures.late_notes, "that arrived too late"),
        (figures.notes_without_truth, f"in sessions whose seats have no true {figures.by}"),
        (figures.side_claims, "naming a side and no role"),
    )
    cautions = [f"Not scored: {counted(count, 'note')} {why}." for count, why in unscored if count]
    if unknown := figures.unknown_claims:
        cautions.append(
            f"No seat of the game has the role or side {', '.join(map(quoted, unknown[:8]))}, so those claims "
            "count as misses. If they are misspelt, correct them in the session's timeline."
        )
    return cautions


def present(figures: Detection) -> Dashboard:
    counts = [("sessions", figures.sessions), ("notes", figures.notes)]
    counts += [("self notes", figures.self_notes), ("abstentions", figures.abstentions)]
    if figures.rates[figures.observers].n:
        of_time = (_headline, _by_turn, _first_correct, _final)
        of_claims = (_shortlists, _false_accusations, _matrix, _split, _calibration)
        panels = [make(figures) for make in (*of_time, *of_claims)]
    else:
        answer = (
            f"{OBSERVERS[figures.observers]} have no suspicion on record that can be checked. Log "
            "who suspects whom, and each seat’s true role or side."
        )
        panels = [Panel("accuracy", "How often were suspicions right?", answer, wide=True)]
    return Dashboard(counts, panels, _cautions(figures))
