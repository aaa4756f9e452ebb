"""The questions of the page of versions, and their answers."""

from collections.abc import Sequence

from django.utils.text import Truncator, capfirst

from backtalk.records import DEFAULT_VERSION
from backtalk.refusal import quoted
from backtalk_analytics.comparison.conclusions import caveat_of
from backtalk_analytics.comparison.history import charts
from backtalk_analytics.comparison.history.figures import History, VersionRow
from backtalk_analytics.comparison.history.targets import Target
from backtalk_analytics.comparison.judging import MAIN
from backtalk_analytics.comparison.wording import Step, phrases_of, spoken
from backtalk_analytics.dashboards.company import company_cautions
from backtalk_analytics.measures.measure import Area, Described
from backtalk_analytics.measures.ratings import is_fun
from backtalk_analytics.presentation.numbers import fixed, places_within
from backtalk_analytics.presentation.panels import Cell, Dashboard, Panel
from backtalk_analytics.presentation.wording import counted, left_out, rows_of
from backtalk_analytics.statistics.balance import Company
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.strength.figures import Estimate, Verdict

LONGEST_NOTE, SHORT_NOTE = 160, 70
LATEST_VERSIONS = 6
QUESTIONS = {
    "minutes": "How long does each version take?",
    "turns": "How many turns does each version take?",
    "margin": "How close are the games?",
}
HEADINGS = {"minutes": "Minutes", "turns": "Turns", "margin": "Margin"}
NOTHING = "No finished session is here yet. Record or import some games."


def _shown(value: float, measure: Described, target: Target | None = None) -> str:
    """To two figures or so, and to more where rounding would carry it across an end of the target."""
    value *= measure.scale
    least = places_within(abs(value)) if value % 1 else 0
    places = next(
        (n for n in range(least, 6) if not target or target.side(round(value, n)) == target.side(value)), 6
    )
    return fixed(value, places, "z") + "%" * measure.in_percent


def _with_unit(text: str, measure: Described) -> str:
    return text if measure.in_percent else f"{text} {measure.unit.removesuffix('s' * (text == '1'))}".strip()


def _called(row: VersionRow) -> str:
    return "the game" if row.version == DEFAULT_VERSION else spoken(row.version)


def _sentence(text: str, row: VersionRow) -> str:
    """A name such as v4 keeps its small letter."""
    return text if text.startswith(row.version) else capfirst(text)


def _level(row: VersionRow, measure: Described, target: Target | None = None) -> str:
    """Such as "v4 takes 52 minutes"."""
    phrases, version = phrases_of(measure), _called(row)
    value = _with_unit(_shown(row.measures[measure.key].mean or 0, measure, target), measure)
    said = phrases.level.format(
        **phrases.blanks(measure), version=version, amount=phrases.amount.format(value)
    )
    return _sentence(said.removesuffix(" in the game"), row)


def standing(row: VersionRow, measure: Described, target: Target) -> str:
    mean, dots = row.measures[measure.key], row.courses[measure.key].dots
    side = target.side((mean.mean or 0) * measure.scale)
    said = f"{_level(row, measure, target)}, {('within', 'above', 'below')[side]} the target of {target}"
    said += "%" * measure.in_percent
    sure = mean.ci and all(target.side(end * measure.scale) == side for end in mean.ci)
    said += "." if sure or not side else ", though that may be luck."
    if not measure.is_share and len(dots) == row.sessions > 1:
        inside = sum(not target.side(one.value * measure.scale) for one in dots)
        said += f" Of {len(dots):,} games, {inside:,} met it."
    return said


def _trend(row: VersionRow, measure: Described) -> str:
    course = row.courses[measure.key]
    if not course.trends(measure):
        return ""
    values = [one.value for one in course.dots]
    drift = min(abs(course.trend.slope) * (len(values) - 1), max(values) - min(values))
    size = _with_unit(_shown(drift, measure), measure)
    practice = measure.area is Area.LENGTH and course.trend.slope < 0
    return (
        f"Within {_called(row)}, it probably went {'up' if course.trend.slope > 0 else 'down'} by about {size} "
        f"from the first game to the latest{', as happens with practice' * practice}."
    )


def _step(row: VersionRow, measure: Described, people: bool) -> str:
    course = row.courses[measure.key]
    if not course.step:
        return f"{_level(row, measure)}."
    caveat = caveat_of(course.step, course.since, people=people)
    return f"{Step(measure, course.step).statement((course.since, row.version))} {caveat}".strip()


def _answer(rows: Sequence[VersionRow], measure: Described, target: Target | None, people: bool) -> str:
    """Of the newest version that records it. If that one changed nothing, the latest step that did follows."""
    last, key = rows[-1], measure.key
    # Of many steps, luck makes one in five Probably, so an old one must be Clear.
    moved = [
        row
        for row in rows
        if (step := row.courses[key].step) and (step.settled or (step.moved and row in rows[-2:]))
    ]
    said = [standing(last, measure, target)] if target else []
    if not target or last in moved:
        said.append(_step(last, measure, people))
    said.append(_trend(last, measure) * people)
    if moved and last not in moved:
        said.append(f"It last moved with {spoken(moved[-1].version)}. {_step(moved[-1], measure, people)}")
    return " ".join(filter(None, said))


def _recording(history: History, key: str) -> list[VersionRow]:
    return [row for row in history.versions if key in row.courses]


def _is_the_fun(history: History, key: str) -> bool:
    return [key] == [one for one in history.charted if is_fun(one, history.measures[one].label)]


def _question(history: History, key: str) -> str:
    if _is_the_fun(history, key):
        return "How much fun is each version?"
    return QUESTIONS.get(key, f"{history.measures[key].label}: how has it changed?")


def _measure_panel(history: History, key: str, place: int) -> Panel:
    measure, rows, target = history.measures[key], _recording(history, key), history.targets.get(key)
    records = [
        as_json(row.measures[key])
        | {"version": row.version, "trend": course.trend.slope, "step": course.step and course.step.adjusted}
        for row in rows
        for course in [row.courses[key]]
    ]
    games = counted(sum(len(row.courses[key].dots) for row in rows), "game")
    return Panel(
        key if key in MAIN else f"measure-{place}",
        _question(history, key),
        _answer(rows, measure, target, history.company is not Company.BOTS),
        f"From {games} of {counted(len(rows), 'version')}.",
        "Each version’s games run from left to right as they were played. Bars are 95% intervals."
        + f" The chart has the last {charts.MOST_VERSIONS}." * (len(rows) > charts.MOST_VERSIONS),
        charts.over_versions(rows, measure, target),
        rows_of(records, "version", "n", "mean", "ci", "step", "trend"),
    )


def _by_players(history: History) -> list[Panel]:
    if not (key := next((one for one in MAIN[:2] if one in history.charted), None)):
        return []
    measure = history.measures[key]
    rows = [row for row in _recording(history, key) if row.courses[key].by_players]
    if not (several := [row for row in rows if len(row.courses[key].by_players) > 1]):
        return []
    few, *_, many = several[-1].courses[key].by_players
    short, long = (_shown(one.mean.mean or 0, measure) for one in (few, many))
    records = [as_json(one) | {"version": row.version} for row in rows for one in row.courses[key].by_players]
    panel = Panel(
        "by-players",
        "How long does it take with more players?",
        f"{_sentence(_called(several[-1]), several[-1])} takes {_with_unit(short, measure)} with "
        f"{counted(few.players, 'player')}, and {long} with {many.players}.",
        f"From {counted(few.mean.n, 'game')} and {counted(many.mean.n, 'game')}.",
        f"The band is the 95% interval of {_called(rows[-1])}.",
        charts.by_players(rows, measure),
        rows_of(records, "version", "players", "n", "mean", "ci"),
    )
    return [panel]


def _faction(one: Estimate | None) -> Cell:
    if not one:
        return "–", None
    sure = "clearly" if one.verdict.clear else "may be luck" if one.verdict is Verdict.OPEN else "probably"
    return f"{one.level} ({sure})", None


def _cells(history: History, at: int, keys: Sequence[str]) -> list[Cell]:
    row = history.versions[at]
    cells: list[Cell] = [(row.version, at), (f"{row.sessions:,}", row.sessions)]
    for key in keys:
        mean = row.measures[key].mean if key in row.measures else None
        cells.append(
            ("–" if mean is None else _shown(mean, history.measures[key], history.targets.get(key)), mean)
        )
    return [*cells, _faction(row.strongest), _faction(row.weakest), (row.changed or "–", None)]


def _table(history: History) -> Panel:
    keys, rows = history.charted, history.versions
    labels = [
        "Fun" if _is_the_fun(history, key) else HEADINGS.get(key, history.measures[key].label) for key in keys
    ]
    header = ["Version", "Games", *labels, "Strongest", "Weakest", "What changed"]
    cells = [_cells(history, at, keys) for at in range(len(rows))]
    told = [at for at in range(len(header)) if any(one[at][0] != "–" for one in cells)]
    played = [row for row in rows if row.sessions]
    answer = f"{counted(sum(row.sessions for row in rows), 'game')} of {counted(len(played), 'version')}."
    if not rows[-1].sessions:
        answer += f" The newest, {spoken(rows[-1].version)}, has none yet."
    elif len(rows) == 1:
        answer += (
            " When you change a rule, give it a new version, and this page follows the game across them."
        )
    return Panel(
        "table",
        f"Every version of {history.game}",
        answer,
        definition="The figures are means." * bool(keys)
        + " Strongest and weakest allow for who played." * any(row.strongest for row in rows),
        rows=[
            [header[at] for at in told],
            *([one[at][0] if not at or one[at][1] is None else one[at][1] for at in told] for one in cells),
        ],
        table=[
            [(header[at], None) for at in told],
            *([(Truncator(one[at][0]).chars(LONGEST_NOTE), one[at][1]) for at in told] for one in cells),
        ],
    )


def _lead(history: History) -> Panel:
    """The front page has the latest comparison already, so this only adds the versions and where the game stands."""
    keys = [key for key in history.charted if key in history.targets]
    said = [
        standing(_recording(history, key)[-1], history.measures[key], history.targets[key]) for key in keys
    ]
    header, *rows = _table(history).table
    kept = [at for at, (title, _) in enumerate(header) if title not in ("Weakest", HEADINGS["margin"])]
    latest = [header, *reversed(rows[-LATEST_VERSIONS:])] if len(rows) > 1 else []
    table = [[(Truncator(row[at][0]).chars(SHORT_NOTE), row[at][1]) for at in kept] for row in latest]
    return Panel("lead", "Is it on target?", " ".join(said), table=table)


def present(history: History) -> Dashboard:
    why = history.not_counted
    cautions = [
        *left_out(why["abandoned"], "abandoned session"),
        *left_out(why["rule_changed"], "session", "whose rule changed in mid-game"),
        *company_cautions(history.company, why["other_company"]),
    ]
    if why["other_game"]:
        others = counted(why["other_game"], "session")
        cautions.insert(0, f"Only {quoted(history.game)} is shown. Filter by game to see the other {others}.")
    if not history.versions:
        return Dashboard([], [Panel("nothing", "Why is there nothing here?", NOTHING, wide=True)], cautions)
    panels = [_measure_panel(history, key, place) for place, key in enumerate(history.charted, 1)]
    return Dashboard([], [_table(history), *panels, *_by_players(history)], cautions, lead=_lead(history))
