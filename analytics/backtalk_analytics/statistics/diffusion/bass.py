"""The Bass model of diffusion, fitted to a curve by least squares."""

import math
from typing import NamedTuple

import numpy as np

from backtalk_analytics.statistics.intervals import Floats

FEWEST_RISES = 3
"""Two parameters can be bent through any two rises, so it takes a third to test them."""
LEAST_EXPLAINED = 0.8
SMALLEST_P = 1e-9
LARGEST_RATE = 10.0


class Bass(NamedTuple):
    p: float
    q: float


class NoFit(Exception):
    """The data cannot carry a fit. The message says why."""


def bass_share(turns: Floats, p: float | Floats, q: float | Floats) -> Floats:
    decay = np.exp(-(p + q) * turns)
    return np.asarray(p * (1 - decay) / (p + q * decay))


def explained(turns: Floats, shares: Floats, fit: Bass) -> float:
    """R²."""
    return float(1 - np.mean((bass_share(turns, *fit) - shares) ** 2) / shares.var())


def refine(turns: Floats, shares: Floats, start: Bass) -> Bass:
    """The least-squares fit nearest to `start`, with q not below 0."""
    from scipy.optimize import least_squares  # Importing SciPy would slow the start of every command.

    found = least_squares(
        lambda x: bass_share(turns, math.exp(x[0]), x[1]) - shares,
        [math.log(start.p), start.q],
        bounds=([math.log(SMALLEST_P) - 1, 0], [math.log(LARGEST_RATE) + 1, LARGEST_RATE + 1]),
        x_scale="jac",
        ftol=1e-12,
        xtol=1e-12,
        gtol=1e-14,
    )
    # The solver stays just inside its bounds.
    return Bass(math.exp(found.x[0]), round(float(found.x[1]), 10))


def _best_on_a_grid(turns: Floats, shares: Floats) -> Bass:
    """A solver started far from the answer stalls where the model's curve is flat."""
    ps, qs = np.meshgrid(np.geomspace(SMALLEST_P, 3, 32), np.geomspace(0.1 / turns[-1], 5, 24))
    errors = ((bass_share(turns, ps.reshape(-1, 1), qs.reshape(-1, 1)) - shares) ** 2).sum(axis=1)
    return Bass(float(ps.flat[errors.argmin()]), float(qs.flat[errors.argmin()]))


def fit_bass(turns: Floats, shares: Floats) -> Bass:
    """Fit shares that were 0 at turn 0, or raise NoFit."""
    rises = int(np.count_nonzero(np.diff(shares, prepend=0) > 0))
    if not rises:
        raise NoFit("Nobody learned it after turn 0.")
    if rises < FEWEST_RISES:
        raise NoFit(f"It spread in only {rises} of the turns, and a fit takes {FEWEST_RISES}.")
    fit = refine(turns, shares, _best_on_a_grid(turns, shares))
    if fit.p < SMALLEST_P or max(fit) > LARGEST_RATE:
        raise NoFit("It spread too suddenly, or too long after turn 0, to settle p and q.")
    if (share := explained(turns, shares, fit)) < LEAST_EXPLAINED:
        raise NoFit(
            f"The best Bass curve explains {math.floor(100 * max(share, 0))}% of the variance, and a fit takes "
            f"{LEAST_EXPLAINED:.0%}. The model has everyone learn in the end; here {shares[-1]:.0%} of those "
            "who did not know at turn 0 did."
        )
    return fit
