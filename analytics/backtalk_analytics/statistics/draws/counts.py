"""Does each face come up as often as it should?"""

from collections.abc import Sequence

import numpy as np

from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.draws.chance import TIE, Table, generator, judged, redeals_for, tally
from backtalk_analytics.statistics.draws.deals import Deal
from backtalk_analytics.statistics.draws.stopping import Surplus
from backtalk_games.mechanics import Mechanic

FEWEST_EXPECTED = 5
"""Below this in any bin, the chi-square distribution is a poor guide."""


def _shares(mechanic: Mechanic) -> Table:
    return np.array([count / mechanic.size for count in mechanic.counts.values()])


def _pearson(counts: Table, expected: Table) -> Figures:
    chi2 = ((counts - expected) ** 2 / expected).sum(axis=1)
    return {
        "tested": int(counts[0].sum()),
        "chi2": float(chi2[0]),
        "df": len(expected) - 1,
        "p_simulated": float((chi2 >= chi2[0] * (1 - TIE)).mean()),
        "trials": len(counts) - 1,
        "faces": [row | {"expected": float(due)} for row, due in zip(judged(counts), expected, strict=True)],
    }


def count_rolls(mechanic: Mechanic, observed: Sequence[int]) -> Figures:
    """Pearson's test for draws with replacement, over all of them."""
    from scipy.special import chdtrc  # Importing SciPy would slow the start of every command.

    n, shares = sum(observed), _shares(mechanic)
    rerolled = generator().multinomial(n, shares, redeals_for(len(shares)))
    found = _pearson(np.vstack([observed, rerolled]), n * shares)
    if not found["df"]:
        return found | {"chi2": None, "df": None, "p_simulated": None}
    if n * shares.min() >= FEWEST_EXPECTED - TIE:
        found["p_simulated"] = None
    return found | {"test": "chi_square", "p": float(chdtrc(found["df"], found["chi2"]))}


def count_cards(mechanic: Mechanic, deals: Sequence[Deal], table: Table, surplus: Surplus | None) -> Figures:
    """Pearson's statistic against shuffles of the deck, which stray less than independent draws do."""
    counts = tally(table, len(mechanic.faces))
    # The top of a stacked deck need not hold its cards in their shares.
    expected = np.maximum(counts.mean(axis=0), TIE) if mechanic.stacked else len(table) * _shares(mechanic)
    found = _pearson(counts, expected)
    if not found["df"] or all(deal.to_the_end for deal in deals):
        return found | {"chi2": None, "df": None, "p_simulated": None}
    if surplus:
        stray = (surplus.over(range(len(table))) ** 2 / expected).sum(axis=1)
        found["p_any_stopping"] = float((stray >= stray[0] * (1 - TIE)).mean())
    return found | {"test": "shuffles", "p": found["p_simulated"]}
