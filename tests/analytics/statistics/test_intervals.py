import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from backtalk.records import SeatRecord
from backtalk_analytics.dashboards.balance.panels import present
from backtalk_analytics.presentation.wording import basis
from backtalk_analytics.statistics.balance import Results, balance
from backtalk_analytics.statistics.intervals import UNBOUNDED, clustered_mean, wilson
from backtalk_analytics.statistics.played import Played
from backtalk_analytics.statistics.survival import Wait, kaplan_meier
from tests.analytics.statistics.references import jackknife, share_limits
from tests.makers import ROOT


def pairs(clusters):
    return [(str(place), value) for place, cluster in enumerate(clusters) for value in cluster]


def pooled_mean(clusters):
    return np.mean(np.concatenate(clusters))


def test_a_mean_with_no_skew_gets_the_t_interval():
    values = [-3, -1, 0, 2, 3, 5]
    found = clustered_mean(pairs([one] for one in values), bounds=UNBOUNDED)
    assert found.ci == pytest.approx(list(stats.ttest_1samp(values, 0).confidence_interval()))


def test_59_of_60_notes_over_six_sessions():
    clusters = [[1] * 10] * 5 + [[1] * 9 + [0]]
    found = clustered_mean(pairs(clusters), is_share=True)
    assert found.ci == pytest.approx(share_limits(59 / 60, jackknife(pooled_mean, clusters), 6, 60))
    assert found.ci[0] == pytest.approx(0.87, abs=0.005)


@given(st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=5), min_size=1, max_size=9))
def test_no_interval_leaves_its_range_or_its_mean(clusters):
    counts = clustered_mean(pairs(clusters))
    ratings = clustered_mean(pairs(clusters), bounds=(0, 5))
    shares = clustered_mean([(name, value > 2) for name, value in pairs(clusters)], is_share=True)
    assert 0 <= ratings.ci[0] <= ratings.mean <= ratings.ci[1] <= 5
    assert 0 <= shares.ci[0] <= shares.mean <= shares.ci[1] <= 1
    if len({np.mean(cluster) for cluster in clusters}) > 1:
        assert 0 <= counts.ci[0] < counts.mean < counts.ci[1]
    else:
        assert counts.ci is None


def test_a_seat_s_win_rate_cannot_vary_so_it_has_no_interval_and_no_sentence():
    def game(n, players):
        seats = [SeatRecord(str(seat), role="Trader", won=seat == n % players) for seat in range(players)]
        return Played(f"{n} {players}", Results(seats), players=players)

    found = balance([game(n, players) for n in range(20) for players in (3, 4)])
    assert [(one.seats.rate, one.seats.ci) for one in found.by_players] == [(1 / 3, None), (1 / 4, None)]
    assert found.by_role[0].won.ci is None
    assert "by-players" not in [panel.key for panel in present(found).panels]


def test_a_perfect_score_does_not_claim_certainty():
    assert clustered_mean([(str(n % 5), 1) for n in range(50)], is_share=True).ci == pytest.approx(
        [0.5655, 1], abs=1e-4
    )


@pytest.mark.parametrize("value", [0, 0.1, 12])
def test_a_mean_that_never_varies_has_no_interval_and_the_page_says_why(value):
    found = clustered_mean((str(n % 6), value) for n in range(20))
    assert basis(found, "turn") == (
        "From 20 turns in 6 games or groups. They vary too little to give a range."
    )


def test_ratings_that_all_agree_are_worth_one_outcome_a_session():
    ratings = clustered_mean([(str(n), 3) for n in range(6)], bounds=(1, 5))
    assert ratings.ci == pytest.approx(
        [1 + 4 * end for end in stats.binomtest(3, 6).proportion_ci(method="wilson")]
    )


def test_one_outcome_a_session_gets_wilson_s_interval_with_the_exact_limit_for_a_rare_one():
    found = clustered_mean([(str(n), n == 0) for n in range(10)], is_share=True)
    assert found.ci == pytest.approx(
        [1 - 0.95**0.1, stats.binomtest(1, 10).proportion_ci(method="wilson").high]
    )


@pytest.mark.slow
def test_the_intervals_hold_the_truth():
    bench = runpy.run_path(str(ROOT / "benchmarks" / "intervals.py"))
    held = np.array(
        [[bench["coverage"](one, size, 400) for size in (3, 20)] for one in bench["WORLDS"].values()]
    )
    assert held.min() >= 0.9
    assert 0.93 <= held[:, 1].mean() <= 0.97


@pytest.mark.parametrize(("wins", "n"), [(13, 20), (0, 3), (7, 7), (3, 1000)])
def test_wilson_agrees_with_scipy(wins, n):
    assert wilson(wins, n) == pytest.approx(list(stats.binomtest(wins, n).proportion_ci(method="wilson")))


def reached_by(waits, turns):
    data = stats.CensoredData.right_censored(
        [wait.turn for wait in waits], [not wait.reached for wait in waits]
    )
    return stats.ecdf(data).cdf.evaluate(turns)


@given(
    st.lists(
        st.builds(Wait, st.sampled_from("abcdef"), st.integers(0, 6), st.booleans()), min_size=1, max_size=30
    )
)
def test_kaplan_meier_agrees_with_scipy(waits):
    curve = kaplan_meier(waits).curve
    assert [step.share for step in curve] == pytest.approx(reached_by(waits, [step.turn for step in curve]))


def test_the_kaplan_meier_band_is_a_jackknife_over_clusters():
    random = np.random.default_rng(2)
    waits = [Wait(str(n % 9), int(random.integers(1, 6)), random.random() < 0.7) for n in range(60)]
    step = kaplan_meier(waits).curve[2]
    clusters = [waits[first::9] for first in range(9)]
    variance = jackknife(lambda some: reached_by([wait for one in some for wait in one], step.turn), clusters)
    assert step.ci == pytest.approx(share_limits(step.share, variance, 9, 60))


def test_waits_that_were_cut_short_do_not_vouch_for_the_end_of_the_curve():
    cut_short = [Wait(str(n), 3, False) for n in range(19)]
    *_, never, reached = kaplan_meier([*cut_short, Wait("long", 9, False), Wait("long", 10, True)]).curve
    assert (never.share, never.ci) == (0, pytest.approx(wilson(0, 1)))
    assert (reached.share, reached.ci) == (1, pytest.approx(wilson(1, 1)))
