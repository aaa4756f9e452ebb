"""Hacksagon's panels on how games went: countdowns, money, pace and wins."""

from collections.abc import Sequence

import plotly.graph_objects as go

from backtalk.refusal import quoted
from backtalk_analytics.games.hacksagon import figures as own
from backtalk_analytics.games.hacksagon.skill import Edge
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.lines import rival, rivals
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import against_luck, basis, counted, interval, rows_of
from backtalk_analytics.statistics.balance import Company
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.intervals import Mean

EARLY_ROUND = 3
ESTIMATE = ("n", "mean", "ci")
SHAPE = ("steps", "cards", "players")
SPLIT = "A shared win is split between its winners."
FATE_NAMES = {
    "paid": "Paid off",
    "shredded": "Shredded",
    "activated": "Activated",
    "discarded": "Lost with its hacker",
    "unresolved": "Still live at the end",
}
FATE_PATTERNS = ("", "/", "x", ".", "-")


def countdowns(found: own.Countdowns) -> Panel:
    rows = found.by_count
    labels = [f"{row.viruses}{' or more' * (row.viruses == own.MOST_COUNTDOWNS)}" for row in rows]
    return Panel(
        "countdowns",
        "How many countdowns must a player track at once?",
        f"Two or more in {found.several.mean:.0%} of turns, and none in {rows[0].turns.mean:.0%}. "
        f"The most at once was {found.most}.",
        basis(found.several, "turn"),
        "The most viruses on the mat of the player whose turn it was, at any point of that turn.",
        charts.shares(labels, rows, "mean", "Share of turns"),
        rows_of(rows, "viruses", *ESTIMATE),
    )


def crypto_growth(found: own.Crypto) -> Panel:
    rows = found.by_round
    series = []
    for place, name in enumerate(sorted({row.player for row in rows})):
        some = [row for row in rows if row.player == name]
        bands = [None if name.startswith("Player") else row.earned.ci for row in some]
        rounds, earned = [row.round for row in some], [row.earned.mean or 0 for row in some]
        series.append(rival(place, name, rounds, earned, bands, form=".1f"))
    records = [as_json(row) | {"earned": row.earned.mean} for row in rows]
    return Panel(
        "crypto",
        "Does one player's crypto run away?",
        f"A player earned {found.total.mean:.1f} crypto in a game on average. "
        f"The richest ended {found.gap.mean:.1f} ahead of the poorest.",
        f"The gap is {found.gap.mean:.1f}. {basis(found.gap, 'session', '.1f')}",
        "Earned crypto is what a player started with or drew, spent or not. Richest and poorest are by the end of "
        "each game, so luck alone parts their lines. A player with no more turns keeps their last figure.",
        rivals(series, {"title": "Round"}, {"title": "Crypto earned", "rangemode": "tozero"}),
        rows_of(records, "player", "round", "n", "earned", "ci", "held"),
    )


def _won(row: own.Wins) -> str:
    verdict = against_luck(row.won.mean or 0, row.won.ci, row.fair)
    return f"won {row.won.mean:.0%} of games, where a fair share is {row.fair:.0%}. {verdict}"


def early_wealth(rows: list[own.EarlyLead], company: str) -> Panel:
    question = "Does early wealth win?"
    if not rows:
        return Panel("early-wealth", question, "No game had one richest player early on, and then went on.")
    told = min(rows, key=lambda row: abs(row.round - EARLY_ROUND))
    fair = ("Fair share", [row.wins.fair for row in rows])
    axis = {"title": "Round", "dtick": 1, "showgrid": False}
    return Panel(
        "early-wealth",
        question,
        f"The player who had earned most crypto after round {told.round} {_won(told.wins)}",
        basis(told.wins.won, "session"),
        f"Of the games with one richest player, in which everyone had another turn. {SPLIT} "
        "A player who draws more cards earns more and meets more viruses, so this need not be money's doing."
        + " Here people played bots, so it may only show which of them plays better."
        * (company == Company.MIXED),
        charts.shares_along([row.round for row in rows], rows, "mean", "The richest won", fair, axis),
        rows_of(rows, "round", *ESTIMATE, "fair"),
    )


def skill(edge: Edge, version: str) -> Panel:
    wins, margin = own.Wins(won=edge.won, fair=0.5), edge.reward_margin.mean
    return Panel(
        "skill",
        "Does good play beat luck?",
        f"Against the random bot, the planner {_won(wins)} Its average lead in reward was {margin:.1f}.",
        f"From {counted(edge.won.n, 'simulated game')} of {quoted(version)} for two, "
        f"from {counted(edge.won.clusters, 'deal')}; {interval(edge.won.ci)}.",
        f"Each deal is played twice, with the seats swapped. {SPLIT} These games are no sessions of the study.",
        charts.shares(["Planner"], [wins], "mean", "Won", ("fair", "Fair share")),
        rows_of([as_json(wins) | {"reward_margin": margin}], *ESTIMATE, "reward_margin"),
    )


def _shapes(found: own.Play) -> tuple[list[str], list[own.Pace]]:
    rows = found.by_steps_and_deck[: charts.MOST_CATEGORIES]
    mixed = len({row.players for row in rows}) > 1
    return [
        f"{counted(row.steps, 'step')}, {counted(row.cards, 'card')}" + f", {row.players} players" * mixed
        for row in rows
    ], [row.pace for row in rows]


def _range(labels: list[str], means: list[Mean], form: str) -> str:
    ranked = sorted(zip((one.mean or 0 for one in means), labels, strict=True))
    low, high = (f"{mean:{form}} with {label}" for mean, label in (ranked[0], ranked[-1]))
    return f" The average is {low}; it is {high}." if len(means) > 1 else ""


def length(found: own.Play) -> Panel:
    (labels, rows), whole = _shapes(found), found.pace
    turns = [row.turns for row in rows]
    minutes = f", or {counted(max(1, round(whole.minutes.mean)), 'minute')}" if whole.minutes.mean else ""
    records = [
        vars(row) | as_json(row.pace.turns) | {"minutes": row.pace.minutes.mean}
        for row in found.by_steps_and_deck
    ]
    return Panel(
        "length",
        "How long is a game, by steps per turn and deck size?",
        f"{whole.turns.mean:.1f} turns on average{minutes}.{_range(labels, turns, '.1f')}",
        basis(whole.turns, "session", ".1f"),
        "A turn is one player's. Whiskers are 95% intervals of the mean.",
        charts.means(labels, turns, "Turns"),
        rows_of(records, *SHAPE, *ESTIMATE, "minutes"),
    )


def empty_turns(found: own.Play) -> Panel:
    (labels, rows), whole = _shapes(found), found.pace.empty
    empty = [row.empty for row in rows]
    return Panel(
        "empty-turns",
        "How often does nothing happen in a turn?",
        f"In {whole.mean:.1%} of turns.{_range(labels, empty, '.1%')}",
        basis(whole, "turn", ".1%"),
        "A turn is empty if its player only stepped: no card drawn or played, nothing bought, no virus dealt with.",
        charts.shares(labels, empty, "mean", "Empty turns"),
        rows_of([vars(row) | as_json(row.pace.empty) for row in found.by_steps_and_deck], *SHAPE, *ESTIMATE),
    )


def _any_left(pace: own.Pace) -> bool:
    return any(pace.fates[fate].share.mean for fate in ("discarded", "unresolved"))


def virus_fates(found: own.Play) -> Panel:
    question, whole, (labels, rows) = "What became of each virus?", found.pace, _shapes(found)
    if not whole.viruses:
        return Panel("virus-fates", question, "No virus was drawn in these games.")
    traces = [
        go.Bar(
            name=name,
            x=[row.fates[fate].share.mean for row in rows],
            y=list(range(len(rows))),
            orientation="h",
            width=0.6,
            marker={
                "color": charts.PALETTE[place],
                "pattern": {"shape": FATE_PATTERNS[place], "fillmode": "overlay"},
            },
            hovertemplate="%{x:.0%}",
        )
        for place, (fate, name) in enumerate(FATE_NAMES.items())
    ]
    share = {fate: f"{one.share.mean:.0%}" for fate, one in whole.fates.items()}
    records = [
        vars(row) | {"fate": fate} | as_json(one)
        for row in found.by_steps_and_deck
        for fate, one in [
            *row.pace.fates.items(),
            ("passed on the way", row.pace.passed),
            ("dropped on the way", row.pace.dropped),
        ]
    ]
    return Panel(
        "virus-fates",
        question,
        f"{share['paid']} were paid off, {share['shredded']} were shredded and {share['activated']} activated. "
        + "The rest were lost with a hacker, or still live at the end. " * _any_left(whole)
        + f"On the way, {whole.passed.mean:.0%} were passed to a rival and "
        f"{whole.dropped.mean:.0%} were dropped on a base.",
        f"Paid off: {share['paid']}. {basis(whole.fates['paid'].share, 'card')}",
        "Many shredded or dropped viruses mean that the shredder or the bases are easy to reach.",
        charts.figure(
            traces,
            barmode="stack",
            xaxis={"tickformat": ".0%", "range": [0, 1]},
            yaxis=charts.categories(labels),
            showlegend=True,
            legend_traceorder="normal",
            height=220 + 45 * len(rows),
        ),
        rows_of(records, *SHAPE, "fate", *ESTIMATE),
    )


def _wins_chart(labels: Sequence[str], rows: Sequence[own.Base | own.Place]) -> charts.Chart:
    if len({row.players for row in rows}) > 1:
        labels = [f"{label}, {row.players} players" for label, row in zip(labels, rows, strict=True)]
    return charts.shares(labels, rows, "mean", "Won", ("fair", "Fair share"))


def wins_by_base(rows: list[own.Base]) -> Panel:
    question = "Does the base matter?"
    if not rows:
        return Panel(
            "by-base", question, "Games of people against bots cannot tell the base from who played it."
        )
    # The base is not chosen by its wins, or luck alone would too often make it stand out.
    told = max(rows, key=lambda row: (row.wins.won.n, -(row.to_shredder or 0)))
    far = f" ({counted(told.to_shredder, 'step')} from the shredder)" if told.to_shredder else ""
    return Panel(
        "by-base",
        question,
        f"With {told.players} players, base {told.base}{far} {_won(told.wins)}",
        basis(told.wins.won, "session"),
        f"Each player starts on the base of their number. The sentence is about the one nearest the shredder. {SPLIT}",
        _wins_chart([f"Base {row.base}" for row in rows], rows),
        rows_of(rows, "players", "base", "to_shredder", *ESTIMATE, "fair"),
    )


def wins_by_turn_order(rows: list[own.Place]) -> Panel:
    told = max(rows, key=lambda row: row.wins.won.n)
    return Panel(
        "by-turn-order",
        "Does moving first matter?",
        f"With {told.players} players, the first to move {_won(told.wins)}",
        basis(told.wins.won, "session"),
        f"By default the turn order is drawn for each game, whatever the bases. {SPLIT}",
        _wins_chart([("First", "Second", "Third", "Fourth")[row.place - 1] for row in rows], rows),
        rows_of(rows, "players", "place", *ESTIMATE, "fair"),
    )
