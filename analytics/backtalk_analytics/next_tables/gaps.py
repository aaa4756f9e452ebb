"""What is under-tested, in sentences. None of them names a person."""

from collections.abc import Sequence
from itertools import combinations

from django.utils.text import get_text_list

from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.next_tables.tested import RoleTested, Tested

NAMED = 4
THIN = 0.5
"""Under-tested: played at most this share as often as the most played of its kind."""
HABIT, FEWEST_FOR_A_HABIT = 0.6, 3


def times(n: int) -> str:
    return {1: "once", 2: "twice"}.get(n, f"{n:,} times")


def _some(names: Sequence[str], joined: str = "and") -> str:
    more = [f"{len(names) - NAMED:,} more"] if len(names) > NAMED + 1 else names[NAMED:]
    return str(get_text_list([*names[:NAMED], *more], joined))


def _have(names: Sequence[str]) -> str:
    return f"{_some(names)} {'has' if len(names) == 1 else 'have'}"


def _players(sizes: list[str]) -> str:
    return f"{_some(sizes, 'or')} player{'s' * (sizes != ['1'])}"


def regular_of(role: RoleTested) -> tuple[str, int] | None:
    """The person who has played it so often that the two are hard to tell apart, and how often."""
    who, n = max(role.by_participant.items(), key=lambda pair: pair[1], default=("", 0))
    return (who, n) if n >= max(FEWEST_FOR_A_HABIT, HABIT * role.n) else None


def _factions(tested: Tested) -> str:
    if len(roles := tested.roles) < 2:
        return ""
    said, most = [], roles[-1]
    if never := [one.role for one in roles if not one.n]:
        said.append(f"{_have(never)} not been played.")
    if thin := [one for one in roles if 0 < one.n <= THIN * most.n]:
        few = f"{'only' if thin[0].n == thin[-1].n else 'at most'} {counted(thin[-1].n, 'game')}"
        said.append(f"{_have([one.role for one in thin])} had {few}, against {most.n:,} for {most.role}.")
    if habits := [one.role for one in roles if regular_of(one)]:
        said.append(f"{_have(habits)} {'each ' * (len(habits) > 1)}been played mostly by one person.")
    return " ".join(said)


def _pairs(tested: Tested) -> str:
    played = [one for one in tested.roles if one.n]
    pairs = sorted(combinations(played, 2), key=lambda pair: -pair[0].n * pair[1].n)
    never = [f"{one.role}–{other.role}" for one, other in pairs if other.role not in one.met]
    if not never or max(tested.by_players, default=0) < 2:
        return ""
    return f"{'Never on one team' if tested.co_operative else 'Never at one table'}: {_some(never)}."


def _seats(tested: Tested) -> str:
    if tested.co_operative or any(one.position for one in tested.roles):
        return ""
    if not tested.ordered:
        return "No game records its turn order, so nobody can tell whether going first helps."
    never = [one.role for one in tested.roles if one.by_position and 1 not in one.by_position]
    return f"{_have(never)} never gone first." if never and len(tested.roles) > 1 else ""


def _counts(tested: Tested) -> str:
    most = max(tested.by_players.values(), default=0)
    never = [str(size) for size, n in tested.by_players.items() if not n]
    thin = {str(size): n for size, n in tested.by_players.items() if 0 < n <= THIN * most}
    said = [f"You have not played with {_players(never)}."] if never else []
    if thin:
        bound = "only" if len(set(thin.values())) == 1 else "at most"
        each = " each" * (len(thin) > 1)
        said.append(f"You have played with {_players(list(thin))} {bound} {times(max(thin.values()))}{each}.")
    return " ".join(said)


def _scenarios(tested: Tested) -> str:
    never = sorted(name for name, n in tested.challenges.items() if not n)
    return f"Not tried: {_some(never)}." if never else ""


def present(tested: Tested, version: str) -> Dashboard:
    """A panel for each kind of gap that there is, the weightiest first."""
    kinds = {
        "Factions": _factions,
        "Scenarios": _scenarios,
        "Player counts": _counts,
        "Pairs": _pairs,
        "Seats": _seats,
    }
    found = {kind: say(tested) for kind, say in kinds.items()}
    if not tested.sessions:
        found = {"Everything": f"No game of {version} by people has been recorded yet."}
    panels = [Panel(kind.lower().replace(" ", "-"), kind, said) for kind, said in found.items() if said]
    return Dashboard([("games", tested.sessions)], panels)
