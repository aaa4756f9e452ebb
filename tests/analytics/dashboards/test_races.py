"""Margins and leads on the balance dashboard."""

import json

import pytest

from backtalk.jobs.progress import silent
from backtalk.models import Session
from backtalk.tables.dataset import Dataset, GameRecord, VersionRecord
from backtalk.tables.importing import import_dataset
from backtalk_analytics.measures.tallies import session_tallies
from backtalk_games.simulation import play_game, read_lineup
from backtalk_games.web.recording import session_record
from tests.makers import write_tables

# The lowest wins. A leads throughout; B leads until turn 3; B leads, then A, then B again.
GOLF = {"1": ([1, 2, 3], [2, 4, 8], "A"), "2": ([3, 5, 6], [1, 2, 7], "A"), "3": ([2, 3, 9], [1, 5, 6], "B")}


@pytest.fixture
def balance(command):
    return lambda: json.loads(command("report", "night", "balance", "--json")[1])


@pytest.fixture
def golf(study, command, tmp_path):
    seats, events = ["session,seat,won"], ["session,turn,seat,kind,data", "1,1,A,Score,"]
    for key, (*totals, winner) in GOLF.items():
        for seat, scores in zip("AB", totals, strict=True):
            seats.append(f"{key},{seat},{seat == winner}")
            events += [f'{key},{turn},{seat},score,"{{""score"": {n}}}"' for turn, n in enumerate(scores, 1)]
    sessions = "\n".join(["session,game", *(f"{key},Golf" for key in GOLF)])
    folder = write_tables(tmp_path, sessions=sessions, seats="\n".join(seats), events="\n".join(events))
    assert command("import_study", folder, "--study", "night")[0] == 0


def test_imported_scores_give_margins_and_leads(golf, balance, command):
    found = balance()
    assert (found["lowest_wins"], found["unread_scores"]) == (["Golf"], 1)
    assert [found[name]["mean"] for name in ("margin", "lead_changes", "settled_turn")] == [3, 1, 7 / 3]
    assert [(found[name]["wins"], found[name]["n"]) for name in ("early_lead", "comebacks")] == [
        (2, 3),
        (1, 3),
    ]
    text = command("report", "night", "balance")[1]
    assert "won 2 of 3 games (67%). If an early lead meant nothing, it would be 50%" in text
    assert "The lowest score is taken to lead in “Golf”." in text


def test_a_custom_field_says_which_score_wins(golf, study, balance):
    study.games.update(fields={"Lowest_wins": "no"})
    assert (balance()["lowest_wins"], balance()["margin"]["mean"]) == ([], -3)


def test_stored_games_of_an_engine_are_measured_as_an_experiment_would(study, balance):
    lineup, records, changes = read_lineup("sneak", ["max_turns=12"], "hunter"), [], []
    for seed in range(4):
        played = play_game(lineup, seed)
        records.append(session_record(lineup, played, key=str(seed), version="v1"))
        game = lineup.engine.replay(lineup.parameters, played.events)
        changes.append(session_tallies(records[-1], game)["lead_changes"].total)
    version = VersionRecord("Sneak", "v1", lineup.parameters.model_dump(mode="json"))
    dataset = Dataset(lambda: iter(records), 4, [GameRecord("Sneak", "sneak")], [version])
    import_dataset(study, dataset, progress=silent)
    found = balance()["lead_changes"]
    assert (found["n"], found["mean"], any(changes)) == (4, sum(changes) / 4, True)

    broken = Session.objects.get(key="0")
    broken.events.filter(kind="placed").update(data={})
    Session.objects.filter(pk=broken.pk).update(revision=broken.revision + 1)
    assert (balance()["sessions"], balance()["lead_changes"]["n"]) == (4, 3)
