"""What needs attention, for the front page. Each concern is shown to those who can do something about it."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlencode

from django.db.models import Count
from django.urls import reverse
from django.utils import timezone

from backtalk.members.access import Right, may
from backtalk.members.visibility import may_host
from backtalk.models import Game, Membership
from backtalk.plugins import Concern, News
from backtalk.refusal import quoted
from backtalk.studies.current_game import current_game
from backtalk_analytics.overview.refusals import standing_refusals
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.problems.tracking import open_problems, study_problems
from backtalk_analytics.tallies.counting import latest_loose_ends
from backtalk_analytics.tallies.loose_ends import (
    LISTED,
    Listed,
    LooseEnds,
    RecurringMoment,
    ThinVersion,
)


def _url(member: Membership, name: str, *arguments: object, **query: object) -> str:
    return reverse(name, args=[member.study.slug, *arguments]) + (f"?{urlencode(query)}" if query else "")


def _links(member: Membership, name: str, rows: Sequence[Listed]) -> list[tuple[str, str]]:
    return [(row.key, _url(member, name, row.pk)) for row in rows[:LISTED]]


def _refused(member: Membership) -> Iterator[Concern]:
    found = standing_refusals(member).values_list("session", "session__key", "author").annotate(Count("pk"))
    for pk, key, author, count in found.order_by("-session", "author")[:LISTED]:
        whose = "your device" if author == member.user.username else f"{author}'s device"
        yield Concern(
            f"{counted(count, 'entry', 'entries')} for {quoted(key)} {'was' if count == 1 else 'were'} refused. "
            f"The logger on {whose} still has the cause, and can try again.",
            [("Open the logger", _url(member, "night-logger", pk))],
            urgent=True,
        )


def _sessions(member: Membership, ends: LooseEnds) -> Iterator[Concern]:
    now = timezone.now().timestamp()
    late, unanswered = ([row for row in rows if row.until > now] for rows in (ends.late, ends.unanswered))
    if may(member, Right.RESEARCH) and (count := ends.without_result.count):
        yield Concern(
            f"No result is recorded for {counted(count, 'finished session')}. Enter it, or lock a session "
            "that has none.",
            _links(member, "night-finish", ends.without_result.sessions),
            urgent=True,
        )
    if may(member, Right.RESEARCH) and late:
        yield Concern(
            f"{counted(sum(row.count for row in late), 'entry', 'entries')} arrived late. Late suspicions "
            "are kept but not scored, so check the timeline.",
            _links(member, "session", late),
        )
    if may_host(member) and unanswered:
        yield Concern(
            f"Players have yet to hand in {counted(sum(row.count for row in unanswered), 'questionnaire')} "
            f"from {counted(len(unanswered), 'recent session')}.",
            _links(member, "session-answers", unanswered),
        )


def _thin(member: Membership, row: ThinVersion) -> Concern:
    text = f"{row.name} has only {counted(row.sessions, 'session')}: too few for a clear verdict on a change."
    link = "See its sessions", _url(member, "sessions", version=row.pk)
    if row.engine and may_host(member):
        link = "Play it", _url(member, "play-new", row.pk)
    elif may(member, Right.RESEARCH):
        link = "Open tables", _url(member, "night-open", version=row.pk)
    return Concern(text, [link])


def _recurring(member: Membership, rows: Sequence[RecurringMoment]) -> Iterator[Concern]:
    followed = set(study_problems(member.study).values_list("game", "moment"))
    for row in [row for row in rows if (row.game, row.code) not in followed][:LISTED]:
        link = "See the sessions", _url(member, "sessions", version=row.version)
        if may(member, Right.DESIGN):
            link = "Follow it as a problem", _url(member, "new-problem", game=row.game, moment=row.code)
        sessions = counted(row.of, "simulated session" if row.simulated else "session")
        text = f"{quoted(row.code)} was flagged in {row.sessions:,} of {sessions} of {row.name}."
        yield Concern(text, [link])


def _problems(member: Membership, game: Game | None) -> Iterator[Concern]:
    problems = open_problems(member.study).filter(game=game) if game else open_problems(member.study)
    found = list(problems.order_by("-pk").values_list("pk", "title"))
    if found:
        links = [(title, _url(member, "problem", pk)) for pk, title in found[:LISTED]]
        if len(found) > LISTED:
            links.append(("All problems", _url(member, "problems")))
        yield Concern(f"{counted(len(found), 'design problem is', 'design problems are')} open.", links)


def open_concerns(member: Membership) -> News:
    ends, updating = latest_loose_ends(member.study)
    game = current_game(member)
    thin = [_thin(member, row) for row in ends.thin if not game or row.game == game.pk][:LISTED]
    recurring = [row for row in ends.recurring if not game or row.game == game.pk]
    concerns = [*_refused(member), *_sessions(member, ends), *thin]
    concerns += [*_recurring(member, recurring), *_problems(member, game)]
    return News(concerns=concerns, updating=updating)
