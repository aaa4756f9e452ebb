"""Agreement figures as questions and answers."""

from collections.abc import Sequence

import plotly.graph_objects as go

from backtalk.refusal import quoted
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.charts import SYMBOLS
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import basis, counted, foremost, left_out, rows_of
from backtalk_analytics.statistics.agreement import Agreement, Kappa

FIGURES = ("kappa", "ci", "observed", "chance", "n", "both", "only_first", "only_second", "neither")
DEFINITION = (
    "Cohen's kappa is (observed − chance) / (1 − chance): 1 is full agreement, and 0 is what chance gives. "
    "A call is one turn and one code, which each observer either marked or did not. The codes are the moments "
    "and events that either of the two used in that session."
)
UNDEFINED = "both marked every turn, so chance alone gives full agreement"


def _pair(row: Kappa) -> str:
    return f"{row.first} and {row.second}"


def _kappa(row: Kappa) -> str:
    return "" if row.kappa is None else f"Agreement score (kappa): {row.kappa:.2f}, where 1 is perfect. "


def _kappas(rows: Sequence[Kappa], along: str, pairs: Sequence[Kappa]) -> charts.Chart | None:
    """A mark for each pair. An undefined kappa has no place on the axis: it is left to the sentence and rows."""
    rows = [row for row in rows if row.kappa is not None]
    if not (labels := list(dict.fromkeys(getattr(row, along) for row in rows))[: charts.MOST_CATEGORIES]):
        return None
    traces = []
    for index, (pair, colour, symbol) in enumerate(zip(pairs, charts.PALETTE, SYMBOLS, strict=False)):
        own = [row for row in rows if _pair(row) == _pair(pair) and getattr(row, along) in labels]
        # Each pair is set off a little, so that equal kappas do not hide each other.
        offset = 0.16 * (index - (min(len(pairs), len(SYMBOLS)) - 1) / 2)
        traces.append(
            go.Scatter(
                name=f"{charts.label(pair.first)} and {charts.label(pair.second)}",
                x=[row.kappa for row in own],
                y=[labels.index(getattr(row, along)) + offset for row in own],
                mode="markers",
                marker={"size": 12, "color": colour, "symbol": symbol},
                error_x=charts.error_bars(own, "kappa") | {"color": colour},
                hovertext=[f"{row.kappa:.2f} over {row.n:,} calls" for row in own],
                hoverinfo="text",
            )
        )
    lowest = min(0, *(row.ci[0] if row.ci else row.kappa or 0.0 for row in rows))
    return charts.figure(
        traces,
        xaxis={"title": "Cohen's kappa", "range": [lowest - 0.06, 1.06], "dtick": 0.25},
        yaxis=charts.categories(labels),
        height=130 + 20 * len(traces) + 44 * len(labels),
        showlegend=True,
    )


def _busiest_first(figures: Agreement) -> list[Kappa]:
    """By the marks of the pair's quieter member, so that a host's stray tap does not make the headline."""
    return sorted(figures.pairs, key=lambda one: -one.both - min(one.only_first, one.only_second))


def _lowest_first(rows: Sequence[Kappa]) -> list[Kappa]:
    return sorted(rows, key=lambda row: (row.kappa is None, row.kappa or 0))


def _overall(figures: Agreement) -> Panel:
    pairs = _busiest_first(figures)
    top = pairs[0]
    marked = top.n - top.neither
    answer = f"Between them, {_pair(top)} flagged {counted(marked, 'thing')}. They both saw {top.both:,} of those. "
    if top.kappa is None:
        answer += f"That proves nothing: {UNDEFINED}."
    else:
        answer += f"Counting quiet turns too, they agreed {top.observed:.0%} of the time. "
        answer += f"Flagging at random would give {top.chance:.0%}."
    if len(pairs) > 1:
        answer += f" Of {len(pairs):,} pairs, they logged the most together; the rows have the rest."
    return Panel(
        "pairs",
        "How well does each pair agree?",
        answer,
        _kappa(top) + basis(top, "yes-or-no call", ".2f"),
        f"{DEFINITION} Pooling common codes with rare ones flatters kappa, so see each code too.",
        rows=rows_of(pairs, "first", "second", "sessions", *FIGURES),
        wide=True,
    )


def _by_code(figures: Agreement) -> Panel:
    rows = _lowest_first(figures.by_code)
    several = len(figures.pairs) > 1
    least, undefined = rows[0], [row for row in rows if row.kappa is None]
    sentences = []
    if least.kappa is not None:
        who = f", between {_pair(least)}" if several else ""
        sentences.append(f"{quoted(least.code)} was the hardest to agree on{who}.")
        if not least.both and not (least.only_first and least.only_second):
            sentences.append("Only one of the two ever flagged it.")
    if undefined:
        sentences.append(f"For {quoted(undefined[0].code)} there is no telling: {UNDEFINED}.")
    return Panel(
        "by-code",
        "Which moments are hard to agree on?",
        " ".join(sentences),
        _kappa(least) + basis(least, "turn", ".2f"),
        "The same kappa for one code at a time. That of a rare code can turn on a single tap.",
        _kappas(rows, "code", _busiest_first(figures)),
        rows_of(rows, "code", "first", "second", *FIGURES),
    )


def _by_session(figures: Agreement) -> Panel:
    rows = _lowest_first(figures.by_session)
    least = rows[0]
    answer = (
        f"No session can tell: {UNDEFINED}."
        if least.kappa is None
        else f"In {quoted(least.session)}, {_pair(least)} agreed least."
    )
    return Panel(
        "by-session",
        "Which sessions were hard to agree on?",
        answer,
        f"{_kappa(least)}From {counted(least.n, 'yes-or-no call')}.",
        "One kappa for each session and pair. It is low if one of them watched only part of the game.",
        _kappas(rows, "session", _busiest_first(figures)),
        rows_of(rows, "session", "first", "second", *(name for name in FIGURES if name != "ci")),
    )


def _disagreements(figures: Agreement) -> Panel:
    question, count = "Where did they disagree?", figures.disagreement_count
    if not count:
        return Panel("disagreements", question, "Nowhere: they flagged the same things in the same turns.")
    codes, listed = figures.disagreements_by_code, figures.disagreements
    return Panel(
        "disagreements",
        question,
        f"{counted(count, 'time')}, one flagged something and the other did not. That was most often "
        f"{foremost((quoted(one.code), one.count) for one in codes)} ({codes[0].count:,}).",
        f"From {counted(count, 'disagreement')}.",
        f"The rows give the session and turn of {'each' if count == len(listed) else f'the first {len(listed):,}'}.",
        charts.bars([row.code for row in codes], [row.count for row in codes], "Disagreements"),
        rows_of(listed, "session", "turn", "code", "marked_by", "not_by"),
    )


def present(figures: Agreement) -> Dashboard:
    counts = [("sessions", figures.sessions), ("observers", figures.observers)]
    if not figures.pairs:
        advice = (
            "No finished session has two observers yet. Have two members log the same game, each signed in "
            "as themselves, and tap its moments and events without conferring."
        )
        return Dashboard(counts, [Panel("pairs", "How well does each pair agree?", advice, wide=True)])
    return Dashboard(
        [*counts, ("disagreements", figures.disagreement_count)],
        [_overall(figures), _by_code(figures), _disagreements(figures), _by_session(figures)],
        [
            *left_out(figures.not_double_coded, "session", "that fewer than two coded"),
            *left_out(figures.without_turn, "entry", "with no turn", "entries"),
        ],
    )
