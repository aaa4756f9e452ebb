"""The table of cards."""

from django.utils.text import capfirst

from backtalk.records import folded
from backtalk.spelling.numbers import readings
from backtalk_analytics.dashboards.strength.charts import WORDS
from backtalk_analytics.dashboards.strength.figures import Findings
from backtalk_analytics.presentation.numbers import fixed
from backtalk_analytics.presentation.panels import Cell, Panel
from backtalk_analytics.presentation.wording import counted, rows_of
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.strength.figures import Card, Verdict
from backtalk_analytics.statistics.strength.reading import Basis, How

MOST_ROWS = 500
COLUMNS = (
    "how",
    "basis",
    "seen",
    "taken",
    "n",
    "wins",
    "n_without",
    "wins_without",
    "effect",
    "ci",
    "verdict",
)
HELD = {Basis.DEALT: "dealt", Basis.CHOSEN: "chosen", Basis.UNKNOWN: "held"}


def came_by(card: Card) -> str:
    """In a word: drawn, bought, played, dealt, chosen or, where nothing says which, held."""
    return HELD[card.basis] if card.how is How.HELD else card.how.value


def _rate(wins: int, n: int) -> Cell:
    return (f"{wins / n:.0%} of {n:,}", wins / n) if n else ("–", None)


def _verdict(card: Card) -> Cell:
    if card.verdict is Verdict.OPEN:
        return "–", 0
    dealt = card.basis is Basis.DEALT
    strong, weak = ("too strong", "too weak") if dealt else ("goes with winning", "goes with losing")
    rank = list(Verdict).index(Verdict.OPEN) - list(Verdict).index(card.verdict)
    return f"{WORDS[card.verdict].replace('Clear', 'Clearly')} {strong if card.effect > 0 else weak}", rank


def _row(card: Card, fields: dict[str, str]) -> dict[str, Cell]:
    low, high = (fixed(100 * end, 0, "+z") for end in card.ci)
    return {
        "Card": (str(card.level), None),
        "Effect": (f"{fixed(100 * card.effect, 0, '+z')} ({low} to {high})", card.effect),
        **{
            capfirst(name): (text, next(iter(readings(text).values()), None)) for name, text in fields.items()
        },
        "How": (came_by(card), None),
        "Seen": (f"{card.seen:,}", card.seen),
        "Taken": (f"{card.taken:,}", card.taken),
        "Won with": _rate(card.wins, card.n),
        "Won without": _rate(card.wins_without, card.n_without),
        "Verdict": _verdict(card),
    }


def card_table(found: Findings) -> list[Panel]:
    if not (cards := found.factors.card):
        return []
    own = {"card", "how", "seen", "taken", "effect", "verdict", *COLUMNS}
    named = (
        {} if found.cards_by else {name: one for name, one in found.card_fields.items() if name not in own}
    )
    fields = [
        {name: texts.get(folded(str(card.level)), "") for name, texts in named.items()} for card in cards
    ]
    commonest = set(sorted(range(len(cards)), key=lambda at: -cards[at].n)[:MOST_ROWS])
    shown = [_row(cards[at], fields[at]) for at in sorted(commonest)]
    dull = {"How"} if len(set(map(came_by, cards))) == 1 else set()
    dull |= {"Taken"} if all(card.seen == card.taken for card in cards) else set()
    header = [name for name in shown[0] if name not in dull]
    records = [as_json(card) | more | {"card": card.level} for card, more in zip(cards, fields, strict=True)]
    what = f"each {found.cards_by} of card" if found.cards_by else "each card"
    panel = Panel(
        "card-table",
        f"How does {what} do?",
        "An effect of +10 means 10 more wins in 100 games. Tap a heading to sort.",
        f"The table has the {MOST_ROWS} commonest of {counted(len(cards), 'row')}."
        * (len(cards) > MOST_ROWS),
        "The 95% interval is in brackets. Seen counts the games in which it turned up"
        + ("." if "Taken" in dull else ", and taken those in which a seat came by it in that way.")
        + " The win rates are raw counts of seats.",
        rows=rows_of(records, "card", *named, *COLUMNS),
        table=[[(name, None) for name in header], *([row[name] for name in header] for row in shown)],
    )
    return [panel]
