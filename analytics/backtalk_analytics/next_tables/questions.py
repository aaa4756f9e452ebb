"""The open question that each planned table serves."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from backtalk_analytics.next_tables.gaps import THIN, regular_of, times
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.next_tables.choosing import Table
from backtalk_analytics.statistics.next_tables.tested import RoleTested, Tested


def _so_far(n: int) -> str:
    return f"It has been played {times(n)}." if n else "It has not been played yet."


def _asked_by(
    table: Table, tested: Tested, roles: Mapping[str, RoleTested], called: Mapping[str, str]
) -> Iterator[str]:
    """The most pressing first."""
    size, cast = len(table.people), [roles[name] for name in table.narrowed]
    holder = dict(zip(table.roles, table.people, strict=False))
    games, most = tested.by_players.get(size, 0), max(tested.by_players.values(), default=0)
    tried = f"tried that {times(games)}" if games else "not tried that"
    of_count = f"How does it play with {counted(size, 'player')}? You have {tried}."
    if tested.sessions and not games:
        yield of_count
    for role in cast[:2] if len(roles) > 1 else ():
        if (regular := regular_of(role)) and regular[0] != holder[role.role]:
            who = called.get(regular[0], regular[0])
            yield f"How strong is {role.role} in other hands? {who} has played {regular[1]} of its {role.n} games."
        else:
            yield f"How strong is {role.role}? {_so_far(role.n)}"
    for one, other in combinations(cast, 2):
        if one.n and other.n and other.role not in one.met:
            how = "with" if tested.co_operative else "against"
            yield f"How does {one.role} do {how} {other.role}? They have never met."
    if games <= THIN * most and most:
        yield of_count
    if not tested.co_operative and size > 1 and not any(one.position for one in cast):
        yield "Does going first help?"
    yield of_count


def questions(
    tables: Sequence[Table], tested: Tested, roles: Sequence[RoleTested], called: Mapping[str, str]
) -> list[str]:
    """One for each table: of those that it serves, the one that has been asked least."""
    asked, found, by_name = Counter[str](), [], {one.role: one for one in roles}
    tried = Counter(tested.challenges)
    for table in tables:
        served = list(dict.fromkeys(_asked_by(table, tested, by_name, called)))
        found.append(min(served[: max(1, len(served) - 1)], key=asked.__getitem__))
        asked[found[-1]] += 1
        if len(tried) > 1:
            name = min(tried, key=lambda one: (tried[one], one))
            tried[name] += 1
            own = f"How hard is {name}? {_so_far(tested.challenges[name])}"
            found[-1] = f"{own} {found[-1]}" if roles else own
    return found
