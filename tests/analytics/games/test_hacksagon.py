"""Hacksagon's figures against exact counts, and against games worked out by hand."""

import json
from collections import Counter
from itertools import combinations, groupby
from math import comb
from statistics import fmean

import pytest
from scipy import stats

from backtalk.jobs.progress import silent
from backtalk_analytics.games.hacksagon import analysis as dashboard
from backtalk_analytics.games.hacksagon import skill as hacksagon_skill
from backtalk_analytics.games.hacksagon.figures import Summary, hacksagon
from backtalk_analytics.games.hacksagon.shuffles import DeckShape, simulated, stacking
from backtalk_analytics.results.analyses import ANALYSES
from backtalk_analytics.results.reports import compute_figures
from backtalk_analytics.statistics.balance import Company
from backtalk_analytics.statistics.draws import chance as draws_chance
from backtalk_analytics.statistics.figures import as_json
from backtalk_analytics.statistics.played import Played
from backtalk_games.hacksagon.ledger import Ledger, VirusLife
from backtalk_games.hacksagon.parameters import HacksagonParameters
from backtalk_games.hacksagon.web import example
from backtalk_games.simulation import read_lineup, simulate
from tests.analytics.statistics.references import count_limits
from tests.makers import make_version


def longest(deck, card):
    return max((len(list(run)) for one, run in groupby(deck) if one == card), default=0)


@pytest.mark.parametrize(
    ("piles", "each_pile"), [(1, [(12, 4)]), (2, [(6, 2)] * 2), (3, [(4, 2), (4, 1), (4, 1)])]
)
def test_simulated_bunching_is_that_of_every_possible_order(piles, each_pile):
    decks = [""]
    for cards, viruses in each_pile:
        orders = [
            "".join(".V"[at in some] for at in range(cards)) for some in combinations(range(cards), viruses)
        ]
        decks = [top + order for top in decks for order in orders]
    exact = {
        "crowded": fmean(max(deck[:3].count("V"), deck[-3:].count("V")) >= 2 for deck in decks),
        "run": fmean(longest(deck, "V") for deck in decks),
        "drought": fmean(longest(deck, ".") for deck in decks),
    }
    found = as_json(simulated(DeckShape(12, 4, piles)))
    for name, value in exact.items():
        low, high = found[name]["ci"]
        assert found[name]["mean"] == pytest.approx(value, abs=high - low)
        assert high - low < 0.05


def test_the_default_decks_crowded_ends_are_hypergeometric_and_four_piles_have_none():
    calm = sum(
        comb(12, top) * comb(12, end) * comb(24, 16 - top - end) for top in range(6) for end in range(6)
    )
    found = {row.piles: row.bunching.crowded.mean for row in stacking(DeckShape(48, 16, 4)).by_piles}
    assert found[1] == pytest.approx(1 - calm / comb(48, 16), abs=0.01)
    assert found[2] == pytest.approx(1 - stats.hypergeom.cdf(5, 24, 8, 12) ** 2, abs=0.01)
    assert (found[4], found[8]) == (0, 0)


def game(key, winners, earned, company=Company.PEOPLE, **more):
    values = {"order": [2, 1], "steps": 4, "piles": 1, "deck": "VV......", "countdowns": [0, 1]} | more
    held = [[5] * len(purse) for purse in earned]
    ledger = Ledger(to_shredder=[5, 4], earned=earned, held=held, winners=winners, **values)
    return Played(key, Summary(company, ledger))


GAMES = [
    game("a", [1], [[5, 8, 8], [5, 5, 6]], empty_turns=1, countdowns=[0, 1, 2, 4]),
    game(
        "b",
        [2],
        [[5, 6, 6], [5, 5, 9]],
        viruses=[VirusLife("paid", passes=2), VirusLife("activated", drops=1)],
    ),
    game("c", [1, 2], [[5, 5, 5], [5, 7, 7]], deck=".V..V...", viruses=[VirusLife("paid")]),
    game("d", [1], [[5, 6, 7], [5, 6, 6]], order=[1, 2]),
    game("e", [1], [[5, 9], [5]], steps=3),
]


def test_a_bot_that_always_beats_the_person_on_base_1_says_nothing_of_the_base():
    found = hacksagon([game(key, [2], [[5, 5], [5, 6]], Company.MIXED) for key in "abcdef"])
    assert (found.sessions, found.play.by_base) == (6, [])
    assert "cannot tell the base from who played it" in dashboard.play.wins_by_base(found.play.by_base).answer


def test_figures_of_five_games():
    found = as_json(hacksagon(GAMES))
    assert [row["mean"] for row in found["countdowns"]["by_count"]] == [5 / 12, 5 / 12, 1 / 12, 1 / 12]
    assert [(row["base"], row["to_shredder"], row["mean"]) for row in found["by_base"]] == [
        (1, 5, 0.7),
        (2, 4, 0.3),
    ]
    assert [row["mean"] for row in found["by_turn_order"]] == [0.5, 0.5]
    # Game d had no richest player, and game e did not go on.
    assert [(row["round"], row["n"], row["mean"]) for row in found["early_wealth"]] == [(1, 3, 0.5)]
    last = {row["player"]: row["mean"] for row in found["crypto"]["by_round"] if row["round"] == 2}
    assert last == {"Player 1": 7, "Player 2": 6.6, "Richest": 8, "Poorest": 5.6}
    gaps = [2, 3, 2, 1, 4]
    assert found["crypto"]["gap"]["ci"] == pytest.approx(count_limits(gaps))
    short, usual = found["by_steps_and_deck"]
    assert (short["steps"], short["games"], usual["turns"]["mean"], usual["empty"]["mean"]) == (
        3,
        1,
        2.5,
        0.1,
    )
    assert {fate: one["count"] for fate, one in usual["fates"].items() if one["count"]} == {
        "paid": 2,
        "activated": 1,
    }
    assert (usual["passed"]["mean"], usual["dropped"]["mean"]) == (1 / 3, 1 / 3)
    (deck,) = found["decks"]
    assert (deck["run"]["mean"], deck["drought"]["mean"]) == (1.8, 5.4)


def test_people_and_bots_are_not_pooled_and_unfinished_games_are_counted_apart():
    sessions = [
        *GAMES[:2],
        game("bots", [1], [[5], [5]], Company.BOTS),
        Played("left", Summary(Company.PEOPLE)),
    ]
    assert [getattr(hacksagon(sessions), name) for name in ("sessions", "other_company", "unread")] == [
        2,
        1,
        1,
    ]
    assert hacksagon(sessions, Company.BOTS).sessions == 1


def test_every_panel_copes_with_one_game_in_which_nothing_happened():
    figures = hacksagon([game("a", [1, 2], [[5, 5], [5]], deck="..")])
    answers = {panel.key: panel.answer for panel in dashboard.present(figures).panels}
    assert answers["virus-fates"] == "No virus was drawn in these games."
    assert answers["by-base"] == (
        "With 2 players, base 2 (4 steps from the shredder) won 50% of games, where a fair share is 50%. "
        "That is too few sessions to tell from luck."
    )


def test_the_planners_edge_counts_both_seats_of_each_deal():
    settings = {"max_turns": 4}
    wins = Counter()
    for bots, seat in (("planner,random", "1"), ("random,planner", "2")):
        won = simulate(read_lineup("hacksagon", ["max_turns=4"], bots), 10, hacksagon_skill.SEED)[
            "wins_by_position"
        ]
        wins.update(planner=won[seat], ties=sum(won.values()) - 10)
    edge = hacksagon_skill.planners_edge(HacksagonParameters(players=3, **settings), 10).won
    assert (edge.n, edge.clusters, edge.mean) == (20, 10, (wins["planner"] - wins["ties"] / 2) / 20)


def panels_of(study):
    return dashboard.present(compute_figures(study, dashboard.ANALYSIS, {}).figures).panels


@pytest.fixture
def few_games(monkeypatch):
    monkeypatch.setattr(draws_chance, "MOST_REDEALS", 99)
    monkeypatch.setattr(example, "GAMES_A_VERSION", 2)
    monkeypatch.setattr(dashboard, "planners_edge", lambda rules: hacksagon_skill.planners_edge(rules, 1))


def test_the_example_fills_once_and_feeds_both_dashboards(study, command, few_games):
    example.fill_example(study, silent)
    example.fill_example(study, silent)
    assert Counter(study.sessions.values_list("source", "version__name")) == {
        ("simulated", "v1 plain shuffle"): 2,
        ("simulated", "v2 stacked shuffle"): 2,
    }
    figures = json.loads(command("report", "night", "hacksagon", "--json")[1])
    assert [(deck["piles"], deck["run"]["n"]) for deck in figures["decks"]] == [(1, 2), (4, 2)]
    assert figures["pace"]["empty"]["n"] == sum(study.sessions.values_list("turns", flat=True))
    assert all(panel.chart for panel in panels_of(study))
    sources = json.loads(command("report", "night", "draws", "--json")[1])["sources"]
    assert [(one["mechanic"], one["flagged"], one["types"]) for one in sources] == [
        ("Deck", 0, []),
        ("Deck", 0, ["type"]),
        ("Deck, stacked in 4 piles", 0, ["type"]),
    ]


def test_a_rule_version_is_simulated_before_anyone_has_played_it(study, command, few_games):
    make_version(study, "Hacksagon", "v1", "hacksagon", {"viruses": 8, "piles": 3})
    figures = json.loads(command("report", "night", "hacksagon", "--json")[1])
    assert [figures["stacking"][name] for name in ("cards", "viruses", "piles")] == [40, 8, 3]
    assert [panel.key for panel in panels_of(study)] == ["stacked-shuffle", "skill"]


def test_the_download_has_a_row_for_each_player():
    header, *rows = ANALYSES["hacksagon"].observations(None, GAMES[1:2], {})
    found = [dict(zip(header, row, strict=True)) for row in rows]
    names = ("base", "turn_order", "win_share", "paid", "passed", "crypto_earned_by_round")
    assert [[row[name] for name in names] for row in found] == [
        [1, 2, 0, 1, 1, "5 6 6"],
        [2, 1, 1, 1, 1, "5 5 9"],
    ]
