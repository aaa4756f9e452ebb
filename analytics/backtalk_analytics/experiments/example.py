"""The example study's experiment: its two versions of Sneak, game for game."""

from backtalk.jobs.progress import Progress, part
from backtalk.models import RuleVersion, Study
from backtalk_analytics.experiments import chunks, running
from backtalk_analytics.experiments.designing import design
from backtalk_analytics.experiments.lineups import (
    engine_with_bots,
)
from backtalk_analytics.experiments.models import Experiment
from backtalk_analytics.experiments.plans import combine

NAME = "Do meetings change the game?"
GAMES = 70
SECONDS_A_GAME = 0.01


def fill_example(study: Study, progress: Progress) -> None:
    versions = list(RuleVersion.objects.filter(game__study=study, game__engine="sneak")[:2])
    if len(versions) < 2:
        return
    game, plan = versions[0].game, design(versions, {}, "hunter, seeker", games=GAMES)
    experiment = Experiment.objects.filter(game=game, name=NAME).first() or running.lay_out(
        game, NAME, plan, combine(engine_with_bots(game), plan)[0], SECONDS_A_GAME
    )
    while chunk := chunks.chunks_of(experiment).filter(done=False).first():
        chunks.complete(chunk, part(progress, (chunk.variant.number - 1) / 2, chunk.variant.number / 2))
