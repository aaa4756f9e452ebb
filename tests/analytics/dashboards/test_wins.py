"""Wins by role, by person and by the table, on the balance dashboard."""

import json
from pathlib import Path

import pytest
from scipy.stats import binomtest

from backtalk.jobs.progress import silent
from backtalk.models import Identity, Participant
from backtalk.participants.merging import merge
from backtalk.records import SeatRecord
from backtalk_analytics.sharing.reports.dashboards import anonymous_dashboard
from backtalk_analytics.sharing.reports.vocabulary import Vocabulary
from backtalk_analytics.statistics.seat_wins import Sitting, seat_wins
from tests.makers import finish, write_tables
from tests.surveys.makers import consent

CASES = Path(__file__).parents[2] / "platform/tables/cases"


@pytest.fixture
def balance(study, command):
    def run(*paths):
        for path in paths:
            assert command("import_study", CASES / path, "--study", "night")[0] == 0
        return json.loads(command("report", "night", "balance", "--json")[1])

    return run


def wins(rows, key):
    names = dict(Identity.objects.values_list("participant__pseudonym", "name"))
    return {names.get(row[key], row[key]): (row["wins"], row["n"]) for row in rows}


def test_wins_by_role_and_person_are_counted_in_seats(balance, command):
    found = balance("row-per-player.csv")
    assert wins(found["by_role"], "role") == {"Fox": (3, 6), "Owl": (1, 7), "Bear": (2, 7), "Hare": (3, 8)}
    assert wins(found["by_participant"], "participant") == {
        "AK": (4, 7),
        "BL": (2, 7),
        "CM": (1, 7),
        "DN": (2, 7),
    }
    assert (found["co_op"]["wins"], found["co_op"]["n"]) == (0, 0)
    assert "Fox" not in command("report", "night", "balance")[1]


def test_co_operative_games_have_their_own_figure_and_leave_the_others_alone(study, balance, command):
    alone = balance("co-op.csv")
    assert (alone["co_op"]["wins"], alone["co_op"]["n"], alone["sessions_without_winner"]) == (3, 5, 0)
    assert wins(alone["by_participant"], "participant")["AK"] == (3, 5)
    shared = anonymous_dashboard(study, "balance", {}, Vocabulary(study), silent)
    assert shared.headline.answer == "The table won 3 of 5 co-operative games (60%)."
    mixed = balance("row-per-player.csv")
    assert sum(row["n"] for row in mixed["by_players"]) == 28
    assert sum(row["competitive"]["n"] for row in mixed["by_participant"]) == 28
    assert sum(row["n"] for row in mixed["by_participant"]) == 40
    assert "Left out: 5 co-operative sessions" in command("report", "night", "balance")[1]


@pytest.mark.parametrize(("won", "roles"), [(28, 1), (28, 10), (32, 10), (0, 10), (20, 1)])
def test_the_best_of_many_must_do_better_to_stand_out(won, roles):
    sittings = [
        Sitting(
            str(game), str(game), SeatRecord("A", role=f"role {role}", won=game < (20 if role else won)), 0.5
        )
        for role in range(roles)
        for game in range(40)
    ]
    first = seat_wins(sittings, "role", lambda seat: seat.role)[0].competitive
    assert first.stands_out == (binomtest(won, 40, 0.5).pvalue < 0.05 / roles)


def test_a_merged_person_has_one_row_and_one_who_declined_has_none(study, balance, tmp_path):
    seats = "session,seat,participant,won\n1,A,Ann,yes\n1,B,Bob,no\n2,A,Anne,yes\n2,B,Bob,no\n"
    balance(write_tables(tmp_path / "in", sessions="session\n1\n2\n", seats=seats))
    ann, anne, bob = Participant.objects.order_by("pseudonym")
    merge(ann, anne)
    consent(bob, analysis=False)
    assert wins(balance()["by_participant"], "participant") == {"Ann": (2, 2)}


def test_a_game_that_nobody_won_has_no_fair_share(session, command):
    finish(session)
    said = command("report", "night", "balance")[1]
    assert "No game with a turn order has had both a winner and a loser yet." in said
    assert "fair share" not in said
