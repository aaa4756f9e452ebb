"""How often each moment code and each tag comes up under each rule version."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from backtalk.jobs.progress import Progress
from backtalk.models import Study
from backtalk.models.rule_changes import changed_in_mid_game
from backtalk.records import Source, Status
from backtalk.studies.games import study_versions
from backtalk_analytics.results.summaries import BESIDE_DASHBOARDS, summarised
from backtalk_analytics.statistics.intervals import Interval, mean_count
from backtalk_analytics.statistics.played import Played, in_units
from backtalk_analytics.tallies.moments import MOMENTS
from backtalk_surveys.responses.reading import usable_notes, usable_responses

BESIDE_DASHBOARDS.append(MOMENTS)


@dataclass(frozen=True)
class Rate:
    count: int
    sessions: int
    """Those in which it came up."""
    per_session: float
    ci: Interval | None


@dataclass(frozen=True)
class VersionRates:
    sessions: int
    clusters: int
    simulated: bool
    moments: dict[str, Rate]
    tags: dict[str, Rate]


Rates = dict[int, VersionRates]
"""By the rule version's id."""
CODES_A_VERSION = 500
NEVER = Rate(count=0, sessions=0, per_session=0.0, ci=None)


def _tags_by_session(study: Study) -> dict[str, Counter[str]]:
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    current = study.sessions.all()
    notes = usable_notes(study).filter(seat__session__in=current).exclude(tags=[])
    for key, given in notes.values_list("seat__session__key", "tags"):
        tags[key].update(given)
    responses = usable_responses(study).filter(session__in=current).exclude(tags={})
    for key, by_item in responses.values_list("session__key", "tags"):
        tags[key].update(tag for given in by_item.values() for tag in given)
    return tags


def _rates(clusters: Sequence[str], counts: Sequence[dict[str, int]]) -> dict[str, Rate]:
    totals = Counter[str]()
    for some in counts:
        totals.update(some)
    rates = {}
    for code, total in totals.most_common(CODES_A_VERSION):
        each = [some.get(code, 0) for some in counts]
        ci = mean_count(zip(clusters, each, strict=True)).ci
        rates[code] = Rate(total, sum(map(bool, each)), total / len(each), ci)
    return rates


def version_rates(study: Study, progress: Progress) -> Rates:
    """A version's simulated sessions count only if it has no real ones."""
    counted = study.sessions.filter(pilot=False).exclude(status=Status.RUNNING)
    groups: dict[tuple[str, str, bool], list[Played[dict[str, int]]]] = defaultdict(list)
    for one in summarised(MOMENTS, counted, progress):
        if not changed_in_mid_game(one.fields):
            groups[one.game, one.version, one.source == Source.SIMULATED].append(one)
    tags, found = _tags_by_session(study), {}
    for version in study_versions(study):
        names = (version.game.name, version.name)
        if sessions := in_units(groups[*names, False] or groups[*names, True]):
            clusters = [one.cluster for one in sessions]
            found[version.pk] = VersionRates(
                sessions=len(sessions),
                clusters=len(set(clusters)),
                simulated=sessions[0].source == Source.SIMULATED,
                moments=_rates(clusters, [one.summary for one in sessions]),
                tags=_rates(clusters, [tags.get(one.key, Counter()) for one in sessions]),
            )
    return found
