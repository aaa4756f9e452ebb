"""Starting, stopping and resuming experiments."""

from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from backtalk.models import Game, Job
from backtalk.refusal import Refusal
from backtalk.studies import lock_study
from backtalk_analytics.experiments import chunks
from backtalk_analytics.experiments.estimating import HANDOVER_SECONDS, duration, estimate
from backtalk_analytics.experiments.lineups import engine_as_it_was, engine_with_bots
from backtalk_analytics.experiments.models import Chunk, Experiment, Variant
from backtalk_analytics.experiments.plans import (
    Combination,
    Plan,
    factor_name,
    rules_digest,
    variant_name,
)

MAX_RUNNING = 5


class State(StrEnum):
    RUNNING = "running"
    STOPPED = "stopped"
    FINISHED = "finished"


@dataclass(frozen=True)
class Status:
    state: State
    played: int
    games: int
    seconds_left: float
    """On one worker."""
    error: str

    @property
    def time_left(self) -> str:
        return duration(self.seconds_left)


def _default_name(plan: Plan) -> str:
    factors = plan.factors()
    if len(factors) == 1 and 1 < len(plan.versions) <= 3:
        return " against ".join(rules.name for rules in plan.versions)
    return f"Varying {', '.join(map(factor_name, factors))}" if factors else plan.versions[0].name


@transaction.atomic
def lay_out(
    game: Game, name: str, plan: Plan, combinations: list[Combination], seconds_a_game: float
) -> Experiment:
    """Its variants and chunks, with no job yet."""
    experiment = Experiment.objects.create(
        game=game,
        name=" ".join(name.split()) or _default_name(plan)[:200],
        stored_plan=plan.model_dump(mode="json"),
        engine_version=engine_with_bots(game).info.version,
        seconds_a_game=seconds_a_game,
    )
    variants = Variant.objects.bulk_create(
        Variant(
            experiment=experiment,
            number=number,
            name=variant_name(plan, one.settings),
            settings=one.settings,
            parameters=one.lineup.parameters.model_dump(mode="json"),
            rules_digest=rules_digest(one.lineup.parameters),
        )
        for number, one in enumerate(combinations, 1)
    )
    Chunk.objects.bulk_create(
        chunk for variant in variants for chunk in chunks.divide(variant, 0, plan.games, seconds_a_game)
    )
    return experiment


def start(game: Game, name: str, plan: Plan) -> Experiment:
    found = estimate(game, plan)
    with transaction.atomic():
        experiment = lay_out(game, name, plan, found.combinations, found.seconds_a_game)
        resume(experiment)
    return experiment


@transaction.atomic
def resume(experiment: Experiment) -> None:
    """Queue whatever has not been played."""
    if experiment.finished_at:
        return
    engine_as_it_was(experiment)
    lock_study(experiment.game.study)
    chunks.lock(experiment)
    others = Experiment.objects.filter(
        game__study=experiment.game.study, finished_at=None, variants__chunks__job__state__in=Job.ACTIVE
    )
    if others.exclude(pk=experiment.pk).distinct().count() >= MAX_RUNNING:
        raise Refusal(
            f"{MAX_RUNNING} experiments are running in this study. Wait for one to end, or cancel one.",
            "too_fast",
        )
    chunks.chunks_of(experiment).filter(done=False).exclude(job__state__in=Job.ACTIVE).update(job=None)
    chunks.queue_more(experiment)


@transaction.atomic
def cancel(experiment: Experiment) -> None:
    """The games already stored are kept."""
    chunks.lock(experiment)
    jobs = Job.objects.filter(pk__in=chunks.chunks_of(experiment).values("job"), state__in=Job.ACTIVE)
    jobs.update(state=Job.State.CANCELLED, ended_at=timezone.now())


@transaction.atomic
def delete(experiment: Experiment) -> None:
    cancel(experiment)
    experiment.delete()


def status(experiment: Experiment) -> Status:
    games = experiment.variants.count() * experiment.plan.games
    if experiment.finished_at:
        return Status(State.FINISHED, games, games, 0, "")
    own = chunks.chunks_of(experiment)
    # One query, since a chunk that ended between two could make a running experiment look stopped.
    left = set(own.filter(done=False).order_by().values_list("job__state", "job__error").distinct())
    if not left:
        return Status(State.FINISHED, games, games, 0, "")
    so_far = own.exclude(seconds=None).aggregate(games=Sum(F("stop") - F("start")), seconds=Sum("seconds"))
    played = so_far["games"] or 0
    pace = so_far["seconds"] / played if played else experiment.seconds_a_game
    return Status(
        State.RUNNING if any(state in Job.ACTIVE for state, _ in left) else State.STOPPED,
        played,
        games,
        (games - played) * pace * (1 + HANDOVER_SECONDS / chunks.CHUNK_SECONDS),
        min((error for state, error in left if state == Job.State.FAILED), default=""),
    )
