from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from backtalk.management.base import BacktalkCommand
from backtalk.refusal import Refusal, quoted
from backtalk_analytics.solver.queries import read_query
from backtalk_games.sketches import shipped
from backtalk_games.sketches.files import MAX_FILE_BYTES, read_file
from backtalk_games.sketches.language import Sketch, SketchError
from backtalk_games.sketches.search import wording
from backtalk_games.sketches.search.answers import Answer, Trace
from backtalk_games.sketches.search.asking import ask
from backtalk_games.sketches.search.query import (
    ABOUT_A_STEP,
    ABOUT_EVENTS,
    DEFAULT_SECONDS,
    WORDING,
    Measure,
    Query,
    Rule,
)


def _source(name: str) -> str:
    path = Path(name)
    try:
        if not path.is_file():
            if name.lower() in shipped.TITLES:
                return shipped.source_of(name.lower())
            raise Refusal(f"{quoted(name)} is neither a file nor one of: {', '.join(shipped.TITLES)}.")
        with path.open("rb") as file:
            return read_file(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise Refusal(f"{quoted(name)} cannot be read: {error.strerror}.") from None


def _constants(settings: list[str]) -> dict[str, int | str]:
    if wrong := [one for one in settings if "=" not in one]:
        raise Refusal(f"--set takes NAME=VALUE, not {quoted(wrong[0])}.")
    return {name.strip(): value for name, _, value in (one.partition("=") for one in settings)}


def _query(options: dict[str, Any]) -> Query:
    conditions = [
        {"rule": rule} | ({"step": given[0], "term": given[1]} if rule in ABOUT_A_STEP else {"term": given})
        for rule in Rule
        for given in options[rule] or ()
    ]
    goals = [(name, term) for name in ("maximize", "minimize") for term in options[name] or ()]
    if len(goals) > 1:
        raise Refusal("Give one --maximize or --minimize at a time.")
    if options["measure"] and not goals:
        raise Refusal("--measure needs --maximize or --minimize.")
    values = {name: options[name] for name in ("steps", "checks", "traces", "seconds")}
    for name, term in goals:
        values["goal"] = {
            "term": term,
            "maximize": name == "maximize",
            "measure": options["measure"] or "end",
        }
    return read_query(values | {"conditions": conditions, "natural_events": not options["no_natural_events"]})


def _steps(trace: Trace) -> Iterator[str]:
    for number, events in enumerate(trace.steps, 1):
        yield f"{number:>5}  {', '.join(events)}"


def _lines(query: Query, answer: Answer) -> Iterator[str]:
    yield f"{answer.status}: {wording.verdict(query, answer)}"
    yield from wording.remarks(query, answer)
    for check in answer.checks:
        found = wording.finding(check, answer.steps)
        yield f"\n{found.question} {found.answer}"
        yield from (f"       {term}" for term in check.terms)
        for trace in (answer.traces[place] for place in check.traces):
            yield f"  {trace.about}:"
            yield from _steps(trace)
    for number, trace in enumerate([] if query.checks else answer.traces, 1):
        yield f"\nPlaythrough {number}"
        yield from _steps(trace)


class Command(BacktalkCommand):
    help = "Search a game sketch for a trace of at most N steps. In a STATE or an EVENT, _ matches anything."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("sketch", metavar="SKETCH", help=f"a file, or one of: {', '.join(shipped.TITLES)}")
        add("--steps", type=int, required=True, metavar="N", help="the most steps that a trace may have")
        add("--maximize", "--maximise", action="append", metavar="STATE", help="count it in the last state")
        add("--minimize", "--minimise", action="append", metavar="STATE", help="likewise, as few as can be")
        add(
            "--measure",
            choices=[str(one) for one in Measure],
            help="count matches at the end (default), states that ever hold, add up their numbers, or count events",
        )
        for rule, words in WORDING.items():
            noun = "EVENT" if rule in ABOUT_EVENTS else "STATE"
            shape: dict[str, Any] = (
                {"nargs": 2, "metavar": ("K", noun)} if rule in ABOUT_A_STEP else {"metavar": noun}
            )
            flag, meaning = f"--{rule.replace('_', '-')}", words.format(term=noun, step="K")
            add(flag, action="append", help=meaning, **shape)
        add("--no-natural-events", action="store_true", help="only the player's events happen")
        add("--set", action="append", metavar="NAME=VALUE", help="change one of the sketch's #const values")
        add("--traces", type=int, default=1, metavar="K", help="up to K different traces, equally good")
        add("--checks", action="store_true", help="run the ready-made checks instead")
        add("--seconds", type=int, default=DEFAULT_SECONDS, metavar="S", help="the limit on processor time")
        add("--json", action="store_true", help="print one JSON object")

    def run(self, **options: Any) -> None:
        query = _query(options)
        try:
            answer = ask(Sketch(_source(options["sketch"]), _constants(options["set"] or [])), query)
        except SketchError as error:
            raise Refusal(str(error)) from None
        if options["json"]:
            self.write_json(wording.as_json(query, answer))
        else:
            self.stdout.write("\n".join(_lines(query, answer)))
