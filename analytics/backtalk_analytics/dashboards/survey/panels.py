"""The questionnaire dashboard's questions, and their answers in words and charts."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil, isclose
from typing import Any, TypeVar

from django.utils.text import get_text_list

from backtalk_analytics.dashboards.survey import charts as survey_charts
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import counted, interval, rows_of
from backtalk_analytics.statistics.differences import Sureness
from backtalk_analytics.statistics.grouping import grouped
from backtalk_analytics.statistics.intervals import Mean
from backtalk_analytics.statistics.survey_figures import (
    Completion,
    Count,
    Group,
    ItemFigures,
    Pooled,
    ScaleFigures,
    Split,
    SurveyFigures,
)
from backtalk_surveys.question_types.base import Chart, Summary, as_text

ROWS_A_CHART = 12
MOST_ITEM_PANELS = 40
MOST_NAMED = 4
LOW_ALPHA = 0.7
INTERVALS = (
    "Bars are 95% intervals. Answers of one session count together, and one with no session by itself."
)
DIFFER = {
    Sureness.CLEAR: "That is a clear difference",
    Sureness.PROBABLY: "That is probably a real difference",
    Sureness.OPEN: "That gap could be luck",
}
SPLIT_QUESTIONS = {
    "version": "Did the rule change alter what players said?",
    "role": "Does it depend on the role?",
    "won": "Do winners and losers answer alike?",
}

Rated = ScaleFigures | ItemFigures
R = TypeVar("R", bound=Rated)


def _by_chart(rows: Iterable[R], key: Callable[[R], Hashable]) -> Iterator[list[R]]:
    """Rows that can share a chart, spread evenly where they need several."""
    for some in grouped(rows, key).values():
        size = ceil(len(some) / ceil(len(some) / ROWS_A_CHART))
        yield from (some[start : start + size] for start in range(0, len(some), size))


def _mean(row: Rated) -> float:
    return (row.numbers and row.numbers.mean) or 0


def _range(row: Rated) -> tuple[float, ...]:
    return tuple(row.range or ())


def _kept_to(row: Pooled) -> tuple[int, ...]:
    return tuple(row.form_versions) if row.kept_apart else ()


def _renaming(item: ItemFigures) -> str:
    pairs = [f"“{old}” as “{new}”" for old, new in item.renamed]
    return f" Earlier answers are counted under the new names: {', '.join(pairs)}." if pairs else ""


def _not_pooled(figures: SurveyFigures) -> Iterator[str]:
    apart = (row for row in (*figures.scales, *figures.items) if row.kept_apart)
    names = list(dict.fromkeys(f"“{row.text.rsplit(' (form version', 1)[0]}”" for row in apart))
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
    if names:
        yield (
            f"{get_text_list(list(names), 'and')} changed after people had answered, so answers from before and "
            "after the change are not pooled. Each figure names its version of the form."
        )


def _first_place(counts: Sequence[Count]) -> str:
    best = counts[0].mean_rank or 0
    first = [f"“{one.value}”" for one in counts if isclose(one.mean_rank or 0, best)]
    verb = "comes first" if len(first) == 1 else "share first place"
    return f"{get_text_list(list(first), 'and')} {verb}, with an average place of {best:.1f}."


def _typical(item: ItemFigures, counts: Sequence[Count]) -> str:
    if (numbers := item.numbers) and numbers.median is not None:
        mean = f"{numbers.mean:.1f} ({interval(numbers.ci, '.1f')})"
        return f"The middle answer is {as_text(numbers.median)}, and the average {mean}."
    most = max(one.n for one in counts)
    top = " and ".join(f"“{one.value}”" for one in counts if one.n == most)
    return f"Chosen most: {top}, by {most:,} of {item.n:,} ({most / item.n:.0%})."


def _on_range(row: Rated) -> str:
    return f" on a scale of {as_text(row.range[0])} to {as_text(row.range[1])}" if row.range else ""


def _basis(scale: ScaleFigures) -> str:
    return f"{counted(scale.numbers.n, 'answer')}; {interval(scale.numbers.ci, '.2f')}"


class _Panels:
    def __init__(self, figures: SurveyFigures) -> None:
        self.figures = figures
        self.forms = {one.form: one for one in figures.forms}
        self.items = [item for item in figures.items if item.n]

    def name(self, row: Pooled | Completion, text: str = "") -> str:
        """With its occasion, where the form has had several."""
        several = sum(one.form == row.form for one in self.figures.completion) > 1
        text = text or (row.text if isinstance(row, Pooled) else "")
        return f"{text} ({row.occasion})" if several and row.occasion else text

    def _scores(self, rows: list[ScaleFigures]) -> tuple[str, list[str]]:
        """The sentence, and what stands under the chart."""
        best, *others = sorted(rows, key=lambda row: -_mean(row))
        told = f"{self.name(best)} averages {_mean(best):.2f}{_on_range(best)}"
        if not others:
            return f"{told}.", [f"From {_basis(best)}."]
        told += f", the highest. The lowest is {self.name(others[-1])}, at {_mean(others[-1]):.2f}."
        return told, [f"{self.name(row)}: {_mean(row):.2f}, from {_basis(row)}." for row in rows]

    def scales(self, of_chosen_form: bool) -> Iterator[Panel]:
        scored = [
            row
            for row in self.figures.scales
            if row.numbers.n and (row.form == self.figures.form) == of_chosen_form
        ]
        for rows in _by_chart(scored, lambda row: (row.form, _range(row), _kept_to(row))):
            form, (told, basis) = self.forms[rows[0].form], self._scores(rows)
            if loose := [self.name(row) for row in rows if row.alpha is not None and row.alpha < LOW_ALPHA]:
                told += f" The questions behind {', '.join(loose)} disagree, so read them one by one too."
            alphas = "".join(
                f" {self.name(row)}: alpha {row.alpha:.2f}." for row in rows if row.alpha is not None
            )
            if left_out := sum(row.incomplete for row in rows):
                basis.append(f"Left out for a missing item: {left_out:,}.")
            yield Panel(
                "scales",
                f"What are the scores on “{form.title}”?",
                told,
                " ".join(basis),
                f"A score needs all its items. They agree well if Cronbach's alpha is {LOW_ALPHA} or more.{alphas} "
                f"{INTERVALS} {form.citation}",
                survey_charts.means(
                    [self.name(row) for row in rows],
                    {"Mean": dict(enumerate(row.numbers for row in rows))},
                    rows[0].range,
                ),
                rows_of(rows, "scale", "occasion", "n", "mean", "sd", "ci", "alpha", "items"),
            )

    def ratings(self) -> Iterator[Panel]:
        rated = [item for item in self.items if item.type.chart is Chart.DIVERGING]
        groups = list(_by_chart(rated, lambda row: (row.occasion, _range(row), len(row.counts or ()))))
        for rows in groups:
            parts = [one for one in groups if one[0].occasion == rows[0].occasion]
            part = f" Part {parts.index(rows) + 1} of {len(parts)}" if len(parts) > 1 else ""
            ranked = sorted(rows, key=lambda row: -_mean(row))
            told = f"“{ranked[0].text}” averages {_mean(ranked[0]):.1f}{_on_range(rows[0])}"
            told += (
                f", the highest. The lowest is “{ranked[-1].text}”, at {_mean(ranked[-1]):.1f}."
                if len(rows) > 1
                else "."
            )
            table = rows_of(rows, "item", "text", "n", "not_asked", "not_answered", "mean", "sd", "ci")
            table[0] += [f"n_{one.value}" for one in rows[0].counts or ()]
            for line, row in zip(table[1:], rows, strict=True):
                line += [one.n for one in row.counts or ()]
            sizes = sorted({row.n for row in rows})
            yield Panel(
                "ratings",
                self.name(rows[0], "How did they rate each statement") + f"?{part}",
                told,
                "From " + f"{sizes[0]:,} to " * (len(sizes) > 1) + f"{counted(sizes[-1], 'answer')}.",
                "The share who chose each point, as given and before any reversal. Lower points lie to the left.",
                survey_charts.diverging(rows),
                table,
            )

    def _difference(self, row: Rated, split: Split, by: str) -> str:
        groups = {one.value: one for one in split.groups}
        before, after = (groups[name] for name in split.between)
        both = " and ".join(f"{one.mean:.2f} for “{one.value}”" for one in (after, before))
        told = f"“{self.name(row)}” averages {both}"
        if by == "version":  # One change gets one verdict, which allows for more than this page does.
            return f"{told}. The verdict is under Compare versions."
        if not split.ci:
            return f"{told}. There are too few games to say whether that is luck."
        told += f". {DIFFER[split.sureness]}."
        if compared := split.compared:
            told += f" That is the clearest gap among the {compared} roles"
            told += "." if compared == len(groups) else " that have enough sessions to compare."
        return told

    def splits(self, by: str) -> Iterator[Panel]:
        rated: list[Rated] = [row for row in self.figures.scales if row.form == self.figures.form]
        rated += [item for item in self.items if item.splits is not None]
        found = [row for row in rated if by in (row.splits or ())]
        if rated and not found:
            needs = {"version": "two rule versions", "role": "two roles", "won": "both winners and losers"}[
                by
            ]
            yield Panel(by, SPLIT_QUESTIONS[by], f"This needs ratings from {needs}.")
        for rows in _by_chart(found, _range):
            splits = [row.splits[by] for row in rows if row.splits]
            series: dict[str, dict[int, Group]] = defaultdict(dict)
            table: list[list[object]] = [["measure", by, "n", "mean", "sd", "ci_low", "ci_high"]]
            for place, (row, split) in enumerate(zip(rows, splits, strict=True)):
                for group in split.groups:
                    series[group.value][place] = group
                _, *lines = rows_of(split.groups, "value", "n", "mean", "sd", "ci")
                table += [[self.name(row), *line] for line in lines]
            sizes = ", ".join(
                f"{counted(group.n, 'answer')} for “{group.value}”" for group in splits[0].groups
            )
            yield Panel(
                by,
                SPLIT_QUESTIONS[by],
                self._difference(rows[0], splits[0], by),
                f"From {sizes}."
                + (
                    f" The gap is {gap.difference:+.2f}; {interval(gap.ci, '+.2f')}."
                    if (gap := splits[0]).ci
                    else ""
                ),
                INTERVALS,
                survey_charts.means([self.name(row) for row in rows], series, rows[0].range),
                table,
            )

    def other_item(self, item: ItemFigures) -> Panel:
        counts = item.counts or ()
        values: list[Any] = [one.value for one in counts]
        sizes = [one.n for one in counts]
        basis = f"From {counted(item.n, 'answer')}. Not answered: {item.not_answered:,}. Not asked: {item.not_asked:,}."
        if item.type.summary is Summary.PLACES:
            told, table = _first_place(counts), rows_of(counts, "value", "n", "mean_rank")
            chart = charts.bars(values, [one.mean_rank or 0 for one in counts], "Mean place (1 is first)")
            if min(sizes) < item.n:
                basis += " The options that someone left out share their last places."
        else:
            told, table = _typical(item, counts), rows_of(counts, "value", "n")
            if item.type.chart is Chart.HISTOGRAM:
                chart = charts.histogram(values, sizes, item.type.axis, "People")
            else:
                chart = charts.bars(values, sizes, "People")
        return Panel("item", self.name(item), told, basis + _renaming(item), chart=chart, rows=table)

    def texts(self) -> Iterator[Panel]:
        written, tags = sum(item.n for item in self.items if item.type.free_text), self.figures.tags
        if not written:
            return
        told = f"They gave {counted(written, 'text answer')}."
        if not tags:
            yield Panel(
                "tags", "What did they write about?", f"{told} Tag them, and the tags are counted here."
            )
            return
        yield Panel(
            "tags",
            "What did they write about?",
            f"{told} The commonest tag is “{tags[0].tag}”, on {tags[0].n:,} of them.",
            definition="An answer can carry several tags.",
            chart=charts.bars([one.tag for one in tags], [one.n for one in tags], "Answers"),
            rows=rows_of(tags, "tag", "n"),
        )

    def completion(self) -> Panel:
        rows = self.figures.completion
        begun, finished, seats, seated = (
            sum(getattr(row, name) for row in rows)
            for name in ("begun", "finished", "seats", "seats_finished")
        )
        told = f"{finished:,} of {counted(begun, 'response')} ({finished / begun:.0%}) were finished."
        told += (
            f" At the tables that answered, {seated:,} of {seats:,} possible responses came in."
            if seats > seated
            else ""
        )
        if skipped := max(
            (item for item in self.figures.items if item.not_answered),
            key=lambda item: item.not_answered,
            default=None,
        ):
            told += f" Skipped most: “{self.name(skipped)}” ({skipped.not_answered:,})."
        labels = [self.name(row, self.forms[row.form].title) for row in rows]
        chart = survey_charts.means(
            labels,
            {
                "": {
                    place: Mean(row.begun, 0, 100 * row.finished / row.begun, None)
                    for place, row in enumerate(rows)
                }
            },
            (0, 100),
        )
        chart["layout"]["xaxis"]["ticksuffix"] = "%"
        return Panel(
            "completion",
            "Did they finish?",
            told,
            definition="A response is begun with its first answer, and finished when it is handed in. "
            "The answers of an unfinished one count too.",
            chart=chart if len(rows) > 1 and finished < begun else None,
            rows=rows_of(rows, "form", "occasion", "begun", "finished", "seats", "seats_finished"),
        )


def _with_distinct_keys(panels: Iterable[Panel]) -> list[Panel]:
    seen: dict[str, int] = defaultdict(int)
    distinct = []
    for panel in panels:
        seen[panel.key] += 1
        distinct.append(
            panel if seen[panel.key] == 1 else replace(panel, key=f"{panel.key}-{seen[panel.key]}")
        )
    return distinct


def present(figures: SurveyFigures) -> Dashboard:
    counts = [
        ("responses", figures.responses),
        ("finished", sum(row.finished for row in figures.completion)),
    ]
    counts.append(("forms", sum(bool(one.responses) for one in figures.forms)))
    if not figures.responses:
        waiting = "No answers fit this choice. Those from a running game count once it is over."
        return Dashboard(counts, [Panel("none", "What did the players say?", waiting, wide=True)])
    made = _Panels(figures)
    others = [item for item in made.items if item.type.chart in (Chart.HISTOGRAM, Chart.BARS)]
    panels = [
        *made.scales(of_chosen_form=True),
        *made.ratings(),
        *(panel for by in SPLIT_QUESTIONS for panel in made.splits(by)),
        *map(made.other_item, others[:MOST_ITEM_PANELS]),
        *made.texts(),
        *made.scales(of_chosen_form=False),
        made.completion(),
    ]
    cautions = [f"Single questions and splits are those of “{made.forms[figures.form or ''].title}”."] * (
        counts[2][1] > 1
    )
    if len(others) > MOST_ITEM_PANELS:
        cautions.append(
            f"{len(others) - MOST_ITEM_PANELS} more questions are only in the rows behind these figures."
        )
    return Dashboard(counts, _with_distinct_keys(panels), [*_not_pooled(figures), *cautions])
