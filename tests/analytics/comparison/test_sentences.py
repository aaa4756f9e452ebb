"""What the verdict says, from games that need no database."""

import json
import re
from dataclasses import astuple

import numpy as np
import pytest

from backtalk_analytics.comparison.aims import Aim
from backtalk_analytics.comparison.conclusions import concluded
from backtalk_analytics.comparison.figures import Bots, Compared, Comparison, NamedAim, People, Version
from backtalk_analytics.comparison.judging import MAIN
from backtalk_analytics.comparison.rules import RuleChanges
from backtalk_analytics.comparison.wording import cells_of
from backtalk_analytics.measures.catalogue import measure_of
from backtalk_analytics.measures.contrasts import Observed, contrast
from backtalk_analytics.measures.tallies import Tally
from backtalk_analytics.statistics.figures import as_json

OLD, NEW = [71, 58, 66, 49, 80, 62, 55, 74, 60, 68, 52, 73], [44, 62, 29, 57, 41, 58, 26, 51]
FUN = "rating.Fun (1-5)"


def games(version, nth=10, players=None, group="", **measures):
    rows = zip(*measures.values(), strict=True)
    return [
        Observed(
            f"{version} {n}",
            {key: Tally(float(value)) for key, value in zip(measures, row, strict=True)},
            players=players[n] if players else 0,
            group=group,
            place=100 * version + n,
            nth=nth + n,
        )
        for n, row in enumerate(rows)
    ]


def compared(first, second, aim=None):
    alone = {*MAIN, FUN, aim and aim.measure}
    cells = contrast((first, second), alone, {aim.measure: aim.wanted} if aim else {}, {FUN: 4})
    sizes, none = [len(first), len(second)], [0, 0]
    return concluded(
        Comparison(
            "Docks",
            Version(1, "v3", ""),
            Version(2, "v4", ""),
            {},
            RuleChanges([], 0, []),
            aim and NamedAim(*astuple(aim), measure_of(aim.measure).label, aim.wanted, 0),
            People(sizes, none, sizes, 0, "people", False, [[], []]),
            Bots(none, none, none, 0, None, None, [[], []]),
            {},
            0,
            [Compared(*astuple(measure_of(key))[:6], people=one, bots=None) for key, one in cells.items()],
            "real",
        )
    )


def said(figures):
    return " ".join([figures.headline, *(one.text for one in figures.findings)]).strip()


def test_a_fall_of_18_minutes_leads_however_much_else_is_recorded():
    noise = {f"wins.position.{k}": [(n + k) % 4 == 0 for n in range(12)] for k in range(11)}
    alone = compared(games(3, minutes=OLD), games(4, minutes=NEW))
    among = compared(
        games(3, minutes=OLD, **noise), games(4, minutes=NEW, **{k: v[:8] for k, v in noise.items()})
    )
    assert among.headline == "v4 is probably shorter: 46 minutes, down from 64."
    assert said(among) == said(alone)


def test_games_that_are_asked_for_are_not_made_needless_by_naming_the_aim():
    sides = games(3, minutes=OLD), games(4, minutes=NEW)
    unnamed, named = compared(*sides), compared(*sides, Aim("minutes", "down"))
    assert said(unnamed) == said(named)
    assert said(named).endswith("If this keeps up, about 4 more games of v4 should settle it.")
    assert compared(
        sides[0], games(4, minutes=[*NEW, 30, 62, 40, 52]), Aim("minutes", "down")
    ).headline.startswith("Yes.")


@pytest.mark.parametrize("size", [None, 20])
def test_a_share_that_fell_against_an_aim_of_up_did_not_merely_fall_short(size):
    sides = games(3, comeback=[1, 0, 0] * 8), games(4, comeback=[1, *[0] * 11] * 2)
    assert compared(*sides, Aim("comeback", "up", size)).headline == (
        "Probably not. “Comebacks” probably fell in v4: 8%, down from 33%."
    )


def test_a_change_that_the_player_count_explains_is_not_claimed():
    old, new = [4] * 9 + [2] * 3, [2] * 6 + [4] * 2
    sides = (
        games(version, players=seats, minutes=[15 * one + n * 7 % 5 for n, one in enumerate(seats)])
        for version, seats in ((3, old), (4, new))
    )
    assert re.fullmatch(
        r"v4 takes 39\.\d minutes, against 54\.\d in v3\. Can’t tell yet .*, allowing for the number of players.",
        compared(*sides).headline,
    )


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (games(3, minutes=sorted(OLD)[::-1]), games(4, minutes=NEW), "already going that way during v3"),
        (games(3, nth=1, minutes=OLD), games(4, minutes=NEW), "new to the game in v3"),
        (games(3, group="a", minutes=OLD), games(4, group="b", minutes=NEW), "Different groups played"),
        (games(3, minutes=OLD), games(4, minutes=OLD[:8]), "rule out a fall of more than"),
        (games(3, minutes=OLD), games(4, minutes=NEW[:1]), "It takes two games of each version"),
        (games(3, turns=[8] * 4), games(4, turns=[8] * 4), "as in every game of both versions"),
    ],
)
def test_the_verdict_says_what_stands_in_its_way(first, second, words):
    assert words in said(compared(first, second))


def test_practice_is_not_blamed_for_a_longer_game_or_a_version_that_came_first():
    assert "practice" not in said(compared(games(3, nth=1, minutes=NEW), games(4, minutes=OLD)))
    assert "practice" not in said(compared(games(4, nth=1, minutes=OLD), games(3, minutes=NEW)))


def random_study(rng):
    def version(number):
        n, shift = rng.choice([1, 2, 3, 5, 8, 12, 12, 30, 30]), rng.choice([0, 0.5, 2, 2.4])
        players = rng.choice(rng.choice([0, 2, 3, 4], rng.integers(1, 4)), n)
        measures = {
            "minutes": np.round(rng.lognormal(3.5 + shift / 4, 0.2, n) + 10 * players),
            "margin": rng.poisson(3 + 2 * shift, n) * rng.choice([1, 1, 0, 1e12]),
            "comeback": rng.random(n) < 0.1 + 0.4 * shift,
            FUN: 1 + rng.binomial(4, 0.5 + shift / 5, n),
        }
        groups = rng.choice(12, rng.choice([1, 1, 2, 8])) * rng.integers(2)
        return [
            one._replace(group=str(rng.choice(groups))) for one in games(number, 1, list(players), **measures)
        ]

    measure, size = [("minutes", 40), ("comeback", 100), (FUN, 3)][rng.integers(3)]
    aim = Aim(measure, rng.choice(["up", "down", ""]), rng.choice([None, size / 5, size, 2 * size]))
    return version(3), version(4), aim if rng.random() < 0.8 else None


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.slow
def test_no_sentence_contradicts_the_figures_beside_it():
    rng, met = np.random.default_rng(18), set()
    for _ in range(300):
        first, second, aim = random_study(rng)
        figures = compared(first, second, aim)
        json.dumps(as_json(figures), allow_nan=False)
        cells = cells_of(figures.measures, figures.people)
        for cell in cells:
            found, text = cell.found, cell.statement(figures.names)
            low, high = found.adjusted_ci or (-np.inf, np.inf)
            assert low <= found.adjusted <= high
            assert ("clearly" in text) == found.settled == (cell.verdict == "Clear")
            assert ("probably" in text) == (abs(found.chance_rose - 0.5) >= 0.4 and not found.settled)
            assert not found.settled or not low <= 0 <= high
            assert found.moved or low <= 0 <= high
            assert not found.plan or (
                any(found.plan.more) and not found.settled and low <= found.plan.change <= high
            )
            if found.moved:
                assert bool(re.search("longer|one-sided|rose|more fun", text)) == (found.chance_rose > 0.5)
            if levels := re.search(r"([\d,.]+)\D*, (up|down) from ([\d,.]*\d)", text):
                assert np.sign(number(levels[1]) - number(levels[3])) == (1 if levels[2] == "up" else -1)
                assert (levels[2] == "up") == (found.difference > 0) == (found.adjusted > 0)
        if not aim:
            assert figures.outcome == (
                "something_changed" if any(one.found.settled for one in cells) else "open"
            )
            if any(one.found.moved and one.found.alone for one in cells):
                assert "Can’t tell" not in figures.headline
            continue
        [cell] = [one for one in cells if one.measure.key == aim.measure]
        found, word = cell.found, figures.headline.partition(".")[0]
        as_wanted = not aim.direction or (found.adjusted > 0) == (aim.direction == "up")
        met.add(word)
        assert (word in ("Yes", "Partly")) == (found.settled and as_wanted)
        assert (word == "No") == (found.settled and not as_wanted)
        assert word != "Probably not by enough" or (found.moved and as_wanted)
        if re.search("(rules out|short of) the", said(figures)):
            sizes = [aim.wanted] if aim.direction else [aim.wanted, -aim.wanted]
            assert not any(found.adjusted_ci[0] <= size <= found.adjusted_ci[1] for size in sizes)
            assert "Can’t tell" not in figures.headline
    assert met >= {"Yes", "No", "Partly", "Probably not", "Probably not by enough"}
