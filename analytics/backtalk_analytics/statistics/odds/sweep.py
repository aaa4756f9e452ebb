"""Every mix of copies, reshuffle cards and belt over one set of cards, and those nearest to a target."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import hypot

from backtalk.jobs.progress import Progress, silent
from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.odds.combat import combat
from backtalk_games.mechanics import Mechanic

GAMES = 20_000


def mixes(cards: Mapping[str, int], copies: int, reshuffle_cards: int, held_out: int) -> list[Mechanic]:
    """Up to those numbers. The die comes once, since copies and reshuffle cards do not change it."""
    return [Mechanic.of(cards, held_out=0)] + [
        Mechanic.of(cards, copies=times, reshuffle_cards=resets, held_out=belt or None)
        for times, resets, belt in product(
            range(1, copies + 1), range(reshuffle_cards + 1), range(held_out + 1)
        )
        if belt < times * sum(cards.values())
    ]


def sweep(
    mechanics: Sequence[Mechanic], hp: int, seed: int = 0, progress: Progress = silent
) -> list[Figures]:
    points = []
    for done, mechanic in enumerate(mechanics):

        def report(share: float, step: str, done: int = done) -> None:
            progress((done + share) / len(mechanics), f"Mechanic {done + 1} of {len(mechanics)}")

        fights = combat(mechanic, [hp], seed, GAMES, report)
        settings = {name: getattr(mechanic, name) for name in ("copies", "reshuffle_cards", "held_out")}
        points.append(
            {"name": mechanic.describe(), "method": fights["method"], **settings, **fights["rows"][0]}
        )
    return points


def by_nearness(points: Sequence[Figures], fairness: float, disparity: float) -> list[Figures]:
    """Nearest first, each with its `distance`. The two figures have different units, so each is measured in its
    own range over the sweep."""
    target = {"fairness": fairness, "disparity": disparity}
    spans = {
        name: max(one[name] for one in points) - min(one[name] for one in points) or 1 for name in target
    }
    measured = [
        point | {"distance": hypot(*((point[name] - target[name]) / spans[name] for name in target))}
        for point in points
    ]
    return sorted(measured, key=lambda point: point["distance"])
