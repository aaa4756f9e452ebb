"""The balance dashboard's questions about wins and length."""

from backtalk.refusal import quoted
from backtalk_analytics.dashboards.balance.race_panels import (
    histogram,
    race_cautions,
    race_panels,
)
from backtalk_analytics.dashboards.company import company_cautions
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import (
    SOME_INTERVALS,
    counted,
    foremost,
    interval,
    left_out,
    pooled,
    rows_of,
)
from backtalk_analytics.statistics.balance import Balance, CoOp
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.outcomes import Distribution, WinRate

RAW = "These are raw counts, with 95% intervals, and do not allow for who played."
LENGTH_QUESTION, UNITS = "How many {} does a game take?", ("turns", "minutes")
RATE = ("wins", "n", "rate", "ci")


def _won(rate: WinRate) -> str:
    return f"{rate.wins:,} of {counted(rate.n, 'session')} ({rate.rate:.0%})"


def _by_side(figures: Balance) -> Panel:
    question, sides = "How often has each side won?", figures.by_side
    if len(sides) < 2:
        return Panel("by-side", question, "These sessions do not record two sides and who won.")
    ranked = sorted(sides, key=lambda side: -side.won.wins)
    answer = "; ".join(f"{quoted(side.side)} won {_won(side.won)}" for side in ranked[:4]) + "."
    return Panel(
        "by-side",
        question,
        answer,
        f"From {counted(figures.sessions_with_result - figures.co_op.won.n, 'session')}; "
        f"for {quoted(ranked[0].side)}, {interval(ranked[0].won.ci)}.",
        "Counted in sessions: a side wins if any of its seats does. " + RAW,
        charts.shares([side.side for side in ranked], ranked, "rate", "Won"),
        rows_of(ranked, "side", *RATE),
    )


def _by_position(figures: Balance) -> Panel:
    question, positions = "How often has each seat won?", figures.by_position
    if not positions:
        return Panel("by-position", question, "Record the turn order and the winner to see this.")
    if not (first := next((one for one in positions if 0 < one.fair < 1), None)):
        return Panel(
            "by-position", question, "No game with a turn order has had both a winner and a loser yet."
        )
    labels = [f"Seat {one.position}" for one in positions]
    return Panel(
        "by-position",
        question,
        f"Seat {first.position} won {_won(first.won)}, where its fair share is {first.fair:.0%}.",
        f"From {counted(first.won.n, 'session')}; {interval(first.won.ci)}.",
        "Seats are numbered in turn order. A seat's "
        "fair share is the mean share of the seats that won in its sessions. " + RAW,
        charts.shares(labels, positions, "rate", "Won", ("fair", "Fair share")),
        rows_of(positions, "position", *RATE, "fair"),
    )


def _by_players(figures: Balance) -> list[Panel]:
    """Nothing where there is always one winner, since the share then follows from the number of seats."""
    counts = [count for count in figures.by_players if count.seats.n]
    if len(counts) < 2 or not any(count.seats.ci for count in counts):
        return []
    fewest, most = counts[0].seats, counts[-1].seats
    labels = [counted(count.players or 0, "player") for count in counts]
    panel = Panel(
        "by-players",
        "How often does a player win?",
        f"The number of winners varies. A player won {fewest.rate:.0%} of the time with {labels[0]}, "
        f"and {most.rate:.0%} with {labels[-1]}.",
        f"From {counted(sum(count.seats.n for count in counts), 'seat')}. {SOME_INTERVALS}",
        "The share of seats that won, which falls with their number wherever there is one winner. To see sides "
        "and positions at one player count, filter by it.",
        charts.shares(labels, counts, "rate", "Seats that won"),
        rows_of(counts, "players", "sessions", *RATE, "mean_turns", "mean_minutes"),
    )
    return [panel]


def _co_op(co_op: CoOp) -> list[Panel]:
    if not (won := co_op.won).n:
        return []
    sizes = co_op.by_players if len(co_op.by_players) > 1 else []
    labels = ["All games", *(counted(size.players, "player") for size in sizes)]
    rows = [as_json(one) | {"games": label} for one, label in zip([won, *sizes], labels, strict=True)]
    panel = Panel(
        "co-op",
        "How often does the table win?",
        f"The table won {won.wins:,} of {counted(won.n, 'co-operative game')} ({won.rate:.0%}).",
        f"From {counted(won.n, 'session')}; {interval(won.ci)}.",
        "Games in which the players won or lost together. Bars are 95% intervals.",
        charts.shares(labels, rows, "rate", "Won"),
        rows_of(rows, "games", *RATE),
    )
    return [panel]


def _counted_wins(figures: Balance) -> list[Panel]:
    """Raw counts, which lead nothing: whether a side or a seat is too strong is for Strength to say."""
    if figures.co_op.won.n == figures.sessions_with_result > 0:
        return []
    return [_by_side(figures), _by_position(figures), *_by_players(figures)]


def _length(found: Distribution, unit: str) -> Panel:
    question = LENGTH_QUESTION.format(unit)
    if not found.n:
        return Panel(unit, question, f"These sessions do not record their length in {unit}.")
    least, most = (f"{found.counts[at].value:,.10g}" for at in (0, -1))
    usual = round(found.mean or 0, 0 if (found.mean or 0) >= 10 else 1)
    answer = f"A game takes about {usual:,g} {unit.removesuffix('s' * (usual == 1))}."
    answer += f" The shortest took {least}, and the longest {most}." * (least != most)
    return histogram(found, unit, question, answer, "Finished sessions only. ", unit.capitalize())


def _endings(figures: Balance) -> Panel:
    first, rows = (
        figures.endings[0],
        [as_json(one) | {"share": one.sessions / one.n} for one in figures.endings],
    )
    return Panel(
        "endings",
        "How do games end?",
        f"{first.sessions:,} of {counted(first.n, 'game')} ({first.sessions / first.n:.0%}) "
        f"ended with {quoted(first.ending)}.",
        f"From {counted(first.n, 'session')}; {interval(first.ci)}.",
        "Of the finished sessions that record an ending. Bars are 95% intervals.",
        charts.shares([one.ending for one in figures.endings], rows, "share", "Share of games"),
        rows_of(rows, "ending", "sessions", "n", "share", "ci"),
    )


def _by_game(figures: Balance) -> Panel:
    games = sorted(figures.by_game, key=lambda game: -game.sessions)
    return Panel(
        "by-game",
        "Which games were played most?",
        f"{counted(figures.sessions, 'finished session')} of {counted(len(games), 'game')}. Played most: "
        f"{foremost((quoted(one.game), one.sessions) for one in games)} ({games[0].sessions:,}).",
        f"From {counted(figures.sessions, 'session')}.",
        "The chart has the ten most played; its rows have them all.",
        charts.bars([game.game for game in games[:10]], [game.sessions for game in games[:10]], "Sessions"),
        rows_of(games, "game", "sessions", *RATE, "mean_turns", "mean_minutes"),
    )


def present(figures: Balance) -> Dashboard:
    panels = _co_op(figures.co_op)
    panels += [_length(getattr(figures, unit), unit) for unit in UNITS]
    panels += race_panels(figures.races, figures.games)
    if figures.endings:
        panels.append(_endings(figures))
    if figures.games > 1:
        panels.append(_by_game(figures))
    lead = Dashboard([], panels).headline or Panel("nothing", "", "")
    panels += _counted_wins(figures)
    among_others = figures.co_op.won.n if figures.co_op.won.n < figures.sessions_with_result else 0
    cautions = [
        *race_cautions(figures),
        *pooled(figures.games, "game"),
        *left_out(among_others, "co-operative session", "from the figures on who beats whom"),
        *left_out(figures.abandoned, "abandoned session"),
        *company_cautions(figures.company, figures.other_company),
    ]
    return Dashboard(
        [(name, getattr(figures, name)) for name in ("sessions", "games", "seats", "winners")],
        panels,
        cautions,
        lead=lead,
    )
