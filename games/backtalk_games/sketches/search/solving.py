"""One query from start to end, in the sandbox's child. It tells the answer so far after every advance."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from backtalk_games.sketches.child import tell
from backtalk_games.sketches.language import Sketch
from backtalk_games.sketches.rules import Rules
from backtalk_games.sketches.search import checks, conditions, traces
from backtalk_games.sketches.search.answers import Answer, Best, Check, CheckKey, Status, Trace
from backtalk_games.sketches.search.patterns import outcomes_of
from backtalk_games.sketches.search.query import Query
from backtalk_games.sketches.search.unrolling import Model, TimeUp, Unrolled

PROOF_SHARE = 0.8
"""Of the time left. The rest is kept for tidying a trace whose proof does not come."""


class Search:
    def __init__(self, sketch: Sketch, query: Query, strict: bool, longest: int | None) -> None:
        self.query, self.began = query, time.process_time()
        self.answer = Answer(steps=query.steps)
        self.rules = rules = Rules(sketch)
        self.answer.notes = conditions.unmatched(query, rules, strict=strict)
        self.answer.natural = sorted(str(event) for (event,) in rules.ever("natural_event"))
        self.start = conditions.start_state(query, rules)
        self.game = Unrolled(rules, self.start, query.steps, lambda t: self._tell(f"Laying out step {t}"))
        conditions.impose(query, self.game, self.answer.natural)
        if longest is not None and longest < query.steps:
            self.game.require(-self.game.acts[longest])
            self.answer.notes.append(f"This rule version ends every game after step {longest}.")
        self.weighted = conditions.weights(query.goal, self.game) if query.goal else []
        self.sign = -1 if query.goal and not query.goal.maximize else 1

    def _tell(self, doing: str) -> None:
        tell({"doing": doing, "answer": self.answer.model_dump(mode="json")})

    @contextmanager
    def _phase(self, doing: str, share: float = 1.0) -> Iterator[None]:
        """Work that may take a share of the time that is left, and is then given up."""
        now = time.process_time()
        self.game.deadline = now + share * (self.began + self.query.seconds - now)
        self._tell(doing)
        try:
            yield
        except TimeUp:
            self.answer.stopped = f"The time limit of {self.query.seconds} s cut the search short."

    def _trace(self, model: Model, about: str = "") -> Trace:
        return Trace(start=self.start, steps=model.steps, end=model.end, about=about)

    def run(self, by_steps: bool) -> Answer:
        answer, model = self.answer, None
        with self._phase("Looking for a playthrough"):
            for model in traces.early_finds(self.game, self.weighted):
                self._keep(model)
            if model := model or next(traces.improvements(self.game, self.weighted), None):
                self._keep(model)
            else:
                answer.status = Status.IMPOSSIBLE
        if model and self.query.checks:
            self._run_checks()
        elif model:
            self._tidy(self._best(model) if self.query.goal else model)
            if self.query.goal and by_steps:
                with self._phase("Finding the best for fewer steps"):
                    self._best_by_steps()
        return answer

    def _keep(self, model: Model) -> None:
        self.answer.status = Status.FOUND
        if not self.query.checks:
            self.answer.traces = [self._trace(model)]
        if self.query.goal:
            self.answer.value = self.sign * traces.value_of(model, self.weighted)
            self._tell(f"The best so far is {self.answer.value}")

    def _best(self, first: Model) -> Model:
        best, floor = first, traces.value_of(first, self.weighted)
        with self._phase("Looking for the best playthrough", PROOF_SHARE):
            for best in traces.improvements(self.game, self.weighted, floor=floor):
                self._keep(best)
            self.answer.status = Status.OPTIMAL
        return best

    def _as_good(self) -> list[int]:
        """Exactly as good: with no proof there may be better, which the value given would not describe."""
        if self.answer.value is None:
            return []
        value = self.sign * self.answer.value
        return [self.game.at_least(value, self.weighted), -self.game.at_least(value + 1, self.weighted)]

    def _tidy(self, model: Model) -> None:
        answer, as_good, more = self.answer, self._as_good(), self.query.traces - 1
        with self._phase("Shortening the playthrough", 0.5):
            model, answer.shortest = traces.shortened(self.game, model, as_good)
            answer.traces = [self._trace(model)]
        with self._phase("Looking for other playthroughs", PROOF_SHARE):
            for other in islice(traces.others(self.game, model, as_good), more):
                answer.traces.append(self._trace(other))
                self._tell(f"Found {len(answer.traces)} traces")
            answer.exhausted = len(answer.traces) <= more

    def _best_by_steps(self) -> None:
        answer, floor = self.answer, None
        for steps in range(self.query.steps + 1):
            if steps >= len(answer.traces[0].steps):
                best = Best(steps=steps, value=answer.value, proved=answer.status == Status.OPTIMAL)
            else:
                for model in traces.improvements(self.game, self.weighted, [-self.game.acts[steps]], floor):
                    floor = traces.value_of(model, self.weighted)
                best = Best(steps=steps, value=None if floor is None else self.sign * floor, proved=True)
            answer.best_by_steps.append(best)

    def _run_checks(self) -> None:
        game, answer = self.game, self.answer
        runs: dict[CheckKey, checks.Run] = {
            CheckKey.EVENTS: partial(checks.never_seen, game, game.happens, self.rules.events),
            CheckKey.STATES: partial(checks.never_seen, game, game.holds, self.rules.states),
            CheckKey.DEAD_ENDS: partial(checks.dead_ends, game, self.query.traces),
            CheckKey.TOGETHER: partial(checks.together, game),
        }
        answer.checks = [Check(key=key) for key in runs]
        for done, check in enumerate(answer.checks):
            doing = f"Check {done + 1} of {len(runs)}"
            with self._phase(doing, 1 / (len(runs) - done)):
                for example in runs[check.key](check):
                    if example:
                        check.traces.append(len(answer.traces))
                        answer.traces.append(self._trace(*example))
                    self._tell(doing)


def answer_query(
    sketch: Sketch, query: dict[str, Any], strict: bool, by_steps: bool, longest: int | None
) -> dict[str, Any]:
    return Search(sketch, Query.model_validate(query), strict, longest).run(by_steps).model_dump(mode="json")


def list_terms(sketch: Sketch) -> dict[str, list[str]]:
    rules = Rules(sketch)
    return {"states": conditions.states_of(rules), "events": list(rules.events)}


def list_outcomes(sketch: Sketch, states: list[list[str]]) -> list[list[str]]:
    rules = Rules(sketch)

    def outcomes(state: list[str]) -> list[str]:
        facts = rules.facts(one for one in state if one in rules.states)
        held = {f"ui_outcome({one})" for (one,) in facts["ui_outcome"]}
        return sorted(held.difference(outcomes_of("win", held)) if outcomes_of("lose", held) else held)

    return list(map(outcomes, states))
