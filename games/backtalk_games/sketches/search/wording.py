"""An answer in plain words, for the pages and the command alike."""

from typing import Any, NamedTuple

from backtalk_games.events import counted
from backtalk_games.sketches.search.answers import Answer, Check, CheckKey, Status
from backtalk_games.sketches.search.query import Query, within

QUESTIONS = {
    CheckKey.EVENTS: "Can every event happen?",
    CheckKey.STATES: "Can every state be reached?",
    CheckKey.DEAD_ENDS: "Can play come to a dead end?",
    CheckKey.TOGETHER: "Which events can happen together?",
}


def verdict(query: Query, answer: Answer) -> str:
    bound = within(answer.steps)
    if answer.status == Status.IMPOSSIBLE:
        return f"No playthrough meets the conditions {bound}. That is proved."
    if answer.status == Status.UNPROVED:
        return f"Not proved in time: no playthrough was found {bound}, but there may be one."
    if query.checks:
        done = sum(check.proved for check in answer.checks)
        return f"{done} of {len(CheckKey)} checks are complete for every playthrough {bound}."
    length = counted(len(answer.traces[0].steps), "step")
    takes = (
        f"The shortest such playthrough has {length}."
        if answer.shortest
        else f"This playthrough has {length}."
    )
    if not query.goal:
        return f"A playthrough meets the conditions {bound}. {takes}"
    most = "most" if query.goal.maximize else "least"
    if answer.status == Status.OPTIMAL:
        return f"The {most} possible {bound} is {answer.value}. That is proved. {takes}"
    return (
        f"The {most} found {bound} is {answer.value}, but it is not proved to be the {most} possible. {takes}"
    )


def remarks(query: Query, answer: Answer) -> list[str]:
    said = [*answer.notes]
    if answer.exhausted and len(answer.traces) < query.traces:
        said.append(f"There is no other such playthrough {within(answer.steps)}.")
    return [*said, answer.stopped] if answer.stopped else said


class Finding(NamedTuple):
    question: str
    answer: str
    clear: bool
    """Proved, with nothing for the designer to look at."""


def _missing(check: Check, bound: str, noun: str, verb: str) -> str:
    if not check.terms:
        return f"Yes: each of the {check.declared} {noun} can {verb} {bound}."
    some = f"{len(check.terms)} of the {check.declared} {noun}"
    if check.proved:
        return f"{some} cannot {verb} {bound}. A longer playthrough may differ."
    return f"Not proved in time: {some} were not seen to {verb} {bound}."


def finding(check: Check, steps: int) -> Finding:
    bound, count = within(steps), len(check.traces)
    if not (check.proved or check.terms or count):
        said = f"Not proved in time: nothing was found {bound}."
    elif check.key == CheckKey.EVENTS:
        said = _missing(check, bound, "events", "happen")
    elif check.key == CheckKey.STATES:
        said = _missing(check, bound, "states", "be reached")
    elif check.key == CheckKey.DEAD_ENDS:
        stuck = "no event is possible and no outcome holds"
        said = f"Yes: play can reach a state where {stuck}." if count else f"Not {bound}. That is proved."
    elif count:
        rest = f"No others can {bound}." if check.proved else "There may be others."
        said = f"{counted(count, 'pair')} of kinds of event can share a step. {rest}"
    else:
        said = f"No two events can share a step {bound}. That is proved."
    return Finding(QUESTIONS[check.key], said, check.proved and not (check.terms or count))


def as_json(query: Query, answer: Answer) -> dict[str, Any]:
    """What `sketch_query --json` prints, and the API gives. `trace` is the first trace's steps."""
    first = answer.traces[0].steps if answer.traces and not query.checks else []
    return answer.model_dump(mode="json") | {"trace": first, "verdict": verdict(query, answer)}
