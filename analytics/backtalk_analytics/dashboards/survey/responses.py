"""The responses that a selection of sessions counts, as the statistics take them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q

from backtalk.models import Seat, Study
from backtalk.records import BLIND, HELD, SeatKind, Source
from backtalk_analytics.dashboards.survey.pooling import Pooling
from backtalk_analytics.results.analyses import Choices
from backtalk_analytics.results.selection import WHERE, version_ids
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.survey import Answered, Survey
from backtalk_surveys.models import AFTER_PLAY, Response
from backtalk_surveys.question_types.base import as_text
from backtalk_surveys.responses.reading import codebooks, usable_responses

MOST_SPLIT_VALUES = 12
READ = (
    *("form", "version", "occasion", "key", "participant", "rule_version", "finished"),
    *("answers", "not_asked", "tags", "fields", "session__key", "session__version"),
    *("seat__name", "seat__role", "seat__side", "seat__won"),
)
"""The columns of a response that figures need."""


def _with_no_session(chosen: Choices) -> Q:
    """The responses of no session that the filters let through."""
    source = chosen.get("source", "")
    if chosen.keys() & {"players", WHERE} or source in (Source.TABLE, Source.ONLINE, Source.SIMULATED):
        return Q(pk=None)
    lookups = {"since": "answered_at__date__gte", "until": "answered_at__date__lte"}
    wanted = Q(session=None, **{lookup: chosen[name] for name, lookup in lookups.items() if name in chosen})
    if "version" in chosen:
        wanted &= Q(rule_version__in=version_ids(chosen))
    if "game" in chosen:
        wanted &= Q(rule_version__game=chosen["game"]) | Q(rule_version=None, form__game=chosen["game"])
    return wanted & Q(via=Response.Via.IMPORT) if source == Source.IMPORTED else wanted


def _responses(study: Study, sessions: Sequence[Played[Any]], chosen: Choices) -> list[Response]:
    keys = {session.key for session in sessions}
    # A study has few versions, which a join would build anew for each response.
    rows = usable_responses(study).exclude(answers={}).select_related(None).select_related("seat", "session")
    rows = rows.only(*READ).prefetch_related("session__version__game", "rule_version__game")
    loose = [one for one in rows.filter(_with_no_session(chosen)) if one.fields.get(BLIND) != HELD]
    if loose and any(session.source == Source.SIMULATED for session in sessions):
        return loose
    of_versions = Q(version__in=version_ids(chosen)) if "version" in chosen else Q()
    seated = rows.filter(session__in=study.sessions.filter(of_versions))
    return sorted(
        [*loose, *(one for one in seated if one.session and one.session.key in keys)], key=lambda one: one.pk
    )


def read_surveys(
    study: Study, sessions: Sequence[Played[Any]], chosen: Choices
) -> tuple[list[Survey], list[Response]]:
    responses, books = _responses(study, sessions, chosen), codebooks(study)
    clusters = {session.key: session.cluster for session in sessions}
    several_games = len({one.rules.game_id for one in responses if one.rules}) > 1
    humans = Seat.objects.filter(
        kind=SeatKind.HUMAN, session__in=Response.objects.filter(form__study=study).values("session")
    )
    seats = dict(humans.order_by().values_list("session").annotate(Count("pk")))
    # Whatever the filters, so that a measure has one key in every report and on both sides of a comparison.
    begun = usable_responses(study).exclude(answers={}).order_by()
    in_use = {*begun.values_list("version", flat=True).distinct(), *(one.version_id for one in responses)}
    poolings = {pk: Pooling(book, in_use) for pk, book in books.items()}
    answered, tables = defaultdict(list), defaultdict(set)
    for one in responses:
        if not (book := books.get(one.form_id)) or one.version_id not in book.versions:
            continue  # Published since it was read; that change has queued another report.
        seat, rules = one.seat, one.rules
        alone = f"person {one.participant_id}" if one.participant_id else f"response {one.pk}"
        tables[one.form_id].add(one.session_id)
        answered[one.form_id].append(
            Answered(
                one.key,
                clusters[one.session.key] if one.session else alone,
                *poolings[one.form_id].read(one),
                one.occasion,
                one.finished,
                one.session.key if one.session else "",
                seat.name if seat else "",
                (str(rules) if several_games else rules.name) if rules else "",
                (seat.role or seat.side) if seat else "",
                seat.won if seat else None,
                (rules.game_id, rules.rank, rules.pk) if rules else (),
                book.number(one),
                book.answers(one),
            )
        )
    surveys = [
        Survey(
            book.form.key,
            book.form.title,
            poolings[pk].items,
            poolings[pk].pools,
            poolings[pk].scales,
            answered[pk],
            newest.form_definition.citation,
            sum(seats.get(session, 0) for session in tables[pk] if session),
        )
        for pk, book in books.items()
        if (newest := book.form.newest)
    ]
    return surveys, responses


def answers_by_seat(study: Study, sessions: Sequence[Played[Any]]) -> dict[str, dict[tuple[str, str], str]]:
    """For each question with one short answer, by the name of its split: what each (session, seat) said."""
    found: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    # That filter only shuts out the responses of no session, which have no seat.
    for survey in read_surveys(study, sessions, {"source": Source.TABLE})[0]:
        for one in (one for one in survey.responses if one.seat):
            form = (
                survey.key
                if one.occasion == AFTER_PLAY or not one.occasion
                else f"{survey.key} ({one.occasion})"
            )
            for key, value in one.answers.items():
                if survey.items[key].type.splits_seats:
                    found[f"answer.{form}.{key}"][one.session, one.seat] = as_text(value)
    return {name: said for name, said in found.items() if len(set(said.values())) <= MOST_SPLIT_VALUES}
