"""The questions that are asked of one deck or die."""

from collections.abc import Iterator, Sequence

from backtalk.refusal import quoted
from backtalk_analytics.dashboards.draws import charts as draws_charts
from backtalk_analytics.dashboards.draws.charts import MOST_ROWS, R, beside_luck, most_extreme
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import SOME_INTERVALS, counted, foremost, rows_of
from backtalk_analytics.statistics.draws.chance import LEVEL, Answer, Tested, by_surprise
from backtalk_analytics.statistics.draws.clumping import Clumping, OfKind
from backtalk_analytics.statistics.draws.counts import FEWEST_EXPECTED
from backtalk_analytics.statistics.draws.figures import Face, SourceFigures
from backtalk_analytics.statistics.draws.luck import Luck, PlayerLuck, Wins

JUDGED = ("observed", "expected", "low", "high", "p", "p_adjusted")
WINS = ("wins", "n", "rate", "ci", "n_without", "rate_without", "rate_by_luck")
RANGE = "Luck stays within a grey bar 95% of the time, so among many bars a few dots fall outside."
STOPPING = "its deals differ in length, and luck can give that if what is drawn decides when a deal ends"
MANY = "luck could give that among this many decks and dice"
ORDINALS = ("first", "middle", "last")


def beyond_luck(answer: Tested | None) -> bool:
    return answer is not None and answer.p_adjusted is not None and answer.p_adjusted < LEVEL


def p_text(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.2g}" if p < 0.0995 else f"p = {p:.2f}"


def drawn(source: SourceFigures, n: int) -> str:
    return counted(n, "roll" if source.kind == "die" else "draw")


def _down_to_stopping(answer: Answer) -> bool:
    return (answer.p_any_stopping or 0) >= LEVEL


def _verdict(row: Tested, answer: Answer, beyond: str = "That is unlikely to be luck.") -> str:
    """A row is beyond luck only if it stays so among all the rows, and the source among all the sources."""
    if not beyond_luck(row):
        return "That could be luck."
    if beyond_luck(answer):
        return beyond
    return f"That is unusual, but {STOPPING if _down_to_stopping(answer) else MANY}."


def _told(row: Tested, answer: Answer, figures: str, otherwise: str, *beyond: str) -> str:
    """The figures of the most surprising row are only worth saying if luck would not give them."""
    return figures + _verdict(row, answer, *beyond) if beyond_luck(row) else otherwise


def _furthest(rows: Sequence[R]) -> R | None:
    return min((row for row in rows if row.p is not None), key=by_surprise, default=None)


def _shown(rows: Sequence[Tested]) -> str:
    return f" The chart has the {MOST_ROWS} furthest from what is expected." if len(rows) > MOST_ROWS else ""


def _sample(source: SourceFigures) -> str:
    return f"From {drawn(source, source.n)} in {counted(source.sessions, 'session')}"


def _described(key: str, source: SourceFigures) -> Panel:
    faces = source.faces
    most = sorted(faces, key=lambda face: -face.drawn)
    shown = faces if len(faces) <= MOST_ROWS else most[:MOST_ROWS]
    cause = (
        f"It cannot be checked as it is listed. {source.problem}"
        if source.problem
        else "List what it holds in the game’s set-up, to check whether it is fair."
    )
    return Panel(
        key,
        f"What came from {quoted(source.label)}?",
        f"{counted(source.values, 'different value')}. The commonest: "
        f"{foremost((quoted(one.value), one.drawn) for one in most)}, {most[0].drawn:,} of {source.n:,}. {cause}",
        f"{_sample(source)}.",
        chart=charts.bars([face.value for face in shown], [face.drawn for face in shown], "Times drawn"),
        rows=rows_of(faces, "value", "drawn"),
    )


def _count_answer(source: SourceFigures) -> str:
    test = source.counts
    if test.p is None:
        if source.values == 1:
            return "It has one face, so there is nothing to test."
        if source.dealt_to_the_end and test.tested:
            return (
                "It was always dealt to the end, so every card came as it must. Only its order can be tested."
            )
        return "Its draws were not tested."
    p, face = test.p_simulated or test.p, _furthest(source.faces)
    often = "less than once in 1,000 tries" if p < 0.001 else f"{p:.{1 if p < 0.1 else 0}%} of the time"
    stray = f"fair {'dice' if source.kind == 'die' else 'shuffles'} stray this far {often}"
    if beyond_luck(test):
        answer = f"Probably not: {stray}."
    elif p < LEVEL:
        answer = f"Not proven either way: {stray}, but {STOPPING if _down_to_stopping(test) else MANY}."
    else:
        answer = "It looks fair: each one came up about as often as it should."
    if face and p < LEVEL:
        answer += f" {quoted(face.value)} came {counted(int(face.observed), 'time')},"
        answer += f" where {face.expected:,.1f} were expected."
        if beyond_luck(face) and (source.p_any_face or 1) < LEVEL and not _down_to_stopping(test):
            answer += " That one deserves a closer look."
    if test.tested < FEWEST_EXPECTED * source.values:
        answer += (
            " With so few draws, only a gross fault would show."
            if p >= LEVEL
            else f" That rests on only {drawn(source, test.tested)}, so log more before you act on it."
        )
    return answer


def _count_test(source: SourceFigures) -> str:
    if (test := source.counts).p is None:
        return ""
    text = f"χ² = {test.chi2:.2f}, df {test.df}, {p_text(test.p)}"
    if test.test == "shuffles":
        text += f" from {test.trials:,} shuffles of this deck"
    elif test.p_simulated:
        text += f". A face expects fewer than {FEWEST_EXPECTED}, so the verdict rests on"
        text += f" {test.trials:,} simulations: {p_text(test.p_simulated)}"
    if test.p_any_stopping:
        text += f". Allowing for where deals end, {p_text(test.p_any_stopping)}"
    if test.p_adjusted and test.p_adjusted > (test.deciding_p or 0):
        text += f". Allowing for the other decks and dice, {p_text(test.p_adjusted)}"
    return f"{text}. "


def counts(key: str, source: SourceFigures) -> Panel:
    if source.kind == "undeclared":
        return _described(key, source)
    strangers = [
        Face(one.value, 0, one.drawn, observed=one.drawn, expected=0) for one in source.unknown_values
    ]
    shown = most_extreme(source.faces)
    labels = [face.value for face in shown] + [f"⚠ {one.value}" for one in strangers[:3]]
    answer, test = _count_answer(source), source.counts
    definition = f"Pearson’s chi-square, with no faces pooled. {RANGE}{_shown(source.faces)}"
    if source.flagged:
        answer += f" {drawn(source, source.flagged)} could not have come from it."
    return Panel(
        key,
        f"Is {quoted(source.label)} fair?",
        answer,
        _sample(source) + f", of which {test.tested:,} are tested" * (0 < test.tested < source.n) + ".",
        "" if test.p is None else _count_test(source) + definition,
        beside_luck(labels, shown + strangers[:3], "Times it came up"),
        rows_of(source.faces + strangers, "value", "count", "drawn", *JUDGED),
    )


def _order_basis(source: SourceFigures, order: Clumping) -> str:
    return f"From {drawn(source, order.n)} in {counted(order.deals, 'session' if source.kind == 'die' else 'deal')}."


def _order_test(source: SourceFigures, row: Tested) -> str:
    null = "shuffles of this deck" if source.kind == "deck" else "reorderings of the same draws"
    return f"Against {source.redeals:,} {null}, {p_text(row.p_adjusted or 1)}, allowing for every test of its order. "


def _runs(key: str, source: SourceFigures, order: Clumping) -> Iterator[Panel]:
    repeats, rows = order.repeats, order.runs
    if (row := _furthest([repeats, *rows])) is None:
        return
    same = "the same value" if order.by == "card" else f"the same {order.by}"
    answer = ""
    if repeats.p is not None:
        answer += f"{same.capitalize()} came twice running {counted(int(repeats.observed), 'time')}, "
        answer += f"where luck gives {repeats.expected:,.1f}. "
    if isinstance(row, OfKind):
        answer += f"{quoted(row.kind)} came in {counted(int(row.observed), 'run')}, "
        answer += f"where luck gives {row.expected:,.1f}. "
    bunched = ((row.z or 0) > 0) == (row is repeats)
    beyond = f"That is {'clumpier' if bunched else 'more evenly spread'} than luck explains."
    shown = most_extreme(rows)
    yield Panel(
        key,
        f"Is {quoted(source.label)} clumpy?",
        _told(row, order, answer, "No. Nothing clumps.", beyond),
        _order_basis(source, order),
        _order_test(source, row)
        + "A run is an unbroken stretch of one kind, or of all the others. Fewer runs mean clumps. "
        f"{RANGE}{_shown(rows)}",
        beside_luck([one.kind for one in shown], shown, "Runs"),
        rows_of(rows, "kind", *JUDGED),
    )


def _droughts(key: str, source: SourceFigures, order: Clumping) -> Iterator[Panel]:
    if (row := _furthest(order.droughts)) is None:
        return
    shown = most_extreme(order.droughts)
    yield Panel(
        key,
        f"How long can the wait be with {quoted(source.label)}?",
        f"{quoted(row.kind)} once stayed away for {drawn(source, int(row.observed))}. "
        f"A fair one typically has a longest wait of about {row.expected:,.0f}. {_verdict(row, order)}",
        _order_basis(source, order),
        _order_test(source, row)
        + f"The most draws in a row without it, within one deal. {RANGE}{_shown(order.droughts)}",
        beside_luck([one.kind for one in shown], shown, "Longest drought, in draws"),
        rows_of(order.droughts, "kind", *JUDGED),
    )


def _thirds(key: str, source: SourceFigures, order: Clumping) -> Iterator[Panel]:
    if (row := _furthest(order.thirds)) is None:
        return
    ranked = sorted(order.thirds, key=by_surprise)
    kinds = list(dict.fromkeys(one.kind for one in ranked))
    yield Panel(
        key,
        f"Does anything come early or late from {quoted(source.label)}?",
        _told(
            row,
            order,
            f"{quoted(row.kind)} had {row.share:.0%} of its draws in the {ORDINALS[row.third - 1]} third, "
            f"where luck gives {(row.expected or 0) / row.n:.0%}. ",
            "No. Everything is evenly spread.",
        ),
        _order_basis(source, order),
        _order_test(source, row)
        + ("Thirds of the full deck." if source.kind == "deck" else "Thirds of each session’s draws.")
        + (" The chart has the 8 furthest from what is expected." if len(kinds) > 8 else ""),
        draws_charts.thirds(
            [one for one in order.thirds if one.kind in kinds[:8]],
            [f"{name.capitalize()} third" for name in ORDINALS],
        ),
        rows_of(order.thirds, "kind", "third", "n", "share", *JUDGED),
    )


def _player(row: PlayerLuck) -> str:
    return f"Seat {row.player}" if row.is_seat else row.player


def _luck(key: str, source: SourceFigures, luck: Luck) -> Iterator[Panel]:
    if (row := _furthest(luck.rows)) is None:
        return
    shown = most_extreme(luck.rows)
    who = f"seat {quoted(row.player)}" if row.is_seat else quoted(row.player)
    if luck.measure:
        answer = f"who averaged {row.observed:.2f} over {drawn(source, row.n)} "
        answer += f"where luck gives {row.expected:.2f}"
        labels, title = [_player(one) for one in shown], f"Mean {luck.measure} drawn"
    else:
        answer = (
            f"who got {quoted(row.kind)} in {row.observed:,} of {drawn(source, row.n)} "
            f"where luck gives {row.expected:,.1f}"
        )
        labels, title = [f"{_player(one)}: {one.kind}" for one in shown], "Times drawn"
    others = f" Left out: {counted(luck.players_left_out, 'player')} with fewer draws."
    left_out = others * bool(luck.players_left_out)
    yield Panel(
        key,
        f"Was anyone lucky or unlucky with {quoted(source.label)}?",
        _told(row, luck, f"It was {who}, {answer}. ", "Nobody’s draws stand out."),
        f"From {drawn(source, luck.n)} by {counted(luck.players, 'player')}.{left_out}",
        f"Against {source.redeals:,} redeals, {p_text(row.p_adjusted or 1)}, allowing for every row. "
        f"A seat with no participant is pooled by its name. {RANGE}{_shown(luck.rows)}",
        beside_luck(labels, shown, title),
        rows_of(luck.rows, "player", "is_seat", *(() if luck.measure else ("kind",)), "n", *JUDGED),
    )


def _wins(key: str, source: SourceFigures, wins: Wins) -> Iterator[Panel]:
    question = f"Does anything from {quoted(source.label)} go with winning?"
    if (row := _furthest(wins.rows)) is None:
        cause = "every seat had the same result, or was sure to draw the same"
        yield Panel(key, question, f"These sessions cannot tell: {cause}.")
        return
    shown = sorted(most_extreme(wins.rows), key=lambda one: -one.rate)
    others = "" if row.rate_without is None else f", against {row.rate_without:.0%} of the others"
    answer = (
        f"{row.wins:,} of the {counted(row.n, 'seat')} that drew {quoted(row.kind)} "
        f"won ({row.rate:.0%}){others}. {_verdict(row, wins)}"
    )
    clusters = counted(wins.clusters, "game or group", "games or groups")
    basis = f"From {counted(wins.n, 'seat')} in {clusters}"
    bots = f" Left out: {counted(wins.bots_left_out, 'seat')} of bots." * bool(wins.bots_left_out)
    yield Panel(
        key,
        question,
        answer,
        f"{basis}.{bots} {SOME_INTERVALS}",
        f"Allowing for every card, {p_text(row.p_adjusted or 1)}. "
        "Of the seats that drew it at least once, the share that won. The diamond is that share when the cards are "
        f"dealt again to the same winners and losers.{_shown(wins.rows)}",
        charts.shares(
            [one.kind for one in shown], shown, "rate", "Won", ("rate_by_luck", "If it made no difference")
        ),
        rows_of(wins.rows, "kind", *WINS, "p", "p_adjusted"),
    )


def details(key: str, source: SourceFigures) -> Iterator[Panel]:
    if source.clumping:
        yield from _runs(f"{key}-runs", source, source.clumping)
        yield from _droughts(f"{key}-droughts", source, source.clumping)
        yield from _thirds(f"{key}-thirds", source, source.clumping)
    if source.luck:
        yield from _luck(f"{key}-luck", source, source.luck)
    if source.wins:
        yield from _wins(f"{key}-wins", source, source.wins)
