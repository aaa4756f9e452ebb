"""People beside the solver, in sentences and charts."""

from collections.abc import Sequence

from backtalk_analytics.presentation import charts
from backtalk_analytics.presentation.lines import Line, line_chart
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import SOME_INTERVALS, basis, counted, interval, rows_of
from backtalk_analytics.solver import figures
from backtalk_analytics.solver.figures import FEWEST_PAUSES, LONGEST_PAUSE
from backtalk_games.sketches.search.answers import Status

PAUSES_SHOWN = 10
SCORE_QUESTION = "How close do people come to the best score?"
PAUSE = (
    "A pause is the time from one of the player's steps to their next, on the server's clock, whatever the ticker "
    f"did between. Pauses of over {LONGEST_PAUSE} s count as breaks and are left out. Shown where there are at "
    f"least {FEWEST_PAUSES}. {SOME_INTERVALS}"
)


def _score_chart(rows: Sequence[figures.StepScore]) -> charts.Chart:
    steps, bests = [row.step for row in rows], [row.best for row in rows]
    means, intervals = [row.people.mean for row in rows], [row.people.ci for row in rows]
    marked, dashed = {"mode": "lines+markers"}, {"dash": "dash", "width": 2}
    series = [
        Line("Mean", steps, means, intervals, extra=marked),
        Line("Solver's best", steps, bests, colour=charts.REFERENCE, stroke=dashed, extra=marked),
    ]
    return line_chart(series, charts.turn_axis(steps) | {"title": "Step"}, {"title": "Score"})


def _score(score: figures.Scores, measured: str | None, steps: int, who: str) -> Panel:
    people = score.people
    if not people.n:
        return Panel(
            "score", SCORE_QUESTION, "The solver has no playthrough as short as any of these sessions."
        )
    best = "the best possible is" if score.proved else "the solver's best, which is not proved, is"
    left_out = ""
    if score.left_out:
        left_out = f" Left out: {counted(score.left_out, 'session')} with no playthrough so short."
    return Panel(
        "score",
        SCORE_QUESTION,
        f"In up to {steps} steps, {who.lower()} scored {people.mean:.1f} on average; {best} {score.best:.1f}. "
        f"They matched the solver in {score.matched:,} of {counted(people.n, 'session')}.",
        f"{basis(people, 'session', '.1f')} They fell short by {score.shortfall.mean:.1f} "
        f"({interval(score.shortfall.ci, '.1f')}).{left_out}",
        f"What counts is {measured}. A session is scored after step {steps}, or after its last if it is "
        "shorter, and set against the solver's best within as many steps. A tick is a step, as it is for the "
        "solver. The chart shows the sessions still going at each step.",
        _score_chart(score.by_step),
        rows_of(score.by_step, "step", "n", "mean", "ci", "best"),
    )


def _arrival(arrival: figures.Arrivals, most_steps: int, who: str) -> Panel:
    question = "Do people get there, and how directly?"
    share, steps, counts = arrival.share, arrival.steps, dict(arrival.counts)
    solver = f"the {'fewest possible is' if arrival.proved else 'solver took'} {arrival.trace}"
    reached = f"{steps.n:,} of {counted(share.n, 'session')} within {counted(most_steps, 'step')}"
    if not steps.n:
        return Panel("arrival", question, f"{who} got there in {reached}; {solver}.", basis(share, "session"))
    return Panel(
        "arrival",
        question,
        f"{who} got there in {reached}, taking {steps.mean:.1f} steps on average; {solver}.",
        f"{basis(share, 'session')} For the steps, {interval(steps.ci, '.1f')}.",
        "A session gets there at the first step after which the query's conditions on the end hold.",
        charts.histogram(list(counts), list(counts.values()), "Steps"),
        [["steps", "sessions"], *map(list, arrival.counts)],
    )


def _usage(rows: Sequence[figures.Use], status: Status, who: str) -> Panel:
    question = "Which moves are overused?"
    if not rows:
        return Panel("usage", question, "Only the game’s own events happened in these sessions.")
    top = rows[0]
    trace = "best playthrough" if status == Status.OPTIMAL else "solver's playthrough"
    said = f"{who} used each kind of event in the same proportion as the {trace}."
    if top.excess > 0:
        said = (
            f"The event “{top.label}” made up {top.share.mean:.0%} of what {who.lower()} did, "
            f"and {top.share_in_trace:.0%} of the {trace}."
        )
    return Panel(
        "usage",
        question,
        said,
        basis(top.share, "event"),
        "Each kind's share of all events in whole sessions, natural events aside, beside its share in the solver's "
        f"first playthrough. Other playthroughs may be as good. {SOME_INTERVALS}",
        charts.shares([row.label for row in rows], rows, "mean", who, ("share_in_trace", trace.capitalize())),
        rows_of(rows, "event", "uses", "mean", "ci", "uses_in_trace", "share_in_trace"),
    )


def _pauses(hesitation: figures.Hesitation, key: str, question: str, lead: str) -> Panel:
    if not (rows := hesitation.after if key == "after" else hesitation.before):
        return Panel(f"pauses-{key}", question, "These sessions have too few timed steps so far.")
    top, shown, breaks = rows[0], rows[:PAUSES_SHOWN], hesitation.breaks
    return Panel(
        f"pauses-{key}",
        question,
        f"{lead} “{top.label}”: {top.seconds.mean:.1f} seconds on average, against the usual "
        f"{hesitation.all.mean:.1f}.",
        basis(top.seconds, "pause", ".1f") + (f" Left out: {counted(breaks, 'break')}." if breaks else ""),
        f"{PAUSE} The top of many means tends to be overstated.",
        charts.means([row.label for row in shown], shown, "Mean pause (seconds)"),
        rows_of(rows, key, "n", "mean", "ci"),
    )


def present(found: figures.PeopleAndSolver) -> Dashboard:
    counts, answer, compared = [("sessions", found.sessions)], found.answer, found.compared
    if not answer:
        advice = "Ask the solver for a playthrough from the sketch's own start, under Machine play."
        return Dashboard(counts, [Panel("score", SCORE_QUESTION, advice)])
    cautions = [f"The solver’s task in {answer.version}: {answer.query}."]
    if not compared:
        return Dashboard(
            counts, [Panel("score", SCORE_QUESTION, "Nobody has played this version yet.")], cautions
        )
    if answer.restricted:
        cautions.append("The solver kept to your conditions. Players did not have to, and so may do better.")
    who = "People" if compared.by_people else "Bots"
    first = [_score(compared.score, compared.measured, answer.steps, who)] if compared.score else []
    first += [_arrival(compared.arrival, answer.steps, who)] if compared.arrival else []
    return Dashboard(
        [*counts, ("steps", compared.steps), ("clock steps", compared.clock_steps)],
        [
            *first,
            _usage(compared.usage, answer.status, who),
            _pauses(compared.hesitation, "after", "Where do people hesitate?", "They paused longest after"),
            _pauses(
                compared.hesitation, "before", "Which choices take longest?", "The slowest to choose was"
            ),
        ],
        cautions,
    )
