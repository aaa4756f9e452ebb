"""The figures of questionnaires: scales, items, splits and completion."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev
from typing import Any

from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.differences import clustered_difference
from backtalk_analytics.statistics.grouping import grouped
from backtalk_analytics.statistics.intervals import UNBOUNDED, clustered_mean
from backtalk_analytics.statistics.played import Spellings
from backtalk_surveys.forms.definition import BOUNDED, NUMERIC, TEXTS, Answers, Item, Kind, Scale
from backtalk_surveys.forms.scoring import combine, cronbach_alpha, item_scores, score_range


@dataclass(frozen=True)
class Answered:
    """One response, with what is known of where its person sat."""

    key: str
    cluster: str
    answers: Answers
    asked: Collection[str]
    occasion: str = ""
    finished: bool = True
    session: str = ""
    seat: str = ""
    version: str = ""
    role: str = ""
    won: bool | None = None
    version_order: int = 0


@dataclass(frozen=True)
class Survey:
    """A form, without its personal items, and its responses."""

    key: str
    title: str
    items: Mapping[str, Item]
    scales: Sequence[Scale]
    responses: Sequence[Answered]
    citation: str = ""
    seats: int = 0
    """How many people sat in the sessions from which it has a response."""


Valued = Sequence[tuple[Answered, float]]

SPLITS: dict[str, Callable[[Answered], str]] = {
    "version": lambda one: one.version,
    "role": lambda one: one.role,
    "won": lambda one: "" if one.won is None else "won" if one.won else "lost",
}


def _clustered(valued: Valued) -> list[tuple[str, float]]:
    return [(one.cluster, value) for one, value in valued]


def describe(valued: Valued, ends: Sequence[float] | None = None) -> Figures:
    values = [value for _, value in valued]
    # An earlier version of the form may have allowed answers beyond today's ends.
    bounds = (min(*ends, *values), max(*ends, *values)) if ends else UNBOUNDED
    return {
        **clustered_mean(_clustered(valued), bounds=bounds),
        "sd": stdev(values) if len(values) > 1 else None,
    }


def splits(valued: Valued, ends: Sequence[float] | None) -> Figures:
    """For each way to split that gives two groups or more: the groups, and how the last two differ."""
    found = {}
    for name, group_of in SPLITS.items():
        spell = Spellings()
        groups: dict[str, list[tuple[Answered, float]]] = defaultdict(list)
        for pair in sorted(
            valued, key=lambda pair: (pair[0].version_order if name == "version" else 0, group_of(pair[0]))
        ):
            if group := group_of(pair[0]):
                groups[spell(group)].append(pair)
        if len(groups) > 1:
            *_, first, second = groups.values()
            found[name] = {
                "groups": [{"value": group, **describe(some, ends)} for group, some in groups.items()],
                **clustered_difference(_clustered(first), _clustered(second)),
            }
    return found


def scale_figures(survey: Survey, scale: Scale, responses: Sequence[Answered]) -> Figures:
    cases = [(one, scores) for one in responses if (scores := item_scores(scale, survey.items, one.answers))]
    valued = [(one, combine(scale, scores)) for one, scores in cases]
    ends = score_range(scale, survey.items)
    return {
        "scale": scale.name,
        **describe(valued, ends),
        "alpha": cronbach_alpha([scores for _, scores in cases]),
        "items": len(scale.items),
        "incomplete": sum(not one.answers.keys().isdisjoint(scale.items) for one in responses) - len(cases),
        "range": ends,
        "splits": splits(valued, ends),
    }


def _counts(item: Item, values: Sequence[Any]) -> list[Figures]:
    if item.kind is Kind.RANKING:
        places = {
            option: [one.index(option) + 1 for one in values if option in one] for option in item.options
        }
        rows = [
            {"value": option, "n": len(some), "mean_rank": fmean(some)}
            for option, some in places.items()
            if some
        ]
        return sorted(rows, key=lambda row: row["mean_rank"])
    counts = Counter(part for value in values for part in (value if isinstance(value, list) else [value]))
    offered: list[Any] = [*item.points, *item.options]
    others = sorted(
        counts.keys() - set(offered), key=lambda value: value if item.kind in NUMERIC else -counts[value]
    )
    return [
        {"value": value, "n": counts[value], "label": item.points.get(value, "")}
        for value in (*offered, *others)
    ]


def _name(item: Item, scales: Sequence[Scale]) -> str:
    """An instrument's item has no wording until it is pasted, so it goes by its place in its scale."""
    if item.text or not (scale := next((one for one in scales if item.key in one.items), None)):
        return item.title
    numbered = f"{scale.name} item {scale.items.index(item.key) + 1}"
    name = numbered if item.key[-1].isdigit() else item.key.replace("_", " ").capitalize()
    return name + " (reversed in the score)" * (item.key in scale.reversed)


def item_figures(item: Item, responses: Sequence[Answered], scales: Sequence[Scale] = ()) -> Figures:
    asked = [one for one in responses if item.key in one.asked]
    given = [(one, one.answers[item.key]) for one in asked if item.key in one.answers]
    figures: Figures = {
        "item": item.key,
        "kind": item.kind.value,
        "text": _name(item, scales),
        "n": len(given),
    }
    figures |= {"not_asked": len(responses) - len(asked), "not_answered": len(asked) - len(given)}
    if item.kind in NUMERIC:
        valued = [(one, value) for one, value in given if isinstance(value, int | float)]
        values = [value for _, value in valued]
        ends = list(item.ends) if item.kind in BOUNDED else None
        figures |= describe(valued, ends) | {
            "median": median(values) if values else None,
            "counts": _counts(item, values),
        }
        figures |= {"range": ends, "splits": splits(valued, ends)} if ends else {}
    elif item.kind not in TEXTS:
        figures["counts"] = _counts(item, [value for _, value in given])
    return figures


def survey_figures(surveys: Sequence[Survey], chosen: str = "") -> Figures:
    """The scales and completion of every form; the items of the chosen one, or else of the most answered."""
    answered = [survey for survey in surveys if survey.responses]
    busiest = max(answered, key=lambda survey: len(survey.responses), default=None)
    shown = next((survey for survey in surveys if survey.key == chosen), busiest)
    figures: Figures = {"scales": [], "items": [], "completion": []}
    for survey in answered:
        # The same people answer on each occasion, so occasions are never pooled.
        for occasion, responses in grouped(survey.responses, lambda one: one.occasion).items():
            about = {"form": survey.key, "occasion": occasion}
            figures["scales"] += [about | scale_figures(survey, scale, responses) for scale in survey.scales]
            counts = {
                "begun": len(responses),
                "finished": sum(one.finished for one in responses),
                "seats": survey.seats,
            }
            figures["completion"].append(
                about | counts | {"seats_finished": sum(one.finished and bool(one.seat) for one in responses)}
            )
            if survey is shown:
                figures["items"] += [
                    about | item_figures(item, responses, survey.scales) for item in survey.items.values()
                ]
    return figures | {
        "responses": sum(len(survey.responses) for survey in answered),
        "form": shown.key if shown else None,
        "forms": [
            {"form": one.key, "title": one.title, "responses": len(one.responses), "citation": one.citation}
            for one in surveys
        ],
    }
