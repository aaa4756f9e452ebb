"""What can be asked of a sketch."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from backtalk_games.contract import Form
from backtalk_games.events import counted
from backtalk_games.sketches.search.naming import label, phrase
from backtalk_games.sketches.search.patterns import OUTCOME, SCORE, kind_of, matching, read_pattern, term_of

MAX_STEPS = 200
MAX_CONDITIONS = 100
MAX_TRACES = 10
MAX_SECONDS = 300
DEFAULT_SECONDS = 30

Pattern = Annotated[str, AfterValidator(lambda text: str(read_pattern(text)))]


class Rule(StrEnum):
    END = "end"
    NOT_END = "not_end"
    SOMETIME = "sometime"
    ALWAYS = "always"
    NEVER = "never"
    AT = "at"
    NOT_AT = "not_at"
    FORBID = "forbid"
    REQUIRE = "require"
    HAPPENS_AT = "happens_at"
    START = "start"
    START_INSTEAD = "start_instead"
    START_WITHOUT = "start_without"


WORDING = {
    Rule.END: "{term} holds at the end",
    Rule.NOT_END: "{term} does not hold at the end",
    Rule.SOMETIME: "{term} holds at some point",
    Rule.ALWAYS: "{term} holds throughout",
    Rule.NEVER: "{term} never holds",
    Rule.AT: "{term} holds after step {step}",
    Rule.NOT_AT: "{term} does not hold after step {step}",
    Rule.FORBID: "{term} never happens",
    Rule.REQUIRE: "{term} happens at least once",
    Rule.HAPPENS_AT: "{term} happens in step {step}",
    Rule.START: "{term} also holds at the start",
    Rule.START_INSTEAD: "{term} replaces its like at the start",
    Rule.START_WITHOUT: "{term} does not hold at the start",
}
OUTCOME_WORDING = WORDING | {
    **dict.fromkeys((Rule.END, Rule.SOMETIME), "the game ends in {term}"),
    **dict.fromkeys((Rule.NOT_END, Rule.NEVER), "the game does not end in {term}"),
}
ABOUT_EVENTS = frozenset({Rule.FORBID, Rule.REQUIRE, Rule.HAPPENS_AT})
ABOUT_A_STEP = frozenset({Rule.AT, Rule.NOT_AT, Rule.HAPPENS_AT})
SCENARIO = frozenset({Rule.START, Rule.START_INSTEAD, Rule.START_WITHOUT})


class Condition(Form):
    rule: Rule
    term: Pattern
    step: int | None = Field(None, ge=0, le=MAX_STEPS)

    @model_validator(mode="after")
    def _has_a_step_if_it_needs_one(self) -> Self:
        if (self.rule in ABOUT_A_STEP) != (self.step is not None):
            needs = "needs the number of a step" if self.step is None else "takes no step"
            raise ValueError(f"This condition on {self.term} {needs}")
        if self.rule == Rule.HAPPENS_AT and self.step == 0:
            raise ValueError("The first step in which an event can happen is 1")
        return self

    def __str__(self) -> str:
        wording = OUTCOME_WORDING if kind_of(self.term) == OUTCOME else WORDING
        return wording[self.rule].format(term=phrase(self.term), step=self.step)


class Measure(StrEnum):
    END = "end"
    EVER = "ever"
    AMOUNT = "amount"
    EVENTS = "events"


MEASURED = {
    Measure.END: "the number of “{term}” at the end",
    Measure.EVER: "the number of different “{term}” along the way",
    Measure.AMOUNT: "the number in “{term}” at the end",
    Measure.EVENTS: "the number of times that “{term}” happens",
}


class Step(NamedTuple):
    """The events of one step, and what holds after it. The start is a step with no events."""

    events: Sequence[str]
    state: Iterable[str]


class Goal(Form):
    term: Pattern
    maximize: bool = True
    measure: Measure = Measure.END

    @property
    def measured(self) -> str:
        if self.measure is Measure.AMOUNT and self.term == SCORE:
            return "the score at the end"
        return MEASURED[self.measure].format(term=label(self.term))

    def __str__(self) -> str:
        return f"find the {'highest' if self.maximize else 'lowest'} possible {self.measured.removeprefix('the ')}"

    def scores(self, play: Iterable[Step]) -> list[int]:
        """Its value at the start and after each step."""
        scores: list[int] = []
        seen: set[str] = set()
        for events, state in play:
            held = matching(self.term, state)
            seen.update(held)
            match self.measure:
                case Measure.END:
                    scores.append(len(held))
                case Measure.EVER:
                    scores.append(len(seen))
                case Measure.AMOUNT:
                    scores.append(sum(term_of(one).amount or 0 for one in held))
                case Measure.EVENTS:
                    scores.append(sum(scores[-1:]) + len(matching(self.term, events)))
        return scores


class Query(Form):
    steps: int = Field(ge=0, le=MAX_STEPS, description="A trace has at most this many steps.")
    conditions: list[Condition] = Field([], max_length=MAX_CONDITIONS)
    goal: Goal | None = None
    checks: bool = Field(
        False, description="Run the ready-made checks on the traces that the conditions allow."
    )
    natural_events: bool = Field(True, description="Whether the world's own events may happen.")
    traces: int = Field(1, ge=1, le=MAX_TRACES)
    seconds: int = Field(DEFAULT_SECONDS, ge=1, le=MAX_SECONDS)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.checks and self.goal:
            raise ValueError("The ready-made checks have nothing to maximise or minimise")
        for condition in self.conditions:
            if (condition.step or 0) > self.steps:
                raise ValueError(f"The condition that {condition} is past the last step, {self.steps}")
        return self

    @property
    def has_scenario(self) -> bool:
        return any(one.rule in SCENARIO for one in self.conditions)

    @property
    def headline(self) -> str:
        lead = "ready-made checks" if self.checks else str(self.goal or "find a playthrough")
        return f"{lead[0].upper()}{lead[1:]}, {within(self.steps)}"

    @property
    def restrictions(self) -> list[str]:
        return [*map(str, self.conditions), *([] if self.natural_events else ["no natural event happens"])]

    def __str__(self) -> str:
        return self.headline + (f", where {' and '.join(self.restrictions)}" if self.restrictions else "")


def within(steps: int) -> str:
    return f"within {counted(steps, 'step')}"
