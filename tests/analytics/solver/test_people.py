import json
from statistics import mean

import pytest

from backtalk.records import EventRecord, SessionRecord
from backtalk_analytics.solver.plays import Play, read_play
from tests.analytics.solver.ferries import ACROSS, WIN, add_plays, answered, ferry
from tests.analytics.statistics.references import count_limits
from tests.makers import pages_for

pytestmark = pytest.mark.slow

SOLUTION = ["goat", "row", "wolf", "goat", "cabbage", "row", "goat"]
PLAYS = [
    list(zip(SOLUTION, [50, 2, 9, 4, 1, 1, 1], strict=True)),
    list(zip(["goat", "goat", *SOLUTION], [50, 2, 2, 2, 7, 4, 1, 1, 1], strict=True)),
    [("goat", 50), ("row", 2), ("wolf", 11), ("row", 500)],
    [("goat", 50), ("goat", 2), ("goat", 2)],
    [("row", 50)],
]


@pytest.fixture
def played(study):
    add_plays(version := ferry(study), PLAYS)
    add_plays(ferry(study, "v2"), PLAYS[:1])
    return version


def report(command, *more):
    return json.loads(command("report", "night", "machine_play", "--json", *more)[1])


def test_people_are_scored_beside_the_best_for_as_many_steps(played, owner, command):
    answered(played, steps=7, goal=ACROSS)
    figures = report(command)
    # After 7, 7, 4, 3 and 1 steps, when the best is 3, 3, 2, 2 and 1.
    scores, gaps = [3, 2, 2, 1, 0], [0, 1, 0, 1, 1]
    score = figures["score"]
    assert (figures["sessions"], score["matched"], score["proved"]) == (5, 2, True)
    assert [score["people"]["mean"], score["best"]] == pytest.approx([mean(scores), 2.2])
    assert score["shortfall"]["ci"] == pytest.approx(count_limits(gaps))
    assert [row["best"] for row in score["by_step"]] == [0, 1, 1, 2, 2, 2, 2, 3]
    assert [row["n"] for row in score["by_step"]] == [5, 5, 4, 4, 3, 2, 2, 2]
    assert [(row["event"], row["uses"], row["n"], row["uses_in_trace"]) for row in figures["usage"]] == [
        ("row", 7, 24, 2),
        ("ferry(_)", 17, 24, 5),
    ]
    hesitation = figures["hesitation"]
    assert (hesitation["all"]["n"], hesitation["breaks"]) == (18, 1)
    assert [(row["after"], row["n"]) for row in hesitation["after"]] == [("row", 5), ("ferry(goat)", 9)]
    assert hesitation["after"][0]["mean"] == mean([9, 1, 7, 1, 11])
    page = pages_for(owner).get("/studies/night/findings/machine_play/").text
    assert "people scored 1.6 on average; the best possible is 2.2." in page
    assert "They paused longest after “row”: 5.8 seconds on average" in page
    rows = pages_for(owner).get("/studies/night/findings/machine_play/observations.csv").text.splitlines()
    assert (len(rows), rows[3].split(",")[2:4], rows[3].split(",")[5:]) == (
        25,
        ["3", "ferry(wolf)"],
        ["9", "2"],
    )


def test_a_query_for_an_outcome_counts_who_got_there_and_one_with_a_scenario_is_not_used(played, command):
    wanted = answered(played, steps=9, conditions=[WIN]).answers.get()
    answered(played, steps=1, conditions=[{"rule": "start_instead", "term": "at(goat,far_bank)"}])
    figures = report(command)
    assert [pk for pk, _ in figures["answers"]] == [str(wanted.pk)]
    assert (figures["arrival"]["counts"], figures["arrival"]["share"]["mean"]) == ([[7, 1], [9, 1]], 0.4)
    assert (
        "People got there in 2 of 5 sessions within 9 steps, taking 8.0 steps on average; the fewest possible is 7."
        in command("report", "night", "machine_play")[1]
    )


@pytest.mark.parametrize("data", [None, [], {"state": 3}, {"state": [], "board": {}}])
def test_a_log_that_is_no_sketch_s_has_no_steps(data):
    events = [EventRecord("set_up", 1, data=data), EventRecord("step", 2, data={"events": "all"})]
    assert read_play(SessionRecord("other", events=events)) == Play()
