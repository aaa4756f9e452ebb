"""The dashboard's words against its own figures, with no database."""

import re
from collections import Counter
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest

from backtalk_analytics.dashboards.strength.figures import Findings
from backtalk_analytics.dashboards.strength.page import present
from backtalk_analytics.dashboards.strength.sentences import a_chance, percent, points_of
from backtalk_analytics.presentation import charts, lines
from backtalk_analytics.statistics.strength.figures import Point, Verdict
from backtalk_analytics.statistics.strength.reading import Basis
from backtalk_analytics.statistics.strength.shifts import shift
from backtalk_analytics.statistics.strength.study import strength
from benchmarks.planted_games import Planted

NAME = r"“?(?:Seat )?(Fox|Owl|Bear|Hare|Lynx|Mole|Card \d+|P\d|Team \d|Easy|Hard|\d)”?"
ABOVE = "too strong|an advantage|stronger than|with winning"
BELOW = "too weak|a disadvantage|weaker than|with losing"


def random_study(seed):
    """Up to three versions, each with its own truth."""
    rng = np.random.default_rng(seed)
    kind = Planted(
        record=[("scores",), ("places",), ("winners",)][seed % 3],
        mode=["alone", "alone", "alone", "teams", "together"][seed % 5],
        cards=rng.choice([0, 12, 24]),
        card=rng.choice([0, 2, -2]),
    )
    basis, sessions = list(Basis)[rng.integers(3)], []
    for version in range(rng.integers(1, 4)):
        own = replace(kind, faction=rng.choice([0, 0, 1, 2.5, -2]), games=rng.choice([1, 3, 8, 25]))
        for one in own.play(rng):
            one = one.with_summary(replace(one.summary, basis=basis))
            sessions.append(replace(one, key=f"{version}-{one.key}", version=f"v{version}"))
    return Findings(**vars(strength(sessions)))


def close(text, share):
    return abs(float(text) / 100 - share) <= 0.0101


def check_verdict(sentence, levels):
    said = re.search(rf"(clearly|probably) (?:\w+ ){{0,1}}({ABOVE}|{BELOW})", sentence)
    if not said:
        return None
    version = re.match(r"In (v\d) alone", sentence)
    names = re.findall(NAME, re.sub(r"^In v\d alone|\d+ others?", "", sentence[: said.start()]))
    assert names
    for name in names:
        one = levels[name]
        one = next(point for point in one.by_version if point.within == version[1]) if version else one
        above = said[2] in ABOVE
        assert one.verdict == "leaning_" * (said[1] == "probably") + ("strong" if above else "weak")
        assert (one.ci[0] > 0) if above else (one.ci[1] < 0)
        if "too " in said[2]:
            assert getattr(levels[name], "basis", "dealt") == "dealt"
    if chances := re.search(r"([\d.]+)% chance to win where \D*([\d.]+)%", sentence):
        assert close(chances[1], one.chance)
        assert (float(chances[1]) > float(chances[2])) is above
        assert chances[1] != chances[2]
    if points := re.search(r"about ([\d.]+) points? a game (?:more|(less))", sentence):
        assert float(points[1]) == pytest.approx(abs(one.points), abs=0.5)
        assert bool(points[2]) is not above
    return said[1]


def check_sentence(sentence, levels, subject):
    """Returns what kinds of claim it made."""
    kinds = [check_verdict(sentence, levels)]
    if re.match(r"No .* stands out", sentence):
        kinds.append("none")
        assert {one.verdict for one in levels.values()} == {"open"}
    if count := re.search(r"won (?:only )?(\d+) of (\d+)", sentence):
        kinds.append("count")
        assert (subject.wins, subject.n) == (int(count[1]), int(count[2]))
        agrees = (subject.wins / subject.n - subject.fair) * subject.effect > 0
        assert agrees is not bool(re.search("won only|still won", sentence))
    if ahead := re.search(r"with (\d+) wins? in (\d+) where ([\d.]+) would", sentence):
        assert (subject.wins, subject.n) == (int(ahead[1]), int(ahead[2]))
        assert float(ahead[3]) == pytest.approx(subject.fair * subject.n, abs=0.051)
    if raw := re.search(r"(wins often|rarely wins), but .* (\d+) of \w+ (\d+) games", sentence):
        kinds.append("why")
        assert (subject.wins / subject.n > subject.fair) is (raw[1] == "wins often")
        assert (subject.verdict, subject.because.n, subject.n) == ("open", int(raw[2]), int(raw[3]))
    if step := re.search(
        r"(stronger|weaker) from (v\d) on: an? ([\d.]+)%.* (up|down) from ([\d.]+)%", sentence
    ):
        kinds.append("step")
        assert (step[1] == "stronger") is (step[4] == "up") is (float(step[3]) > float(step[5]))
        after = [100 * one.chance for one in subject.by_version if one.within >= step[2]]
        assert min(after) - 1.01 <= float(step[3]) <= max(after) + 1.01
    if span := re.search(r"anything from (\d+)% to (\d+)%", sentence):
        kinds.append("span")
        one = subject.by_version[-1] if " alone" in sentence else subject
        assert close(span[1], one.chance - one.effect + one.ci[0])
        assert close(span[2], one.chance - one.effect + one.ci[1])
    return kinds


@pytest.mark.slow
def test_no_sentence_contradicts_its_figures_or_names_a_player_out_of_place(monkeypatch):
    # Plotly's checks would take most of the time.
    for module in (charts, lines):
        monkeypatch.setattr(module, "figure", lambda traces, **layout: {"data": traces, "layout": layout})
    met = Counter()
    for seed in range(100):
        found = random_study(seed)
        dashboard = present(found)
        of_key = vars(found.factors) | {"field": [one for field in found.fields for one in field.levels]}
        for panel in dashboard.panels:
            if panel.key != "participant":
                assert not re.search(r"\bP\d", repr(panel)), seed
            if (key := panel.key.partition("-")[0]) not in of_key or panel.table:
                continue
            levels, subject = {str(one.level): one for one in of_key[key]}, None
            for sentence in re.split(r"(?<=\.) ", panel.answer):
                if name := re.match(rf"(?:Over all versions, )?{NAME}", sentence):
                    subject = levels[name[1]]
                met.update(check_sentence(sentence, levels, subject))
            if any(one.verdict.clear for one in levels.values()) and not panel.key.endswith("versions"):
                assert "clearly" in panel.answer, seed
                if key != "participant":
                    assert "clearly" in (dashboard.lead or dashboard.headline).answer, seed
    assert min(met[kind] for kind in ("clearly", "probably", "none", "count", "why", "step", "span")) >= 3


def test_numbers_read_as_they_are_said():
    assert [a_chance(percent(one)) for one in (0.08, 0.11, 0.41, 0.83, 0.9999)] == [
        "an 8% chance",
        "an 11% chance",
        "a 41% chance",
        "an 83% chance",
        "a 99% chance",
    ]
    assert (percent(0.254, 0.25), percent(0.25, 0.254)) == ("25.4%", "25.0%")
    assert [points_of(one) for one in (-7.6, 1.02, 0.44, 1234.5)] == [
        "8 points",
        "1 point",
        "0.4 points",
        "1,234 points",
    ]


@pytest.mark.parametrize(
    ("edges", "since"),
    [((1, 0.46), None), ((1, 0.44), "v1"), ((1, 1, 0.46), None), ((1, 1, 0.44), "v2"), ((0, 1, 1.1), "v1")],
)
def test_a_step_is_a_z_test_that_allows_for_its_place(edges, since):
    """With errors of 0.2, a step takes 1.96 × √0.08 = 0.554 of two versions, and 2.24 × √0.06 = 0.549 of three."""
    chance = NormalDist().cdf
    line = [
        Point(
            "Fox",
            9,
            3,
            0,
            [chance(edge + end) - chance(edge) for end in (-0.392, 0.392)],
            Verdict.OPEN,
            chance(edge),
            None,
            None,
            f"v{at}",
        )
        for at, edge in enumerate(edges)
    ]
    assert getattr(shift(line), "since", None) == since
