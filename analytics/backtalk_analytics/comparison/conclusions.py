"""The answer to "did the change work?", in plain words."""

from dataclasses import replace

from backtalk_analytics.comparison.aims import SIGNS
from backtalk_analytics.comparison.figures import Column, Comparison, Finding, NamedAim, Outcome
from backtalk_analytics.comparison.wording import Cell, cells_of, spoken
from backtalk_analytics.measures.catalogue import OF_A_ROLE, family_of
from backtalk_analytics.measures.contrasts import Contrast
from backtalk_analytics.measures.measure import Area
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.differences import PROBABLE
from backtalk_analytics.statistics.verdicts import GROUPS, PLAYERS

MOST_NAMED = 2
LUCKY = 2 * (1 - PROBABLE)
KINDS = {"wins.position": "wins.side", OF_A_ROLE: OF_A_ROLE, "wins.side": "wins.side", "turns": "minutes"}
OPENINGS = {"bots": "With bots, ", "mixed": "Against bots, "}
CAVEATS = {
    GROUPS: "Different groups played the two versions, so they may be the cause. Have one group play both.",
    PLAYERS: "The versions were played with different numbers of players, which may be the cause.",
    "trend": "It was already going that way during {first}, so practice may be part of it.",
    "first_games": "The players were new to the game in {first}, so practice may be part of it.",
}


def caveat_of(found: Contrast, first: str, *, people: bool) -> str:
    """Bots do not get better with practice."""
    said = CAVEATS.get(found.caveat, "").format(first=spoken(first))
    return said if people or found.caveat in (GROUPS, PLAYERS) else ""


def findings_among(cells: list[Cell]) -> list[Cell]:
    """Those worth a sentence, the surest first. One of each kind, since one seat's gain is another's loss.

    Luck makes one measure in five Probably, so the minor ones must be that among all of them.
    """
    kinds: dict[str, Cell] = {}
    for one in sorted(
        cells,
        key=lambda one: (
            not one.found.settled,
            not one.found.alone,
            one.measure.key != "minutes",
            one.found.p or 0,
        ),
    ):
        if one.found.settled or (
            one.found.moved and (one.found.alone or (one.found.p_adjusted or 0) <= LUCKY)
        ):
            family = family_of(key := one.measure.key)
            kinds.setdefault(KINDS.get(family, key), one)
    return list(kinds.values())


def _on_the_aim(cell: Cell, aim: NamedAim) -> tuple[Outcome, str, str]:
    """The outcome, the word that comes before the statement, and what follows on the size that was wanted."""
    found, sign, size = cell.found, SIGNS.get(aim.direction), abs(aim.wanted or 0)
    reached = [limit * sign if sign else abs(limit) for limit in found.adjusted_ci or ()]
    short = bool(size and reached) and max(reached) < size
    wanted = f"{ {1: 'rise', -1: 'fall', None: 'change'}[sign] } of {cell.size(size, 6)} that was wanted"
    if found.moved and sign and found.rose != (sign > 0):
        said = "No." if found.settled else "Probably not."
        return (
            Outcome.BACKFIRED if found.settled else Outcome.OPEN,
            said,
            f"It was meant to go {aim.direction}.",
        )
    if short and found.settled:
        return Outcome.SMALLER if sign else Outcome.FELL_SHORT, "Partly.", f"That is short of the {wanted}."
    if short:
        return (
            Outcome.FELL_SHORT,
            "Probably not by enough." if found.moved else "Probably not.",
            f"That rules out the {wanted}.",
        )
    doubt = f"It may yet be less than the {wanted}." if size and found.moved and min(reached) < size else ""
    if found.settled:
        return Outcome.WORKED if sign else Outcome.MOVED, "Yes.", doubt
    return Outcome.OPEN, "", doubt


def _how_sure(cell: Cell) -> str:
    found, before = cell.found, cell.means[0] or 0
    if cell.constant:
        return ""
    if not found.adjusted_ci:
        few = min(found.first.clusters, found.second.clusters) < 2
        return (
            "It takes two games of each version to say more." if few else "It never varied within a version."
        )
    if found.moved:
        text = f"Give or take luck, that is {cell.likely}"
        return f"{text}, {cell.allowing}." if cell.allowing else f"{text}."
    # A limit that the measure could not pass anyway rules nothing out.
    low, high = found.adjusted_ci
    limits = [f"a fall of more than {cell.limit(low)}"] * (-low < before or before < 0)
    limits += [f"a rise of more than {cell.limit(high)}"] * (cell.most is None or before + high < cell.most)
    return f"These games rule out {', and '.join(limits)}." if limits else ""


def _what_it_takes(cell: Cell, names: tuple[str, str]) -> str:
    if not (plan := cell.found.plan):
        return ""
    games = cell.still_to_play(names) + ", with new groups," * (plan.more != plan.more_clusters)
    if plan.basis == "seen":
        return f"If this keeps up, {games} should settle it."
    size = cell.size(plan.change, 6 if plan.basis == "wanted" else 2)
    return f"It would take {games} to be sure of a change of {size}."


def _what_is_missing(figures: Comparison, column: Column) -> str:
    counts = zip(figures.names, column.games, column.responses, strict=True)
    if unplayed := [spoken(name) for name, games, responses in counts if not games + responses]:
        players = figures.chosen.get("players")
        among = f" with {counted(int(players), 'player')}" if players else ""
        who = " by people" * any(figures.bots.games)
        return f"There is no finished game of {' or '.join(unplayed)}{among}{who} yet."
    what = f"“{figures.aim.label}”" if figures.aim else "any one measure"
    return f"The games so far do not record {what} for both versions."


def _measured(figures: Comparison, column: Column) -> list[Cell]:
    return [one for one in cells_of(figures.measures, column) if one.found.difference is not None]


def _lead(figures: Comparison, cells: list[Cell]) -> Cell | None:
    if figures.aim or not cells:
        return next((one for one in cells if figures.is_the_aim(one.measure)), None)
    if found := findings_among(cells):
        return found[0]
    return min(
        cells,
        key=lambda one: (
            one.constant,
            not one.found.alone,
            one.measure.key != "minutes",
            one.measure.area is not Area.LENGTH,
            one.found.p or 1,
        ),
    )


def leading_cell(figures: Comparison) -> Cell | None:
    """The one that the headline speaks of."""
    return next(filter(None, (_lead(figures, _measured(figures, one)) for one in figures.columns)), None)


def _of_column(figures: Comparison, column: Column, cells: list[Cell]) -> tuple[Outcome, str, list[str]]:
    """Its outcome, its headline, and the sentences that follow."""
    aim, names, found, lead = figures.aim, figures.names, findings_among(cells), _lead(figures, cells)
    others = [one.statement(names, opening(column)) for one in found if one is not lead][:MOST_NAMED]
    if not lead:
        return Outcome.NO_DATA, _what_is_missing(figures, column), others
    outcome, word, on_size = Outcome.SOMETHING_CHANGED if lead.found.settled else Outcome.OPEN, "", ""
    if aim:
        outcome, word, on_size = _on_the_aim(lead, aim)
    headline = lead.statement(names, opening(column))
    if outcome is Outcome.FELL_SHORT and not lead.found.moved:
        headline = headline.rpartition(" Can’t tell yet")[0] or headline
    caveat = caveat_of(lead.found, names[0], people=column is figures.people)
    return (
        outcome,
        f"{word} {headline}".strip(),
        [on_size, _how_sure(lead), _what_it_takes(lead, names), caveat, *others],
    )


def opening(column: Column) -> str:
    """What a sentence begins with, unless it is about people."""
    if getattr(column, "origin", "") == "experiment":
        return "In the bots’ experiment, "
    return OPENINGS.get(getattr(column, "company", column.key), "")


def concluded(figures: Comparison) -> Comparison:
    """People have the last word. Bots give the headline only where people have not played both versions."""
    said = []
    for column in figures.columns:
        cells = _measured(figures, column)
        if cells or column is figures.people:
            said.append((column, *_of_column(figures, column, cells)))
    said.sort(key=lambda one: one[1] is Outcome.NO_DATA)
    findings = [
        Finding(column.key, outcome, " ".join(filter(None, [headline, *rest[:1]] if place else rest)))
        for place, (column, outcome, headline, rest) in enumerate(said)
    ]
    return replace(figures, outcome=said[0][1], headline=said[0][2], findings=findings)
