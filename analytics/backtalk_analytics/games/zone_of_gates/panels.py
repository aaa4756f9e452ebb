"""The questions that the dashboard of Zone of Gates answers."""

from collections.abc import Mapping

from backtalk_analytics.games.zone_of_gates import charts as own_charts
from backtalk_analytics.games.zone_of_gates.figures import Races
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import SOME_INTERVALS, basis, counted, foremost, rows_of
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.intervals import Mean
from backtalk_games.zone_of_gates.board import CLUES_TO_BE_SURE

NO_ESCAPE = "Nobody has opened their goal yet."
NO_OPENING = "Nobody has used the key yet."
EVEN = 0.5


def moves(figures: Races) -> Panel:
    question, routes = "How many moves does it take to reach the goal?", figures.routes
    if not routes.counts:
        return Panel("moves", question, NO_ESCAPE)
    return Panel(
        "moves",
        question,
        f"Winners took {routes.moves.mean:.1f} moves on average, where {routes.shortest.mean:.1f} would do for the "
        f"gates that they visited. Heading straight for the key and the goal would take {routes.direct.mean:.1f}.",
        f"Wasted moves: {routes.extra.mean:.1f} a run. {basis(routes.extra, 'run', '.1f')}",
        "Runs that opened their goal, and so the quicker of each race. The shortest route visits the same gates in "
        "the same order, on the path sets that the player had.",
        own_charts.routes(routes.counts),
        rows_of(routes.counts, "shortest", "moves", "runs"),
    )


def time(figures: Races) -> Panel:
    question, times = "How long does it take to reach the goal?", figures.times
    if not (counts := times.counts):
        return Panel(
            "time", question, "These sessions have no times." if figures.routes.counts else NO_ESCAPE
        )
    answer = (
        f"{times.seconds.mean:.0f} seconds on average. At the same pace, "
        f"the shortest way between the same gates would have "
        f"taken {times.by_shortest_route.mean:.0f} seconds."
    )
    if times.by_scans.n and times.on_screen.n:
        answer += (
            f" It took {times.by_scans.mean:.0f} by tags or codes ({counted(times.by_scans.n, 'run')}), "
            f"and {times.on_screen.mean:.0f} on screen ({times.on_screen.n:,})."
        )
    return Panel(
        "time",
        question,
        answer,
        basis(times.seconds, "run", ".0f"),
        "From the end of the countdown to the arrival at the goal, by the server's clock, in runs that opened it.",
        charts.histogram([row.seconds for row in counts], [row.runs for row in counts], "Seconds"),
        rows_of(counts, "seconds", "runs"),
    )


def clues(figures: Races) -> Panel:
    question, openings = "How many clues do players hold when they use the key?", figures.openings
    if not (rows := openings.by_clues):
        return Panel("clues", question, NO_OPENING)
    gambles = [row for row in rows if row.clues < CLUES_TO_BE_SURE]
    tried, right = (
        sum(row.right.n for row in gambles),
        round(sum(row.right.n * (row.right.mean or 0) for row in gambles)),
    )
    gambled = f"{tried:,} of {openings.clues.n:,} gambled on fewer than two, and {right:,} of those won."
    return Panel(
        "clues",
        question,
        f"{openings.clues.mean:.1f} clues on average. {gambled if tried else 'Nobody gambled on fewer than two.'}",
        basis(openings.clues, "opening", ".1f"),
        "The chart has the share that opened their goal, beside the chance for a gate that fits their clues. "
        + SOME_INTERVALS,
        charts.shares(
            [f"{counted(row.clues, 'clue')} (n={row.right.n:,})" for row in rows],
            rows,
            "mean",
            "Opened the goal",
            ("chance", "A gate that fits"),
        ),
        rows_of(
            [as_json(row) | {"right": row.right.mean} for row in rows], "clues", "n", "right", "ci", "chance"
        ),
    )


def wrong_gates(figures: Races) -> Panel:
    question = "How often is the wrong gate opened?"
    wrong, gates = figures.openings.wrong, figures.openings.gates
    if not gates:
        return Panel("wrong-gates", question, NO_OPENING)
    return Panel(
        "wrong-gates",
        question,
        f"The key broke in {round((wrong.mean or 0) * wrong.n):,} of {counted(wrong.n, 'opening')} "
        f"({wrong.mean:.0%}).",
        basis(wrong, "opening"),
        "Two gates that are often taken for each other may look too much alike.",
        charts.matrix({(row.goal, row.opened): row.runs for row in gates}, "Goal", "Gate opened"),
        rows_of(gates, "goal", "opened", "runs"),
    )


def illegal_moves(figures: Races) -> Panel:
    question, found = "How often does the alarm sound?", figures.illegal_moves
    if not (squares := found.by_square):
        return Panel("illegal-moves", question, f"Never, in {counted(found.legal, 'move')}.")
    return Panel(
        "illegal-moves",
        question,
        f"It went off on {found.count:,} of {counted(found.count + found.legal, 'move')}, "
        f"and at least once in {found.runs.mean:.0%} of runs.",
        basis(found.runs, "run"),
        "One alarm counts once, however many scans it took to get back. The chart has the ten squares that most "
        "were made from: many from one square may mean that a tag beside it reads badly.",
        charts.bars(
            [row.square for row in squares[:10]],
            [row.illegal_moves for row in squares[:10]],
            "Illegal moves",
        ),
        rows_of(squares, "square", "illegal_moves"),
    )


def heat_map(figures: Races) -> Panel:
    question = "Where do players go?"
    squares, path_set = figures.heat.squares, figures.heat.path_set
    if not (total := sum(row.arrivals for row in squares)):
        return Panel("heat-map", question, "No moves were made on this path set.")
    busiest = max(squares, key=lambda row: row.arrivals)
    unvisited = [row.square for row in squares if not row.arrivals]
    return Panel(
        "heat-map",
        question,
        f"They moved most often to {foremost((row.square, row.arrivals) for row in squares)}: "
        f"{busiest.arrivals / total:.0%} of moves. "
        + (f"Nobody stepped on {', '.join(unvisited)}." if unvisited else "Every square was used."),
        f"From {counted(total, 'move')}.",
        f"Legal moves onto each square, on {path_set or 'all path sets. Choose one under Filters'}.",
        own_charts.heat_map(squares),
        rows_of(squares, "square", "arrivals"),
    )


def _fairness(
    key: str, question: str, name: str, wins: dict[str, Mean], definition: str, **more: Mapping[str, object]
) -> Panel:
    """`name` heads the column of the keys of `wins`, and `more` has further columns by the same keys."""
    rates = {one: rate.mean for one, rate in wins.items() if rate.mean is not None}
    if len(rates) < 2:
        return Panel(key, question, "That takes races between two people, or two bots, who differed in this.")
    rows = [
        as_json(wins[one])
        | {name: one, "won": won, "even": EVEN}
        | {column: more[column][one] for column in more}
        for one, won in rates.items()
    ]
    worst, *_, best = sorted(rates, key=rates.__getitem__)
    if uneven := [one for one in rates if (ci := wins[one].ci) and not ci[0] <= EVEN <= ci[1]]:
        verdict = (
            f"That looks uneven for {' and '.join(uneven)}, "
            f"though luck alone makes one of {len(rows)} look so up to {min(1, 0.05 * len(rows)):.0%} of the time."
        )
    elif all(wins[one].ci for one in rates):
        verdict = "That could be luck."
    else:
        verdict = "That is too few races to tell from luck."
    return Panel(
        key,
        question,
        f"Win rates run from {rates[worst]:.0%} with {worst} to {rates[best]:.0%} with {best}. {verdict}",
        f"From {counted(sum(one.n for one in wins.values()) // 2, 'race')}. {SOME_INTERVALS}",
        f"{definition} Races between a person and a bot, and draws, are left out.",
        charts.shares(list(rates), rows, "won", "Won", ("even", "Fair share")),
        rows_of(rows, name, "n", "won", "ci", *more),
    )


def path_set_wins(figures: Races) -> Panel:
    question = "Is each path set a fair start?"
    definition = "By the first set, in races that began on two different ones."
    wins = {row.path_set: row.wins for row in figures.path_sets}
    return _fairness("path-set-wins", question, "path_set", wins, definition)


def goal_wins(figures: Races) -> Panel:
    wins = {row.goal: row.wins for row in figures.goals}
    moves = {row.goal: row.moves.mean for row in figures.goals}
    definition = "By the player's goal, in races with two different goals."
    return _fairness("goals", "Is each goal as easy to reach?", "goal", wins, definition, moves_to_goal=moves)


def path_set_legs(figures: Races) -> Panel:
    question = "Is one path set slower than the others?"
    rows = [row for row in figures.path_sets if row.moves.n]
    if len(rows) < 2:
        return Panel("path-set-legs", question, "Gates have not been reached on two path sets.")
    quickest, *_, slowest = sorted(rows, key=lambda row: row.moves.mean or 0)
    records = [as_json(row.moves) | {"path_set": row.path_set, "shortest": row.shortest.mean} for row in rows]
    return Panel(
        "path-set-legs",
        question,
        f"The next gate takes {quickest.moves.mean:.1f} moves on {quickest.path_set}, "
        f"and {slowest.moves.mean:.1f} on {slowest.path_set}.",
        f"From {counted(sum(row.moves.n for row in rows), 'leg')}. Bars are 95% intervals.",
        "A leg runs from the centre or a gate to the next gate. One that the end of the race cut short is left out.",
        own_charts.legs(rows),
        rows_of(records, "path_set", "n", "mean", "ci", "shortest"),
    )


PANELS = (moves, time, clues, wrong_gates, illegal_moves, heat_map, path_set_wins, path_set_legs, goal_wins)
