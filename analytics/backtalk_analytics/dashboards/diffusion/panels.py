"""The diffusion dashboard's questions about any game."""

from math import hypot

from backtalk.plugins import Bar
from backtalk.records import folded
from backtalk.refusal import quoted
from backtalk_analytics.dashboards.diffusion import charts as diffusion_charts
from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.panels import Panel
from backtalk_analytics.presentation.wording import (
    SOME_INTERVALS,
    basis,
    counted,
    foremost,
    interval,
    rows_of,
    sample,
)
from backtalk_analytics.statistics.diffusion.figures import FactFigures, Shown, VersionReach
from backtalk_analytics.statistics.diffusion.knowledge import READERS
from backtalk_analytics.statistics.diffusion.reach import ExaminedFit, Reach, typical_end
from backtalk_analytics.statistics.diffusion.trees import Channel, Spreaders
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.intervals import Interval, Mean

MILESTONE_NAMES = {"half": "Half the table", "nine_tenths": "Nearly everyone", "all": "Everyone"}


Estimate = tuple[float | None, Interval | None]


def fact_name(fact: FactFigures) -> str:
    reader = next((one for one in READERS if folded(one.title) == folded(fact.game)), None)
    return reader.fact_in_words(fact.fact) if reader else fact.fact


def _share_at(reach: list[Reach], turn: int) -> Reach:
    return next(row for row in reversed(reach) if row.turn <= turn)


def within_luck(*pair: Estimate) -> bool:
    """Whether two independent estimates differ by less than their combined 95% margins."""
    sure = [(value, ci) for value, ci in pair if ci and value is not None]
    if len(sure) < 2:
        return False
    # An interval may be cut off at 0 or 1, so its longer arm is the margin.
    margins = [max(abs(end - value) for end in ci) for value, ci in sure]
    return abs(sure[0][0] - sure[1][0]) < hypot(*margins)


def luck_of_gap(estimates: list[Estimate]) -> str:
    ranked = sorted(estimates, key=lambda one: one[0] or 0)
    return " That gap could be luck." if within_luck(ranked[0], ranked[-1]) else ""


def reach(fact: FactFigures) -> Panel:
    rows, name = fact.reach, quoted(fact_name(fact))
    last, typical = rows[-1], _share_at(rows, typical_end(rows))
    answer = f"By turn {typical.turn:,}, {typical.share:.0%} of the table knew {name}"
    if typical is not last:
        answer += f". By the end, {last.share:.0%} did"
    turns = sorted({max(rows[0].turn, round(typical.turn * part / 4)) for part in range(1, 5)})
    return Panel(
        "reach",
        "How far does the news get?",
        answer + ".",
        basis(Mean(fact.sessions, fact.clusters, typical.share, typical.ci), "session"),
        "Reach is the share of a session's seats that have learned the fact, averaged over sessions. "
        "A session that has ended keeps its last reach.",
        diffusion_charts.reach(rows),
        rows_of(rows, "turn", "share", "ci", "running"),
        wide=True,
        bars=[
            Bar(f"Turn {turn:,}", (share := _share_at(rows, turn).share), f"{share:.0%}") for turn in turns
        ],
    )


def milestones(fact: FactFigures) -> Panel:
    sentences, rows, series = [], [], {}
    for key, name in MILESTONE_NAMES.items():
        found = fact.turns_to[key]
        if key != "nine_tenths" or found != fact.turns_to["all"]:  # At a small table they are the same.
            games = f" in {found.reached:,} of {counted(found.n, 'game')}" * (found.n > 1)
            when = "" if found.median is None else f"{', typically' * (found.n > 1)} by turn {found.median:,}"
            sentences.append(
                f"{name} found out{games}{when}." if found.reached else f"It never reached {name.lower()}."
            )
        rows += [as_json(step) | {"milestone": key} for step in found.curve]
        series[name] = {0: 0} | {step.turn: step.share for step in found.curve}
    return Panel(
        "turns-to",
        "How long until half, most and all know?",
        " ".join(sentences),
        sample(fact.sessions, fact.clusters, "session"),
        "Nearly everyone is nine seats in ten. "
        "Kaplan–Meier curves of the share of sessions that have got there. One that never did counts until its "
        "last turn. The median is where a curve reaches 50%. The rows have the intervals.",
        diffusion_charts.lines(series, shape="hv"),
        rows_of(rows, "milestone", "turn", "at_risk", "reached", "share", "ci"),
    )


def bass(fact: FactFigures, examined: ExaminedFit | None, span: str) -> Panel:
    question, fit = "Does it speed up as more people know?", fact.bass
    ended = " Sessions that ended early flatten the curve." if fact.reach[-1].running < fact.sessions else ""
    if ended and span == "all":
        ended += " Filters can keep the fit to the turns while half still ran."
    if not (examined and fit):
        return Panel("bass", question, f"These games cannot tell. {fact.bass_refused}{ended}")
    sure = f" For p, {interval(examined.p_ci, '.3g')}; for q, {interval(examined.q_ci, '.3g')}."
    return Panel(
        "bass",
        question,
        "The more people know, the likelier each of the others is to hear."
        if fit.q > fit.p
        else "It is fastest at the start.",
        sample(fit.n, fit.clusters, "session"),
        f"The Bass model fits with p = {fit.p:.6f} and q = {fit.q:.6f}, and explains {fit.r2:.1%} of the variance."
        + ("" if fit.q else " It slows sooner than the model allows, so q is held at 0.")
        + (sure if examined.p_ci else "")
        + " A seat learns at the rate p + q × the share who know. Least squares on the mean curve, without those "
        f"who knew at turn 0, over turns 1 to {examined.curve[-1].turn:,}.{ended}",
        diffusion_charts.fitted(examined.curve),
        rows_of(examined.curve, "turn", "observed", "fitted"),
    )


def by_version(fact: FactFigures, versions: list[VersionReach]) -> Panel:
    turn = min(typical_end(one.reach) for one in versions)
    points = [(quoted(one.version), _share_at(one.reach, turn), one.reach[0]) for one in versions[:4]]
    rows = [as_json(row) | {"version": one.version} for one in versions for row in one.reach]
    return Panel(
        "by-version",
        "Does the rule version change the spread?",
        f"By turn {turn:,}, "
        + "; ".join(f"{point.share:.0%} knew in {name}" for name, point, _ in points)
        + "."
        + luck_of_gap([(point.share, point.ci) for _, point, _ in points]),
        " ".join(
            f"{name}: {counted(start.running, 'session')}, {interval(point.ci)}."
            for name, point, start in points
        ),
        f"Reach of {quoted(fact_name(fact))}, compared at the last turn that half of each version's sessions played.",
        diffusion_charts.lines({one.version: {row.turn: row.share for row in one.reach} for one in versions}),
        rows_of(rows, "version", "turn", "share", "ci", "running"),
    )


def tree(shown: Shown) -> Panel:
    question, nodes = "Who told whom?", shown.tree
    tellings = sum(node.told for node in nodes)
    if not tellings:
        where = f"Session {quoted(shown.session)} does" if shown.spreaders.tellings else "These sessions do"
        return Panel("tree", question, f"{where} not say who told whom.")
    who, most = foremost((quoted(node.seat), node.told) for node in nodes), max(node.told for node in nodes)
    told = f"{who} told the most: {most:,} people" if most > 1 else "nobody told more than one person"
    cut = f" The chart has the first {diffusion_charts.MOST_TREE_ROWS} seats."
    return Panel(
        "tree",
        question,
        f"In session {quoted(shown.session)}, {told}. "
        f"The news was passed on up to {counted(max(node.depth for node in nodes), 'time')} in a row.",
        f"From {counted(tellings, 'telling')} in one session.",
        "Each seat hangs from the one that first told it. Choose another session under Filters."
        + (cut if len(nodes) > diffusion_charts.MOST_TREE_ROWS else ""),
        diffusion_charts.tree(nodes),
        rows_of(nodes, "seat", "turn", "source", "channel", "depth", "told"),
    )


def spreaders(fact: FactFigures, found: Spreaders) -> Panel:
    question, seats = "Who spreads it most?", found.by_seat
    if not seats:
        return Panel("spreaders", question, "These sessions do not say who told whom.")
    who = foremost((quoted(one.seat), one.told) for one in seats)
    answer = f"{who} passed it on most: {seats[0].told:,} of {counted(found.tellings, 'time')}."
    if (
        len(seats) > 1
        and seats[0].told > seats[1].told
        and within_luck(*((one.a_session.mean, one.a_session.ci) for one in seats[:2]))
    ):
        answer += " That lead could be luck."
    more = f" Those who knew at the start told {found.told_by_first_knowers:,}." * bool(
        found.told_by_first_knowers
    )
    if len(found.by_side) > 1:
        sides = sorted(found.by_side, key=lambda side: -(side.a_session.mean or 0))[:4]
        each = "; ".join(f"a {quoted(one.side)} seat told {one.a_session.mean:.1f}" for one in sides)
        more += f" In an average game, {each}."
    return Panel(
        "spreaders",
        question,
        answer,
        f"From {counted(found.tellings, 'telling')} in {counted(fact.sessions, 'session')}.{more} {SOME_INTERVALS}",
        "A telling is a seat's first learning, where it names a source. The chart has the ten who told most.",
        charts.means([one.seat for one in seats[:10]], seats[:10], "Seats told a session"),
        rows_of(seats, "seat", "told", "n", "mean", "ci"),
    )


def channels(found: list[Channel]) -> Panel:
    total = sum(one.learned for one in found)
    return Panel(
        "channels",
        "How do seats learn it?",
        f"Most often it was logged as {quoted(found[0].channel)}: {found[0].learned:,} of {counted(total, 'time')}.",
        f"From {counted(total, 'entry', 'entries')} where that was logged.",
        chart=charts.bars([one.channel for one in found], [one.learned for one in found], "Seats"),
        rows=rows_of(found, "channel", "learned"),
    )


def all_facts(facts: list[FactFigures]) -> Panel:
    ranked = sorted(facts, key=lambda fact: -fact.reach[-1].share)
    several_games = len({fact.game for fact in facts}) > 1
    names = [fact_name(fact) + f" ({fact.game})" * several_games for fact in ranked]
    times = {f"turns_to_{key}": key for key in MILESTONE_NAMES}
    rows = [
        as_json(fact.reach[-1])
        | {"fact": fact.fact, "game": fact.game, "sessions": fact.sessions, "n": fact.sessions}
        | {column: fact.turns_to[key].median for column, key in times.items()}
        | {"p": fact.bass and fact.bass.p, "q": fact.bass and fact.bass.q}
        for fact in ranked
    ]
    return Panel(
        "facts",
        "Which facts get furthest?",
        f"{quoted(names[0])} gets furthest: {ranked[0].reach[-1].share:.0%} know it by the end. "
        f"{quoted(names[-1])} reaches {ranked[-1].reach[-1].share:.0%}.",
        f"From {counted(len(rows), 'fact')}. {SOME_INTERVALS}",
        "Each in the sessions where someone learned it. Choose a fact under Filters to see it in full.",
        charts.shares(names, rows, "share", "Final reach"),
        rows_of(rows, "fact", "game", "sessions", "share", "ci", *times, "p", "q"),
    )
