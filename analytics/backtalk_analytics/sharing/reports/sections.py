"""A report's parts, ready for its template."""

import re
from dataclasses import dataclass, replace

from backtalk.jobs.progress import Progress, part
from backtalk.models import Study
from backtalk.studies.games import study_versions
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.results.analyses import ANALYSES
from backtalk_analytics.sharing.reports.comparisons import anonymous_comparison
from backtalk_analytics.sharing.reports.contents import ChosenComparison, ChosenDashboard, Contents
from backtalk_analytics.sharing.reports.dashboards import anonymous_dashboard
from backtalk_analytics.sharing.reports.vocabulary import Vocabulary
from backtalk_analytics.sharing.scope import filters_in_words

ADVICE = re.compile(
    r"(?:^|(?<=\.) )[^.]*"
    r"(?:under Filters|under Compare|Filters can|\b[Ff]ilter by\b|session[’']s (?:timeline|page))[^.]*\."
)
"""A sentence that sends a member to a control, which a visitor does not have."""


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    question: str
    scope: list[str]
    counts: list[tuple[str, int]]
    cautions: list[str]
    panels: list[Panel]
    tables: bool = False
    """Whether its rows are written to be read, and so stand open and are printed."""
    speaks_for: str = ""


def _for_visitors(text: str) -> str:
    return ADVICE.sub("", text).strip()


def section(key: str, title: str, question: str, scope: list[str], dashboard: Dashboard) -> Section:
    """Questions that the data cannot answer are left out."""
    panels = [
        replace(
            panel,
            key=f"{key}-{place}",
            **{name: _for_visitors(getattr(panel, name)) for name in ("answer", "basis", "definition")},  # type: ignore[arg-type]
        )
        for place, panel in enumerate(dashboard.panels, 1)
        if panel.chart or panel.rows or panel.wide
    ]
    cautions = list(filter(None, map(_for_visitors, dashboard.cautions)))
    return Section(
        key, title, question, scope, dashboard.counts, cautions, panels, speaks_for=dashboard.speaks_for
    )


def _dashboard(
    study: Study, key: str, chosen: ChosenDashboard, words: Vocabulary, progress: Progress
) -> Section:
    analysis, selection = ANALYSES[chosen.kind], chosen.selection
    scope = filters_in_words(study, selection) + [
        f"{option.label.lower()}: {option.choices[selection[option.name]].lower()}"
        for option in analysis.options
        if selection.get(option.name) in option.choices
    ]
    dashboard = anonymous_dashboard(study, chosen.kind, selection, words, progress)
    return section(key, analysis.title, analysis.question, words.without_names(scope), dashboard)


def _comparison(
    study: Study, key: str, chosen: ChosenComparison, words: Vocabulary, progress: Progress
) -> Section:
    first, second = (study_versions(study).get(pk=pk) for pk in (chosen.first, chosen.second))
    question = words.without_names(f"{first.game}: from “{first.name}” to “{second.name}”")
    dashboard = anonymous_comparison(first, second, chosen.filters, words, progress)
    return replace(
        section(key, "Comparison", question, filters_in_words(study, chosen.filters), dashboard), tables=True
    )


def figure_sections(study: Study, contents: Contents, words: Vocabulary, progress: Progress) -> list[Section]:
    wanted: list[ChosenComparison | ChosenDashboard] = [
        *contents.comparisons,
        *(one for one in contents.dashboards if one.kind in ANALYSES and ANALYSES[one.kind].shareable),
    ]
    sections = []
    for done, one in enumerate(wanted):
        key, step = f"part-{done + 1}", part(progress, done / len(wanted), (done + 1) / len(wanted))
        if isinstance(one, ChosenComparison):
            sections.append(_comparison(study, key, one, words, step))
        else:
            sections.append(_dashboard(study, key, one, words, step))
    return sections
