"""The dashboard of win rates and game length."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from backtalk.models import Study
from backtalk.records import SessionRecord
from backtalk.refusal import quoted
from backtalk_analytics import charts
from backtalk_analytics.analyses import Analysis, Choices, Dashboard, Option, Panel, register
from backtalk_analytics.dashboards.balance.race_panels import race_cautions, race_panels
from backtalk_analytics.dashboards.wording import SOME_INTERVALS, basis, counted, interval, rows_of
from backtalk_analytics.scoring import lowest_winning
from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.balance import Company, Results, balance, read_results
from backtalk_analytics.statistics.intervals import FEWEST_CLUSTERS
from backtalk_analytics.statistics.pacing import Race
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.standings import SCORE, engine_races, scored_races
from backtalk_games.contract import Engine

COMPANIES = {"people": "People only", "mixed": "People with bots", "bots": "Bots only"}
RATE = ("wins", "n", "rate", "ci")


def _won(rate: Figures) -> str:
    return f"{rate['wins']:,} of {counted(rate['n'], 'session')} ({rate['rate']:.0%})"


def _luck(rate: Figures, fair: float) -> str:
    if rate["n"] < FEWEST_CLUSTERS:
        return "That is too few sessions to tell from luck."
    if rate["ci"][0] <= fair <= rate["ci"][1]:
        return "Luck could well give that in an even game."
    return "That is further from even than luck would usually give."


def _by_side(figures: Figures) -> Panel:
    question, sides = "Does one side win more?", figures["by_side"]
    if len(sides) < 2:
        return Panel("by-side", question, "These sessions do not record two sides and who won.")
    ranked = sorted(sides, key=lambda side: -side["wins"])
    answer = "; ".join(f"{quoted(side['side'])} won {_won(side)}" for side in ranked[:4]) + "."
    if len(sides) == 2 and sides[0]["n"] == sides[1]["n"] == sides[0]["wins"] + sides[1]["wins"]:
        answer += f" {_luck(ranked[0], 0.5)}"
    return Panel(
        "by-side",
        question,
        answer,
        f"n = {counted(figures['sessions_with_result'], 'session')}; "
        f"for {quoted(ranked[0]['side'])}, {interval(ranked[0]['ci'])}.",
        "Counted in sessions: a side wins if any of its seats does. Bars are Wilson intervals.",
        charts.shares([side["side"] for side in ranked], ranked, "rate", "Won"),
        rows_of(ranked, "side", *RATE),
    )


def _by_position(figures: Figures) -> Panel:
    question, positions = "Does turn order matter?", figures["by_position"]
    if not positions:
        return Panel(
            "by-position", question, "These sessions do not record both the seats' positions and who won."
        )
    first = positions[0]
    return Panel(
        "by-position",
        question,
        f"Position {first['position']} won {_won(first)}, where its fair share is {first['fair']:.0%}. "
        + _luck(first, first["fair"]),
        f"n = {counted(first['n'], 'session')}; {interval(first['ci'])}.",
        "A position's fair share is the mean share of the seats that won in its sessions. Bars are Wilson intervals.",
        charts.shares(
            [f"Position {one['position']}" for one in positions],
            positions,
            "rate",
            "Won",
            ("fair", "Fair share"),
        ),
        rows_of(positions, "position", *RATE, "fair"),
    )


def _by_players(figures: Figures) -> Panel:
    question = "Does the number of players matter?"
    counts = [count for count in figures["by_players"] if count["n"]]
    if len(counts) < 2:
        return Panel("by-players", question, "There are not two player counts with results to compare.")
    fewest, most = counts[0], counts[-1]
    labels = [counted(count["players"], "player") for count in counts]
    return Panel(
        "by-players",
        question,
        f"A seat won {fewest['rate']:.0%} of the time with {labels[0]}, and {most['rate']:.0%} with {labels[-1]}.",
        f"n = {counted(sum(count['n'] for count in counts), 'seat')}. {SOME_INTERVALS}",
        "The share of seats that won. To see sides and positions at one player count, filter by it.",
        charts.shares(labels, counts, "rate", "Seats that won"),
        rows_of(counts, "players", "sessions", *RATE, "mean_turns", "mean_minutes"),
    )


def _length(figures: Figures, unit: str) -> Panel:
    question, found = f"How many {unit} does a game take?", figures[unit]
    if not found["n"]:
        return Panel(unit, question, f"These sessions do not record their length in {unit}.")
    values = [row[unit] for row in found["counts"]]
    return Panel(
        unit,
        question,
        f"{found['mean']:.1f} on average. The median is {found['median']:g}, "
        f"and they ran from {values[0]:g} to {values[-1]:g}.",
        basis(found, "session", ".1f"),
        "Finished sessions only. The interval is of the mean.",
        charts.histogram(values, [row["sessions"] for row in found["counts"]], unit.capitalize()),
        rows_of(found["counts"], unit, "sessions"),
    )


def _endings(figures: Figures) -> Panel:
    endings = [row | {"share": row["sessions"] / row["n"]} for row in figures["endings"]]
    first = endings[0]
    return Panel(
        "endings",
        "How do games end?",
        f"Most often by {quoted(first['ending'])}: {first['sessions']:,} of {first['n']:,} ({first['share']:.0%}).",
        f"n = {counted(first['n'], 'session')}; {interval(first['ci'])}.",
        "Of the finished sessions that record an ending. Bars are Wilson intervals.",
        charts.shares([row["ending"] for row in endings], endings, "share", "Share of games"),
        rows_of(endings, "ending", "sessions", "n", "share", "ci"),
    )


def _by_game(figures: Figures) -> Panel:
    games = sorted(figures["by_game"], key=lambda game: -game["sessions"])
    return Panel(
        "by-game",
        "Which games were played most?",
        f"{counted(figures['sessions'], 'session')} of {counted(len(games), 'game')}. None was played more than "
        f"{quoted(games[0]['game'])}, with {games[0]['sessions']:,}.",
        f"n = {counted(figures['sessions'], 'session')}.",
        "The chart has the ten most played; its rows have them all.",
        charts.bars(
            [game["game"] for game in games[:10]], [game["sessions"] for game in games[:10]], "Sessions"
        ),
        rows_of(games, "game", "sessions", *RATE, "mean_turns", "mean_minutes"),
    )


def present(figures: Figures) -> Dashboard:
    panels = [_by_side(figures), _by_position(figures), _by_players(figures)]
    panels += [_length(figures, "turns"), _length(figures, "minutes")]
    panels += race_panels(figures)
    cautions = race_cautions(figures)
    if figures["endings"]:
        panels.append(_endings(figures))
    if figures["games"] > 1:
        panels.append(_by_game(figures))
        cautions.append(f"These figures pool {figures['games']:,} games. Filter by game to judge one.")
    if figures["abandoned"]:
        cautions.append(f"Left out: {counted(figures['abandoned'], 'abandoned session')}.")
    if figures["other_company"]:
        cautions.append(
            f"People and bots are not pooled. Shown: {COMPANIES[figures['company']].lower()}. "
            f"Choose under Filters to see the other {counted(figures['other_company'], 'session')}."
        )
    return Dashboard(
        [(name, figures[name]) for name in ("sessions", "games", "seats", "winners")], panels, cautions
    )


def summarise(session: SessionRecord) -> Results:
    return replace(read_results(session), races=scored_races(session))


def with_engine(results: Results, game: Engine[Any]) -> Results:
    return replace(results, races=engine_races(game) or results.races)


def _lowest_wins(study: Study, sessions: Sequence[Played[Results]]) -> set[tuple[str, str]]:
    return lowest_winning(study, ((one.game, one.version, one.summary.races.vote) for one in sessions))


def compute(study: Study, sessions: Sequence[Played[Results]], chosen: Choices) -> Figures:
    return balance(
        sessions, Company(chosen["company"]) if "company" in chosen else None, _lowest_wins(study, sessions)
    )


def observations(
    study: Study, sessions: Sequence[Played[Results]], chosen: Choices
) -> Iterator[Sequence[Any]]:
    of_session = ("group", "game", "version", "status", "players", "turns", "minutes", "ending")
    of_seat = ("position", "kind", "role", "side", "score", "won")
    lowest_wins = _lowest_wins(study, sessions)
    yield ("session", *of_session, "company", *(one.name for one in fields(Race)), "seat", *of_seat)
    for session in sessions:
        shared = (session.key, *(getattr(session, name) for name in of_session), session.summary.company)
        shared += tuple(
            asdict(session.summary.races.read((session.game, session.version) in lowest_wins)).values()
        )
        for seat in session.summary.seats:
            yield (*shared, seat.name, *(getattr(seat, name) for name in of_seat))
        if not session.summary.seats:
            yield shared


register(
    Analysis(
        kind="balance",
        title="Wins and length",
        question="Who wins, and how long does it take?",
        order=20,
        version=2,
        event_kinds=(SCORE, SCORE.capitalize(), SCORE.upper()),
        summary_type=Results,
        summarise=summarise,
        with_engine=with_engine,
        compute=compute,
        present=present,
        observations=observations,
        options=(Option("company", "Who played", COMPANIES),),
    )
)
