"""Which questions the strength dashboard asks, and what it tells the front page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter

from backtalk.refusal import quoted
from backtalk_analytics.dashboards.company import company_cautions
from backtalk_analytics.dashboards.strength.cards import came_by, card_table
from backtalk_analytics.dashboards.strength.figures import Findings
from backtalk_analytics.dashboards.strength.panels import (
    by_field_panels,
    chance_bars,
    effects_panel,
    matchups_panels,
    over_versions_panels,
)
from backtalk_analytics.dashboards.strength.sentences import (
    Claim,
    Subject,
)
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import counted, left_out
from backtalk_analytics.statistics.grouping import grouped
from backtalk_analytics.statistics.strength.figures import Card, Omission, Outcome, Strength
from backtalk_analytics.statistics.strength.reading import Basis

FACTIONS_QUESTION = "Is any faction or role too strong?"
"""With this for its headline, the game is one of factions, and strength leads the front page."""
PEOPLE_QUESTION = "Who are the strongest players?"
MOST_NEWS = 2
FIGURES = TypeAdapter(Strength)
NO_RESULTS = "No finished session has a winner, places or scores yet. Record or import some results."
NOTHING_NAMED = "These sessions do not say which faction, seat, player or cards each result belongs to."

Asked = tuple[str, str, Subject]
"""A panel's key and its question, and what it is about."""


def _people(found: Strength) -> Subject:
    return Subject(found, found.factors.participant, "player", Claim.SKILL)


def _of_the_rules(found: Findings) -> Iterator[Asked]:
    """A level that only follows another, as a hidden role does its side, is not asked about."""
    roles, sides, seats = (
        [one for one in levels if not one.follows]
        for levels in (found.factors.role, found.factors.side, found.factors.position)
    )
    yield "role", FACTIONS_QUESTION, Subject(found, roles, "faction", Claim.CAUSE)
    yield (
        "side",
        "Is either side too strong?" if len(sides) == 2 else "Is any side too strong?",
        Subject(found, sides, "side", Claim.CAUSE),
    )
    yield "position", "Does the seat matter?", Subject(found, seats, "seat", Claim.SEAT, "Seat {}")
    form = (
        f"A card of {found.cards_by.replace('{', '{{').replace('}', '}}')} “{{}}”"
        if found.cards_by
        else "“{}”"
    )
    for word, cards in sorted(grouped(found.factors.card, came_by).items()):
        noun = f"{found.cards_by} of card" if found.cards_by else "card"
        which = f"any {noun}" if word == "held" else f"any {word} {noun}"
        if cards[0].basis is Basis.DEALT:
            yield f"card-{word}", f"Is {which} too strong?", Subject(found, cards, noun, Claim.CAUSE, form)
        else:
            yield (
                f"card-{word}",
                f"Does {which} go with winning?",
                Subject(found, cards, noun, Claim.LINK, form),
            )
    for at, one in enumerate(found.fields, 1):
        subject = Subject(found, one.levels, f"choice of {quoted(one.field)}", Claim.LINK, "“{}”")
        yield f"field-{at}", f"Does {quoted(one.field)} go with winning?", subject


def _worth_asking(subject: Subject) -> bool:
    return len(subject.levels) > 1 or any(isinstance(one, Card) for one in subject.levels)


def _lead(asked: Sequence[Asked], panels: Sequence[Panel]) -> Panel | None:
    """For the front page: what there is to say of the factions, and each other factor's Clear finding."""
    factions = [subject for key, _, subject in asked if key == "role"]
    others = [subject for key, _, subject in asked if key != "role" and subject.news()]
    if not (factions or others):
        return None
    first, *rest = factions + others
    said = [*first.news(), *first.explained_away()] if first.news() else [first.answer()]
    said += [one for subject in rest[:MOST_NEWS] for one in subject.in_brief()]
    question = FACTIONS_QUESTION if factions else "Clear findings"
    return Panel("lead", question, " ".join(said), panels[0].basis, bars=chance_bars(first))


def _cautions(found: Findings) -> list[str]:
    why = found.not_fitted
    mode = "that were contests" if found.outcome is Outcome.TOGETHER else "played solo or co-operatively"
    cautions = [
        f"Only seats with {found.only_seats} are judged, by their faction and cards. The others count as rivals."
    ] * bool(found.only_seats)
    if others := why.get(Omission.OTHER_GAME):
        cautions.append(
            f"Only {quoted(found.game)} is shown. Filter by game to see the other {counted(others, 'session')}."
        )
    return [
        *cautions,
        *["The lowest score is taken to win."] * found.lowest_wins,
        *left_out(why.get(Omission.UNFINISHED, 0), "abandoned session"),
        *left_out(why.get(Omission.NO_RESULT, 0), "session", "with no result"),
        *left_out(why.get(Omission.OTHER_MODE, 0), "session", mode),
        *company_cautions(found.company, why.get(Omission.OTHER_COMPANY, 0)),
    ]


def _people_panels(found: Strength) -> list[Panel]:
    people = _people(found)
    return [effects_panel("participant", PEOPLE_QUESTION, people)] if _worth_asking(people) else []


def present(found: Findings) -> Dashboard:
    asked = [one for one in _of_the_rules(found) if _worth_asking(one[2])]
    # What was asked for by name comes first.
    wanted = [one for one in asked if one[0].startswith("card" if found.cards_by else "field")]
    split = [
        one
        for one in asked
        if one is asked[0] or any(point.verdict.clear for level in one[2].levels for point in level.by_field)
    ]
    panels = [panel for key, _, subject in split for panel in by_field_panels(key, subject)]
    for key, question, subject in sorted(asked, key=lambda one: not any(one is own for own in wanted)):
        panels += [effects_panel(key, question, subject), *over_versions_panels(key, subject)]
    panels += [
        panel
        for key, _, subject in asked
        if key == "role"
        for panel in matchups_panels(found, subject.levels)
    ]
    panels += [*_people_panels(found), *card_table(found)]
    if not panels:
        answer = NOTHING_NAMED if found.sessions else NO_RESULTS
        return Dashboard(
            [], [Panel("nothing", "Why is there nothing here?", answer, wide=True)], _cautions(found)
        )
    return Dashboard([], panels, _cautions(found), lead=_lead(asked, panels))


def named_panels(figures: Mapping[str, Any], names: Mapping[str, str]) -> list[Panel]:
    people = [
        row | {"level": names.get(row["level"], row["level"])} for row in figures["factors"]["participant"]
    ]
    only = {**figures, "factors": {"participant": people}, "fields": [], "matchups": [], "left_out": {}}
    return _people_panels(FIGURES.validate_python(only))
