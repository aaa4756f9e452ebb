"""Hand odds: at least k cards of a type in the first n drawn."""

from collections.abc import Collection
from itertools import islice
from math import comb

import numpy as np

from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.intervals import wilson
from backtalk_analytics.statistics.odds.chain import chain_of, lumped
from backtalk_analytics.statistics.odds.estimates import EXACT, SIMULATED
from backtalk_games.mechanics import Mechanic
from backtalk_games.mechanics.sampling import sample

HANDS = 100_000


def hand_odds(mechanic: Mechanic, wanted: Collection[str], cards: int, seed: int = 0) -> Figures:
    """`at_least[k]` for k from 0 to `cards`."""
    simpler, values = lumped(mechanic, wanted)
    none_returns = cards <= (mechanic.size if mechanic.held_out is None else mechanic.held_out + 1)
    if none_returns and not (mechanic.reshuffle_cards or mechanic.stacked):
        good = sum(count for face, count in mechanic.counts.items() if face in wanted)
        hands = [comb(good, k) * comb(mechanic.size - good, cards - k) for k in range(cards + 1)]
        exactly = np.array([ways / sum(hands) for ways in hands])
    elif chain := chain_of(simpler):
        exactly = next(islice(chain.totals(chain.fresh(), values, cards + 1), cards - 1, None))
    else:
        return simulated_hand_odds(mechanic, wanted, cards, seed)
    return {"method": EXACT, "at_least": exactly[::-1].cumsum()[::-1].clip(0, 1).tolist()}


def simulated_hand_odds(mechanic: Mechanic, wanted: Collection[str], cards: int, seed: int = 0) -> Figures:
    good = np.array([face in wanted for face in mechanic.faces])
    held = good[sample(mechanic, HANDS, cards, seed).faces].sum(axis=1)
    counts = np.bincount(held, minlength=cards + 1)[::-1].cumsum()[::-1].tolist()
    return {
        "method": SIMULATED,
        "n": HANDS,
        "at_least": [count / HANDS for count in counts],
        "ci": [wilson(count, HANDS) for count in counts],
    }
