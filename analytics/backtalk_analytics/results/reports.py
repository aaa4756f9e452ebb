"""Computing reports in the background, and keeping them until the study changes."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from django.db.models import Max
from django.dispatch import receiver
from django.utils import timezone

from backtalk import plugins
from backtalk.jobs.progress import Progress, part, silent
from backtalk.models import Game, Job, Study
from backtalk.records import Source
from backtalk.studies import is_being_filled
from backtalk.studies.current_game import newest_games, usual_game
from backtalk_analytics.models import Headline, Report
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import counted, in_unit
from backtalk_analytics.results.analyses import ANALYSES, Analysis
from backtalk_analytics.results.cached import CachedResult, made_by_job
from backtalk_analytics.results.code_version import code_version, is_current
from backtalk_analytics.results.headlines import headlines_of, listed_analyses, of_game, store_headline
from backtalk_analytics.results.selection import WHERE, Scope, Selection, field_filters, select_sessions
from backtalk_analytics.results.summaries import summarised
from backtalk_analytics.statistics.figures import as_json, inline
from backtalk_analytics.statistics.played import unit_of

REPORTS_KEPT = 200
"""For each study: the ones most lately computed."""
NOTHING_FITS = "No finished session fits these filters."
SPEAKS_FOR = {
    "session": "These figures hold for these players. Others may play differently.",
    "group": "These figures are for players in general: each group’s games count together.",
}
LEFT_OUT = {
    "running": ("running session", ""),
    "other_sources": ("session", " from other sources"),
    "pilots": ("pilot session", ""),
    "undated": ("session", " with no date"),
}


@dataclass(frozen=True)
class Computed:
    scope: Scope = inline()
    figures: Any = inline()
    interval_unit: str | None = None
    """A key of SPEAKS_FOR. None where no session is counted."""

    @property
    def source(self) -> str:
        """Figures of data that needs no session, such as imported answers, can have a source of their own."""
        return getattr(self.figures, "source", None) or self.scope.source


def compute_figures(
    study: Study,
    analysis: Analysis[Any, Any],
    selection: Selection,
    progress: Progress = silent,
    with_others: bool = False,
) -> Computed:
    sessions, scope = select_sessions(study, selection)
    played = summarised(analysis, sessions, part(progress, 0, 0.8), with_others)
    progress(0.8, "Working out the figures")
    return Computed(scope, analysis.compute(study, played, selection), unit_of(played))


def present(analysis: Analysis[Any, Any], computed: Computed) -> Dashboard:
    """The analysis's dashboard, which also says what the selection left out."""
    dashboard = analysis.present(computed.figures)
    if computed.scope.no_session_fits and not dashboard.headline:
        # The analysis would take the lack of data for a lack of logging.
        dashboard = Dashboard([], [Panel("nothing", "Why is there nothing here?", NOTHING_FITS, wide=True)])
    left_out = [
        counted(count, noun) + more
        for why, (noun, more) in LEFT_OUT.items()
        if (count := computed.scope.left_out.get(why))
    ]
    scope = ["These figures come from simulated games."] if computed.source == Source.SIMULATED else []
    scope += [f"Left out: {', '.join(left_out)}."] if left_out else []
    counts = [(name.removesuffix("s") if count == 1 else name, count) for name, count in dashboard.counts]
    whom = (
        SPEAKS_FOR[computed.interval_unit]
        if computed.interval_unit and computed.source != Source.SIMULATED
        else ""
    )
    panels = [replace(one, basis=in_unit(one.basis, computed.interval_unit)) for one in dashboard.panels]
    return replace(
        dashboard, panels=panels, counts=counts, cautions=scope + dashboard.cautions, speaks_for=whom
    )


class StoredReport(CachedResult[Report]):
    """Figures with their dashboard."""

    def __init__(self, study: Study, **arguments: Any) -> None:
        super().__init__(study, **arguments, version=code_version())

    def stored(self) -> Report | None:
        return Report.objects.filter(key=self.key).first()

    def is_fresh(self, stored: Report | None, job: Job | None = None) -> bool:
        return bool(stored and stored.revision >= self.study.revision)

    def store(self, figures: object, dashboard: Dashboard) -> None:
        study = self.study
        values = {"revision": study.revision, "figures": as_json(figures), "dashboard": asdict(dashboard)}
        values["computed_at"] = timezone.now()
        Report.objects.update_or_create(key=self.key, study=study, defaults=values)
        oldest = study.reports.order_by("-computed_at").values_list("pk", flat=True)[REPORTS_KEPT:]
        Report.objects.filter(pk__in=list(oldest)).delete()

    @classmethod
    def discard_all(cls, study: Study) -> None:
        super().discard_all(study)
        study.reports.all().delete()
        Headline.objects.filter(study=study).delete()


@made_by_job("Computing the figures", priority=1)
class DashboardReport(StoredReport):
    """One with no filter but the game also stores its headline."""

    kind = "report"

    def __init__(self, study: Study, analysis: Analysis[Any, Any], selection: Selection) -> None:
        super().__init__(study, analysis=analysis.kind, selection=dict(selection))
        self.analysis, self.selection = analysis, selection

    @classmethod
    def from_job(cls, study: Study, arguments: dict[str, Any]) -> Self:
        selection = arguments["selection"]  # Release 1 queued some for the "best" game.
        return cls(study, ANALYSES[arguments["analysis"]], {} if selection == {"game": "best"} else selection)

    def work(self, job: Job, progress: Progress) -> None:
        study, analysis, selection = self.study, self.analysis, self.selection
        opens = selection.keys() <= {"game"}
        headline = headlines_of(study, selection).filter(kind=analysis.kind).first()
        if self.is_fresh(self.stored()) and (not opens or is_current(headline, study)):
            return
        computed = compute_figures(study, analysis, selection, progress, with_others=opens)
        progress(0.9, "Drawing the charts")
        dashboard = present(analysis, computed)
        choices = {
            one.name: list(one.choices_in(computed.figures).items())
            for one in analysis.options
            if one.choices_in
        }
        choices[WHERE] = list(field_filters(study, selection).items())
        links = analysis.links(study, computed.figures, selection) if analysis.links else ()
        dashboard = replace(dashboard, choices=choices, links=links)
        with self.storing(job):
            self.store(computed, dashboard)
            if opens:
                store_headline(study, analysis.kind, selection, computed.source, dashboard)


def _opening_reports(study: Study, game: Game | None) -> list[DashboardReport]:
    return [DashboardReport(study, one, of_game(game)) for one in listed_analyses(study, game)]


@receiver(plugins.study_changed)
def refresh_dashboards(study: Study, **_: Any) -> None:
    """Those of other games wait until a member looks at them."""
    if not is_being_filled(study):
        for report in _opening_reports(study, usual_game(study, newest_games(study))):
            report.queue()


def latest_headlines(
    study: Study, game: Game | None
) -> tuple[list[tuple[Analysis[Any, Any], Headline]], bool]:
    """Those that have data, and whether any is being computed. Jobs are queued as by `latest`."""
    reports = {report.key: report for report in _opening_reports(study, game)}
    newest = Job.objects.filter(key__in=reports).values("key").annotate(last=Max("pk")).values("last")
    jobs = {job.key: job for job in Job.objects.filter(pk__in=newest)}
    headlines = {one.kind: one for one in headlines_of(study, of_game(game))}
    found, updating = [], False
    for key, report in reports.items():
        headline = headlines.get(report.analysis.kind)
        if headline and headline.has_data:
            found.append((report.analysis, headline))
        if study.revision and not is_current(headline, study) and not is_being_filled(study):
            updating |= report.pending(jobs.get(key)).active
    return found, updating
