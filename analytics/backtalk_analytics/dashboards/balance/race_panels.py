"""The balance dashboard's panels on margins and leads."""

from collections.abc import Iterator

from backtalk.refusal import quoted
from backtalk_analytics.measures.catalogue import MEASURES
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import against_luck, basis, counted, interval, left_out, rows_of
from backtalk_analytics.statistics.balance import Balance
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.outcomes import Distribution, WinRate
from backtalk_analytics.statistics.races import RaceFigures

NO_STANDINGS = (
    "These sessions do not record who led in each turn. "
    "Log the score as it changes: choose a running score in the game’s set-up."
)


def versus_luck(won: WinRate, fair: float) -> str:
    return against_luck(won.wins / won.n, won.ci, fair)


def histogram(
    found: Distribution, name: str, question: str, answer: str, definition: str, axis: str
) -> Panel:
    return Panel(
        name.replace("_", "-"),
        question,
        answer,
        basis(found, "session", ".1f"),
        f"{definition}The interval is of the mean.",
        charts.histogram([one.value for one in found.counts], [one.sessions for one in found.counts], axis),
        rows_of(found.counts, name, "sessions"),
    )


def _histogram(found: Distribution, name: str, question: str, answer: str, more: str = "") -> Panel:
    return histogram(
        found, name, question, answer, f"{MEASURES[name].definition} {more}", MEASURES[name].label
    )


def _margin(found: Distribution, games: int) -> Panel:
    question = "How close are the games?"
    if not found.n:
        return Panel("margin", question, "These sessions do not record the scores of two rivals.")
    if games > 1:
        return Panel("margin", question, "Each game counts its points in its own way. Filter by game to see.")
    closest, widest = found.counts[0].value, found.counts[-1].value
    answer = (
        f"The winner ended {found.mean:.1f} ahead on average. Half the games were won by {found.median:g} or less. "
        f"The closest margin was {closest:g}, and the widest {widest:g}."
    )
    below = "It is below 0 where the winner had the worse score. " * (closest < 0)
    return _histogram(found, "margin", question, answer, below)


def _lead_changes(found: Distribution) -> Panel:
    question = "How often does the lead change hands?"
    if not found.n:
        return Panel("lead-changes", question, NO_STANDINGS)
    never = sum(row.sessions for row in found.counts if not row.value)
    answer = f"{found.mean:.1f} times a game on average. In {never:,} of {found.n:,} it never did."
    return _histogram(found, "lead_changes", question, answer)


def _settled(races: RaceFigures) -> Panel:
    answer = (
        f"On average the lead was taken for good {races.settled_share.mean:.0%} of the way in, "
        f"around turn {races.settled_turn.mean:.0f}."
    )
    tied = races.lead_changes.n - races.settled_turn.n
    more = f"Left out: {counted(tied, 'game')} that ended level. " * bool(tied)
    return _histogram(races.settled_turn, "settled_turn", "When is the game decided?", answer, more)


def _early_lead(races: RaceFigures) -> Panel:
    early, fair, comebacks = races.early_lead.won, races.early_lead.fair or 0, races.comebacks
    answer = (
        f"Whoever led a third of the way in won {early.wins:,} of {counted(early.n, 'game')} ({early.rate:.0%}). "
        f"If an early lead meant nothing, it would be {fair:.0%}. "
    )
    answer += versus_luck(early, fair)
    rows = [as_json(races.early_lead) | {"outcome": "The early leader won"}]
    if comebacks.n:
        answer += f" The winner was behind at halfway in {comebacks.wins:,} of {comebacks.n:,}."
        rows.append(as_json(comebacks) | {"outcome": "Won from behind at halfway", "fair": None})
    return Panel(
        "early-lead",
        "Does an early lead win?",
        answer,
        f"From {counted(early.n, 'session')}; {interval(early.ci)}.",
        "Of the games with a winner, and with one leader after a third of their turns. Bars are 95% intervals.",
        charts.shares(
            [row["outcome"] for row in rows], rows, "rate", "Share of games", ("fair", "Fair share")
        ),
        rows_of(rows, "outcome", "wins", "n", "rate", "ci", "fair"),
    )


def race_panels(races: RaceFigures, games: int) -> Iterator[Panel]:
    yield _margin(races.margin, games)
    yield _lead_changes(races.lead_changes)
    if races.settled_turn.n:
        yield _settled(races)
    if races.early_lead.won.n:
        yield _early_lead(races)


def race_cautions(figures: Balance) -> list[str]:
    cautions = []
    if games := figures.lowest_wins:
        more = f" and {len(games) - 3:,} more" * (len(games) > 3)
        cautions.append(f"The lowest score is taken to lead in {', '.join(map(quoted, games[:3]))}{more}.")
    return cautions + left_out(figures.unread_scores, "score event", "with no number or no player’s seat")
