import json
from collections import Counter
from fractions import Fraction
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from backtalk import log
from backtalk.records import EventRecord, SessionRecord
from backtalk_analytics.dashboards.agreement.analysis import observations
from backtalk_analytics.dashboards.agreement.panels import present
from backtalk_analytics.statistics.agreement import agreement, read_codings
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.played import Played
from tests.makers import add_member, entry, finish


def textbook_kappa(first, second):
    """From two lists of ratings, in exact fractions."""
    n, one, other = len(first), Counter(first), Counter(second)
    observed = Fraction(sum(a == b for a, b in zip(first, second, strict=True)), n)
    chance = sum(Fraction(one[rating] * other[rating], n * n) for rating in one)
    return None if chance == 1 else float((observed - chance) / (1 - chance))


def moments(author, marks):
    return [EventRecord("moment", turn=turn, data={"code": code}, author=author) for turn, code in marks]


def played(events, turns, key="s"):
    for number, event in enumerate(events, 1):
        event.number = number
    return Played(key, read_codings(SessionRecord(key, turns=turns, events=events)))


def coded(ann, bob, turns, key="s"):
    return played(moments("ann", ann) + moments("bob", bob), turns, key)


def ratings(ann, bob, turns, codes=None):
    cells = [
        (turn, code) for code in codes or {code for _, code in ann + bob} for turn in range(1, turns + 1)
    ]
    return [cell in ann for cell in cells], [cell in bob for cell in cells]


def test_a_table_worked_by_hand():
    # 20 both, 5 and 10 one only, 15 neither: observed 0.7, chance 0.5.
    ann = [(turn, "bored") for turn in range(1, 26)]
    bob = [(turn, "Bored") for turn in (*range(1, 21), *range(26, 36))]
    figures = agreement([coded(ann, bob, 50)])
    (pair,) = figures.pairs
    assert [getattr(pair, name) for name in ("both", "only_first", "only_second", "neither", "n")] == [
        20,
        5,
        10,
        15,
        50,
    ]
    assert (pair.kappa, pair.ci) == (pytest.approx(0.4), None)
    assert figures.disagreement_count == 15
    assert list(as_json(figures.disagreements[0]).values()) == ["s", 21, "bored", "ann", "bob"]
    assert present(figures).panels[0].answer == (
        "Between them, ann and bob flagged 35 things. They both saw 20 of those. "
        "Counting quiet turns too, they agreed 70% of the time. Flagging at random would give 50%."
    )
    assert "(kappa): 0.40" in present(figures).panels[0].basis


MARKS = st.lists(st.tuples(st.integers(1, 6), st.sampled_from("abc")), min_size=1, max_size=15)


@given(MARKS, MARKS)
def test_kappa_is_the_textbook_s(ann, bob):
    session = coded(ann, bob, 6)
    figures = agreement([session])
    assert figures.pairs[0].kappa == pytest.approx(textbook_kappa(*ratings(ann, bob, 6)))
    assert {row.code: row.kappa for row in figures.by_code} == pytest.approx(
        {code: textbook_kappa(*ratings(ann, bob, 6, [code])) for _, code in ann + bob}
    )
    rows = list(observations(None, [session], {}))[1:]
    assert textbook_kappa([row[-2] for row in rows], [row[-1] for row in rows]) == pytest.approx(
        figures.pairs[0].kappa
    )


def test_the_interval_is_a_jackknife_over_sessions():
    games = [
        ([(turn, "a") for turn in range(1, 4 + n % 3)], [(turn, "a") for turn in range(1 + n % 2, 5)])
        for n in range(6)
    ]

    def pooled(some):
        pairs = [ratings(*game, 10) for game in some]
        return textbook_kappa(*([cell for pair in pairs for cell in pair[side]] for side in (0, 1)))

    left_out = [pooled(games[:n] + games[n + 1 :]) for n in range(6)]
    margin = stats.t.ppf(0.975, 5) * (5 / 6 * sum((one - fmean(left_out)) ** 2 for one in left_out)) ** 0.5
    (pair,) = agreement([coded(*game, 10, str(n)) for n, game in enumerate(games)]).pairs
    assert pair.ci == pytest.approx([pooled(games) - margin, pooled(games) + margin])
    perfect = agreement([coded([(1, "a")], [(1, "a")], 10, str(n)) for n in range(6)]).pairs[0]
    assert (perfect.kappa, perfect.ci) == (1, None)


def test_an_undefined_kappa_is_said_and_not_drawn():
    always = [(1, "loud"), (2, "loud")]
    figures = agreement([coded(always, always, 2)])
    assert (figures.pairs[0].kappa, figures.pairs[0].observed) == (None, 1)
    panels = {panel.key: panel for panel in present(figures).panels}
    for key in ("pairs", "by-code", "by-session"):
        assert "both marked every turn" in panels[key].answer
        assert panels[key].chart is None


def test_each_pair_of_people_is_compared_on_what_both_could_mark():
    events = [
        *(
            event
            for author in ("ann", "bob", "cem", "(engine)", "")
            for event in moments(author, [(1, "a")] * 2)
        ),
        EventRecord("illegal_move", turn=2, author="cem"),
        EventRecord("illegal_move", author="cem"),
        *(
            EventRecord(kind, turn=4, author="dee")
            for kind in ("note", "next_turn", "draw", "score", "result")
        ),
    ]
    figures = agreement([played(events, None), coded([(1, "a")], [], 3, "alone")])
    assert [(pair.first, pair.second, pair.n, pair.both) for pair in figures.pairs] == [
        ("ann", "bob", 4, 1),
        ("ann", "cem", 8, 1),
        ("bob", "cem", 8, 1),
    ]
    assert present(figures).cautions == [
        "Left out: 1 session that fewer than two coded.",
        "Left out: 1 entry with no turn.",
    ]


def test_the_report_uses_corrections_under_their_first_author(study, owner, session, command):
    assert "No finished session has two observers" in command("report", study.slug, "agreement")[1]
    one, other = add_member(study, "observer"), add_member(study, "observer", blind=True)
    bored = {"kind": "moment", "data": {"code": "bored"}}
    log.append_all(session, [entry(turn=1, **bored), entry(turn=3, key="slip", **bored)], one)
    log.append_all(session, [entry(turn=2, key="early", **bored)], other)
    log.append_all(session, [entry("retraction", corrects="slip", reason="Undo")], one)
    log.append_all(session, [entry(turn=1, corrects="early", reason="Wrong turn", **bored)], owner)
    finish(session, turns=4)
    figures = json.loads(command("report", study.slug, "agreement", "--json")[1])
    assert [(pair["kappa"], pair["n"]) for pair in figures["pairs"]] == [(1, 4)]
    assert figures["observers"] == 2
