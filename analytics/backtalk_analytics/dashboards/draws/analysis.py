"""The dashboard of cards and dice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.utils.text import capfirst

from backtalk.models import Study
from backtalk.participants.consent import declining
from backtalk.records import Kind, folded
from backtalk.refusal import quoted
from backtalk_analytics.dashboards.draws.pages import REASONS
from backtalk_analytics.dashboards.draws.panels import beyond_luck, counts, details
from backtalk_analytics.dashboards.draws.sources import StudySources
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import counted, rows_of
from backtalk_analytics.results.analyses import Analysis, Choices, Option, Shareable
from backtalk_analytics.statistics.draws.deals import DrawLog
from backtalk_analytics.statistics.draws.figures import (
    MOST_SOURCES,
    Draws,
    Source,
    SourceFigures,
    draws,
    gather,
)
from backtalk_analytics.statistics.draws.kinds import BY_CARD, MOST_KINDS
from backtalk_analytics.statistics.draws.reading import read_draws
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.played import Played

MOST_SHOWN, MOST_IN_DETAIL = 8, 2
QUESTIONS = {
    "clumping": ("Is the order clumpy?", "That takes a whole log with two draws or more in a deal."),
    "luck": ("Was anyone lucky?", "These draws do not record which seat drew."),
    "wins": (
        "Does a card go with winning?",
        "These sessions do not record both which seat drew and who won.",
    ),
}


def _names(sources: Sequence[SourceFigures]) -> str:
    names = [quoted(source.label) for source in sources[:5]]
    names += [f"{len(sources) - 5:,} more"] if len(sources) > 5 else []
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _overview(figures: Draws) -> Panel:
    sources, sentences = figures.sources, []
    tested = [source for source in sources if source.counts.p is not None]
    ordered = [source for source in sources if source.clumping and source.clumping.p is not None]
    uneven = [source for source in tested if beyond_luck(source.counts)]
    clumpy = [source for source in ordered if beyond_luck(source.clumping)]
    if flagged := figures.flagged:
        sentences.append(f"{counted(flagged, 'draw')} could not have come from that deck or die.")
    if uneven:
        sentences.append(f"Some things came up too often from {_names(uneven)} for it to be luck.")
    if clumpy:
        sentences.append(f"The order of {_names(clumpy)} is not what luck alone would give.")
    if lucky := [source for source in sources if beyond_luck(source.luck)]:
        sentences.append(f"Someone drew unusually well or badly from {_names(lucky)}.")
    if decisive := [source for source in sources if beyond_luck(source.wins)]:
        sentences.append(f"Something in {_names(decisive)} helps or hurts whoever draws it.")
    if even := [source for source in tested if not beyond_luck(source.counts)]:
        sentences.append(f"The counts from {_names(even)} look fair.")
    if ordered and not clumpy:
        sentences.append("Nothing clumps.")
    if undeclared := [source for source in sources if source.kind == "undeclared"]:
        sentences.append(f"List the cards or faces of {_names(undeclared)} to check for fairness.")
    rows = [as_json(one) | {"p_order": one.clumping and one.clumping.p_adjusted} for one in sources]
    return Panel(
        "overview",
        "Is anything off?",
        " ".join(sentences) or "These draws allow no test.",
        f"From {counted(figures.draws, 'draw')} in {counted(figures.sessions, 'session')}.",
        "Something is put down to more than luck at p < 0.05, after allowing for every card, deck and die "
        "of which the same was asked. Finding nothing does not prove a deck fair.",
        rows=rows_of(
            rows, "label", "mechanic", "n", "chi2", "df", "p", "p_simulated", "p_adjusted", "p_order"
        ),
        wide=True,
    )


def _flags(figures: Draws) -> Panel:
    rows = [
        as_json(flag) | {"source": source.label, "entry": flag.number, "reason": REASONS[flag.reason]}
        for source in figures.sources
        for flag in source.flags
    ]
    first = rows[0]
    return Panel(
        "flagged",
        "Which draws could not have happened?",
        f"{figures.flagged:,} of {counted(figures.draws, 'draw')}. The first is {quoted(first['value'])} from "
        f"{quoted(first['source'])} in session {quoted(first['session'])}: {first['reason']}. Look for a slip in the "
        "log, a reshuffle that was not logged, or a deck that differs from its declaration.",
        "They are kept, and marked under “Draws” on their session’s page.",
        "A value that is not declared is in no test. From the deal that holds a flagged card to the next logged "
        "shuffle, cards count as independent draws and their order is not tested.",
        rows=rows_of(rows, "session", "source", "entry", "turn", "seat", "value", "reason"),
        wide=True,
    )


def _cautions(sources: Sequence[SourceFigures]) -> Iterator[str]:
    if partial := sum(source.partial_logs for source in sources):
        yield (
            f"{counted(partial, 'log is', 'logs are')} marked as partial: counted as independent draws, with no test "
            "of order. If only notable cards were logged, leave partial logs out under Filters."
        )
    if twice := sum(source.logged_twice for source in sources):
        yield f"Counted once: {counted(twice, 'draw')} that a second observer also logged."
    if len(sources) > MOST_SOURCES:
        yield f"Only the {MOST_SOURCES} decks and dice with most draws are simulated. Filter by game to test others."
    for source in sources:
        known = source.n - sum(one.drawn for one in source.unknown_values)
        if 0 < source.simulated_draws < known:
            yield (
                f"The simulations of {quoted(source.label)} cover its first {source.simulated_draws:,} draws, "
                "in the order of the sessions’ keys. Filter by date or version to test others."
            )
        if any(one and one.kinds_left_out for one in (source.clumping, source.wins)):
            yield f"Order, luck and wins cover the {MOST_KINDS} commonest cards of {quoted(source.label)}."


def _has_finding(source: SourceFigures) -> bool:
    return any(map(beyond_luck, (source.clumping, source.luck, source.wins)))


def present(figures: Draws) -> Dashboard:
    sources = figures.sources
    totals = [("sessions", figures.sessions), ("draws", figures.draws)]
    totals += [("deck or die" if len(sources) == 1 else "decks and dice", len(sources))]
    totals += [("flagged draws", figures.flagged)]
    if not sources:
        advice = "Log draws at a table, play a game that has cards or dice, or import a draws table."
        return Dashboard(
            totals,
            [Panel("overview", "Is anything off?", f"These sessions have no draws. {advice}", wide=True)],
        )
    keyed = [(f"source-{place}", source) for place, source in enumerate(sources, 1)]
    chosen = [(key, source) for key, source in keyed if source.label == figures.shown]
    ranked = sorted(
        chosen or keyed, key=lambda one: (not (_has_finding(one[1]) or beyond_luck(one[1].counts)), -one[1].n)
    )
    shown = ranked[:MOST_SHOWN]
    detailed = (
        shown if len(shown) <= MOST_IN_DETAIL else [one for one in shown if _has_finding(one[1])] or shown[:1]
    )
    panels = [_overview(figures), *([_flags(figures)] if figures.flagged else [])]
    panels += [counts(key, source) for key, source in shown]
    panels += [panel for key, source in detailed for panel in details(key, source)]
    panels += [
        Panel(name, *asked)
        for name, asked in QUESTIONS.items()
        if not any(getattr(source, name) for _, source in shown)
    ]
    if others := [source for key, source in keyed if key not in dict(detailed)]:
        answer = "Choose a deck or die under Filters to see all its charts."
        panels.append(Panel("others", f"What about {_names(others)}?", answer))
    return Dashboard(totals, panels, list(_cautions(sources)))


def _sources(study: Study, sessions: Sequence[Played[DrawLog]], chosen: Choices) -> list[Source]:
    """Someone who refused analysis is not named. What their seat drew still came from the deck."""
    unnamed = set(declining(study).values_list("pseudonym", flat=True))
    for session in sessions:
        seats = session.summary.seats
        seats[:] = [replace(seat, participant="") if seat.participant in unnamed else seat for seat in seats]
    return gather(sessions, StudySources(study), chosen.get("partial") != "out")


def compute(study: Study, sessions: Sequence[Played[DrawLog]], chosen: Choices) -> Draws:
    return draws(_sources(study, sessions, chosen), chosen.get("cards"), chosen.get("deck"))


def observations(
    study: Study, sessions: Sequence[Played[DrawLog]], chosen: Choices
) -> Iterator[Sequence[Any]]:
    of_draw = ("entry", "turn", "shuffle", "value", "flag", "seat", "participant", "won")
    yield ("source", "session", "group", "game", "version", "deal", "whole", "place", *of_draw)
    for source in _sources(study, sessions, chosen):
        for number, deal in enumerate(source.deals, 1):
            session = deal.session
            seats = {folded(seat.name): (seat.participant, seat.won) for seat in session.summary.seats}
            of_session = (session.key, session.group, session.game, session.version)
            for place, (drawn, _, flag) in enumerate(deal.draws, 1):
                logged = (drawn.number, drawn.turn, drawn.shuffle, drawn.value, flag, drawn.seat)
                person = seats.get(folded(drawn.seat), ("", None))
                yield (source.label, *of_session, number, deal.whole, place, *logged, *person)


def _decks_in(figures: Draws) -> Choices:
    return {source.label: source.label for source in figures.sources}


def _types_in(figures: Draws) -> Choices:
    fields = sorted({name for source in figures.sources for name in source.types})
    return {BY_CARD: "Each card"} | {name: capfirst(name) for name in fields}


ANALYSIS = Analysis(
    kind="draws",
    title="Cards and dice",
    question="Are the cards and dice behaving?",
    order=25,
    needs="log what is drawn or rolled",
    event_kinds=(Kind.DRAW,),
    summary_type=DrawLog,
    summarise=read_draws,
    compute=compute,
    present=present,
    observations=observations,
    options=(
        Option("deck", "Deck or die", choices_in=_decks_in),
        Option("cards", "Group cards by", choices_in=_types_in),
        Option("partial", "Partial logs", {"in": "Count them", "out": "Leave them out"}),
    ),
    shareable=Shareable(dict.fromkeys(("deck", "cards", "partial"))),
)
