"""All the lab's figures for one mechanic, as `odds --json` prints them."""

from collections.abc import Collection, Sequence

from backtalk.jobs.progress import Progress, part, silent
from backtalk_analytics.statistics import Figures
from backtalk_analytics.statistics.odds.chain import count_states
from backtalk_analytics.statistics.odds.combat import combat
from backtalk_analytics.statistics.odds.entropy import entropy
from backtalk_analytics.statistics.odds.estimates import SIMULATED
from backtalk_analytics.statistics.odds.hands import hand_odds
from backtalk_analytics.statistics.odds.sequences import runs, saliency
from backtalk_games.mechanics import Mechanic, MechanicError
from backtalk_games.mechanics.sampling import sample

FEWEST_DRAWS, MOST_DRAWS = 24, 120


def draws_to_follow(mechanics: Sequence[Mechanic]) -> int:
    """Twice through the largest deck, within bounds."""
    return min(MOST_DRAWS, max(FEWEST_DRAWS, *(0 if one.is_die else 2 * one.size for one in mechanics)))


def profile(
    mechanic: Mechanic,
    hps: Sequence[int],
    wanted: Collection[str],
    hand: int,
    draws: int,
    seed: int = 0,
    progress: Progress = silent,
) -> Figures:
    """Faces that cannot fight leave `combat` empty, with the cause in `no_combat`."""
    parts = {
        "runs": runs(mechanic, seed, part(progress, 0, 0.1)),
        "saliency": saliency(mechanic, seed, part(progress, 0.1, 0.3)),
        "entropy": entropy(mechanic, draws, seed, part(progress, 0.3, 0.5)),
        "hand": hand_odds(mechanic, wanted, hand, seed),
    }
    no_combat = None
    try:
        parts["combat"] = combat(mechanic, hps, seed, progress=part(progress, 0.5, 1))
    except MechanicError as error:
        no_combat = str(error)
    methods = {name: found.pop("method") for name, found in parts.items()}
    samples = {name: found.pop("n") for name, found in parts.items() if methods[name] == SIMULATED}
    drawn = sample(mechanic, 1, draws, seed)
    return {
        "mechanic": mechanic.describe(),
        "cards": mechanic.size,
        "faces": len(mechanic.faces),
        "states": count_states(mechanic),
        "method": methods,
        "samples": samples,
        "seed": seed,
        "runs": parts["runs"]["values"],
        "runs_ci": parts["runs"].get("ci"),
        "saliency": parts["saliency"]["values"],
        "saliency_ci": parts["saliency"].get("ci"),
        "entropy": parts["entropy"],
        "hand": {"cards": hand, "wanted": list(wanted), **parts["hand"]},
        "combat": [] if no_combat else parts["combat"]["rows"],
        "no_combat": no_combat,
        "sample": [
            {
                "value": mechanic.faces[face],
                "fresh": fresh and not mechanic.is_die,
                "wanted": mechanic.faces[face] in wanted,
            }
            for face, fresh in zip(drawn.faces[0].tolist(), drawn.fresh[0].tolist(), strict=True)
        ],
    }
