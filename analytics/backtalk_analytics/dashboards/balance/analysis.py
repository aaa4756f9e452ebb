"""What the balance dashboard reads of a session, and its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields, replace
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from backtalk.models import Study
from backtalk.participants.withholding import declining_names
from backtalk.records import SessionRecord, folded
from backtalk_analytics.dashboards.balance.panels import present
from backtalk_analytics.dashboards.company import COMPANY, chosen_company
from backtalk_analytics.results.analyses import Analysis, Choices, Shareable
from backtalk_analytics.results.scoring import lowest_winning_in
from backtalk_analytics.statistics.balance import Balance, Results, balance, read_results
from backtalk_analytics.statistics.pacing import Race
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.standings import SCORE_KINDS, engine_races, scored_races
from backtalk_games.contract import Engine


def summarise(session: SessionRecord) -> Results:
    return replace(read_results(session), races=scored_races(session))


def with_engine(results: Results, game: Engine[Any]) -> Results:
    return replace(results, races=engine_races(game) or results.races)


def compute(study: Study, sessions: Sequence[Played[Results]], chosen: Choices) -> Balance:
    return balance(
        sessions, chosen_company(chosen), lowest_winning_in(study, sessions), declining_names(study)
    )


def observations(
    study: Study, sessions: Sequence[Played[Results]], chosen: Choices
) -> Iterator[Sequence[Any]]:
    of_session = ("group", "game", "version", "status", "players", "turns", "minutes", "ending")
    of_seat = ("position", "kind", "role", "side", "score", "won")
    lowest_wins, declining = lowest_winning_in(study, sessions), declining_names(study)
    of_race = (one.name for one in fields(Race))
    yield ("session", *of_session, "company", *of_race, "seat", *of_seat, "participant", "co_operative")
    for session in sessions:
        shared = (session.key, *(getattr(session, name) for name in of_session), session.summary.company)
        shared += astuple(session.summary.races.read((session.game, session.version) in lowest_wins))
        for seat in session.summary.seats:
            person = "" if folded(seat.participant) in declining else seat.participant
            own = (getattr(seat, name) for name in of_seat)
            yield (*shared, seat.name, *own, person, session.summary.co_operative)
        if not session.summary.seats:
            yield shared


def links(study: Study, figures: Balance | None, chosen: Choices) -> list[tuple[str, str]]:
    if not (figures and figures.sessions_with_result):
        return []
    page = reverse("dashboard", args=[study.slug, "strength"])
    return [
        ("Wins by faction and player, and what is too strong", f"{page}?{urlencode({'game': '', **chosen})}")
    ]


ANALYSIS = Analysis(
    kind="balance",
    title="Wins and length",
    question="How long are the games, and how do they end?",
    order=20,
    needs="record a game",
    event_kinds=SCORE_KINDS,
    summary_type=Results,
    summarise=summarise,
    with_engine=with_engine,
    compute=compute,
    present=present,
    links=links,
    observations=observations,
    options=(COMPANY,),
    shareable=Shareable({"company": None}),
)
