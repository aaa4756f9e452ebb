"""A second look that holds when the cards decide where a deal ends.

If players draw until the bomb, every deal has a bomb in it, and a fair deck looks loaded against shuffles cut
at the same lengths. Each draw's chances given the cards then out are right under any such rule.
"""

from collections.abc import Sequence

import numpy as np

from backtalk_analytics.statistics.draws.chance import Table, judged, least_p, spans, tally
from backtalk_analytics.statistics.draws.deals import Deal
from backtalk_analytics.statistics.draws.kinds import Kinds
from backtalk_games.mechanics import Mechanic


def uneven(deals: Sequence[Deal]) -> bool:
    """Deals that are all of one length did not stop on a card."""
    return len({len(deal.draws) for deal in deals if deal.whole}) > 1


def countable(deals: Sequence[Deal]) -> bool:
    """Whether the cards that are out settle the chances of the next."""
    return all(deal.mechanic and not deal.mechanic.reshuffle_cards for deal in deals)


class Surplus:
    """How many more of each face came than the sum of its chances, draw by draw."""

    def __init__(self, mechanic: Mechanic, deals: Sequence[Deal], table: Table) -> None:
        self.table, self.counts = table, np.array(list(mechanic.counts.values()))
        self.mechanic, self.is_stacked = mechanic, np.isin(mechanic.faces, mechanic.stacked).astype(np.intp)
        self.stacked_deals = [rows for deal, rows in spans(deals) if deal.mechanic and deal.mechanic.stacked]
        self.chance_of_a_card = np.empty(len(table))
        self.last_row_out = np.empty(len(table), np.intp)
        for deal, rows in spans(deals):
            belt = deal.mechanic.held_out if deal.mechanic else None
            places, most_out = np.arange(len(deal.draws)), mechanic.size if belt is None else belt
            self.chance_of_a_card[rows] = 1 / (mechanic.size - np.minimum(places, most_out))
            self.last_row_out[rows] = np.minimum(rows.start + places + most_out, rows.stop - 1)

    def over(self, rows: Sequence[int]) -> Table:
        """A table of figures, with a column for each face."""
        chosen = np.zeros(len(self.table))
        chosen[rows] = 1
        stacked = np.zeros((self.table.shape[1], len(self.counts)))
        for deal in self.stacked_deals:
            if chosen[deal].any():
                stacked += self._over_stacked(self.table[deal], chosen[deal, None])
                chosen[deal] = 0
        so_far = np.cumsum(chosen * self.chance_of_a_card)
        # Every card is first given its chance at every draw. Each gives back those at which it was out.
        weights = chosen + so_far[self.last_row_out] - so_far
        drawn = tally(self.table[weights != 0], len(self.counts), weights[weights != 0])
        surplus: Table = stacked + drawn - self.counts * so_far[-1]
        return surplus

    def of_repeats(self, deals: Sequence[slice], kinds: Kinds) -> Table:
        """For each kind: how much more often it followed itself than the sum of its chances to."""
        tellings = np.arange(self.table.shape[1])
        full, surplus = np.zeros((2, kinds.size)), np.zeros((len(tellings), kinds.size))
        np.add.at(full, (self.is_stacked, kinds.of_face), self.counts)
        for rows in deals:
            deal, left = self.table[rows], np.repeat(full[:, None], len(tellings), axis=1)
            of_kind, chances = kinds.of_face[deal], self._card_chances(deal)
            for place, kind in enumerate(of_kind[:-1]):
                left[self.is_stacked[deal[place]], tellings, kind] -= 1
                again = (chances[:, place + 1] * left[:, tellings, kind]).sum(axis=0)
                surplus[tellings, kind] += (of_kind[place + 1] == kind) - again
        return surplus

    def _card_chances(self, deal: Table) -> Table:
        """At each draw of a deal: the chance of any one card still in the deck, unstacked and then stacked."""
        mechanic, stacked, places = self.mechanic, self.is_stacked[deal], np.arange(len(deal))[:, None]
        ends, due = np.array(mechanic.pile_ends[: len(deal)]).T[:, :, None]
        taken = stacked.cumsum(axis=0) - stacked
        share, left = np.clip((due - taken) / (ends - places), 0, 1), mechanic.stacked_size - taken
        return np.stack(
            [(1 - share) / np.maximum(mechanic.size - places - left, 1), share / np.maximum(left, 1)]
        )

    def _over_stacked(self, deal: Table, chosen: Table) -> Table:
        """As `over`, where a card's chance differs from telling to telling."""
        so_far = np.cumsum(chosen * self._card_chances(deal), axis=1)
        weights = chosen + np.where(self.is_stacked[deal], *(so_far[:, -1:] - so_far)[::-1])
        surplus: Table = -self.counts * so_far[self.is_stacked, -1].T
        np.add.at(surplus, (np.arange(deal.shape[1]), deal), weights)
        return surplus


def order_p(surplus: Surplus, deals: Sequence[Deal], kinds: Kinds) -> float:
    """Repeats, and each kind's count in each third of the deck, less the sums of their chances."""
    whole, size = [rows for deal, rows in spans(deals) if deal.whole], surplus.mechanic.size
    repeats, of_kind = surplus.of_repeats(whole, kinds), np.eye(kinds.size)[kinds.of_face]
    columns = [repeats.sum(axis=1, keepdims=True), repeats]
    for third in range(3):
        rows = [
            row
            for deal in whole
            for row in range(deal.start, deal.stop)
            if 3 * (row - deal.start) // size == third
        ]
        columns.append(surplus.over(rows) @ of_kind)
    # Rounded, so that a figure that luck cannot move is seen to be constant.
    return least_p(judged(np.hstack(columns).round(6))) or 1.0
