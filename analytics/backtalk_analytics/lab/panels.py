"""A comparison as questions, sentences, charts and rows."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from backtalk_analytics.presentation.charts import SHARE_AXIS
from backtalk_analytics.presentation.lines import rival, rivals
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.odds.estimates import Curve
from backtalk_analytics.statistics.odds.profile import Profile

Profiles = Sequence[Profile]

SAMPLED = {
    "runs": "windows",
    "saliency": "windows",
    "entropy": "sequences",
    "hand": "hands",
    "combat": "fights",
}


def share_axis(title: str, shares: Iterable[float], least: float = 0) -> dict[str, Any]:
    """As tall as the shares need, with no tick past 100%. Left alone, Plotly centres a lone 100% under 200%."""
    top = min(1, 1.1 * max(shares) - 0.1 * least) or 1
    margin = max(0.03 * (top - least), 0.001 * bool(least))
    return {"title": title, "tickformat": ".2~%", "range": [least - margin, top + margin]}


def _extremes(profiles: Profiles, value: Callable[[Profile], float], form: str) -> str:
    """The lowest and the highest, to end a sentence."""
    low, high = min(profiles, key=value), max(profiles, key=value)
    least, most = format(value(low), form), format(value(high), form)
    if least == most:
        return least + (" for each" if len(profiles) > 1 else "")
    return f"{least} with {low.name}, {'rising to' if len(profiles) > 2 else 'and'} {most} with {high.name}"


def basis(profiles: Profiles, figure: str) -> str:
    simulated = [one for one in profiles if figure in one.samples]
    if not simulated:
        return "Exact."
    named = "; ".join(f"{one.name}, {one.samples[figure]:,} {SAMPLED[figure]}" for one in simulated)
    rest = " The others are exact." if len(simulated) < len(profiles) else ""
    return f"Too large to be exact, so simulated (seed {simulated[0].seed}, 95% intervals): {named}.{rest}"


def _plotted(
    profiles: Profiles,
    figure: str,
    points: Callable[[Profile], Curve],
    columns: tuple[str, str],
    axes: tuple[dict[str, Any], dict[str, Any]],
) -> dict[str, Any]:
    """A panel's basis, chart and rows."""
    series, form = [], ".2%" if "tickformat" in axes[1] else ".3f"
    rows: list[list[Any]] = [["mechanic", *columns, "method", "ci_low", "ci_high"]]
    for place, one in enumerate(profiles):
        if found := points(one):
            series.append(rival(place, one.name, *zip(*found, strict=True), form=form))
            rows += [[one.name, x, y, one.method[figure], *(ci or (None, None))] for x, y, ci in found]
    return {
        "basis": basis([one for one in profiles if figure in one.method], figure),
        "chart": rivals(series, *axes),
        "rows": rows,
    }


def entropy_panel(profiles: Profiles) -> Panel:
    draws = len(profiles[0].entropy.bits)
    best = _extremes(profiles, lambda one: one.entropy.best_hit_rate, ".0%")
    axes = {"title": "Draw"}, {"title": "Entropy, bits", "rangemode": "tozero"}
    return Panel(
        "entropy",
        "How predictable is the next draw?",
        f"Over the first {draws} draws, a card counter’s share of right guesses is {best}.",
        definition="The mean entropy of the next draw, from a full deck, to someone who saw every card. 0 is certain.",
        **_plotted(profiles, "entropy", lambda one: one.entropy.by_draw(), ("draw", "bits"), axes),
    )


def runs_panel(profiles: Profiles) -> Panel:
    axes = (
        {"title": "Equal draws in a row", "dtick": 1},
        share_axis("Chance", (one.runs["2"] for one in profiles)),
    )
    return Panel(
        "runs",
        "How often does a face repeat?",
        f"The chance of the same face twice in a row is {_extremes(profiles, lambda one: one.runs['2'], '.1%')}.",
        definition="The chance that so many draws in a row are equal, from a random point of a long sequence.",
        **_plotted(profiles, "runs", Profile.runs_by_length, ("length", "chance"), axes),
    )


def saliency_panel(profiles: Profiles) -> Panel:
    axes = {"title": "Draws in the window", "type": "category"}, {"title": "Saliency", "rangemode": "tozero"}
    return Panel(
        "saliency",
        "How clumpy does a stretch of draws look?",
        f"Over 12 draws, clumpiness (0 is perfectly even) is "
        f"{_extremes(profiles, lambda one: one.saliency['12'], '.3f')}.",
        definition="The paper’s saliency: the mean, over windows of k draws, of k/(2(k − 1)) times the summed "
        "gaps between each face's share and its probability. Higher is clumpier.",
        **_plotted(profiles, "saliency", Profile.saliency_by_window, ("window", "saliency"), axes),
    )


def hand_panel(profiles: Profiles) -> Panel:
    hand = profiles[0].hand
    wanted = " or ".join(hand.wanted[:8]) + " or the others named" * (len(hand.wanted) > 8)
    chance = _extremes(profiles, lambda one: one.hand.at_least[1], ".1%")
    axes = {"title": "At least this many", "dtick": 1 + hand.cards // 15}, {"title": "Chance", **SHARE_AXIS}
    return Panel(
        "hand",
        "What will a hand hold?",
        f"The chance of at least one {wanted} in {counted(hand.cards, 'draw')} is {chance}.",
        definition="The first draws from a full deck.",
        **_plotted(profiles, "hand", lambda one: one.hand.from_one(), ("at_least", "chance"), axes),
    )


def _mean(points: Curve) -> float:
    return fmean(value for _, value, _ in points)


def combat_panels(profiles: Profiles) -> list[Panel]:
    fighting = [one for one in profiles if one.combat]
    if not fighting:
        return []
    low, high = (fighting[0].combat[end].hp for end in (0, -1))
    span = f"At {low} HP" if low == high else f"Averaged over {low} to {high} HP"

    def plotted(figure: str, points: Callable[[Profile], Curve], yaxis: dict[str, Any]) -> dict[str, Any]:
        xaxis = {"title": "Starting HP"} | ({"dtick": 1} if high - low <= 12 else {})
        return _plotted(profiles, "combat", points, ("hp", figure), (xaxis, yaxis))

    wins = _extremes(fighting, lambda one: _mean(one.fairness_by_hp()), ".1%")
    behind = _extremes(fighting, lambda one: _mean(one.disparity_by_hp()), ".2f")
    return [
        Panel(
            "disparity",
            "How close is a fight?",
            f"{span}, the loser needed this many more turns to win: {behind}.",
            definition="Disparity: the mean further turns that the loser of Micro Combat needed. 1 is the closest.",
            **plotted("disparity", Profile.disparity_by_hp, {"title": "Disparity, turns"}),
        ),
        Panel(
            "fairness",
            "How fair is a fight?",
            f"{span}, the first player's chance to win is {wins}.",
            definition="Fairness: the first player's chance to win Micro Combat, with faces as damage. 50% is fair.",
            **plotted(
                "fairness",
                Profile.fairness_by_hp,
                {"title": "First player wins", "range": [0.48, 1.02], "tickformat": ".0%"},
            ),
        ),
    ]


def comparison_panels(profiles: Profiles) -> list[Panel]:
    makers = (entropy_panel, runs_panel, saliency_panel, hand_panel)
    return [make(profiles) for make in makers] + combat_panels(profiles)


def headlines(profile: Profile) -> dict[str, str]:
    """The few numbers that its row of the summary shows."""
    shown = {"repeat": f"{profile.runs['2']:.1%}", "best": f"{profile.entropy.best_hit_rate:.0%}"}
    if profile.combat:
        shown["fairness"] = f"{_mean(profile.fairness_by_hp()):.1%}"
        shown["disparity"] = f"{_mean(profile.disparity_by_hp()):.2f}"
    return shown
