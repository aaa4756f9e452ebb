"""Hacksagon's panels on viruses that bunch in the deck."""

from collections.abc import Sequence
from typing import Any

from backtalk.refusal import quoted
from backtalk_analytics.games.hacksagon.shuffles import Bunching, PlayedDeck, Stacking
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.lines import rival, rivals
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import SOME_INTERVALS, counted, interval
from backtalk_analytics.statistics.figures import as_json

RAREST_SHOWN = 0.002
TERMS = "A run is viruses in a row, and a drought is cards in a row without one."
COLUMNS = {"crowded": "crowded_end", "run": "longest_run", "drought": "longest_drought"}


def _shuffle(piles: int) -> str:
    return "Plain" if piles == 1 else f"{piles} piles"


def _table(records: list[dict[str, Any]], found: Sequence[Bunching[Any]], *more: str) -> list[list[object]]:
    """Each record, followed by the estimates of its bunching."""
    for record, estimates in zip(records, as_json(found), strict=True):
        for name, column in COLUMNS.items():
            low, high = estimates[name]["ci"] or (None, None)
            record |= {column: estimates[name]["mean"], f"{column}_low": low, f"{column}_high": high}
            record |= {f"{column}_{key}": estimates[name][key] for key in more}
    return [list(records[0]), *(list(record.values()) for record in records)]


def stacked_shuffle(deck: Stacking, version: str) -> Panel:
    plain, stacked = (next(row for row in deck.by_piles if row.piles == one) for one in (1, deck.shape.piles))
    longest = max(length for length, share in enumerate(plain.droughts) if share >= RAREST_SHOWN)
    lengths = range(longest + 1)
    series = [
        rival(
            place,
            _shuffle(row.piles),
            lengths,
            [*row.droughts, *[0] * longest][: longest + 1],
            form=".1%",
        )
        for place, row in enumerate(deck.by_piles)
    ]

    before, after = plain.bunching, stacked.bunching
    return Panel(
        "stacked-shuffle",
        "How much does a stacked shuffle reduce clumping?",
        f"With a plain shuffle, viruses bunch at one end of the deck {before.crowded.mean:.0%} of the time. "
        f"Stacked in {deck.shape.piles} piles, they do {after.crowded.mean:.0%} of the time. "
        f"The longest run of viruses goes from {before.run.mean:.1f} to {after.run.mean:.1f} cards, "
        f"and the longest stretch without one from {before.drought.mean:.1f} to {after.drought.mean:.1f}.",
        f"From {plain.shuffles:,} simulated shuffles of each kind, of the deck of "
        f"{quoted(version)}: {counted(deck.shape.viruses, 'virus', 'viruses')} in "
        f"{deck.shape.cards} cards. For a plain shuffle's crowded ends, {interval(before.crowded.ci, '.1%')}.",
        f"An end is crowded if the top or bottom {counted(deck.end, 'card')} hold {deck.crowd} or more "
        f"viruses: half as many again as their even share. {TERMS}",
        rivals(series, {"title": "Longest drought, in cards"}, {"title": "Decks", "tickformat": ".0%"}),
        _table([{"piles": row.piles} for row in deck.by_piles], [row.bunching for row in deck.by_piles]),
        wide=True,
    )


def decks_played(decks: list[PlayedDeck]) -> Panel:
    shapes, found = [deck.shape for deck in decks], [deck.bunching for deck in decks]
    one_size = len({(shape.cards, shape.viruses) for shape in shapes}) == 1
    labels = [_shuffle(one.piles) + ("" if one_size else f", {one.viruses} in {one.cards}") for one in shapes]
    answers = [
        f"{quoted(label)}: {round((one.crowded.seen.mean or 0) * one.crowded.seen.n)} of "
        f"{counted(one.crowded.seen.n, 'deck')} had viruses bunched at an end, where "
        f"{one.crowded.expected:.0%} is expected. A deck’s longest run of viruses averaged "
        f"{one.run.seen.mean:.1f} cards, and its longest gap {one.drought.seen.mean:.1f}."
        for label, one in zip(labels[:3], found, strict=False)
    ]
    return Panel(
        "decks-played",
        "Did viruses bunch at the ends of the decks that were played?",
        " ".join(answers),
        f"From {counted(sum(one.crowded.seen.n for one in found), 'deck')}. {SOME_INTERVALS}",
        "Each deck counts whole, as it was shuffled, even if the game ended before its last card.",
        charts.shares(
            labels, [one.crowded for one in found], "mean", "Crowded end", ("expected", "Expected")
        ),
        _table(
            [as_json(deck.shape) | {"decks": deck.bunching.run.seen.n} for deck in decks], found, "expected"
        ),
    )
