"""A mechanic as a Markov chain over the cards that are out."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import comb, prod

import numpy as np
from numpy.typing import NDArray

from backtalk_analytics.statistics.intervals import Floats
from backtalk_games.mechanics import Deck, Mechanic

MAX_STATES = 20_000
MAX_STATE_CELLS = 1_000_000
"""States times the faces and cards that describe one."""
MAX_STEPS = 1_000_000_000
"""Transitions times totals times draws, for one figure."""

IN, OUT = "in", "out"


@dataclass(frozen=True)
class Chain:
    """State 0 is the full deck. Transition i draws `face[i]` and leads from `source[i]` to `target[i]`."""

    decks: Sequence[Deck]
    source: NDArray[np.intp]
    target: NDArray[np.intp]
    face: NDArray[np.intp]
    chance: Floats
    long_run: Floats
    """The chance of each state at a random point of a long sequence."""

    def fresh(self) -> Floats:
        return np.eye(1, len(self.decks)).ravel()

    def step(self, states: Floats) -> Floats:
        return np.bincount(self.target, states[self.source] * self.chance, len(self.decks)).astype(float)

    def totals(self, start: Floats, values: Sequence[int], width: int) -> Iterator[Floats]:
        """After each draw, the chance of each total below `width`, where a face adds its value."""
        added = np.array(values)[self.face]
        if len(self.decks) == 1:
            kernel: Floats = np.bincount(added, self.chance).astype(float)
            total = np.eye(1, width).ravel()
            while True:
                yield (total := np.convolve(total, kernel)[:width])

        from scipy.sparse import csr_array  # Importing SciPy would slow the start of every command.

        shape = (len(self.decks), len(self.decks))
        moves = {
            value: csr_array((self.chance[some], (self.target[some], self.source[some])), shape)
            for value in np.unique(added[added < width])
            for some in [added == value]
        }
        mass = np.outer(start, np.eye(1, width))
        while True:
            before, mass = mass, np.zeros_like(mass)
            for value, move in moves.items():
                mass[:, value:] += (move @ before)[:, : width - value]
            yield mass.sum(axis=0)


def count_states(mechanic: Mechanic) -> int | None:
    """The ways in which cards can be out, or None past the limits. A belt's order counts; a deck's does not."""
    belt = mechanic.held_out
    most = min(
        MAX_STATES, MAX_STATE_CELLS // (len(mechanic.faces) + (mechanic.size if belt is None else belt))
    )
    if belt is None:
        states = prod(count + 1 for count in mechanic.counts.values()) - 1
        return states if states <= most else None
    by_length = [1]
    for count in mechanic.counts.values():
        shorter, by_length, states = by_length, [], 0
        for length in range(min(belt, len(shorter) - 1 + count) + 1):
            added = range(max(0, length - len(shorter) + 1), min(count, length) + 1)
            by_length.append(sum(shorter[length - new] * comb(length, new) for new in added))
            if (states := states + by_length[-1]) > most:
                return None
    return sum(by_length)


@lru_cache(maxsize=8)
def chain_of(mechanic: Mechanic) -> Chain | None:
    """None past the limits. It walks the very `Deck` that games draw from."""
    if count_states(mechanic) is None:
        return None
    places = {face: place for place, face in enumerate(mechanic.faces)}
    decks, numbers = [Deck(mechanic)], {Deck(mechanic).out: 0}
    transitions, chances = [], []
    visits, refills = [1.0], 0.0
    for source, deck in enumerate(decks):
        for draw, chance in deck.outcomes().items():
            out = deck.after(*draw).out
            out = tuple(sorted(out)) if mechanic.held_out is None else out
            if (target := numbers.setdefault(out, len(decks))) == len(decks):
                decks.append(Deck(mechanic, out))
                visits.append(0.0)
            transitions.append((source, target, places[draw.value]))
            chances.append(chance)
            if len(out) > len(deck.out):
                visits[target] += visits[source] * chance
            elif not out:
                refills += visits[source] * chance
    sources, targets, faces = np.array(transitions).T
    return Chain(decks, sources, targets, faces, np.array(chances), _long_run(decks, [refills, *visits[1:]]))


def _long_run(decks: Sequence[Deck], visits: Sequence[float]) -> Floats:
    """From each state's mean visits in one shuffle. A full belt stays full until a reshuffle card comes, and
    its cards stay as evenly mixed as when it filled. No equations are solved, so cycles do no harm."""
    weights: Floats = np.array(visits)
    if belt := decks[0].mechanic.held_out:
        filling = np.array([len(deck.out) < belt for deck in decks])
        weights[filling] *= decks[-1].reshuffle_chance()
    return weights / float(weights.sum())


def lumped(mechanic: Mechanic, chosen: Collection[str]) -> tuple[Mechanic, list[int]]:
    """The same mechanic with far fewer states: its cards only say whether they are chosen and stacked.
    With it comes 1 for each of its faces that is chosen, and 0 for the others."""
    cards: Counter[str] = Counter()
    for face, count in mechanic.counts.items():
        cards[(IN if face in chosen else OUT) + "*" * (face in mechanic.stacked)] += count
    stacked = tuple(face for face in cards if face.endswith("*"))
    simpler = replace(mechanic, cards=tuple(sorted(cards.items())), copies=1, stacked=stacked)
    return simpler, [int(face.startswith(IN)) for face in simpler.faces]
