import dataclasses
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from backtalk.jobs import queue, runner
from backtalk.models import Job
from backtalk.refusal import Refusal
from backtalk_analytics.experiments import chunks, downloads, estimating, running
from backtalk_analytics.experiments.design import design
from backtalk_analytics.experiments.estimating import time_a_game
from backtalk_analytics.experiments.models import Chunk, Experiment
from backtalk_analytics.experiments.results import Results
from backtalk_analytics.experiments.single_games import play_again
from backtalk_analytics.measures.series import MeasureAt
from backtalk_games.micro_combat.engine import MicroCombat
from backtalk_games.registry import engines
from tests.analytics.experiments.making import finished, plan_for, started
from tests.makers import make_version

pytestmark = pytest.mark.slow

PLAN = {"games": 12, "hp": [6, 12]}


def rows(experiment):
    results = Results(Experiment.objects.get(pk=experiment.pk))
    return {name: list(table(results)) for name, table in downloads.TABLES.items()}


def waiting():
    return list(Job.objects.filter(state="queued").order_by("pk"))


def state(experiment):
    status = running.status(Experiment.objects.get(pk=experiment.pk))
    return status.state, status.played


@pytest.fixture
def unbroken(combat):
    expected = rows(finished(combat, **PLAN))
    assert len(expected["games"]) == 1 + 24
    return expected


def test_the_order_and_size_of_chunks_make_no_difference(combat, unbroken, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 0.6)
    experiment = started(combat, **PLAN)
    assert len(waiting()) == 12
    for job in reversed(waiting()):
        runner.run_job(job.pk)
    assert rows(experiment) == unbroken


@pytest.mark.django_db(transaction=True)
def test_three_workers_at_once_give_what_one_does(combat, unbroken, monkeypatch):
    def work(_):
        runner.run_due_jobs()
        connection.close()

    monkeypatch.setattr(runner, "LEASE", timedelta(hours=1))
    monkeypatch.setattr(chunks, "WAITING_CHUNKS", 3)
    experiment = started(combat, **PLAN)
    with ThreadPoolExecutor(3) as workers:
        list(workers.map(work, range(3)))
    assert state(experiment) == ("finished", 24)
    assert rows(experiment) == unbroken


def test_a_chunk_that_runs_long_leaves_the_rest_to_others(combat, unbroken, monkeypatch):
    monkeypatch.setattr(estimating, "time_a_game", lambda plan, combinations: 0.001)
    monkeypatch.setattr(chunks, "OVERDUE_SECONDS", -1)
    experiment = finished(combat, **PLAN)
    assert {chunk.stop - chunk.start for chunk in chunks.chunks_of(experiment)} == {1}
    assert rows(experiment) == unbroken


def test_two_workers_on_one_chunk_store_it_once(combat, unbroken, monkeypatch):
    experiment = started(combat, **PLAN)
    late = list(chunks.chunks_of(experiment))
    runner.run_due_jobs()
    monkeypatch.setattr(chunks, "OVERDUE_SECONDS", -1)
    for chunk in late:
        chunks.complete(chunk, lambda share, step: None)
    assert chunks.chunks_of(experiment).count() == len(late)
    assert rows(experiment) == unbroken


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("step", ["_store", "_count"])
def test_a_chunk_that_is_tried_again_gives_the_same(combat, unbroken, monkeypatch, step):
    real, calls = getattr(chunks, step), count()

    def fails_at_first(*arguments):
        if next(calls) < 2:
            raise OperationalError("The database went away")
        real(*arguments)

    monkeypatch.setattr(chunks, step, fails_at_first)
    experiment = started(combat, **PLAN)
    runner.run_due_jobs()
    Job.objects.filter(state="running").update(lease_until=timezone.now() - runner.LEASE)
    runner.run_due_jobs()
    assert Job.objects.filter(attempts__gt=1).exists()
    assert state(experiment) == ("finished", 24)
    assert rows(experiment) == unbroken


def test_cancel_keeps_what_was_played_and_resume_gives_the_same(combat, unbroken, monkeypatch):
    monkeypatch.setattr(chunks, "WAITING_CHUNKS", 2)
    experiment = started(combat, **PLAN)
    for _ in range(4):
        runner.run_job(waiting()[0].pk)
    assert state(experiment) == ("running", 16)
    late = waiting()[0]
    running.cancel(experiment)
    chunks.run_chunk(late, lambda share, step: None)  # Its worker had not yet heard of the cancel.
    assert (state(experiment), waiting()) == (("stopped", 20), [])
    assert [variant.number for variant in Results(experiment).variants] == [1]
    running.resume(experiment)
    running.resume(experiment)
    assert len(waiting()) == 1
    runner.run_due_jobs()
    assert rows(experiment) == unbroken


def test_every_other_job_goes_first_and_experiments_take_turns(study, combat, monkeypatch):
    monkeypatch.setattr(chunks, "WAITING_CHUNKS", 2)
    large, small = started(combat, games=100), started(combat, games=5)
    others = [kind.priority for name, kind in queue.KINDS.items() if name.startswith(("report", "import"))]
    assert min(job.priority for job in waiting()) > max(others)
    for _ in range(3):
        runner.run_job(runner.offer_next_job())
    assert (state(large), state(small)) == (("running", 10), ("finished", 5))


def test_a_fault_names_its_game_and_spares_the_other_variants(combat, monkeypatch):
    def measure(game, real=MicroCombat.measure):
        return real(game) if game.parameters.hp > 6 else 1 / 0

    monkeypatch.setattr(chunks, "WAITING_CHUNKS", 2)
    with monkeypatch.context() as patch:
        patch.setattr(MicroCombat, "measure", measure)
        experiment = started(combat, **PLAN)
        runner.run_due_jobs()
    status = running.status(experiment)
    assert (status.state, status.played) == ("stopped", 12)
    assert status.error.startswith("Game 1 of “HP 6” (seed ")
    assert status.error.endswith("ZeroDivisionError “division by zero”.")
    running.resume(experiment)
    runner.run_due_jobs()
    assert state(experiment) == ("finished", 24)


def test_a_changed_engine_is_said_before_a_chunk_a_resume_or_a_replay(combat, monkeypatch):
    experiment = started(combat, **PLAN)
    runner.run_job(waiting()[0].pk)
    before = MicroCombat.info.version
    monkeypatch.setattr(MicroCombat, "info", dataclasses.replace(MicroCombat.info, version="new"))
    runner.run_due_jobs()
    message = f"version {before} of the Micro Combat engine. Version new is installed"
    assert state(experiment) == ("stopped", 4)
    assert message in running.status(experiment).error
    for attempt in (lambda: running.resume(experiment), lambda: play_again(experiment.variants.first(), 1)):
        with pytest.raises(Refusal, match=message):
            attempt()


def test_a_game_that_no_longer_follows_from_its_seed_is_refused(combat):
    variant = finished(combat, games=2).variants.get()
    variant.parameters["hp"] = 40
    with pytest.raises(Refusal, match="no longer gives the game that was counted"):
        play_again(variant, 1)


def test_deleting_a_running_experiment_leaves_nothing_to_do(combat):
    experiment = started(combat, **PLAN)
    late = waiting()[0]
    running.delete(experiment)
    chunks.run_chunk(late, lambda share, step: None)
    assert (waiting(), Chunk.objects.count()) == ([], 0)


def test_combinations_that_the_rules_forbid_are_left_out_but_a_useless_value_is_refused(study):
    sneak = make_version(study, "Sneak", engine="sneak")
    found = estimating.estimate(sneak.game, plan_for(sneak, players=[2, 3], start_squares=[3, 6]))
    assert (len(found.combinations), found.games) == (3, 30)
    assert found.left_out[0].startswith("players 3 · start squares 3: ")
    with pytest.raises(Refusal, match=r"board size 3: .* it must be 5 or more"):
        estimating.estimate(sneak.game, plan_for(sneak, board_size=[3, 5]))
    with pytest.raises(Refusal, match="names 3 bots for 2 players"):
        estimating.estimate(sneak.game, plan_for(sneak, bots=[["seeker", "hunter", "mimic"]]))


def test_absurd_sizes_are_refused(combat, monkeypatch):
    many = list(range(1, 101))
    for plan, cause in [
        ({"hp": many, "faces": many, "mechanic": many}, r"1,000,000 variants \(100 × 100 × 100\)"),
        ({"hp": many, "games": 10_000}, "With 100 variants, play up to 2,000 games each"),
        ({"hp": many, "games": 1_000}, "100,000 games would take about 9 hours"),
    ]:
        with pytest.raises(Refusal, match=cause):
            started(combat, **plan)
    monkeypatch.setattr(running, "MAX_RUNNING", 1)
    started(combat)
    with pytest.raises(Refusal, match="are running in this study"):
        started(combat)
    assert Experiment.objects.count() == 1


def test_a_trial_is_timed_without_its_first_game_and_cut_short(combat, monkeypatch):
    plan, clock = plan_for(combat), [0.0]
    combinations = estimating.estimate(combat.game, plan).combinations
    monkeypatch.setattr(estimating, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(
        estimating, "summarise", lambda *_: clock.__setitem__(0, clock[0] + (1 / 16 if clock[0] else 1 / 4))
    )
    assert time_a_game(plan, combinations) == 1 / 16
    assert clock[0] == 1 / 4 + 3 / 16
    monkeypatch.setattr(estimating, "perf_counter", count(step=10).__next__)
    assert time_a_game(plan, combinations) == estimating.FIRST_GAME_SECONDS


def test_one_key_of_an_object_is_varied_and_the_others_are_kept(study):
    sketch = make_version(study, engine="sketch", parameters={"constants": {"tick_ms": 0}})
    plan = design([sketch], {"constants": "max_energy = 6-7"}, "", games=1)
    assert [
        one.lineup.parameters.constants for one in estimating.estimate(sketch.game, plan).combinations
    ] == [{"tick_ms": 0, "max_energy": energy} for energy in (6, 7)]


@pytest.mark.parametrize("key", [key for key, engine in engines().items() if engine.bots])
def test_every_engine_with_bots_can_be_played_and_replayed(study, key):
    fields = engines()[key].parameter_model.model_fields
    short = {name: 12 for name in fields if name in ("max_turns", "max_steps")}
    results = Results(finished(make_version(study, engine=key, parameters=short), games=2))
    ((variant, turns),) = results.across(MeasureAt("turns")).items()
    assert play_again(variant, turns.highest_game)[1].game.result().turns == turns.highest
    assert not study.sessions.exists()
