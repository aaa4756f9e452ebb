"""Obfuscation, measured: how well people predicted their draws in Micro Combat."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.db.models import Exists, OuterRef

from backtalk.jobs.progress import Progress
from backtalk.models import Event, Job, Seat, Study
from backtalk.records import ENGINE_AUTHOR, SeatKind
from backtalk.studies.games import study_versions
from backtalk_analytics.models import Report
from backtalk_analytics.presentation.charts import shares
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import SOME_INTERVALS, counted, rows_of
from backtalk_analytics.results.cached import made_by_job
from backtalk_analytics.results.reports import StoredReport
from backtalk_analytics.results.selection import select_sessions
from backtalk_analytics.statistics.intervals import Interval, clustered_mean
from backtalk_analytics.statistics.played import Played, in_units
from backtalk_games.micro_combat.engine import MicroCombat

MOST_SESSIONS = 2_000
MOST_PREDICTIONS = 20_000


@dataclass(frozen=True)
class HitRate:
    mechanic: str
    version: str
    n: int
    clusters: int
    hit_rate: float
    ci: Interval | None
    best: float
    entropy: float


def _is_whole(data: dict[str, Any]) -> bool:
    """An imported log may have been edited by hand."""
    numbers = all(isinstance(data.get(name), int | float) for name in ("hit", "best", "entropy"))
    return numbers and isinstance(data.get("mechanic"), str)


def _predicting_sessions(study: Study) -> list[int]:
    """The latest. Their ids are fetched first: given a subquery, PostgreSQL reads every event of every study."""
    versions = study_versions(study).filter(game__engine=MicroCombat.info.key)
    if not (predicting := [version for version in versions if version.parameters.get("predict")]):
        return []
    sessions = select_sessions(study, {"source": "real"})[0].filter(version__in=predicting)
    return list(sessions.order_by("-pk").values_list("pk", flat=True)[:MOST_SESSIONS])


def hit_rates(study: Study) -> list[HitRate]:
    """By rule version and mechanic, over people's latest predictions in real games that are over."""
    person = Seat.objects.filter(session=OuterRef("session"), name=OuterRef("seat"), kind=SeatKind.HUMAN)
    events = Event.objects.filter(
        Exists(person), session__in=_predicting_sessions(study), kind="prediction", author=ENGINE_AUTHOR
    )
    columns = events.order_by("-pk").values_list(
        "session__version__name", "session__group", "session", "data"
    )
    groups: dict[tuple[str, str], list[Played[dict[str, Any]]]] = defaultdict(list)
    for version, group, session, data in columns[:MOST_PREDICTIONS]:
        if _is_whole(data):
            groups[data["mechanic"], version].append(Played(str(session), data, group=group))
    rates = []
    for (mechanic, version), found in sorted(groups.items()):
        hits = clustered_mean(((one.cluster, one.summary["hit"]) for one in in_units(found)), is_share=True)
        best, entropy = (fmean(one.summary[name] for one in found) for name in ("best", "entropy"))
        rates.append(
            HitRate(mechanic, version, hits.n, hits.clusters, hits.mean or 0.0, hits.ci, best, entropy)
        )
    return rates


def prediction_panels(study: Study) -> list[Panel]:
    if not (rates := hit_rates(study)):
        return []
    hidden = max(rates, key=lambda one: one.best - one.hit_rate)
    labels = [f"{one.mechanic} · {one.version}" for one in rates]
    return [
        Panel(
            "predictions",
            "Do people see what the mechanic gives away?",
            f"With “{hidden.mechanic}”, people predicted {hidden.hit_rate:.0%} of their draws; counting every "
            f"card would give {hidden.best:.0%}. Its entropy was {hidden.entropy:.2f} bits.",
            f"From {counted(sum(one.n for one in rates), 'prediction')}. {SOME_INTERVALS}",
            "The best possible is the mean chance of the likeliest face, so luck can beat it. The further people fall "
            "below it, the more obfuscated the mechanic. Bots, pilots and running games are left out.",
            shares(labels, rates, "hit_rate", "People", ("best", "Best possible")),
            rows_of(rates, "mechanic", "version", "n", "clusters", "hit_rate", "ci", "best", "entropy"),
            wide=True,
        )
    ]


@made_by_job("Counting the predictions", priority=1)
class Predictions(StoredReport):
    kind = "predictions"

    def work(self, job: Job, progress: Progress) -> None:
        dashboard = Dashboard([], prediction_panels(self.study))
        with self.storing(job):
            self.store({}, dashboard)

    def is_fresh(self, stored: Report | None, job: Job | None = None) -> bool:
        return super().is_fresh(stored) if stored else not _predicting_sessions(self.study)
