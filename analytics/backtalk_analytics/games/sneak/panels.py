"""The diffusion dashboard's questions about Sneak."""

from backtalk.refusal import quoted
from backtalk_analytics.dashboards.diffusion import charts as diffusion_charts
from backtalk_analytics.dashboards.diffusion.panels import luck_of_gap
from backtalk_analytics.games.sneak import charts as own_charts
from backtalk_analytics.games.sneak import figures as own
from backtalk_analytics.games.sneak.figures import TARGET_DIALOGS
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import (
    SOME_INTERVALS,
    basis,
    counted,
    foremost,
    interval,
    rows_of,
)
from backtalk_analytics.statistics.figures import as_json

ACTS = ("1: the search", "2: the chase", "3: the endgame")
THIN_TURNS = "The chart ends where fewer than a quarter of the games are left; the rows go on."


def _well_played(by_turn: list[own.TurnMean]) -> list[own.TurnMean]:
    return [row for row in by_turn if 4 * row.value.n >= by_turn[0].value.n]


def planning(found: own.Planning) -> Panel:
    observed = {row.turn: row.share for row in found.observed}
    turn, curves = found.compared_to_turn, {one.conversations: one.reach for one in found.curves}
    return Panel(
        "planning",
        "Does the news spread as fast as intended?",
        f"By turn {turn:,}, {observed[turn]:.0%} knew who started with the plans. "
        f"The design aims for {TARGET_DIALOGS} dialogs a turn, "
        f"which would give {curves[TARGET_DIALOGS][turn]:.0%}. It spread as if there were "
        f"{found.nearest} a turn.",
        f"From {counted(found.sessions, 'session')} with {found.characters} characters.",
        "The numbered curves are the designer's planning model, F(t) = F(t−1) + q·F(t−1)·(1 − F(t−1)), where q is "
        "the conversations a turn divided by the characters. They are compared while half of the sessions ran.",
        own_charts.planned(found),
        [
            ["turn", "observed", *(f"planned_{count}" for count in curves)],
            *(
                [at, observed.get(at), *shares]
                for at, shares in enumerate(zip(*curves.values(), strict=True))
            ),
        ],
    )


def dialogs(found: own.Dialogs) -> Panel:
    ci, target = found.a_turn.ci, found.target
    verdict = "against" if not ci or ci[0] <= target <= ci[1] else "short of" if ci[1] < target else "above"
    answer = f"{found.a_turn.mean:.2f} a turn, {verdict} the target of {target}."
    if len(versions := found.by_version[:4]) > 1:
        each = (f"{one.value.mean:.2f} with {quoted(one.version)}" for one in versions)
        answer += (
            f" It is {' and '.join(each)}.{luck_of_gap([(one.value.mean, one.value.ci) for one in versions])}"
        )
    return Panel(
        "dialogs",
        "Are there enough dialogs?",
        answer,
        basis(found.a_turn, "turn", ".2f")
        + "".join(
            f" {quoted(one.version)}: {interval(one.value.ci, '.2f')}."
            for one in versions
            if len(versions) > 1
        ),
        "A dialog is a pair of living characters on one square. Each turn averages the games that were still "
        f"running. {THIN_TURNS}",
        own_charts.dialogs(_well_played(found.by_turn)),
        rows_of(found.by_turn, "turn", "n", "mean", "ci"),
    )


def acts(found: list[own.Act]) -> Panel:
    first, second, third = (f"{act.turns.mean:.1f}" for act in found)
    return Panel(
        "acts",
        "How long are the three acts?",
        f"On average the search takes {first} turns, the chase {second} and the endgame {third}. "
        f"{found[1].games_with_it:,} of {counted(found[0].turns.n, 'game')} had a chase, "
        f"and {found[2].games_with_it:,} an endgame.",
        f"From {counted(found[0].turns.n, 'finished game')}. {SOME_INTERVALS}",
        "The first act ends when a player learns the holder, the second when a player takes the plans or first "
        "attacks. An act that did not happen counts as 0 turns.",
        charts.means(ACTS, found, "Turns"),
        rows_of(found, "act", "games_with_it", "n", "mean", "ci"),
    )


def head_start(found: own.Leads) -> Panel:
    players, first = found.by_player, found.first_to_learn
    rows = [vars(one) | as_json(one.turns_ahead) for one in players]
    answer = "The first to find out who had the plans was " + ", ".join(
        f"Player {one.player} in {counted(one.learned_first, 'game')}" for one in players
    )
    if first.n:
        answer += f". Whoever knew first won {first.wins:,} of the {first.n:,} of those that had a winner"
    return Panel(
        "head-start",
        "Who learns first, and do they win?",
        answer + ".",
        f"From {counted(players[0].turns_ahead.n, 'finished game')}. "
        + (f"For that share of wins, {interval(first.ci)}. " if first.n else "")
        + SOME_INTERVALS,
        "Turns ahead of the first rival to learn a holder. Whoever never did counts as learning it the turn after "
        "the last. In a tie nobody is first.",
        charts.means([f"Player {one.player}" for one in players], rows, "Turns ahead"),
        rows_of(rows, "player", "learned_first", "n", "mean", "ci"),
    )


def leads(players: list[own.PlayerLead]) -> Panel:
    games = players[0].by_turn[0].value.n
    turn = max(row.turn for row in players[0].by_turn if 2 * row.value.n >= games)
    then = [(one.player, one.by_turn[turn - 1].value) for one in players if len(one.by_turn) >= turn]
    player, best = max(then, key=lambda pair: pair[1].mean or 0)
    rows = [as_json(row) | {"player": one.player} for one in players for row in one.by_turn]
    series = {
        f"Player {one.player}": {row.turn: row.value.mean for row in _well_played(one.by_turn)}
        for one in players
    }
    return Panel(
        "leads",
        "Does one player know more?",
        f"By turn {turn:,}, Player {player} knew about {best.mean:.1f} more characters than any rival."
        if best.ci and best.ci[0] > 0
        else f"Not so far: by turn {turn:,}, no player was clearly better informed.",
        f"Player {player} was {best.mean:+.1f} characters ahead. {basis(best, 'session', '+.1f')}",
        "The characters on which a player has a report, less the best rival's, in the finished games that played "
        f"that turn. {THIN_TURNS}",
        diffusion_charts.lines(series, {"title": "Characters ahead"}),
        rows_of(rows, "player", "turn", "n", "mean", "ci"),
    )


def endings(found: list[own.Ending]) -> Panel:
    first = found[0]
    return Panel(
        "endings",
        "How do games of Sneak end?",
        f"{quoted(first.ending.capitalize())} is the commonest ending, with {first.sessions:,} of "
        f"{first.n:,} ({first.share:.0%}). Those games took {first.mean_turns:.1f} turns on average.",
        f"From {counted(first.n, 'finished game')}; {interval(first.ci)}.",
        "Bars are 95% intervals.",
        charts.shares([row.ending for row in found], found, "share", "Share of games"),
        rows_of(found, "ending", "sessions", "n", "share", "ci", "mean_turns"),
    )


def dialog_map(found: own.DialogMap) -> Panel:
    question, indoors = "Where do dialogs happen?", found.indoors
    if not indoors.n:
        return Panel("map", question, "There were none.")
    return Panel(
        "map",
        question,
        f"{indoors.mean:.0%} were indoors, and rooms cover {found.indoor_area:.0%} of the board. "
        f"The most on one square was {found.squares[0].dialogs:,}, "
        f"on {foremost((one.square, one.dialogs) for one in found.squares)}.",
        basis(indoors, "dialog"),
        f"Dialogs by square in {counted(found.sessions, 'game')} on {found.size}×{found.size} boards. "
        "Each game has rooms of its own.",
        own_charts.board_map(found),
        rows_of(found.squares, "square", "dialogs"),
    )


def one_board(session: str, game: own.Board) -> Panel:
    total = sum(one.dialogs for one in game.squares)
    indoors = sum(one.dialogs for one in game.squares if one.square in game.indoors)
    first, second, third = game.acts
    learned = "".join(
        f" Player {one.player} never found the holder."
        if one.learned_holder is None
        else f" Player {one.player} found the holder in turn {one.learned_holder}."
        for one in game.leads
    )
    return Panel(
        "board",
        "And on one board?",
        f"In session {quoted(session)}, {indoors:,} of {counted(total, 'dialog')} took place indoors. The search took "
        f"{counted(first, 'turn')}, the chase {second} and the endgame {third}." + learned,
        f"From {counted(sum(game.acts), 'turn')} of one session.",
        "Choose another session under Filters.",
        own_charts.board_map(game),
        rows_of(game.squares, "square", "dialogs"),
    )


def sneak_panels(figures: own.SneakFigures, drawn: own.DrawnSession, session: str) -> list[Panel]:
    panels = [planning(figures.planning)] if figures.planning else []
    if found := figures.sneak:
        panels.append(dialogs(found.dialogs))
        if found.finished:
            panels += [acts(found.acts), endings(found.endings)]
        if found.leads.by_player:
            panels += [head_start(found.leads), leads(found.leads.by_player)]
        panels.append(dialog_map(found.map))
    if drawn.sneak_game:
        panels.append(one_board(session, drawn.sneak_game))
    return panels
