"""What the agreement dashboard reads of a session, and its rows."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db.models import Count

from backtalk.models import Event, Study
from backtalk_analytics.dashboards.agreement.panels import present
from backtalk_analytics.results.analyses import Analysis, Choices
from backtalk_analytics.statistics.agreement import Codings, agreement, comparisons, read_codings
from backtalk_analytics.statistics.played import Played


def _any_with_two_authors(sessions: Collection[int]) -> bool:
    signed = Event.objects.filter(session__in=sessions).exclude(author="").exclude(author__startswith="(")
    return signed.values("session").annotate(n=Count("author", distinct=True)).filter(n__gt=1).exists()


def observations(
    study: Study, sessions: Sequence[Played[Codings]], chosen: Choices
) -> Iterator[Sequence[Any]]:
    yield ("session", "group", "first", "second", "code", "turn", "first_marked", "second_marked")
    for one in comparisons(sessions):
        shared = (one.session.key, one.session.group, one.first, one.second, one.code)
        for turn in one.turns:
            yield (*shared, turn, int(turn in one.first_turns), int(turn in one.second_turns))


ANALYSIS = Analysis(
    kind="agreement",
    title="Agreement",
    question="Do your observers see the same things?",
    order=26,
    needs="have two observers log one table",
    event_kinds=None,
    kinds_in=lambda ids: None if _any_with_two_authors(ids) else (),
    summary_type=Codings,
    summarise=read_codings,
    compute=lambda study, sessions, chosen: agreement(sessions),
    present=present,
    observations=observations,
)
