import json
import random
from dataclasses import asdict
from statistics import fmean, pvariance

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from backtalk.records import EventRecord, SeatRecord, SessionRecord
from backtalk_analytics.dashboards.diffusion.analysis import compute, present
from backtalk_analytics.statistics.balance import Company
from backtalk_analytics.statistics.diffusion import figures as module
from backtalk_analytics.statistics.diffusion.knowledge import read_knowledge
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.played import Played
from tests.analytics.statistics import references


def row(turn, receiver, source=None, fact="secret", **more):
    return EventRecord("knowledge", turn=turn, seat=receiver, data={"fact": fact, "source": source}, **more)


def diffusion(sessions, *company, **options):
    return as_json(module.diffusion(sessions, *company, **options))


def played(rows, seats="ABCD", turns=5, key="s", kind="human", **more):
    for number, event in enumerate(rows, 1):
        event.number = number
    record = SessionRecord(
        key, turns=turns, seats=[SeatRecord(name, kind=kind) for name in seats], events=rows
    )
    return Played(key, read_knowledge(record), turns=turns, **more)


def shares(fact):
    return [point["share"] for point in fact["reach"]]


def jackknife(estimate, clusters):
    left_out = [estimate([one for one in clusters if one is not out]) for out in clusters]
    margin = stats.t.ppf(0.975, len(clusters) - 1) * ((len(clusters) - 1) * pvariance(left_out)) ** 0.5
    return [max(0, estimate(clusters) - margin), estimate(clusters) + margin]


@pytest.fixture(scope="module")
def rumours():
    """Six groups of one or two sessions. A session is its seats' turns of learning (None: never) and length."""
    rng, groups = random.Random(4), []
    for group in range(6):
        groups.append([])
        for _ in range(1 + group % 2):
            length = rng.randint(8, 14)
            drawn = [max(1, round(rng.gauss(6, 2.5))) for _ in range(rng.randint(6, 12))]
            groups[-1].append(([0, *(turn if turn <= length else None for turn in drawn)], length))
    sessions = [
        played(
            [row(turn, str(seat)) for seat, turn in enumerate(turns) if turn is not None],
            seats=map(str, range(len(turns))),
            turns=length,
            key=f"{number}-{place}",
            group=f"g{number}",
        )
        for number, group in enumerate(groups)
        for place, (turns, length) in enumerate(group)
    ]
    return groups, diffusion(sessions)


def knowers(turns, by):
    return sum(turn is not None and turn <= by for turn in turns)


def test_reach_is_the_mean_over_sessions_with_a_jackknife_over_groups(rumours):
    groups, figures = rumours
    lengths = [length for group in groups for _, length in group]
    reach = figures["facts"][0]["reach"]
    assert [point["turn"] for point in reach] == list(range(max(lengths) + 1))
    for point in reach:

        def mean(some, by=point["turn"]):
            return fmean(knowers(turns, by) / len(turns) for group in some for turns, _ in group)

        limits = references.share_limits(mean(groups), references.jackknife(mean, groups), len(groups))
        assert [point["share"], *point["ci"]] == pytest.approx([mean(groups), *limits])
        assert point["running"] == sum(length >= point["turn"] for length in lengths)


@pytest.mark.parametrize(("name", "needed"), [("half", 0.5), ("nine_tenths", 0.9), ("all", 1)])
def test_waits_match_scipys_kaplan_meier(rumours, name, needed):
    groups, figures = rumours
    reached, censored = [], []
    for turns, length in (session for group in groups for session in group):
        times = [by for by in range(length + 1) if knowers(turns, by) / len(turns) >= needed]
        (reached if times else censored).append(times[0] if times else length)
    expected = stats.ecdf(stats.CensoredData(reached, right=censored)).cdf
    found = figures["facts"][0]["turns_to"][name]
    assert (found["n"], found["reached"]) == (9, len(reached))
    assert {step["turn"]: step["share"] for step in found["curve"]} == pytest.approx(
        dict(zip(expected.quantiles, expected.probabilities, strict=True))
    )


def test_the_bass_fit_leaves_out_those_who_knew_at_turn_0(rumours):
    groups, figures = rumours
    times = np.arange(1, max(length for group in groups for _, length in group) + 1)

    def fit(some):
        sessions = [turns for group in some for turns, _ in group]
        mean = [fmean((knowers(turns, by) - 1) / (len(turns) - 1) for turns in sessions) for by in times]

        def model(t, p, q):
            return (1 - np.exp(-(p + q) * t)) / (1 + q / p * np.exp(-(p + q) * t))

        return optimize.curve_fit(model, times, mean, [0.03, 0.4])[0].tolist()

    found, intervals = figures["facts"][0]["bass"], figures["shown"]["bass"]
    assert [found["p"], found["q"]] == pytest.approx(fit(groups), rel=1e-4)
    assert intervals["p_ci"] == pytest.approx(jackknife(lambda some: fit(some)[0], groups), rel=1e-3)
    assert intervals["q_ci"] == pytest.approx(jackknife(lambda some: fit(some)[1], groups), rel=1e-3)


def test_the_fit_can_be_kept_to_the_turns_while_half_still_ran():
    def sessions(*lengths):
        return [played([row(1, "A"), row(2, "B"), row(3, "C")], "ABCDEFGH", turns) for turns in lengths]

    assert diffusion(sessions(3, 3, 90))["facts"][0]["bass"] is None
    early = diffusion(sessions(3, 3, 90), fit_while_half_ran=True)["facts"][0]
    assert early["bass"] == diffusion(sessions(3, 3, 3))["facts"][0]["bass"]
    assert (early["bass"]["n"], early["reach"][-1]["turn"]) == (3, 90)


def test_a_q_at_its_bound_claims_no_interval():
    turns = [1, 1, 1, 2, 2, 3, 4, 5]
    sessions = [played(list(map(row, turns, "ABCDEFGH")), "ABCDEFGHIJ", key=key) for key in "12345"]
    figures = diffusion(sessions)
    assert (figures["facts"][0]["bass"]["q"], figures["shown"]["bass"]["q_ci"]) == (0, None)
    assert "q is held at 0" in present(module.diffusion(sessions)).panels[2].definition


def test_a_refused_fit_is_null_with_its_reason():
    fact = diffusion([played([row(0, seat) for seat in "ABCD"])])["facts"][0]
    assert (fact["bass"], fact["bass_refused"]) == (None, "Everyone knew it at turn 0.")
    assert fact["reach"][0] == {"turn": 0, "share": 1, "ci": None, "running": 1}


def test_only_a_seats_earliest_standing_row_counts():
    rows = [
        row(4, "B", "C"),
        row(2, "B"),
        row(2, "B", "A"),
        row(0, "A"),
        row(1, "D"),
        row(3, "D", corrects=5),
    ]
    figures = diffusion([played([*rows, row(1, "C"), EventRecord("retraction", corrects=7)])])
    assert shares(figures["facts"][0]) == [0.25, 0.25, 0.5, 0.75, 0.75, 0.75]
    assert (figures["repeats"], figures["learnings"]) == (2, 3)
    assert [(node["seat"], node["source"]) for node in figures["shown"]["tree"]] == [
        ("A", None),
        ("B", "A"),
        ("D", None),
    ]


def test_letter_case_makes_no_new_fact_but_another_game_does():
    figures = diffusion(
        [
            played([row(1, "A", fact="The Map"), row(1, "B", fact="the  map")], turns=1, game="Pirates"),
            played([row(1, "A", fact="THE MAP")], turns=1, game="Pirates"),
            played([], game="Pirates"),
            played([row(0, "A", fact="the map")], turns=1, game="Spies"),
        ]
    )
    assert [(one["game"], one["fact"], shares(one), one["sessions_without"]) for one in figures["facts"]] == [
        ("Pirates", "The Map", [0, 0.375], 1),
        ("Spies", "the map", [0.25, 0.25], 0),
    ]


def test_people_and_bots_are_not_pooled():
    sessions = [played([row(0, "A")], turns=0), played([row(0, "A"), row(0, "B")], turns=0, kind="bot")]
    people, bots = diffusion(sessions), diffusion(sessions, Company.BOTS)
    assert (shares(people["facts"][0]), people["other_company"]) == ([0.25], 1)
    assert shares(bots["facts"][0]) == [0.5]
    assert diffusion([played([]), sessions[1]])["company"] == "bots"


def test_a_session_runs_at_least_to_its_last_knowledge():
    figures = module.diffusion([played([row(3, "A")], turns=None), played([row(2, "A")], turns=1)])
    assert [point.running for point in figures.facts[0].reach] == [2, 2, 2, 1]
    assert "No count of turns in 1 session." in present(figures).cautions[0]


def test_a_fact_of_the_mid_game_can_be_timed_from_its_first_knower():
    sessions = [played([row(start, "A"), row(start + 1, "B")], turns=start + 2) for start in (3, 9)]
    assert "nobody finds out “secret” until turn 6." in present(module.diffusion(sessions)).cautions[0]
    assert shares(diffusion(sessions, from_first_knower=True)["facts"][0]) == [0.25, 0.5, 0.5]


def test_a_fact_beyond_the_limit_is_listed_when_chosen(monkeypatch):
    monkeypatch.setattr(module, "MOST_FACTS", 2)
    figures = diffusion([played([row(1, "A", fact=name) for name in "wxyz"])], fact="Z")
    assert [one["fact"] for one in figures["facts"]] == ["w", "x", "z"]
    assert (figures["shown"]["index"], figures["facts_not_listed"]) == (2, 1)


def test_a_very_long_game_is_sampled():
    reach = diffusion([played([row(150, "A")], turns=99_999)])["facts"][0]["reach"]
    assert [(point["turn"], point["share"]) for point in reach[:3]] == [(0, 0), (100, 0), (200, 0.25)]
    assert (len(reach), reach[-1]["turn"]) == (1001, 99_999)


def test_the_tree_survives_a_circle_and_a_source_that_never_learned():
    rows = [row(1, "B", "A"), row(2, "C", "B"), row(3, "D", "A"), row(4, "E", "F"), row(4, "F", "E")]
    shown = diffusion([played([*rows, row(5, "G", "G")], seats="ABCDEFG")])["shown"]
    assert [
        (one["seat"], one["turn"], one["source"], one["depth"], one["told"]) for one in shown["tree"]
    ] == [
        ("A", None, None, 0, 2),
        ("B", 1, "A", 1, 1),
        ("C", 2, "B", 2, 0),
        ("D", 3, "A", 1, 0),
        ("F", 4, None, 0, 1),
        ("E", 4, "F", 1, 0),
        ("G", 5, None, 0, 0),
    ]
    assert shown["spreaders"]["unbacked"] == 2


def test_a_spreaders_mean_is_over_the_sessions_in_which_it_sat():
    sessions = [
        played([row(0, "A"), row(1, "B", "A"), row(1, "C", "A"), row(2, "D", "B")], key="1"),
        played([row(0, "c"), row(1, "a", "c")], seats="ac", key="2"),
        played([row(0, "B")], seats="BC", key="3"),
    ]
    shown = diffusion(sessions, session="2")["shown"]
    found = shown["spreaders"]
    assert [(one["seat"], one["told"], one["mean"]) for one in found["by_seat"]] == [
        ("A", 2, 1),
        ("B", 1, 0.5),
        ("C", 1, 1 / 3),
    ]
    assert (found["tellings"], found["told_by_first_knowers"]) == (4, 3)
    assert [node["seat"] for node in shown["tree"]] == ["c", "a"]


SEAT = st.sampled_from("ABCDE")
ROWS = st.lists(st.builds(row, st.integers(0, 7), SEAT, st.none() | SEAT, st.sampled_from("xXy")), max_size=9)
SESSION = st.tuples(ROWS, st.none() | st.integers(0, 9), st.sampled_from(["v1", "v2"]))


@given(st.lists(SESSION, max_size=6), st.sampled_from(["Sneak", "Other"]), st.booleans())
@pytest.mark.slow
def test_any_log_gives_a_dashboard(logs, game, from_first_knower):
    sessions = [
        played(rows, "ABCDE", turns, str(key), game=game, version=version)
        for key, (rows, turns, version) in enumerate(logs)
    ]
    found = compute(None, sessions, {"clock": "fact"} if from_first_knower else {})
    json.dumps([figures := as_json(found), asdict(present(found))], allow_nan=False)
    assert figures["learnings"] + figures["repeats"] == sum(len(rows) for rows, *_ in logs)
    assert all(shares(fact) == sorted(shares(fact)) for fact in figures["facts"])
