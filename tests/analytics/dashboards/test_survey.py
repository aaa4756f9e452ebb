"""The questionnaire report, against independent calculations."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from backtalk_analytics.statistics.survey import Answered, describe, splits
from backtalk_surveys import responses
from tests.analytics.statistics.references import count_limits, share_limits
from tests.makers import finish
from tests.surveys.makers import begin, consent, definition, item, publish, report, respond, send, table


def valued(values, clusters):
    return [
        (Answered("", str(cluster), {}, ()), value) for value, cluster in zip(values, clusters, strict=True)
    ]


def test_lone_responses_each_count_by_themselves():
    values = [3, 2, 2, 5, 1, 2, 3]
    found = describe(valued(values, range(7)))
    assert found.ci == pytest.approx(count_limits(values))
    assert found.sd == pytest.approx(np.std(values, ddof=1))


def test_an_interval_stays_on_the_scale():
    values = [5, 5, 5, 5, 2]
    assert stats.ttest_1samp(values, 0).confidence_interval().high > 5
    expected = [1 + 4 * end for end in share_limits(3.4 / 4, (stats.sem(values) / 4) ** 2, 5)]
    assert describe(valued(values, range(5)), [1, 5]).ci == pytest.approx(expected)


def test_winners_and_losers_of_the_same_games_are_compared_as_pairs():
    lost, won = [1, 3, 2, 4, 1, 3, 4, 2], [2, 5, 3, 5, 3, 4, 5, 4]

    def interval(losers_games):
        losers = [(replace(one, won=False), value) for one, value in valued(lost, losers_games)]
        winners = [(replace(one, won=True), value) for one, value in valued(won, range(8))]
        return splits(losers + winners, [1, 5])["won"].ci

    paired, (low, high) = stats.ttest_rel(won, lost).confidence_interval(), interval(range(8))
    assert 0 < low <= paired.low < paired.high <= high
    assert interval(range(8, 16)) == pytest.approx(
        stats.ttest_ind(won, lost, equal_var=False).confidence_interval()
    )
    assert interval(range(8, 16))[0] < low
    assert interval([0] * 8) is None


@pytest.fixture
def form(study):
    form = publish(study)
    for key, version, (red, blue) in (("a", "v1", (5, 1)), ("b", "v2", (4, 4))):
        game = table(study, key, version)
        respond(form, game, "Red", fun=red, dull=6 - red, cover="x")
        respond(
            form,
            game,
            "Blue",
            suspects=["Red" if blue == 1 else "Green"],
            fun=blue,
            dull=6 - blue,
            notes="Yes" if blue == 4 else "No",
        )
        send(begin(form, game, "Green"), dull=3)
        finish(game, "Red")
    return form


def test_scales_are_split_by_version_role_and_result(form, command):
    figures = report(command, "night")
    (scale,) = figures["scales"]
    assert (scale["n"], scale["mean"], scale["alpha"], scale["incomplete"], scale["ci"]) == (
        4,
        3.5,
        1,
        2,
        pytest.approx([1 + 4 * end for end in share_limits(2.5 / 4, 1, 2)]),
    )
    assert {
        by: [(one["value"], one["mean"]) for one in split["groups"]] for by, split in scale["splits"].items()
    } == {
        "version": [("v1", 3), ("v2", 4)],
        "role": [("guard", 2.5), ("spy", 4.5)],
        "won": [("lost", 2.5), ("won", 4.5)],
    }
    items = {one["item"]: (one["n"], one["not_asked"], one["not_answered"]) for one in figures["items"]}
    assert (items["cover"], items["fun"], "email" in items) == ((2, 4, 0), (4, 0, 2), False)
    assert [(one["begun"], one["finished"], one["seats"]) for one in figures["completion"]] == [(6, 4, 6)]


def test_running_games_pilots_and_those_who_declined_are_left_out(study, form, command):
    respond(form, table(study, "running"), "Red", fun=1, dull=5)
    respond(form, pilot := table(study, "pilot", pilot=True), "Red", fun=1, dull=5)
    finish(pilot)
    consent(study.participants.get(pseudonym="Blue of a"), analysis=False)
    send(responses.begin(form, "after play", via="paper"), fun=3, dull=3)
    assert report(command, "night")["scales"][0]["mean"] == 4
    assert report(command, "night", "--pilots")["scales"][0]["n"] == 5
    assert report(command, "night", "--rule-version", "v1")["scales"][0]["mean"] == 5


def test_detection_is_split_by_an_answer(form, command):
    found = report(command, "night", "--split", "answer.debrief.notes", kind="detection")
    assert [(one["value"], one["hits"], one["n"]) for one in found["split"]["groups"]] == [
        ("No", 1, 1),
        ("Yes", 0, 1),
    ]
    assert "answer.debrief.email" not in found["splits"]


def test_the_report_in_words(form, command):
    out = command("report", "night", "survey")[1]
    assert (
        "Enjoyment averages 3.50 on a scale of 1 to 5.\n  From 4 answers; 95% interval 1.22 to 4.97." in out
    )
    assert "Enjoyment: alpha 1.00." in out
    assert "“Enjoyment” averages 4.00 for “v2” and 3.00 for “v1”. The verdict is under Compare" in out
    assert "4 of 6 responses (67%) were finished." in out


def test_real_answers_are_never_mixed_with_or_called_simulated_ones(study, command):
    form, game = publish(study), table(study, source="simulated")
    respond(form, game, "Red", fun=5, dull=1)
    finish(game)
    send(responses.begin(form, "after play", via="paper"), fun=2, dull=4)
    found = [report(command, "night", *options) for options in ((), ("--source", "simulated"))]
    assert [(one["source"], one["scales"][0]["mean"]) for one in found] == [("real", 2), ("simulated", 5)]


def test_the_verdict_on_roles_finds_the_one_that_differs_wherever_it_stands_in_the_alphabet():
    given = {"Assassin": [1, 2, 1, 2, 1, 1, 2, 1], "Merlin": [4, 5, 4, 3, 5, 4, 4, 5]}
    given |= {"Servant": [4, 4, 5, 3, 4, 4, 5, 4], "Zealot": [5]}
    rows = [
        (Answered("", f"{role} {n}", {}, (), role=role), value)
        for role, values in given.items()
        for n, value in enumerate(values)
    ]
    found = splits(rows, [1, 5])["role"]
    assert (found.between, found.difference, found.compared) == (("Assassin", "Merlin"), 2.875, 3)
    welch = stats.ttest_ind(given["Merlin"], given["Assassin"], equal_var=False).confidence_interval(
        1 - 0.05 / 3
    )
    assert found.ci == pytest.approx(welch)


def test_an_option_that_one_person_ranked_does_not_come_first(study, command):
    form = publish(study, definition([item("order", "ranking", options=["Art", "Pace", "Theme"])]))
    for order in [["Art"], *[["Pace", "Theme"]] * 12, *[["Theme", "Pace"]] * 6]:
        send(responses.begin(form, "after play", via="paper"), order=order)
    assert [
        (one["value"], one["n"], one["mean_rank"]) for one in report(command, "night")["items"][0]["counts"]
    ] == [
        ("Pace", 18, pytest.approx((2.5 + 12 + 6 * 2) / 19)),
        ("Theme", 18, pytest.approx((2.5 + 12 * 2 + 6) / 19)),
        ("Art", 1, pytest.approx((1 + 18 * 3) / 19)),
    ]
