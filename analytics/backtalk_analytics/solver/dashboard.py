"""The dashboard that sets people's plays of a sketch beside the solver's trace."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from backtalk.models import Study
from backtalk_analytics.games.hook import GameAnalytics
from backtalk_analytics.results.analyses import Analysis, Choices, Option
from backtalk_analytics.solver import figures, panels
from backtalk_analytics.solver.figures import Compared, PeopleAndSolver, Solved
from backtalk_analytics.solver.models import SketchAnswer
from backtalk_analytics.solver.plays import EVENT_KINDS, Play, read_play
from backtalk_analytics.solver.queries import faults_refused
from backtalk_games.sketches.engine import SketchGame, SketchParameters
from backtalk_games.sketches.search.answers import Status
from backtalk_games.sketches.search.asking import outcomes_in
from backtalk_games.sketches.search.patterns import OUTCOME, kind_of
from backtalk_games.sketches.search.query import Query, Step

KIND = "machine_play"
ANSWERS_OFFERED = 50


def _candidates(study: Study, chosen: Choices) -> QuerySet[SketchAnswer]:
    """Answers with a trace. First come those of versions that were played, the newest first."""
    answers = SketchAnswer.objects.filter(
        query__study=study, status__in=[Status.OPTIMAL, Status.FOUND], query__query__checks=False
    )
    lookups = {"game": "version__game", "version": "version"}
    answers = answers.filter(**{lookups[name]: chosen[name] for name in lookups.keys() & chosen})
    played = Exists(study.sessions.filter(version=OuterRef("version")))
    return answers.annotate(played=played).select_related("query", "version__game").order_by("-played", "-pk")


def _choose(study: Study, chosen: Choices) -> tuple[SketchAnswer | None, dict[str, str]]:
    candidates, typed = _candidates(study, chosen), chosen.get("answer", "")
    offered = list(candidates[:ANSWERS_OFFERED])
    if typed:
        offered = [*candidates.filter(pk=typed if typed.isdecimal() and len(typed) < 18 else 0), *offered]
    usable = [one for one in offered if not one.stale and not one.query.asked.has_scenario]
    wanted = (one for one in usable if not typed or str(one.pk) == typed)
    return next(wanted, None), {str(one.pk): f"{one.version}: {one.query}"[:200] for one in usable}


def _plays_of(stored: SketchAnswer, sessions: figures.Plays) -> figures.Plays:
    names = (stored.version.game.name, stored.version.name)
    plays = [one for one in sessions if (one.game, one.version) == names and one.summary.steps]
    return [one for one in plays if one.summary.by_person] or plays


def _moments(stored: SketchAnswer, query: Query, plays: figures.Plays) -> figures.Moments:
    moments = [list(play.summary.moments(query.steps)) for play in plays]
    terms = [one.term for one in (*query.conditions, query.goal) if one]
    if any(kind_of(term) == OUTCOME for term in terms):
        # An outcome ends the game, so only a last state can have one.
        ends = list({frozenset(steps[-1].state) for steps in moments})
        with faults_refused(stored.version):
            sketch = SketchParameters.model_validate(stored.parameters).sketch
            outcomes = dict(zip(ends, outcomes_in(sketch, [sorted(one) for one in ends]), strict=True))
        for steps in moments:
            events, state = steps[-1]
            steps[-1] = Step(events, [*state, *outcomes[frozenset(state)]])
    return moments


def compute(study: Study, sessions: figures.Plays, chosen: Choices) -> PeopleAndSolver:
    stored, offered = _choose(study, chosen)
    answers = list(offered.items())
    if stored is None:
        return PeopleAndSolver(answers)
    query, answer, plays = stored.query.asked, stored.found, _plays_of(stored, sessions)
    solved = Solved(
        id=stored.pk,
        query_id=stored.query_id,
        version=str(stored.version),
        query=str(query),
        status=answer.status,
        steps=query.steps,
        restricted=bool(query.goal and query.conditions) or not query.natural_events,
    )
    if not plays:
        return PeopleAndSolver(answers, solved)
    moments = _moments(stored, query, plays)
    compared = Compared(
        by_people=plays[0].summary.by_person,
        steps=sum(len(play.summary.steps) for play in plays),
        clock_steps=sum(not step.by_player for play in plays for step in play.summary.steps),
        measured=query.goal.measured if query.goal else None,
        score=figures.scores(plays, moments, query.goal, answer) if query.goal else None,
        arrival=None if query.goal else figures.arrivals(plays, moments, query, answer),
        usage=figures.usage(plays, answer),
        hesitation=figures.hesitation(plays),
    )
    return PeopleAndSolver(answers, solved, len(plays), compared)


def observations(study: Study, sessions: figures.Plays, chosen: Choices) -> Iterator[Sequence[Any]]:
    yield "session", "group", "step", "events", "by_player", "pause_seconds", "score"
    if stored := _choose(study, chosen)[0]:
        query, plays = stored.query.asked, _plays_of(stored, sessions)
        for play, moments in zip(plays, _moments(stored, query, plays), strict=True):
            scores = dict(enumerate(query.goal.scores(moments) if query.goal else ()))
            for number, step in enumerate(play.summary.steps, 1):
                events = " ".join(step.events)
                yield play.key, play.group, number, events, step.by_player, step.pause, scores.get(number)


def links(study: Study, found: PeopleAndSolver | None, chosen: Choices) -> list[tuple[str, str]]:
    if not (answer := found and found.answer):
        return [("Ask the solver", reverse("machine-play", args=[study.slug]))]
    return [
        ("Replay the solver's playthrough", reverse("sketch-trace", args=[study.slug, answer.id, 1])),
        ("Open the question", reverse("sketch-query", args=[study.slug, answer.query_id])),
    ]


ANALYSIS = Analysis(
    kind=KIND,
    title="People and solver",
    question="How close do players get to perfect play?",
    order=29,
    event_kinds=EVENT_KINDS,
    summary_type=Play,
    summarise=read_play,
    compute=compute,
    present=panels.present,
    observations=observations,
    options=(Option("answer", "Solver's answer", choices_in=lambda found: dict(found.answers)),),
    links=links,
    engine=SketchGame.info.key,
)
ANALYTICS = GameAnalytics(dashboards=[ANALYSIS])
