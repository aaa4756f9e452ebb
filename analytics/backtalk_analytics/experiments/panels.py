"""The questions that an experiment answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from backtalk_analytics.experiments import plots
from backtalk_analytics.experiments.models import Figure, Variant
from backtalk_analytics.experiments.plans import factor_name, factor_title, setting_name
from backtalk_analytics.experiments.results import PairedGap, Results, beyond_luck, trailing_gaps, verdicts
from backtalk_analytics.experiments.trailing import TURNS_LATER
from backtalk_analytics.measures.series import MeasureAt, describe, is_series
from backtalk_analytics.presentation.charts import MOST_CATEGORIES
from backtalk_analytics.presentation.numbers import amount, change, span
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.differences import Sureness

FEWEST_IN_A_CURVE = 5
FIGURE_COLUMNS = ["games", "mean", "ci_low", "ci_high"]
GAP_COLUMNS = ["baseline", "this_variant", "difference", "ci_low", "ci_high"]
OUTCOMES = {"won": "Won the game", "still_last": f"Still last {TURNS_LATER} turns on"}
SURE = {
    Sureness.CLEAR: "That is a clear change.",
    Sureness.PROBABLY: "That is probably a real change.",
    Sureness.OPEN: "Can’t tell yet whether that is luck.",
}
HELPS = {
    Sureness.CLEAR: ("No, it hurts them.", "Yes."),
    Sureness.PROBABLY: ("It probably hurts them.", "Probably."),
    Sureness.OPEN: ("Can’t tell yet.",) * 2,
}
TRAILING = (
    "Two games with one seed run alike until the change first matters. The trailing player is whoever was alone "
    "in last place after the last turn that both games had in common, so the change cannot have affected who it is."
)


@dataclass(frozen=True)
class View:
    """What a plot shows."""

    measure: MeasureAt
    x: str
    lines: str
    """The factor that gets a line for each value, or empty."""
    held: Mapping[str, Any]
    """The value of every other factor."""


def _figure_cells(figure: Figure) -> list[Any]:
    return [figure.games, figure.mean, figure.low, figure.high]


def _gap_cells(gap: PairedGap) -> list[Any]:
    return [gap.first, gap.second, gap.difference, *(gap.ci or (None, None))]


def _lower(label: str) -> str:
    return label[0].lower() + label[1:]


def _games(figures: Sequence[Figure]) -> str:
    fewest, most = min(one.games for one in figures), max(one.games for one in figures)
    return f"{fewest:,} to " * (fewest < most) + counted(most, "bot game")


def plot(results: Results, view: View) -> Panel:
    about = describe(*view.measure)
    percent = about.in_percent
    levels = results.plan.levels()
    question = f"How does “{about.label}” depend on {factor_name(view.x)}?"
    if not results.plan.factors():
        question = f"What do the bots give for “{about.label}”?"
    points = {
        variant: figure
        for variant, figure in results.across(view.measure).items()
        if all(variant.settings[factor] == value for factor, value in view.held.items())
    }
    if not points:
        return Panel("plot", question, "No finished game with these settings has this measure.", wide=True)
    lines: dict[str, list[tuple[Any, Figure]]] = {}
    for variant, figure in points.items():
        name = setting_name(view.lines, variant.settings[view.lines]) if view.lines else about.label
        lines.setdefault(name, []).append((variant.settings[view.x], figure))

    def stated(variant: Variant) -> str:
        names = " and ".join(setting_name(one, variant.settings[one]) for one in (view.x, view.lines) if one)
        return f"{amount(points[variant].mean, percent)} with {names}"

    lowest, highest = (pick(points, key=lambda one: points[one].mean) for pick in (min, max))
    answer = f"It is lowest at {stated(lowest)}, and highest at {stated(highest)}."
    if points[lowest].mean == points[highest].mean:
        answer = f"It is {stated(lowest)}" + (", and the same for the others." if len(points) > 1 else ".")
    held = ", ".join(setting_name(factor, value) for factor, value in view.held.items())
    shown = dict(list(lines.items())[: plots.MOST_LINES])
    return Panel(
        "plot",
        question,
        answer,
        f"Held fixed: {held}. " * bool(held)
        + f"Each point is {_games(list(points.values()))}; bars are 95% intervals: "
        + " and ".join(span(points[one].ci, percent) for one in dict.fromkeys((lowest, highest)))
        + "."
        + f" The chart has the first {len(shown)} lines, and its rows have all." * (len(shown) < len(lines)),
        about.definition,
        plots.along(levels[view.x], shown, (factor_title(view.x), about.label), percent),
        [["variant", "settings", *FIGURE_COLUMNS]]
        + [[variant.number, variant.name, *_figure_cells(figure)] for variant, figure in points.items()],
        wide=True,
    )


def curves(results: Results, variants: Sequence[Variant]) -> list[Panel]:
    """One for each series. A curve ends where under a twentieth of the games, or under five, are left."""
    panels, fewest = [], max(min(FEWEST_IN_A_CURVE, results.plan.games), results.plan.games / 20)
    for number, key in enumerate(filter(is_series, results.measures), 1):
        whole = results.curves(key, variants)
        kept = {variant: [one for one in curve if one.games >= fewest] for variant, curve in whole.items()}
        if not (drawn := {variant.name: curve for variant, curve in kept.items() if curve}):
            continue
        about = describe(key)
        label = about.label.removesuffix(" turn by turn")
        # The last turn that at least half of each variant's games reached.
        turn = min(sum(one.games * 2 >= curve[0].games for one in curve) for curve in drawn.values())
        stated = [
            amount(at.mean, about.in_percent) + f" with {name}" * (len(drawn) > 1)
            for name, curve in drawn.items()
            for at in curve[turn - 1 : turn]
        ]
        panels.append(
            Panel(
                f"series-{number}",
                f"How does “{label}” go, turn by turn?",
                f"At turn {turn} it is {', and '.join(stated)}.",
                f"From {_games([curve[0] for curve in drawn.values()])}; bands are 95% intervals.",
                about.definition,
                plots.by_turn(drawn, label, about.in_percent),
                [["variant", "turn", *FIGURE_COLUMNS]]
                + [[one.number, at.turn, *_figure_cells(at)] for one, curve in whole.items() for at in curve],
            )
        )
    return panels


def _departures(results: Results, baseline: Variant, variant: Variant) -> str:
    differing = (name for name in results.plan.factors() if variant.settings[name] != baseline.settings[name])
    return " · ".join(setting_name(name, variant.settings[name]) for name in differing)


def against_baseline(results: Results, baseline: Variant, measure: MeasureAt) -> Panel:
    about = describe(*measure)
    percent = about.in_percent
    many = len(results.variants) > 2
    question = f"Which variants change “{about.label}”?" if many else f"Does “{about.label}” change?"
    if not (gaps := results.against(baseline, measure)):
        return Panel(
            "baseline", question, "The baseline and another variant must both have this measure.", wide=many
        )
    clear = dict(zip(gaps, beyond_luck(list(gaps.values())), strict=True))
    ranked = sorted(gaps, key=lambda one: -abs(gaps[one].difference))
    largest = next((one for one in ranked if clear[one]), ranked[0])
    gap = gaps[largest]
    size = f"from {amount(gap.first, percent)} to {amount(gap.second, percent)}"
    if all(one.alike for one in gaps.values()):
        answer = "No change: every game gave the same figure as its twin in the baseline."
    elif len(gaps) == 1:
        answer = f"With {largest} it goes {size}. {SURE[verdicts([gap])[0]]}"
    else:
        answer = (
            f"{sum(clear.values()) or 'None'} of {len(gaps)} clearly do. The largest {'clear ' * clear[largest]}change "
            f"is {size}, with {largest}."
        )
    shown = {
        _departures(results, baseline, one): gaps[one] for one in gaps if one in ranked[:MOST_CATEGORIES]
    }
    return Panel(
        "baseline",
        question,
        answer,
        f"The change is {change(gap.difference, percent)}; 95% interval {span(gap.ci, percent, '+')}. "
        f"Each variant played the same {counted(results.plan.games, 'deal')} as {baseline}."
        + " “Clear” allows for the number of variants." * many
        + f" The chart has the {len(shown)} largest changes." * (len(shown) < len(gaps)),
        about.definition,
        plots.differences(shown, f"Change in {_lower(about.label)}", percent),
        [["variant", "settings", *GAP_COLUMNS, "clear"]]
        + [
            [one.number, one.name, *_gap_cells(gap), "yes" if clear[one] else "no"]
            for one, gap in gaps.items()
        ],
        wide=many,
    )


def trailing(results: Results, first: Variant, second: Variant) -> list[Panel]:
    """Nothing for a game in which nobody can lead."""
    if (found := results.parting(first, second)) is None:
        return []
    question = "Does the change help the trailing player?"
    if not (gaps := trailing_gaps(found)):
        cause = "nobody was alone in last place when" if found.parted else "there is no turn after which"
        answer = f"These games cannot tell: {cause} the two games of a pair began to differ."
        return [Panel("trailing", question, answer, definition=TRAILING)]
    won = gaps["won"]
    verdict = HELPS[verdicts([won])[0]][won.difference > 0]
    return [
        Panel(
            "trailing",
            question,
            f"{verdict} The trailing player won {amount(won.first, True)} of games with {first} and "
            f"{amount(won.second, True)} with {second}.",
            f"From {counted(len(found.turns), 'pair')} of games with a trailing player. The change is "
            f"{change(won.difference, True)}; 95% interval {span(won.ci, True, '+')}.",
            f"{TRAILING} Of {found.pairs:,} pairs, {found.parted:,} began alike and then parted, typically after "
            f"turn {median(found.turns.tolist()):g}.",
            plots.differences({OUTCOMES[name]: gap for name, gap in gaps.items()}, "Change", True),
            [["outcome", *GAP_COLUMNS]] + [[OUTCOMES[name], *_gap_cells(gap)] for name, gap in gaps.items()],
        )
    ]
