"""Each session's summary, made again only when the session or the code has changed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cache, partial
from operator import itemgetter
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from pydantic import TypeAdapter

from backtalk import plugins
from backtalk.db.bulk_insert import insert_rows
from backtalk.db.rows import SESSIONS_AT_ONCE, one_moment, with_seats
from backtalk.jobs.progress import Progress
from backtalk.models import Session
from backtalk.participants.withholding import with_usable_events
from backtalk.records import SessionRecord
from backtalk.refusal import Refusal
from backtalk_analytics.models import SessionSummary
from backtalk_analytics.results.analyses import ANALYSES, Summariser
from backtalk_analytics.results.code_version import code_version
from backtalk_analytics.statistics.grouping import grouped
from backtalk_analytics.statistics.played import Played, in_units
from backtalk_analytics.statistics.shared_readings import one_log
from backtalk_games.web.folding import MISFIT, engine_events, engine_of, parameters_of

S = TypeVar("S")

MANY = 100
"""So many sessions of a chunk with no summary are a sign that all the dashboards lack theirs."""

BESIDE_DASHBOARDS: list[Summariser[Any]] = []
"""Other summaries that each study needs after a change."""

VERSION_ORDER = ("version__game", "version__rank", "version")
COLUMNS = {
    one.name: {"game": "version__game__name", "version": "version__name"}.get(one.name, one.name)
    for one in fields(Played)
    if one.name not in ("summary", "version_order", "few_groups")
}


class NotSummarised(Exception):
    """A session has no stored summary, and only a job may make one."""


def in_a_request(share: float, step: str) -> None:
    """The progress of a page. Given this, `summarised` raises NotSummarised rather than read a log."""


@receiver(plugins.participant_withdrawing)
def discard_summaries(sessions: list[int], **_: Any) -> None:
    SessionSummary.objects.filter(session__in=sessions).delete()


@transaction.atomic
def _store(summaries: Sequence[tuple[Session, str, str, str]]) -> None:
    """Each is a session, a kind, a stamp and the data.

    One whose session has changed since it was read is dropped: it may hold what was just erased.
    """
    sessions = Session.with_hidden.select_for_update().filter(pk__in={one[0].pk for one in summaries})
    revisions = dict(sessions.values_list("pk", "revision"))
    rows = [
        (row.pk, kind, stamp, data)
        for row, kind, stamp, data in summaries
        if revisions.get(row.pk) == row.revision
    ]
    for kind, some in grouped(rows, itemgetter(1)).items():
        SessionSummary.objects.filter(kind=kind, session__in=[one[0] for one in some]).delete()
    insert_rows(SessionSummary, ("session_id", "kind", "stamp", "data"), rows)


def _summary(analysis: Summariser[S], row: Session, record: SessionRecord, narrow: bool) -> S:
    """With `narrow`, the record has more kinds of event than the analysis reads."""
    if narrow and (kinds := analysis.event_kinds) is not None and not analysis.with_engine:
        record = replace(record, events=[one for one in record.events if one.kind in kinds or one.corrects])
    summary = analysis.summarise(record)
    if analysis.with_engine and row.version.game.engine and (events := engine_events(record.events)):
        with suppress(Refusal, *MISFIT):
            parameters = parameters_of(row.version, simulation=True)
            if (game := engine_of(row.version).replay(parameters, events)).result():
                summary = analysis.with_engine(summary, game)
    return summary


@cache
def _codec(summary_type: type[S]) -> TypeAdapter[S]:
    return TypeAdapter(summary_type)


def _stamp(analysis: Summariser[Any], revision: int) -> str:
    return f"{code_version()}.{analysis.depends_on}.{revision}"


def _stored(analysis: Summariser[Any], revisions: Mapping[int, int]) -> dict[int, str]:
    rows = SessionSummary.objects.filter(kind=analysis.kind, session__in=revisions)
    found = rows.values_list("session", "stamp", "data")
    return {pk: data for pk, stamp, data in found if stamp == _stamp(analysis, revisions[pk])}


def _kinds_to_read(
    analyses: Sequence[Summariser[Any]], ids: Collection[int], engine: bool
) -> set[str] | None:
    wanted = [one.kinds_in(ids) if one.kinds_in else one.event_kinds for one in analyses]
    if None in wanted or (engine and any(one.with_engine for one in analyses)):
        return None
    return {kind for kinds in wanted for kind in kinds or ()}


def _make(
    analyses: Sequence[Summariser[Any]], ids: Collection[int], tick: Callable[[], None]
) -> dict[int, str]:
    """Reads each log once for all these analyses. Returns the first one's summaries."""
    with one_moment():
        pairs = with_seats(Session.with_hidden.filter(pk__in=ids))
    fresh = []
    for has_engine, some in grouped(pairs, lambda pair: bool(pair[0].version.game.engine)).items():
        for row, record in with_usable_events(some, _kinds_to_read(analyses, ids, has_engine)):
            tick()
            with one_log(record):
                for one in analyses:
                    summary = _summary(one, row, record, narrow=len(analyses) > 1)
                    data = _codec(one.summary_type).dump_json(summary, exclude_defaults=True).decode()  # type: ignore[arg-type]
                    fresh.append((row, one.kind, _stamp(one, row.revision), data))
    _store(fresh)
    return {row.pk: data for row, kind, _, data in fresh if kind == analyses[0].kind}


def _also_due(analysis: Summariser[Any], revisions: Mapping[int, int]) -> list[Summariser[Any]]:
    """After an import or an upgrade every dashboard's job is queued, and each would read the same logs again."""
    if len(revisions) < MANY:
        return []
    others = [*BESIDE_DASHBOARDS, *(one for one in ANALYSES.values() if not one.engine)]
    return [one for one in others if one is not analysis and len(_stored(one, revisions)) < len(revisions)]


def summarised(
    analysis: Summariser[S], sessions: QuerySet[Session], progress: Progress, with_others: bool = False
) -> list[Played[S]]:
    rows = list(sessions.order_by("pk").values_list("pk", "revision", *VERSION_ORDER, *COLUMNS.values()))
    played: list[Played[S]] = []
    read = _codec(analysis.summary_type).validate_json  # type: ignore[arg-type]
    for start in range(0, len(rows), SESSIONS_AT_ONCE):
        some = rows[start : start + SESSIONS_AT_ONCE]
        revisions = {pk: revision for pk, revision, *_ in some}
        tick = partial(progress, start / len(rows), f"Session {start + 1:,} of {len(rows):,}")
        texts = _stored(analysis, revisions)
        tick()
        if changed := {pk: revision for pk, revision in revisions.items() if pk not in texts}:
            if progress is in_a_request:
                raise NotSummarised
            others = _also_due(analysis, changed) if with_others else []
            texts |= _make([analysis, *others], changed, tick)
        played += [
            Played(
                summary=read(texts[pk]),
                version_order=(game, rank, version),
                **dict(zip(COLUMNS, own, strict=True)),
            )
            for pk, _, game, rank, version, *own in some
            if pk in texts
        ]
    return in_units(played)
